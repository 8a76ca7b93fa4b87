// A tool's question in the example chat.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { askingServer } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { questionForm } from "../../support/questions.js";
import { openExample } from "./example.js";

const mcp = await askingServer(undefined, "stateless");
const { chat, provider, browser, page, last, close } = await openExample({ servers: [mcp] });
after(close);
const form = questionForm(browser);

let prefix;
before(async () => {
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  prefix = await page.prefixFrom(provider);
});

async function ask(folder) {
  provider.replies.push({ tool: `${prefix}purge`, input: { folder } });
  await page.say(`Clean ${folder}`);
  await form.shown(`Delete ${folder}?`);
}

test("a question stands in its tool part, and is answered after a reload and a restart", async () => {
  await ask("logs");
  await chat.restart();
  await page.open(chat.origin);
  await form.shown("Delete logs?");
  assert.ok(await browser.run(() => !!document.querySelector("[data-state=question] casement-elicit")));
  if (process.env.SHOTS) await browser.screenshot(`${process.env.SHOTS}/chat-question.png`);
  await form.answer("accept", "planted");
  await until(() => last().includes("Deleted logs"));
  await page.hasLastState("done");
  assert.equal(await browser.run(() => document.activeElement.dataset.tool), "purge");
  assert.deepEqual(mcp.outcomes, ["logs accept planted"]);
  assert.doesNotMatch(last() + (await page.stored()), /planted/);
});

test("a decline reaches the tool, and Stop or typing on withdraws a question", async () => {
  await ask("mail");
  await form.answer("decline");
  await until(() => last().includes("Kept mail: decline"));
  await ask("home");
  await browser.click("#stop");
  await form.gone();
  await page.hasLastState("stopped");
  await ask("music");
  await page.say("Never mind");
  await form.gone();
  await until(() => last().includes("Never mind"));
  assert.deepEqual([await page.states(), mcp.outcomes.length], [["done", "done", "stopped", "stopped"], 2]);
});
