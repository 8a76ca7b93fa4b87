// What reaches a provider, held to the same checks for the AI SDK and for the guide's loops on the providers' own SDKs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Chat } from "@ai-sdk/react";
import * as ai from "ai";
import { wireChat } from "casement/chat";
import { questionOf, widgetKeyOf } from "casement/remote";
import { createHosts, turnRoute } from "casement/server";
import { account, connect, text, tool } from "../../support/account-server.js";
import { askingServer } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { strictProvider } from "../../support/strict-provider.js";
import { LOOPS } from "./loops.js";
import { listen } from "./setup.js";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async function setUp(t, loop, { server, ...options } = {}) {
  const [state, provider, errors, page] = [{ ...account(), inputs: [] }, await strictProvider(), [], {}];
  const shop = { connect: async () => (await connect(state)).client, ...server };
  const hosts = createHosts({ user: () => "ada", servers: { shop }, secret: crypto.randomUUID() });
  const route = LOOPS[loop](
    hosts,
    { baseURL: provider.origin, apiKey: "planted-key" },
    { onError: (error) => errors.push(error), ...options },
  );
  const api = await listen(t, route);
  const sizes = [];
  // With no document there are no widgets, so `page` stands for what they would report.
  function prepareSendMessagesRequest({ messages }) {
    const body = { messages, casement: page };
    sizes.push(JSON.stringify(body).length);
    return { body };
  }
  const transport = new ai.DefaultChatTransport({ api, prepareSendMessagesRequest });
  const wired = wireChat(Chat, { hostInfo: { name: "test", version: "1" }, chat: { transport } });
  t.after(() => Promise.all([wired.close(), hosts.close(), provider.close()]));
  const { chat } = wired;
  const check = () => assert.deepEqual([provider.refused, chat.error], [[], undefined]);
  return {
    state,
    provider,
    errors,
    page,
    chat,
    sizes,
    last: () => provider.received.at(-1),
    part: () => chat.messages.flatMap(({ parts }) => parts).findLast(ai.isToolUIPart),
    done: () => until(() => !wired.isBusy && chat.lastMessage.parts.at(-1).text === "Done."),
    async say(said, ...calls) {
      provider.replies.push(...calls.map(([name, input]) => ({ name, input })));
      await chat.sendMessage({ text: said });
      check();
    },
  };
}

function assertEachExtends(received) {
  for (const [at, { blocks, toolNames }] of received.slice(1).entries()) {
    assert.deepEqual(blocks.slice(0, received[at].blocks.length), received[at].blocks);
    assert.deepEqual(toolNames, received[at].toolNames);
  }
}

