// Tools' questions from a real Python server to the form, in both protocol eras, in the page and behind the route.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { request as forward } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { createServerHost } from "casement/server";
import { pythonWith, root } from "../../scripts/tools.mjs";
import { ERAS } from "../support/asking-server.js";
import { openBrowser, until } from "../support/browser.js";
import { answerEachWay, questionsSite } from "../support/questions.js";
import { puppetScript } from "../support/stage.js";

const command = pythonWith("python-example", [join(root, "examples/python/requirements.txt")]);
const html = join(root, "build/asking-widget.html");
writeFileSync(html, await puppetScript());

const args = [join(root, "tests/python/asking.py"), html];

const child = spawn(command, [...args, "--http"], { stdio: ["ignore", "ignore", "pipe"] });
process.once("exit", () => child.kill("SIGKILL"));
let output = "";
child.stderr.on("data", (data) => (output += data));
const origin = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0], "uvicorn", 90_000);

/** The page's client reaches the server on the page's own origin. */
function relay(request, response) {
  const { method, headers } = request;
  const sent = forward(`${origin}/mcp`, { method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  });
  response.on("close", () => sent.destroy());
  request.pipe(sent.on("error", () => response.destroy()));
}

const [hosts, spoken] = [{}, {}];
for (const era of ERAS) {
  async function connect({ capabilities }) {
    const versionNegotiation = { mode: era === "modern" ? "auto" : "legacy" };
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
    await client.connect(new StdioClientTransport({ command, args }));
    spoken[era] = client.getProtocolEra();
    return client;
  }
  hosts[era] = await createServerHost({ connect, elicitation: {} });
}
const [site, browser] = [await questionsSite(hosts, relay), await openBrowser()];
after(async () => {
  await Promise.all([browser, site, ...Object.values(hosts)].map((one) => one.close()));
  child.kill("SIGKILL");
});

for (const era of ERAS) {
  for (const isRemote of [false, true]) {
    const where = `in the ${era} era, ${isRemote ? "behind the route" : "in the page"}`;
    test(`accept, decline and cancel do what they say, ${where}`, async () => {
      await browser.goto(site.origin);
      await browser.until(() => !!window.start);
      await browser.run((...given) => start(...given), era, isRemote);
      await answerEachWay(browser);
      assert.equal(isRemote ? spoken[era] : await browser.run(() => spoken), era);
    });
  }
}
