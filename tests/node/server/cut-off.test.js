// A reply that the page stops or loses can start calls of which it never hears.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport } from "ai";
import { wireChat } from "casement/chat";
import { createHosts, memoryStore } from "casement/server";
import { account, connect, tool } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { strictProvider } from "../../support/strict-provider.js";
import { LOOPS } from "./loops.js";
import { ROUTE, SECRET, stored } from "./product.js";

/** Each request reaches a new instance, through a proxy that passes on no abort. */
async function setUp(t, loop, policy) {
  const [state, provider, store] = [account(), await strictProvider(), memoryStore()];
  state.tools.push(tool("look", undefined, { annotations: { readOnlyHint: true } }));
  const diagnostics = [];
  const onDiagnostic = (found) => diagnostics.push(found);
  t.after(provider.close);
  function answer(user, { signal: _signal, ...init }) {
    const servers = { shop: { connect: async () => (await connect(state)).client, policy } };
    const hosts = createHosts({ user: () => user, servers, secret: SECRET, store, onDiagnostic });
    t.after(hosts.close);
    return LOOPS[loop](hosts, { baseURL: provider.origin, apiKey: "none" }, {})(new Request(ROUTE, init));
  }

  function open(messages = [], user = "ada") {
    let held;
    function fetch(_, init) {
      if (!held) return answer(user, init);
      held.deliver = async () => (await answer(user, init)).text();
      return new Promise((_, reject) => {
        held.drop = () => reject(new TypeError("fetch failed"));
        init.signal.onabort = () => reject(init.signal.reason);
      });
    }
    const transport = new DefaultChatTransport({ api: ROUTE, fetch });
    const hostInfo = { name: "test", version: "1" };
    const wired = wireChat(Chat, { hostInfo, chat: { id: "a", transport, messages: stored(messages) } });
    t.after(wired.close);
    const { chat } = wired;

    /** Makes a request whose reply never reaches the page. `deliver` lets the server work on it to its end. */
    async function sendInVain(cut, send = () => chat.sendMessage({ text: "Pay" })) {
      const request = (held = {});
      void send();
      await until(() => request.deliver);
      const sentAt = Date.now();
      await (cut === "drop" ? request.drop() : chat.stop());
      held = undefined;
      await until(() => !wired.isBusy && Date.now() > sentAt);
      return {
        deliver(...names) {
          provider.replies.push(...names.map((name) => ({ name: `shop__${name}` })));
          return request.deliver();
        },
      };
    }
    return { chat, sendInVain };
  }

  function told() {
    assert.deepEqual(provider.refused, []);
    const notes = provider.received
      .at(-1)
      .body.matchAll(/to (this|an earlier) message started the call \w+ of (\w+)/g);
    return [...notes].map(([, whose, name]) => `${whose}: ${name}`);
  }
  return { state, provider, store, diagnostics, open, told };
}