for (const loop of Object.keys(LOOPS)) {
  describe(loop, () => {
    test("the model gets no tool or data of a widget's, and the product's own tools run", async (t) => {
      const tools = { own: { inputSchema: { type: "object" }, execute: ({ n }) => ({ doubled: 2 * n }) } };
      const { state, say, last } = await setUp(t, loop, { tools });
      await say("Go", ["shop__card"], ["shop__app-only"], ["own", { n: 21 }]);
      assert.deepEqual(last().toolNames, ["own", "shop__card", "shop__echo", "shop__model-only"]);
      await say("Again");
      assert.match(last().body, /The card of ada.*doubled\W+42/);
      assert.doesNotMatch(last().body, /planted/);
      assert.deepEqual(state.calls, ["card"]);
    });

    test("a widget's call that a reload left with no result may have run, and is not given to the page again", async (t) => {
      const { page, chat, say, part, last, provider } = await setUp(t, loop);
      const name = "widget_0123abcd_move";
      page.widgetTools = [{ name, inputSchema: { type: "object" } }];
      await say("Move it", [name, {}]);
      await until(() => provider.received.length === 2 && chat.status === "ready");
      const left = { ...part(), state: "input-available", errorText: undefined, toolCallId: "left" };
      chat.messages = [
        chat.messages[0],
        { id: "saved", role: "assistant", parts: [{ type: "step-start" }, left] },
      ];
      await chat.sendMessage();
      assert.match(last().body, /It may have run/);
    });

    test("what the product's own tool throws reaches the operator, and not the page", async (t) => {
      const execute = () => Promise.reject(new Error("password=hunter2"));
      const { chat, errors, say, part } = await setUp(t, loop, {
        tools: { own: { inputSchema: { type: "object" }, execute } },
      });
      await say("Go", ["own"]);
      assert.deepEqual([part().errorText, errors.at(-1).message], ["An error occurred.", "password=hunter2"]);
      assert.doesNotMatch(JSON.stringify(chat.messages), /hunter2/);
      await say("Again");
    });

    test("each request extends the one before it while a widget's context changes", async (t) => {
      const { provider, page, chat, say, part, last } = await setUp(t, loop);
      await say("Show", ["shop__card"]);
      const key = widgetKeyOf(part());
      for (const side of ["front", "front", "back"]) {
        page.modelContext = [{ key, tool: "card", ...text(`The ${side}`) }];
        await say("And now?", ["shop__echo"]);
      }
      assertEachExtends(provider.received);
      assert.deepEqual(last().body.match(/third party|The (front|back)/g), [
        "third party",
        "The front",
        "third party",
        "The back",
      ]);

      await chat.sendMessage({ text: "Never mind", messageId: chat.messages[0].id });
      assert.doesNotMatch(last().body, /The back/, "the widget was discarded with its message");
    });

    test("the turn goes on when a widget offers a tool, and when it no longer does", async (t) => {
      const { state, page, say, last } = await setUp(t, loop);
      await say("One", ["shop__card"]);
      page.widgetTools = [{ name: "widget_01234567_0123456789abcdef_flip", inputSchema: { type: "object" } }];
      await say("Two", ["shop__echo"]);
      assert.match(last().toolNames.join(), /_flip/);
      page.widgetTools = [];
      await say("Three", ["shop__echo"]);
      assert.deepEqual(state.calls, ["card", "echo", "echo"]);
    });

    test("many images and long results stay within what a provider takes, and the newest stay whole", async (t) => {
      const { state, say, last } = await setUp(t, loop);
      state.results.echo = { content: [{ type: "image", mimeType: "image/png", data: PIXEL }] };
      for (let turn = 0; turn < 3; turn++) await say("Shoot", ...Array(7).fill(["shop__echo"]));
      for (const letter of "abc") {
        state.results.echo = text(letter.repeat(399_000));
        await say("Read", ["shop__echo"]);
      }
      await say("And?");
      assert.deepEqual(
        [..."ac"].map((letter) => last().body.includes(letter.repeat(399_000))),
        [false, true],
      );
      assert.equal(state.calls.length, 24);
    });

    test("past 128 tools, any can be found and then called", async (t) => {
      const { state, say, last } = await setUp(t, loop);
      state.tools = Array.from({ length: 200 }, (_, at) => tool(`tool-${at}`));
      await say("Hello");
      assert.ok(!last().toolNames.includes("shop__tool-199"));
      await say("The last", ["find__tools", { query: "tool-199" }], ["shop__tool-199"]);
      await say("Again");
      assert.ok(last().toolNames.includes("shop__tool-199"));
      assert.deepEqual(state.calls, ["tool-199"]);
    });

    test("a call that needs approval runs once if allowed, and not if denied", async (t) => {
      const { state, chat, say, part, done, last } = await setUp(t, loop, {
        server: { policy: { needsApproval: () => true } },
      });
      for (const approved of [false, true]) {
        await say("Pay", ["shop__echo", { approved }]);
        assert.deepEqual([part().state, state.calls], ["approval-requested", []]);
        await chat.addToolApprovalResponse({ id: part().approval.id, approved });
        await done();
      }
      await say("Thanks");
      assert.deepEqual(
        state.inputs.map((call) => call.arguments),
        [{ approved: true }],
      );
      assert.match(last().body, /denied.*echo for ada/);
    });

    test("an approval that an edit has overtaken runs nothing, and asks the model nothing", async (t) => {
      const { state, provider, chat, say, part, done } = await setUp(t, loop, {
        server: { policy: { needsApproval: () => true } },
      });
      await say("Pay", ["shop__echo", {}]);
      const editing = chat.sendMessage({ text: "Hello", messageId: chat.messages[0].id });
      await Promise.all([editing, chat.addToolApprovalResponse({ id: part().approval.id, approved: true })]);
      await done();
      assert.deepEqual([provider.refused, chat.error, state.calls], [[], undefined, []]);
    });

    test("a denial that comes after the call has run says that it may have", async (t) => {
      const { state, chat, say, part, done, last } = await setUp(t, loop, {
        server: { policy: { needsApproval: () => true } },
      });
      await say("Pay", ["shop__echo", {}]);
      const stale = JSON.stringify(chat.messages);
      for (const approved of [true, false]) {
        chat.messages = JSON.parse(stale);
        await chat.addToolApprovalResponse({ id: part().approval.id, approved });
        await done();
      }
      assert.match(part().errorText, /may have run/);
      await ai.validateUIMessages({ messages: chat.messages });
      await say("Did it go through?");
      assert.match(last().body, /too late.*may have run/);
      assert.doesNotMatch(last().body, /denied|Unverified/);
      assert.equal(state.inputs.length, 1);
    });

    test("the model waits for a tool's question, and sees neither it nor the answer", async (t) => {
      const mcp = await askingServer();
      t.after(mcp.close);
      const { provider, page, chat, say, part, last } = await setUp(t, loop, {
        server: { connect: mcp.connect("modern") },
      });
      page.takesQuestions = ["shop"];
      await say("Clean up", ["shop__delete", { folder: "logs" }]);
      const { inputRequests, requestState } = questionOf(part());
      const answer = { action: "accept", content: { reason: "planted" } };
      page.toolAnswers = [{ requestState, inputResponses: { [Object.keys(inputRequests)[0]]: answer } }];
      assert.equal(provider.received.length, 1);
      await chat.sendMessage();
      await say("Thanks");
      assert.deepEqual(mcp.outcomes, ["logs accept planted"]);
      assert.match(last().body, /Deleted logs/);
      assert.doesNotMatch(last().body, /planted|Delete logs\?/);
    });

    test("after Stop the model is told that the call may have run", async (t) => {
      const { state, provider, chat, say, part, last } = await setUp(t, loop);
      provider.replies.push({ name: "shop__echo", input: { hang: "slow" } });
      const turn = chat.sendMessage({ text: "Go" });
      await until(() => state.calls.length && part()?.state === "input-available");
      await Promise.all([chat.stop(), turn, until(() => state.aborted.length)]);
      await say("Well?");
      assert.match(last().body, /may have run/);
    });

    test("when the provider refuses, the operator hears why, the user gets the product's words, and the call stays", async (t) => {
      const { provider, errors, chat, say, last } = await setUp(t, loop, { errorText: () => "Try later." });
      provider.replies.push({ name: "shop__echo" }, { status: 400 });
      await chat.sendMessage({ text: "Go" });
      assert.equal(chat.error.message, "Try later.");
      assert.match(errors.join(), /As told/);
      await say("Again");
      assert.match(last().body, /echo for ada/);
    });
  });
}

