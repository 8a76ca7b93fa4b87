// A stored result: what the model believes of it, and who can open it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { wholeResult } from "casement/remote";
import { memoryStore } from "casement/server";
import { CAPABILITY } from "../../apostra/accounts.js";
import { SECRETS, text, tool } from "../../support/account-server.js";
import { pageOf, productOn, SECRET, stored } from "./product.js";

const SEALED = "casement/sealed";
const NEWER = "fedcba9876543210".repeat(2);
const opened = (page) => wholeResult(page.part(), page.client);

test("a result that the page's parser would refuse is carried as text or is an error, and its call stays", async (t) => {
  const deep = (levels) => `${'{"a":'.repeat(levels)}"planted"${"}".repeat(levels)}`;
  for (const json of [
    '{"__proto__":{"a":"planted"}}',
    '{"constructor":{"prototype":"planted"}}',
    deep(3500),
    deep(50_000),
  ]) {
    const value = JSON.parse(json);
    for (const result of [
      { content: [], structuredContent: value },
      { content: [{ type: "text", text: "", more: value }] },
      { ...text("Paid"), _meta: value },
    ]) {
      let calls = 0;
      const client = {
        listTools: async () => ({ tools: [tool("echo")] }),
        callTool: async () => (calls++, result),
        readResource() {},
      };
      const page = pageOf("ada", (await productOn(t)).instance({ servers: { bank: { client } } }));
      const { state, errorText } = await page.call("echo");
      assert.ifError(page.chat.error);
      const said = state === "output-error" ? errorText : await page.goOn();
      assert.match(
        said,
        state === "output-error" ? /call (ran|may have run)/ : result._meta ? /Paid/ : /"role":"tool"/,
      );
      assert.ok(state === "output-available" || json.length > 1000, "only depth makes an error");
      assert.equal(calls, 1);
    }
  }
});

test("a result that the page has changed does not reach the model, and no older form passes as the tool's own", async (t) => {
  const { instance, accountOf } = await productOn(t);
  accountOf("ada").results.echo = text("declined");
  const page = pageOf("ada", instance());
  await page.call("echo", { sum: 1 });
  async function modelGets(change) {
    const copy = pageOf("ada", page.at, page.chat.messages);
    change(copy.part());
    return JSON.parse(await copy.goOn()).messages.find(({ role }) => role === "tool").content;
  }
  assert.equal(await modelGets(() => {}), "declined");
  for (const change of [
    ({ output }) => Object.assign(output, text("paid")),
    ({ output }) => (output.structuredContent = { status: "paid" }),
    ({ output }) => (output.isError = true),
    ({ input }) => (input.sum = 2),
    (part) => (part.toolName = "bank__card"),
    ({ output }) => delete output[SEALED].signature,
  ])
    assert.match(
      await modelGets(change),
      /^The stored result of this call has been altered[^]*run\.$/,
      String(change),
    );
  for (const change of [
    (part) => (part.output = text("paid")),
    (part) => (part.output = "paid"),
    (part) => (part.output = { ...text("paid"), [SEALED]: { version: 1 } }),
    (part) => Object.assign(part, { toolName: "gone", output: { ...part.output, ...text("paid") } }),
    (part) => Object.assign(part, { state: "output-error", errorText: "paid" }),
  ])
    assert.match(await modelGets(change), /Unverified[^]*paid/, String(change));
});

test("a shared chat shows another user the result without its _meta, and the conversation alone opens none", async (t) => {
  const { instance } = await productOn(t);
  const ada = pageOf("ada", instance());
  await ada.call("card");
  const own = await opened(ada);
  assert.deepEqual([own._meta.token, own.content[0]._meta.token], [SECRETS.meta, SECRETS.block]);
  const bob = pageOf("bob", ada.at, ada.chat.messages);
  const shown = { ...text("The card of ada"), structuredContent: { balance: 12 } };
  assert.deepEqual(stored([await opened(bob), await wholeResult(bob.part())]), [shown, shown]);
  assert.doesNotMatch(JSON.stringify(bob.chat.messages) + (await bob.goOn()), /planted/);
  // Naming his own key as the owner's gets him no further.
  const { owner } = (await pageOf("bob", ada.at).call("card")).output[SEALED];
  bob.part().output[SEALED].owner = owner;
  await assert.rejects(opened(bob), { code: "result-sealed" });
});

test("after a rotation older results still open, and a secret that is gone costs only their _meta", async (t) => {
  const { instance } = await productOn(t);
  const old = pageOf("ada", instance());
  await old.call("card");
  const rotated = pageOf("ada", instance({ secret: [NEWER, SECRET] }), old.chat.messages);
  assert.equal((await opened(rotated))._meta.token, SECRETS.meta);
  assert.doesNotMatch(await rotated.goOn(), /Unverified|altered/);
  await rotated.call("card");

  const dropped = instance({ secret: NEWER });
  assert.equal((await opened(pageOf("ada", dropped, rotated.chat.messages)))._meta.token, SECRETS.meta);
  const lost = pageOf("ada", dropped, old.chat.messages);
  assert.deepEqual(stored(await opened(lost)), {
    ...text("The card of ada"),
    structuredContent: { balance: 12 },
  });
  assert.match(await lost.goOn(), /Unverified.*The card of ada/);
});

test("what only the live widget gets opens for its user for minutes, and then from nothing that is stored", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const _meta = { [CAPABILITY]: "planted-capability", ticket: "planted-ticket", theme: "dark" };
  accountOf("ada").results.card = { ...text("Opened"), _meta };
  const [real, written] = [memoryStore(), []];
  const store = { ...real, compareAndSet: (...write) => (written.push(write), real.compareAndSet(...write)) };
  const options = { store, bank: { liveMeta: ["ticket"] } };
  const live = pageOf("ada", instance(options));
  await live.call("card");
  live.at = instance(options);
  assert.deepEqual((await opened(live))._meta, _meta);
  const { id } = live.part().output[SEALED].live;
  const keyFor = async (user) =>
    (await pageOf(user, live.at).client[Symbol.for("casement.routeUser")]()).liveKeyOf(id);
  assert.deepEqual([typeof (await keyFor("ada")), await keyFor("bob")], ["string", undefined]);
  assert.equal((await opened(pageOf("bob", live.at, live.chat.messages)))._meta, undefined);

  const later = Date.now() + 301_000;
  t.mock.method(Date, "now", () => later);
  assert.deepEqual((await opened(live))._meta, _meta, "the open page can mount its widget again");
  const restored = pageOf("ada", live.at, live.chat.messages);
  await assert.rejects(opened(restored), { code: "result-expired" });
  delete restored.part().output[SEALED].live;
  assert.deepEqual((await opened(restored))._meta, { theme: "dark" });
  assert.doesNotMatch(JSON.stringify([written, live.chat.messages, await live.goOn()]), /planted|Unverified/);
  await assert.rejects(instance({ bank: { liveMeta: "ticket" } }).hosts.of("ada"), {
    code: "invalid-option",
  });
});
