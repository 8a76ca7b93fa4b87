// With the real clocks of the host, the route and both SDKs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { createServerHost } from "casement/server";
import { askingServer, ERAS } from "../support/asking-server.js";
import { openBrowser } from "../support/browser.js";
import { questionForm, questionsSite } from "../support/questions.js";
import { puppetScript } from "../support/stage.js";

for (const era of ERAS) {
  test(`an answer after 70 seconds counts, in the ${era} era`, async (t) => {
    const mcp = await askingServer(await puppetScript());
    const host = await createServerHost({ connect: mcp.connect(era), elicitation: {} });
    const [site, browser] = [await questionsSite({ [era]: host }), await openBrowser()];
    t.after(() => Promise.all([browser, host, site, mcp].map((one) => one.close())));
    await browser.goto(site.origin);
    await browser.until(() => !!window.start);
    await browser.run((era) => start(era, true), era);
    const widget = browser.frame();
    await widget.run(
      () => void (window.outcome = app.callServerTool({ name: "delete", arguments: { folder: "logs" } })),
    );
    await questionForm(browser).shown();
    await pause(70_000);
    await questionForm(browser).answer("accept");
    assert.equal(await widget.run(async () => (await outcome).content[0].text), "Deleted logs");
  });
}
