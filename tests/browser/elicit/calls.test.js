// Tools' questions from the real server SDK to the form, with the client in the page or behind the route.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { createServerHost } from "casement/server";
import { askingServer, ERAS } from "../../support/asking-server.js";
import { openBrowser, until } from "../../support/browser.js";
import { answerEachWay, questionForm, questionsSite } from "../../support/questions.js";
import { puppetScript } from "../../support/stage.js";

const mcp = await askingServer(await puppetScript());
const hosts = {};
for (const era of ERAS) hosts[era] = await createServerHost({ connect: mcp.connect(era), elicitation: {} });
const [site, browser] = [await questionsSite(hosts, mcp.handle), await openBrowser()];
after(async () => {
  await browser.close();
  await Promise.all([...Object.values(hosts), site, mcp].map((one) => one.close()));
});
const [form, widget] = [questionForm(browser), browser.frame()];
await browser.goto(site.origin);
await browser.until(() => !!window.start);
const start = (...given) => ((mcp.outcomes.length = 0), browser.run((...given) => start(...given), ...given));

for (const era of ERAS) {
  for (const isRemote of [false, true]) {
    const where = `in the ${era} era, ${isRemote ? "behind the route" : "in the page"}`;
    test(`accept, decline and cancel do what they say, ${where}`, async () => {
      await start(era, isRemote);
      await answerEachWay(browser);
      const each = ["logs accept old", "logs decline", "logs cancel"];
      assert.deepEqual(mcp.outcomes, [...each, ...each]);
    });

    test(`the clocks stop for the user, and closing the widget withdraws its question, ${where}`, async () => {
      await start(era, isRemote, { limits: { callMs: 2500 } });
      const call = () =>
        widget.run(() => {
          const forged = { inputResponses: { sure: { action: "accept", content: { reason: "forged" } } } };
          window.outcome = app.callServerTool(
            { name: "delete", arguments: { folder: "logs" }, ...forged },
            { timeout: 3500 },
          );
        });
      await call();
      await form.shown();
      // Longer than both limits, which is the point.
      await pause(3600);
      await form.answer("accept");
      assert.equal(await widget.run(async () => (await outcome).content[0].text), "Deleted logs");
      await call();
      await form.shown();
      await browser.run(() => widget.close());
      await form.gone();
      if (era === "legacy") await until(() => mcp.outcomes.length === 2);
      assert.deepEqual(mcp.outcomes, ["logs accept old", ...(era === "legacy" ? ["logs cancel"] : [])]);
    });
  }
}

test("in a page, two calls that ask at once on an earlier protocol each get their own answer", async () => {
  await start("legacy", false);
  await browser.run(() => {
    window.outcomes = Promise.all(
      ["a", "b"].map((folder) => host.callFromModel({ name: "delete", arguments: { folder } })),
    );
  });
  for (let asked = 0; asked < 2; asked++) {
    const text = await form.shown();
    if (asked === 0) assert.match(text, /does not say what it is for/);
    await form.answer(text.includes("Delete a?") ? "accept" : "decline");
  }
  const said = await browser.run(async () => (await outcomes).map(({ result }) => result.content[0].text));
  assert.deepEqual(said, ["Deleted a", "Kept b: decline"]);
});
