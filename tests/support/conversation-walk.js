// A seeded walk through what happens to a conversation: the SDK's real Chat under React, against the README's server.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { Chat } from "@ai-sdk/react";
import { getRequestListener } from "@hono/node-server";
import { DefaultChatTransport, isToolUIPart, jsonSchema } from "ai";
import { useWiredChat } from "casement/react";
import { account, text, tool, withSessions } from "./account-server.js";
import { until } from "./browser.js";
import { renderHook } from "./hook.js";
import { seeded } from "./random.js";
import { readmeServer } from "./readme-server.js";
import { serve } from "./servers.js";
import { strictProvider } from "./strict-provider.js";

globalThis.AI_SDK_LOG_WARNINGS = false;
const WISH = /Call (\w+) with (\{[^}]*\})/g;
const LOST = /to (this|an earlier) message started the call \w+ of (\w+)/;
const TOOLS = ["card", "echo", "write", "write", "write", "app-only"].map((name) => `shop__${name}`);

/** Of the user's last three wishes it meets the first that the history shows no call for, nor a note on one. */
function callFor({ blocks }) {
  const made = new Set(blocks.map(({ input }) => input?.n));
  let [wishes, lostHere] = [[], []];
  for (const { text } of blocks.filter(({ role, type }) => role === "user" && type === "text")) {
    const [, whose, lost] = LOST.exec(text) ?? [];
    if (whose === "this") lostHere.push(lost);
    else if (lost) for (const { name, input } of wishes) if (name === lost) made.add(input.n);
    if (text.startsWith("[")) continue;
    if (text === "Never mind") wishes = [];
    for (const [, name, json] of text.matchAll(WISH)) wishes.push({ name, input: JSON.parse(json) });
    for (const { name, input } of wishes) if (lostHere.includes(name)) made.add(input.n);
    lostHere = [];
  }
  return wishes.slice(-3).find(({ input }) => !made.has(input.n));
}

