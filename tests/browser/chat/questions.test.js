// A tool's question in the example chat.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { askingServer } from "../../support/asking-server.js";
import { openBrowser, until } from "../../support/browser.js";
import { standInProvider } from "../../support/provider.js";
import { questionForm } from "../../support/questions.js";
import { chatPage, startChat } from "./example.js";

const [mcp, provider] = [await askingServer(undefined, "stateless"), await standInProvider()];
let chat = await startChat(["--only-added-servers"], {
  CHAT_BASE_URL: provider.origin,
  CHAT_MODEL: "stand-in",
});
const browser = await openBrowser();
after(async () => {
  await browser.close().finally(chat.stop);
  for (const server of [mcp, provider]) await server.close();
});
const [page, form] = [chatPage(browser), questionForm(browser)];
const last = () => provider.received.at(-1).body;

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
const lastState = (state) => until(async () => (await page.states()).at(-1) === state, state);

test("a question stands in its tool part, and is answered after a reload and a restart", async () => {
  await ask("logs");
  await chat.kill();
  chat = await chat.again();
  await page.open(chat.origin);
  await form.shown("Delete logs?");
  assert.ok(await browser.run(() => !!document.querySelector("[data-state=question] casement-elicit")));
  if (process.env.SHOTS) await browser.screenshot(`${process.env.SHOTS}/chat-question.png`);
  await form.answer("accept", "planted");
  await until(() => last().includes("Deleted logs"));
  await lastState("done");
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
  await lastState("stopped");
  await ask("music");
  await page.say("Never mind");
  await form.gone();
  await until(() => last().includes("Never mind"));
  assert.deepEqual([await page.states(), mcp.outcomes.length], [["done", "done", "stopped", "stopped"], 2]);
});
