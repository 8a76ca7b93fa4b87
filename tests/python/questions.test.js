// Tools' questions from a real Python server to the form, in both protocol eras.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { createServerHost } from "casement/server";
import { pythonWith, root } from "../../scripts/tools.mjs";
import { ERAS } from "../support/asking-server.js";
import { openBrowser } from "../support/browser.js";
import { answerEachWay, questionsSite } from "../support/questions.js";
import { puppetScript } from "../support/stage.js";

const command = pythonWith("python-example", [join(root, "examples/python/requirements.txt")]);
const html = join(root, "build/asking-widget.html");
writeFileSync(html, await puppetScript());

const [hosts, spoken] = [{}, {}];
for (const era of ERAS) {
  async function connect({ capabilities }) {
    const versionNegotiation = { mode: era === "modern" ? "auto" : "legacy" };
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
    await client.connect(
      new StdioClientTransport({ command, args: [join(root, "tests/python/asking.py"), html] }),
    );
    spoken[era] = client.getProtocolEra();
    return client;
  }
  hosts[era] = await createServerHost({ connect, elicitation: {} });
}
const [site, browser] = [await questionsSite(hosts), await openBrowser()];
after(() => Promise.all([browser, site, ...Object.values(hosts)].map((one) => one.close())));

for (const era of ERAS) {
  test(`accept, decline and cancel do what they say, in the ${era} era`, async () => {
    await browser.goto(site.origin);
    await browser.until(() => !!window.start);
    await browser.run((era) => start(era, true), era);
    await answerEachWay(browser);
    assert.equal(spoken[era], era);
  });
}