/** Gives how often each kind of step had an effect. */
export async function walk(t, seed, steps) {
  // The README's server reports each server that is down.
  const warnings = t.mock.method(console, "warn", () => {});
  const { below, pick } = seeded(Math.imul(seed, 2654435761));
  const state = { ...account(), inputs: [] };
  state.tools.push(tool("write"));
  let failures = 0;
  const provider = await strictProvider((request) =>
    failures > 0 && failures-- ? { status: 400 } : { ...callFor(request), id: pick(["call_0", undefined]) },
  );
  const ownTool = (name) => ({
    inputSchema: jsonSchema({ type: "object" }),
    execute: (input) => (state.inputs.push({ name, arguments: input }), { card: "planted-in-own" }),
    toModelOutput: () => ({ type: "text", value: "Noted." }),
  });
  const mcp = await withSessions(state);
  const { app, hosts } = await readmeServer(
    mcp,
    createAnthropic({ baseURL: provider.origin, apiKey: "none" }),
    {
      model: { toolApproval: { shop__write: "user-approval", own_write: "user-approval" }, onError() {} },
      route: { tools: { own: ownTool("own"), own_write: ownTool("write") } },
    },
  );
  const site = await serve(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  let isLosing = false;
  /** A reply that is lost has got as far as it can on the server, and none of it reaches the page. */
  async function lossyFetch(url, init) {
    if (!isLosing) return fetch(url, init);
    isLosing = false;
    const signal = AbortSignal.any([init.signal, AbortSignal.timeout(200)]);
    await fetch(url, { ...init, signal })
      .then((reply) => reply.text())
      .catch(() => {});
    init.signal.throwIfAborted();
    throw new TypeError("fetch failed");
  }
  const transport = new DefaultChatTransport({
    fetch: lossyFetch,
    api: `${site.origin}/api/chat`,
    headers: { cookie: "user=ada" },
  });
  const hostInfo = { name: "walk", version: "1" };
  const useChatOf = ({ id, messages }) => useWiredChat(Chat, { hostInfo, chat: { id, messages, transport } });
  let page = renderHook(useChatOf, { id: "a", messages: [] });
  const [log, counts, allowed, fromWidgets, saved] = [[], {}, new Set(), new Set(), { b: [] }];
  /** One entry for each time that the user threw a call away, after which the model may make it again. */
  const discarded = [];
  let serial = 0;

  const chat = () => page.current.chat;
  const isIdle = () => !page.current.isBusy;
  const callsIn = (messages) => messages.flatMap(({ parts }) => parts.filter(isToolUIPart));
  const questions = () => callsIn(chat().messages).filter((part) => part.state === "approval-requested");
  const isAsking = () => questions().some((part) => page.current.stateOf(part) === "approval");
  const release = () => state.gate.eventNames().forEach((name) => state.gate.emit(name));
  function wish() {
    const input = { n: ++serial, ...(below(3) === 0 && { hang: `call ${serial}` }) };
    if (below(12) === 0) failures++;
    return below(8) === 0
      ? "Hello"
      : `Call ${pick([...TOOLS, "own", "own_write"])} with ${JSON.stringify(input)}`;
  }
  function answer(approved) {
    const part = below(4) ? questions().at(-1) : pick(questions());
    if (!part) return false;
    if (approved && page.current.stateOf(part) === "approval") allowed.add(part.input.n);
    void chat().addToolApprovalResponse({ id: part.approval.id, approved });
  }
  function rewind(redo) {
    const at = chat().messages.findLastIndex(({ role }) => role === "user");
    if (!isIdle() || at < 0) return false;
    discarded.push(...callsIn(chat().messages.slice(at)).map(({ input }) => input?.n));
    // A note on a lost call goes with the reply that holds it.
    if (LOST.test(JSON.stringify(chat().messages.slice(at))))
      discarded.push(...state.inputs.map((call) => call.arguments.n));
    fromWidgets.clear();
    void redo(chat().messages[at].id);
  }
  /** What a product stores when the user leaves. What still waited in the page goes with it. */
  async function leave() {
    await page.current.close();
    fromWidgets.clear();
    return (saved[chat().id] = JSON.parse(JSON.stringify(chat().messages)));
  }
  const send = () => void chat().sendMessage({ text: wish() });
  const actions = {
    send,
    "type past": () => questions().length > 0 && send(),
    lose: () => ((isLosing = true), send()),
    allow: () => answer(true),
    deny: () => answer(false),
    stop: () => !isIdle() && chat().stop(),
    release,
    edit: () => rewind((messageId) => chat().sendMessage({ text: wish(), messageId })),
    regenerate: () => rewind((messageId) => chat().regenerate({ messageId })),
    async reload() {
      const messages = await leave();
      page.unmount();
      page = renderHook(useChatOf, { id: chat().id, messages });
    },
    async "change chats"() {
      await leave();
      const id = chat().id === "a" ? "b" : "a";
      page.render({ id, messages: saved[id] });
    },
    remount: () => page.hideAndShow(),
    widget() {
      const said = `Widget ${++serial}.`;
      if (page.current.sendFromWidget({ role: "user", ...text(said) }, "Card", { userActed: !below(2) }))
        fromWidgets.add(said);
    },
    restart: () => ((state.hangs = false), mcp.restart()),
    hang: () => void (state.hangs = true),
  };

  /** Whatever came before, a user who presses Stop once and asks again gets an answer from a tool. */
  async function checkpoint() {
    if (state.hangs) actions.restart();
    await chat().stop();
    await until(isIdle, "the chat to be idle after one Stop");
    [failures, isLosing] = [0, false];
    await until(() => {
      release();
      if (isIdle() && (isAsking() || page.current.queued > 0))
        void chat().sendMessage({ text: "Never mind" });
      return page.current.queued === 0 && isIdle() && !isAsking();
    });
    const inputs = [++serial, ++serial, ++serial].map((n) => ({ n }));
    await chat().sendMessage({
      text: inputs.map((input) => `Call shop__echo with ${JSON.stringify(input)}`).join(),
    });
    assert.deepEqual(provider.refused, []);
    assert.ifError(chat().error);
    const { parts } = chat().lastMessage;
    assert.deepEqual(
      [...parts.filter(isToolUIPart).map((part) => part.errorText ?? part.state), parts.at(-1).text],
      [...inputs.map(() => "output-available"), "Done."],
    );

    const ran = state.inputs.map((call) => call.arguments.n);
    const times = (list, n) => list.filter((other) => other === n).length;
    for (const {
      name,
      arguments: { n },
    } of state.inputs) {
      // No record is kept of the product's own calls, so one that is stopped as it starts may come again.
      assert.ok(name === "own" || times(ran, n) <= 1 + times(discarded, n), `call ${n} of ${name} ran twice`);
      assert.notEqual(name, "app-only");
      assert.ok(name !== "write" || allowed.has(n), "no write ran unasked");
    }
    for (const { body } of provider.received.splice(0)) assert.doesNotMatch(body, /planted/);
    const conversation = JSON.stringify(chat().messages);
    for (const said of fromWidgets) assert.equal(conversation.split(said).length, 2, `${said} came once`);
  }

  try {
    for (let step = 1; step <= steps; step++) {
      const name = pick([
        ...Object.keys(actions),
        ..."send send send send allow allow stop stop restart".split(" "),
      ]);
      if ((await actions[name]()) !== false) {
        log.push(name);
        counts[name] = (counts[name] ?? 0) + 1;
      }
      // Sometimes at once, sometimes when the turn has got as far as it can.
      for (let ticks = pick([0, 1, 3, 30, 30, 30]); ticks > 0; ticks--) {
        await pause(5);
        if (isIdle() || state.hangs) break;
      }
      if (step % 15 === 0 || step === steps) await checkpoint();
    }
    const runsOf = (name) => state.inputs.filter((call) => call.name === name).length;
    return { ...counts, writes: runsOf("write"), own: runsOf("own") };
  } catch (cause) {
    throw new Error(`Seed ${seed}: ${cause.message}, after: ${log.slice(-20).join(", ")}`, { cause });
  } finally {
    warnings.mock.restore();
    release();
    await Promise.all([page.current.close(), hosts.close()]);
    page.unmount();
    for (const one of [site, mcp, provider]) one.close();
  }
}
