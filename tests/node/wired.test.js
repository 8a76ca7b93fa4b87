// What a wired chat sends, and when. The SDK's real Chat talks to a transport that the test answers by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Chat } from "@ai-sdk/react";
import { wireChat } from "casement/chat";
import { until } from "../support/browser.js";

const CALL = { type: "tool-input-available", toolCallId: "c", toolName: "own", input: {} };
const APPROVAL = [CALL, { type: "tool-approval-request", toolCallId: "c", approvalId: "a" }];

function setUp(t, init) {
  const requests = [];
  const sendMessages = async (request) =>
    new ReadableStream({
      start(stream) {
        const end = (...chunks) => {
          for (const chunk of [{ type: "start" }, { type: "start-step" }, ...chunks, { type: "finish" }])
            stream.enqueue(chunk);
          stream.close();
        };
        requests.push({ ...request, end, cut: () => stream.error(new TypeError("network error")) });
      },
    });
  const options = { transport: { sendMessages }, ...init };
  const wired = wireChat(Chat, { hostInfo: { name: "test", version: "1" }, chat: options });
  t.after(wired.close);
  return {
    wired,
    chat: wired.chat,
    options,
    request: (at) => until(() => requests[at]),
    fromWidget: (text, userActed = false) =>
      wired.sendFromWidget({ role: "user", content: [{ type: "text", text }] }, "Card", { userActed }),
    /** How many requests there have been, once nothing is under way. */
    count: () => until(() => !wired.isBusy).then(() => requests.length),
  };
}

test("a turn keeps its headers and body when it goes on, and a widget's turn has the last ones", async (t) => {
  const { chat, request, fromWidget } = setUp(t);
  void chat.sendMessage({ text: "Go" }, { headers: { own: "header" }, body: { own: "member" } });
  (await request(0)).end(...APPROVAL);
  await until(() => chat.status === "ready");
  await chat.addToolApprovalResponse({ id: "a", approved: true });
  (await request(1)).end({ type: "tool-output-available", toolCallId: "c", output: 1 });
  fromWidget("Hello");
  for (const { headers, body } of await Promise.all([0, 1, 2].map(request)))
    assert.deepEqual([headers, Object.keys(body).sort()], [{ own: "header" }, ["casement", "own"]]);
});

for (const [name, end] of [
  ["Stop", (chat) => chat.stop()],
  ["a lost connection", (_, request) => request.cut()],
]) {
  test(`${name} holds the queue until the user acts`, async (t) => {
    const { wired, chat, request, fromWidget, count } = setUp(t);
    void chat.sendMessage({ text: "Go" });
    for (const text of ["One", "Two", "Three"]) fromWidget(text, true);
    await end(chat, await request(0));
    assert.deepEqual([await count(), wired.queued], [1, 3]);
    void chat.sendMessage({ text: "Go on" });
    assert.match(JSON.stringify((await request(1)).messages.at(-1)), /One/);
  });
}

test("a message that waits does not pass over an approval that the user has yet to see", async (t) => {
  const { wired, chat, request, count } = setUp(t);
  void chat.sendMessage({ text: "Go" });
  void chat.sendMessage({ text: "And then" });
  (await request(0)).end(...APPROVAL);
  assert.deepEqual(
    [await count(), wired.queued, wired.stateOf(chat.lastMessage.parts.at(-1))],
    [1, 1, "approval"],
  );
  await chat.addToolApprovalResponse({ id: "a", approved: false });
  (await request(1)).end({ type: "tool-output-denied", toolCallId: "c" });
  assert.equal((await request(2)).messages.at(-1).parts[0].text, "And then");
});

test("a closed chat is silent", async (t) => {
  const { wired, fromWidget, count } = setUp(t);
  const closing = wired.close();
  assert.equal(fromWidget("Goodbye", true), false);
  await closing;
  assert.equal(await count(), 0);
});

test("the product's own sendAutomaticallyWhen decides whether its tool's output goes on", async (t) => {
  for (const goesOn of [true, false]) {
    const sendAutomaticallyWhen = t.mock.fn(
      ({ messages }) => goesOn && messages.at(-1).parts.at(-1).state === "output-available",
    );
    const { chat, request, count } = setUp(t, { sendAutomaticallyWhen });
    const turn = chat.sendMessage({ text: "Go" });
    (await request(0)).end(CALL);
    await turn;
    await chat.addToolOutput({ tool: "own", toolCallId: "c", output: 1 });
    await until(() => sendAutomaticallyWhen.mock.callCount());
    if (goesOn) (await request(1)).end({ type: "data-done", data: 1 });
    assert.equal(await count(), goesOn ? 2 : 1);
  }
});

test("the user's approval is acted on however many steps the reply has", async (t) => {
  const { chat, request, count } = setUp(t);
  void chat.sendMessage({ text: "Go" });
  (await request(0)).end(...Array(30).fill({ type: "start-step" }), ...APPROVAL);
  await until(() => chat.status === "ready");
  await chat.addToolApprovalResponse({ id: "a", approved: true });
  await until(() => chat.status === "submitted", "the next request", 2000);
  (await request(1)).end({ type: "tool-output-available", toolCallId: "c", output: 1 });
  assert.equal(await count(), 2);
});

test("a message that is sent to a closed chat settles, and does not wait", async (t) => {
  const { wired, chat, count } = setUp(t);
  await wired.close();
  const sending = chat.sendMessage({ text: "Late" });
  assert.equal(wired.queued, 0);
  await sending;
  assert.equal(await count(), 0);
});

test("the chat calls the handlers that its options hold now", async (t) => {
  const heard = [];
  const handlers = (age) =>
    Object.fromEntries(
      ["onToolCall", "onData", "onError", "onFinish"].map((name) => [
        name,
        () => void heard.push(`${age} ${name}`),
      ]),
    );
  const { chat, request, options } = setUp(t, handlers("old"));
  Object.assign(options, handlers("new"));
  const turn = chat.sendMessage({ text: "Go" });
  (await request(0)).end(CALL, { type: "data-own", data: 1 }, { type: "error", errorText: "No" });
  await turn;
  assert.deepEqual(heard, ["new onToolCall", "new onData", "new onError", "new onFinish"]);
});

test("Stop in the moment after an edit or a regeneration still stops it", async (t) => {
  const { wired, chat, request, count } = setUp(t);
  void chat.sendMessage({ text: "Go" });
  (await request(0)).end();
  await count();
  for (const again of [
    () => chat.regenerate(),
    () => chat.sendMessage({ text: "Again", messageId: chat.messages[0].id }),
  ]) {
    const turn = again();
    assert.ok(wired.isBusy);
    await undefined;
    await chat.stop();
    await turn;
    assert.equal(await count(), 1);
  }
});