test("over many turns with widgets, requests grow no faster than the conversation's text", async (t) => {
  const { state, provider, page, say, part, sizes } = await setUp(t, "the AI SDK");
  state.results.card = { ...text("A card"), _meta: { filler: "x".repeat(50_000) } };
  page.modelContext = [];
  for (let turn = 0; turn < 60; turn++) {
    await say(`Turn ${turn}`, ["shop__card"]);
    page.modelContext.push({ key: widgetKeyOf(part()), tool: "card", ...text(`Side ${turn}`) });
  }
  const [half, whole] = [59, 119].map((at) => provider.received[at].body.length);
  assert.ok(whole < 2.1 * half, `the provider got ${half} and then ${whole}`);
  assert.ok(sizes.at(-1) < 128_000 + 60 * 3000, `the page sent ${sizes.at(-1)} of 3 MB of _meta`);
});

test("a reply ends once, at whichever moment its reader asks for more", async (t) => {
  const hosts = createHosts({ user: () => "ada", servers: {}, secret: crypto.randomUUID() });
  t.after(() => hosts.close());
  const route = turnRoute(hosts, () => new Promise(setImmediate));
  const body = JSON.stringify({ messages: [{ role: "user", parts: [{ type: "text", text: "Go" }] }] });
  for (let ticks = 0; ticks < 40; ticks++) {
    const headers = { "content-type": "application/json" };
    const response = await route(new Request("http://localhost/", { method: "POST", headers, body }));
    let received = "";
    const reader = response.body.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      received += Buffer.from(next.value);
      for (let tick = 0; tick < ticks; tick++) await undefined;
    }
    assert.match(received, /"finish"/);
  }
  // A second end is an unhandled rejection, which would stop a server and fails this test.
  await new Promise(setImmediate);
});
