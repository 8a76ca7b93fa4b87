// A seeded walk through what happens to a conversation: the SDK's real Chat, against the README's server.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Chat } from "@ai-sdk/react";
import { getRequestListener } from "@hono/node-server";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { wireChat } from "casement/chat";
import { account, text, tool, withSessions } from "./account-server.js";
import { until } from "./browser.js";
import { standInProvider } from "./provider.js";
import { seeded } from "./random.js";
import { readmeServer } from "./readme-server.js";
import { serve } from "./servers.js";

/** What OpenAI asks of a history: each call has its result, straight after it. */
function checkRequest({ body, messages }) {
  assert.doesNotMatch(body, /planted/);
  let open = [];
  for (const message of messages) {
    if (message.role === "tool")
      assert.ok(open.splice(open.indexOf(message.tool_call_id) >>> 0, 1).length, "a result with no call");
    else {
      assert.deepEqual(open, [], "a call with no result");
      open = (message.tool_calls ?? []).map(({ id }) => id);
    }
  }
  assert.deepEqual(open, []);
}

/** Gives how often each kind of step had an effect. */
export async function walk(t, seed, steps) {
  // The README's server reports each server that is down.
  const warnings = t.mock.method(console, "warn", () => {});
  const { below, pick } = seeded(Math.imul(seed, 2654435761));
  const state = { ...account(), inputs: [] };
  state.tools.push(tool("write"));
  const [mcp, provider] = [await withSessions(state), await standInProvider()];
  const { app, server } = await readmeServer(
    mcp,
    provider,
    `toolApproval: { write: "user-approval" }, onError() {}`,
  );
  const site = await serve(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const transport = new DefaultChatTransport({ api: `${site.origin}/api/chat` });
  const open = (messages) =>
    wireChat(Chat, { hostInfo: { name: "walk", version: "1" }, chat: { messages, transport } });
  let wired = open([]);
  const [log, counts, allowed, fromWidgets] = [[], {}, new Set(), new Set()];
  let serial = 0;

  const isIdle = () => ["ready", "error"].includes(wired.chat.status);
  const questions = () =>
    wired.chat.messages.flatMap(({ parts }) =>
      parts.filter((part) => isToolUIPart(part) && part.state === "approval-requested"),
    );
  const release = () => state.gate.eventNames().forEach((name) => state.gate.emit(name));
  function script() {
    const input = { n: ++serial, ...(below(3) === 0 && { hang: `call ${serial}` }) };
    const name = pick(["card", "echo", "write", "write", "write", "app-only", undefined]);
    provider.replies.push(
      below(12) === 0 ? { status: 400 } : { tool: name, input, id: pick(["call_0", "call_0", undefined]) },
    );
  }
  function answer(approved) {
    const part = below(4) ? questions().at(-1) : pick(questions());
    if (!part) return false;
    if (approved && wired.stateOf(part) === "approval") allowed.add(part.input.n);
    void wired.chat.addToolApprovalResponse({ id: part.approval.id, approved });
  }
  const send = () => (script(), void wired.chat.sendMessage({ text: "Go" }));
  const actions = {
    send,
    "type past": () => questions().length > 0 && send(),
    allow: () => answer(true),
    deny: () => answer(false),
    stop: () => !isIdle() && wired.chat.stop(),
    release,
    async reload() {
      const messages = JSON.parse(JSON.stringify(wired.chat.messages));
      await wired.close();
      // What still waited in the page goes with it.
      fromWidgets.clear();
      wired = open(messages);
    },
    widget() {
      const said = `Widget ${++serial}.`;
      if (wired.sendFromWidget({ role: "user", ...text(said) }, "Card")) fromWidgets.add(said);
    },
    restart: () => ((state.hangs = false), mcp.restart()),
    hang: () => void (state.hangs = true),
  };

  /** Whatever came before, a user who stops what hangs and asks again gets an answer from a tool. */
  async function checkpoint() {
    if (state.hangs) actions.restart();
    await wired.chat.stop();
    await until(async () => {
      provider.replies.length = 0;
      release();
      const isAsking = questions().some((part) => wired.stateOf(part) === "approval");
      // Widgets' messages may be waiting for the user.
      if (isIdle() && (isAsking || wired.queued > 0)) void wired.chat.sendMessage({ text: "Never mind" });
      return wired.queued === 0 && isIdle() && !isAsking;
    });
    const n = ++serial;
    provider.replies.push({ tool: "echo", input: { n }, id: "call_0", after: `Check ${n}` });
    await wired.chat.sendMessage({ text: `Check ${n}` });
    assert.ifError(wired.chat.error);
    const { parts } = wired.chat.lastMessage;
    assert.deepEqual(
      [parts.find(isToolUIPart)?.errorText, parts.find(isToolUIPart)?.state, parts.at(-1).text],
      [undefined, "output-available", "Done."],
    );

    const ran = state.inputs.map((call) => call.arguments.n);
    assert.equal(new Set(ran).size, ran.length, "no call ran twice");
    for (const call of state.inputs) {
      assert.notEqual(call.name, "app-only");
      assert.ok(call.name !== "write" || allowed.has(call.arguments.n), "no write ran unasked");
    }
    provider.received.splice(0).forEach(checkRequest);
    const conversation = JSON.stringify(wired.chat.messages);
    for (const said of fromWidgets) assert.equal(conversation.split(said).length, 2, `${said} came once`);
  }

  try {
    for (let step = 1; step <= steps; step++) {
      const name = pick([
        ...Object.keys(actions),
        "send",
        "send",
        "send",
        "allow",
        "allow",
        "stop",
        "stop",
        "restart",
      ]);
      if ((await actions[name]()) !== false) {
        log.push(name);
        counts[name] = (counts[name] ?? 0) + 1;
      }
      // Sometimes at once, sometimes when the turn has got as far as it can.
      for (let ticks = pick([0, 1, 30, 30, 30]); ticks > 0; ticks--) {
        await pause(5);
        if (isIdle() || state.hangs) break;
      }
      if (step % 15 === 0 || step === steps) await checkpoint();
    }
    return { ...counts, writes: state.inputs.filter(({ name }) => name === "write").length };
  } catch (cause) {
    throw new Error(`Seed ${seed}, after: ${log.slice(-20).join(", ")}`, { cause });
  } finally {
    warnings.mock.restore();
    release();
    await Promise.all([wired.close(), server.close()]);
    for (const one of [site, mcp, provider]) one.close();
  }
}