for (const loop of Object.keys(LOOPS)) {
  describe(loop, () => {
    test("an approved call whose result the page has is not taken for one that it never saw", async (t) => {
      const { provider, open, told } = await setUp(t, loop, { needsApproval: () => true });
      const { chat } = open();
      provider.replies.push({ name: "shop__echo" });
      await chat.sendMessage({ text: "Pay" });
      await chat.addToolApprovalResponse({ id: chat.lastMessage.parts.at(-1).approval.id, approved: true });
      await until(() => chat.lastMessage.parts.at(-1).text === "Done.");
      const saved = stored(chat.messages);
      saved.at(-1).parts.pop();
      await open(saved).chat.sendMessage({ text: "Go on" });
      assert.deepEqual(told(), []);
    });

    test("the model is told once of each call that the page never saw, unless it only reads", async (t) => {
      for (const cut of ["stop", "drop"]) {
        const { state, open, told } = await setUp(t, loop);
        const { chat, sendInVain } = open();
        await (await sendInVain(cut)).deliver("echo", "look", "card");
        assert.deepEqual(state.calls, ["echo", "look", "card"]);
        for (const text of ["Did you?", "Really?"]) {
          await chat.sendMessage({ text });
          assert.deepEqual(told(), ["an earlier: shop__echo", "an earlier: shop__card"]);
        }
      }
    });

    test("a retry is told too, also after a reload, and another user is not", async (t) => {
      const { open, told } = await setUp(t, loop);
      const { chat, sendInVain } = open();
      await (await sendInVain("drop")).deliver("echo");
      const saved = stored(chat.messages);
      for (const [retrying, expected] of [
        [chat, ["this: shop__echo"]],
        [open(saved).chat, ["this: shop__echo"]],
        [open(saved, "bob").chat, []],
      ]) {
        await retrying.regenerate();
        assert.deepEqual(told(), expected);
      }
    });

    test("a retry is told of a call that was approved, so the user is not asked blindly again", async (t) => {
      const { state, provider, open, told } = await setUp(t, loop, { needsApproval: () => true });
      const { chat, sendInVain } = open();
      provider.replies.push({ name: "shop__echo" });
      await chat.sendMessage({ text: "Pay" });
      const { id } = chat.lastMessage.parts.at(-1).approval;
      await (await sendInVain("drop", () => chat.addToolApprovalResponse({ id, approved: true }))).deliver();
      await chat.regenerate();
      assert.deepEqual([state.calls, told()], [["echo"], ["this: shop__echo"]]);
    });

    test("a reply that goes on gets the warning in place of its first repeat of the call", async (t) => {
      const { state, provider, open, told } = await setUp(t, loop);
      const { chat, sendInVain } = open();
      await (await sendInVain("drop")).deliver("echo");
      chat.messages = [...chat.messages, { id: "begun", role: "assistant", parts: [{ type: "step-start" }] }];
      provider.replies.push({ name: "shop__echo" });
      await chat.sendMessage();
      assert.deepEqual([state.calls, told()], [["echo"], ["this: shop__echo"]]);
      provider.replies.push({ name: "shop__echo" });
      await chat.sendMessage({ text: "Do it anyway" });
      assert.deepEqual([state.calls, told()], [["echo", "echo"], ["this: shop__echo"]]);
    });

    test("a reply that never heard of Stop starts no call once the next has begun", async (t) => {
      const { state, provider, open } = await setUp(t, loop);
      const { chat, sendInVain } = open();
      const late = await sendInVain("stop");
      provider.replies.push({ name: "shop__echo" });
      await chat.regenerate();
      assert.match(await late.deliver("echo"), /did not run, since its reply was stopped/);
      assert.deepEqual(state.calls, ["echo"]);
    });

    test("while the store is down no call runs, and the operator hears why", async (t) => {
      const { state, provider, store, diagnostics, open } = await setUp(t, loop);
      const down = new Error("The database is away.");
      store.compareAndSet = () => Promise.reject(down);
      provider.replies.push({ name: "shop__echo" });
      await open().chat.sendMessage({ text: "Pay" });
      assert.match(provider.received.at(-1).body, /not sent, since the store/);
      assert.deepEqual([state.calls, diagnostics.map(({ cause }) => cause)], [[], [down]]);
    });

    test("a call that the conversation shows, or whose whole reply was regenerated, gets no note", async (t) => {
      const { state, provider, open, told } = await setUp(t, loop);
      const { chat } = open();
      provider.replies.push({ name: "shop__echo" });
      await chat.sendMessage({ text: "Pay" });
      await open(chat.messages).chat.regenerate();
      assert.deepEqual(told(), []);
      await chat.regenerate();
      assert.deepEqual(told(), []);

      provider.replies.push({ name: "shop__echo", input: { hang: "slow" } });
      const sending = chat.sendMessage({ text: "Pay slowly" });
      await until(
        () => state.calls.length === 2 && chat.lastMessage.parts.at(-1)?.state === "input-available",
      );
      await Promise.all([chat.stop(), sending]);
      await chat.sendMessage({ text: "Did you?" });
      assert.deepEqual(told(), []);
      assert.match(provider.received.at(-1).body, /It may have run/);
    });
  });
}
