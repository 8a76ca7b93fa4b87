// What one user can cost the others, and the process.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { aiRoute } from "casement/ai";
import { createServerHost } from "casement/server";
import { text, WIDGET } from "../../support/account-server.js";
import { askingServer, ERAS } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { as, pageOf, productOn, ROUTE } from "./product.js";
import { rpc } from "./setup.js";

const MIB = 2 ** 20;
const HELLO = JSON.stringify({ messages: [{ role: "user", parts: [{ type: "text", text: "Hi" }] }] });
const post = (user, handle, body) =>
  as(user, handle)(ROUTE, {
    method: "POST",
    body,
    duplex: "half",
    headers: { "content-type": "application/json" },
  });
const echo = (input) => rpc("tools/call", { name: "echo", arguments: input });
const tick = () => new Promise(setImmediate);

class QuickEncoder extends TransformStream {
  constructor() {
    super({ transform: (text, stream) => stream.enqueue(new TextEncoder().encode(text)) });
  }
}

/** A chat's route whose model says `words`, and then nothing while `isOpen`. `signals` are the turns'. */
function saying(hosts, words, isOpen = false) {
  const signals = [];
  const chat = aiRoute(hosts, ({ abortSignal }) => {
    signals.push(abortSignal);
    const start = (stream) => {
      stream.enqueue({ type: "text-delta", id: "1", text: words });
      if (!isOpen) stream.close();
    };
    return { stream: new ReadableStream({ start }) };
  });
  return { chat, signals };
}

test("a user's slow calls cost only their further calls, and neither their widgets' HTML nor another user", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const one = instance();
  const slow = Array.from({ length: 64 }, (_, hang) =>
    post("ada", one.hosts.handle, echo({ hang: `${hang}` })),
  );
  await until(() => accountOf("ada").calls.length === 64);
  assert.equal((await post("ada", one.hosts.handle, echo())).status, 429);
  assert.equal((await post("bob", one.hosts.handle, echo())).status, 200);
  const { client } = pageOf("ada", one);
  assert.ok((await client.listTools()).tools.length > 0);
  assert.match((await client.readResource({ uri: WIDGET })).contents[0].text, /The card of ada/);
  await Promise.all([one.hosts.close(), ...slow]);
});

test(
  "chat requests that arrive slowly but steadily are all answered, while another user's stall",
  { timeout: 60_000 },
  async (t) => {
    const { hosts } = (await productOn(t)).instance();
    const { chat } = saying(hosts, "Hello");
    await Promise.all(["ada", "bob"].map(async (user) => (await hosts.of(user)).bank.tools()));
    t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
    const send = (user) => {
      const { readable, writable } = new TransformStream();
      return { writer: writable.getWriter(), response: post(user, chat, readable) };
    };
    const steady = Array.from({ length: 300 }, () => send("ada"));
    const stalled = Array.from({ length: 6 }, () => send("bob"));
    for (const { writer } of stalled) void writer.write(new Uint8Array(30 * MIB)).catch(() => {});
    for (const piece of HELLO.match(/.{1,16}/g)) {
      await Promise.all(steady.map(({ writer }) => writer.write(Buffer.from(piece))));
      await tick();
      t.mock.timers.tick(10_000);
    }
    t.mock.timers.reset();
    for (const { writer } of steady) void writer.close();
    const statuses = async (sent) =>
      new Set(await Promise.all(sent.map(async ({ response }) => (await response).status)));
    assert.deepEqual([await statuses(steady), await statuses(stalled)], [new Set([200]), new Set([408])]);
  },
);

test("a user's unread replies are dropped past a bound and their turns stopped, and one that is read arrives", async (t) => {
  const { hosts } = (await productOn(t)).instance();
  // Node 20's own takes a second for each of these replies.
  const { TextEncoderStream } = globalThis;
  globalThis.TextEncoderStream = QuickEncoder;
  t.after(() => Object.assign(globalThis, { TextEncoderStream }));
  const { chat, signals } = saying(hosts, "x".repeat(13 * MIB), true);
  const unread = [];
  while (unread.length < 14) unread.push(await post("ada", chat, HELLO));
  await until(() => signals.filter(({ aborted }) => !aborted).length <= 128 / 13);
  await assert.rejects(unread[0].text(), /not read in time/);
  const whole = await (await post("ada", saying(hosts, "y".repeat(MIB)).chat, HELLO)).text();
  assert.ok(whole.includes("y".repeat(MIB)) && whole.endsWith("[DONE]\n\n"));
  await Promise.allSettled(unread.map(({ body }) => body.cancel()));
  await until(() => signals.every(({ aborted }) => aborted));
});

test("a reply whose reader has caught up waits for the model as long as that takes", async (t) => {
  const { hosts } = (await productOn(t)).instance();
  const { chat, signals } = saying(hosts, "Hello", true);
  await (await hosts.of("ada")).bank.tools();
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const [read] = [await post("ada", chat, HELLO), await post("ada", chat, HELLO)];
  const reader = read.body.pipeThrough(new TextDecoderStream()).getReader();
  while (!(await reader.read()).value.includes("Hello"));
  await tick();
  t.mock.timers.tick(31_000);
  t.mock.timers.reset();
  await until(() => signals[1].aborted);
  assert.equal(signals[0].aborted, false);
  await reader.cancel();
});

test("what all users leave unread has a bound too, and whoever holds least keeps theirs", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const { hosts } = instance();
  const leave = (user, bytes) => {
    accountOf(user).results.echo = text("x".repeat(bytes));
    return post(user, hosts.handle, echo());
  };
  const [small, large] = [await leave("ada", MIB), []];
  while (large.length < 10) large.push(await leave(`user ${large.length}`, 60 * MIB));
  const kept = await Promise.allSettled(large.map(({ body }) => body.cancel()));
  assert.equal(kept.filter(({ status }) => status === "fulfilled").length, Math.floor(512 / 60));
  assert.equal((await small.json()).result.content[0].text.length, MIB);
});

for (const era of ERAS) {
  test(`a host that is closed with an approval and a question open is freed, in the ${era} era`, async (t) => {
    setFlagsFromString("--expose-gc");
    const [collect, mcp] = [runInNewContext("gc"), await askingServer()];
    t.after(mcp.close);
    async function closedHost() {
      const policy = { needsApproval: ({ name }) => name === "purge" };
      const options = { connect: mcp.connect(era), elicitation: {}, policy };
      const host = await createServerHost(options);
      for (const name of ["purge", "delete"])
        assert.ok(
          (await host.callFromModel({ name, arguments: { folder: "logs" } }, { takesQuestions: true }))
            .question,
        );
      await host.close();
      return [host, options].map((held) => new WeakRef(held));
    }
    const held = await closedHost();
    await until(async () => {
      await tick();
      collect();
      return held.every((one) => !one.deref());
    });
  });
}
