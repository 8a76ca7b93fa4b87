// What users have of version 0.3.0: the conversations that it stored, and the server program of its README.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { isToolUIPart } from "ai";
import { questionOf, wholeResult } from "casement/remote";
import { account, connect, SECRETS, WIDGET, withSessions } from "../../support/account-server.js";
import { askingServer } from "../../support/asking-server.js";
import { releasedServer } from "../../support/readme-server.js";
import { pageOf, productOn } from "./product.js";

const released = (name) => readFileSync(new URL(`released/${name}`, import.meta.url), "utf8");
const { finished, asking, awaiting } = JSON.parse(released("conversations.json"));

async function upgraded(t) {
  const [{ instance }, state, mcp] = [await productOn(t), account(), await askingServer()];
  const servers = {
    bank: { connect: async () => (await connect(state)).client },
    files: { connect: mcp.connect("modern") },
  };
  const one = instance({ servers });
  t.after(mcp.close);
  return { one, state, mcp };
}

test("a stored conversation opens whole for its widgets, and goes on with every result", async (t) => {
  const { one, state, mcp } = await upgraded(t);
  const page = pageOf("ada", one, finished);
  const parts = finished.flatMap(({ parts }) => parts.filter(isToolUIPart));
  const results = await Promise.all(parts.map((part) => wholeResult(part, page.client)));
  const texts = ["The card of ada", "The card of ada", undefined, "Flipped", "Deleted logs"];
  assert.deepEqual(
    results.map((result) => result?.content[0].text),
    texts,
  );
  for (const { _meta, content, structuredContent } of results.slice(0, 2))
    assert.deepEqual(
      [_meta.token, content[0]._meta.token, structuredContent],
      [SECRETS.meta, SECRETS.block, { balance: 12 }],
    );

  const sent = await page.goOn();
  const given = JSON.parse(sent).messages.filter(({ role }) => role === "tool");
  assert.equal(given.length, texts.length);
  for (const [at, { content }] of given.entries()) assert.match(content, new RegExp(texts[at] ?? "denied"));
  assert.doesNotMatch(sent, /planted/);
  assert.deepEqual([state.calls, mcp.outcomes], [[], []]);
});

test("a question or an approval that was open at the upgrade runs nothing, says so, and the conversation goes on", async (t) => {
  const { one, state, mcp } = await upgraded(t);
  const [asked, held] = [pageOf("ada", one, asking), pageOf("ada", one, awaiting)];
  assert.match((await asked.answer(questionOf(asked.part()))).errorText, /was not sent/);
  assert.match((await held.decide(true)).errorText, /was not sent/);
  for (const page of [asked, held, pageOf("ada", one, asking), pageOf("ada", one, awaiting)])
    assert.match(await page.goOn(), /Go on/);
  assert.deepEqual([state.calls, mcp.outcomes], [[], []]);
});

test("the README's server works unedited, with a widget and with a tool's question", async (t) => {
  const { provider } = await productOn(t);
  const warned = t.mock.method(console, "warn", () => {});
  async function pageOn(mcp, tool, input) {
    process.env.SECRET = "weak";
    const { app, server } = await releasedServer(mcp, provider);
    t.after(() => server.close().finally(mcp.close));
    const chat = (request) => app.fetch(new Request(new URL("chat", request.url), request));
    const page = pageOf("ada", { provider, chat, hosts: { handle: app.fetch } });
    provider.replies.push({ tool, input });
    await page.chat.sendMessage({ text: "Do it" });
    return page;
  }

  const card = await pageOn(await withSessions(account()), "card");
  assert.equal((await wholeResult(card.part()))._meta.token, SECRETS.meta);
  assert.match((await card.client.readResource({ uri: WIDGET })).contents[0].text, /The card of ada/);
  assert.match((await card.client.callTool({ name: "app-only" })).content[0].text, /planted/);
  assert.doesNotMatch(await card.goOn(), /planted|Unverified/);
  const files = await pageOn(await askingServer(), "delete", { folder: "logs" });
  assert.equal((await files.answer(questionOf(files.part()))).output.content[0].text, "Deleted logs");
  assert.deepEqual(
    new Set(warned.mock.calls.map(({ arguments: [, { code }] }) => code)),
    new Set(["option-unknown"]),
  );
});
