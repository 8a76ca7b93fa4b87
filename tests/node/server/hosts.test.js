// `createHosts`: who gets which host, and for how long.
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { aiRoute } from "casement/ai";
import { createHosts, createServerHost, memoryStore } from "casement/server";
import { root } from "../../../scripts/tools.mjs";
import { text } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { as, pageOf, productOn, ROUTE, SECRET } from "./product.js";
import { rpc } from "./setup.js";

const JSON_TYPE = { "content-type": "application/json" };
const post = (user, handle, body, query = "") =>
  as(user, handle)(ROUTE + query, { method: "POST", body, headers: JSON_TYPE });
const ECHO = { name: "echo" };

test("nobody gets 401 from both routes, and no connection is made for them", async (t) => {
  const { instance, connections, provider } = await productOn(t);
  const { hosts, chat } = instance();
  const answers = [
    await as("", hosts.handle)(ROUTE),
    await post("", hosts.handle, rpc("tools/list")),
    await post("", chat, "{}"),
  ];
  assert.deepEqual(
    answers.map(({ status }) => status),
    [401, 401, 401],
  );
  for (const nobody of [new Request(ROUTE), "", undefined])
    await assert.rejects(hosts.of(nobody), { code: "client-unauthorized" });
  assert.deepEqual([connections(), provider.received], [0, []]);
  assert.equal((await post("ada", hosts.handle, rpc("tools/list"))).status, 200);
});

test("a sign-in that throws or gives no id is a 500 that quotes nothing, even if the listener throws too", async (t) => {
  const { instance, connections } = await productOn(t);
  const codes = [];
  function onDiagnostic({ code }) {
    codes.push(code);
    throw new Error("The log is full.");
  }
  for (const user of [() => Promise.reject(new Error("planted")), () => ({ id: "planted" })]) {
    const response = await post("ada", instance({ user, onDiagnostic }).hosts.handle, rpc("tools/list"));
    assert.equal(response.status, 500);
    assert.doesNotMatch(await response.text(), /planted/);
  }
  assert.deepEqual([codes, connections()], [["route-failed", "invalid-option"], 0]);
});

test("a secret that is missing or weak is refused, and so is any other wrong option", async () => {
  const right = { user: () => "ada", servers: {}, secret: SECRET };
  const secrets = [
    undefined,
    "",
    "secret",
    "ab".repeat(32),
    SECRET.slice(1),
    [],
    [undefined, SECRET],
    [SECRET, "old"],
    1e40,
  ];
  const others = [{ user: "ada" }, { servers: undefined }, { store: {} }, { idleMs: 0 }, { mostHosts: NaN }];
  for (const wrong of [...secrets.map((secret) => ({ secret })), ...others])
    assert.throws(
      () => createHosts({ ...right, ...wrong }),
      { code: "invalid-option" },
      JSON.stringify(wrong),
    );
  await assert.rejects(createServerHost({ connect() {}, secret: "secret" }), /at least 32/);
  await createHosts({ ...right, secret: [SECRET, undefined] }).close();
});

test("the route lists a user's servers, and serves each only to that user", async (t) => {
  const client = (name) => ({
    listTools: async () => ({ tools: [{ name, inputSchema: { type: "object" } }] }),
    callTool() {},
    readResource() {},
  });
  const [notes, admin] = [
    { client: client("write") },
    { client: client("wipe"), server: { id: "a", name: "Admin" } },
  ];
  const { hosts } = (await productOn(t)).instance({
    servers: (user) => (user === "ada" ? { notes, admin } : { notes }),
  });
  const servers = [
    { key: "notes", id: "notes", name: "notes" },
    { key: "admin", id: "a", name: "Admin" },
  ];
  assert.deepEqual(await (await as("ada", hosts.handle)(ROUTE)).json(), { version: 1, user: "ada", servers });
  async function firstTool(user, query) {
    const response = await post(user, hosts.handle, rpc("tools/list"), query);
    return (await response.json()).result?.tools[0].name ?? response.status;
  }
  const asked = [
    ["ada", "?server=admin"],
    ["ada", ""],
    ["bob", ""],
    ["bob", "?server=admin"],
    ["bob", "?server=constructor"],
  ];
  assert.deepEqual(await Promise.all(asked.map((one) => firstTool(...one))), [
    "wipe",
    404,
    "write",
    404,
    404,
  ]);
});

test("a user has one connection, which closes when idle but not at work, and comes back", async (t) => {
  const { instance, connections, accountOf } = await productOn(t);
  const { hosts } = instance({ idleMs: 50 });
  const [{ bank }, again, bob] = await Promise.all(["ada", "ada", "bob"].map(hosts.of));
  assert.ok(bank === again.bank && bank !== bob.bank);
  const slow = bank.callFromModel({ name: "echo", arguments: { hang: "slow" } });
  await until(() => accountOf("ada").calls.length);
  assert.deepEqual((await bob.bank.callFromModel(ECHO)).result, text("echo for bob"));
  await until(() => connections() === 1);
  accountOf("ada").gate.emit("slow");
  assert.deepEqual((await slow).result, text("echo for ada"));
  await until(() => connections() === 0);
  assert.deepEqual((await bank.callFromModel(ECHO)).result, text("echo for ada"));
  await hosts.close();
  await until(() => connections() === 0);
  await assert.rejects(hosts.of("ada"), { code: "host-closed" });
});

test("past mostHosts the least recently used goes with its approval intact, and none that is at work", async (t) => {
  const { instance, connections, accountOf } = await productOn(t);
  const one = instance({
    mostHosts: 2,
    bank: { policy: { needsApproval: (_, { caller }) => caller === "model" } },
  });
  const [ada, bob, cy] = ["ada", "bob", "cy"].map((user) => pageOf(user, one));
  await ada.call("echo");
  const slow = [];
  for (const [user, { client }] of Object.entries({ bob, cy })) {
    slow.push(client.callTool({ name: "echo", arguments: { hang: "slow" } }));
    await until(() => accountOf(user).calls.length);
  }
  await until(() => connections() === 2);
  for (const handle of [one.hosts.handle, one.chat])
    assert.equal((await post("ada", handle, rpc("tools/list"))).status, 503);
  for (const user of ["bob", "cy"]) accountOf(user).gate.emit("slow");
  assert.deepEqual(await Promise.all(slow), [text("echo for bob"), text("echo for cy")]);
  await until(async () => (await post("ada", one.hosts.handle, rpc("tools/list"))).ok);
  assert.deepEqual([(await ada.decide(true)).state, accountOf("ada").calls], ["output-available", ["echo"]]);
});

test("two copies of the bundle share each user's connection and approvals, and two products do not", async (t) => {
  const folder = `${root}build/copy-${process.pid}`;
  cpSync(`${root}dist`, folder, { recursive: true });
  t.after(() => rmSync(folder, { recursive: true }));
  const copy = await import(pathToFileURL(`${folder}/server.js`));
  assert.notEqual(copy.createHosts, createHosts);
  const { instance, connections, accountOf } = await productOn(t);
  const options = { secret: crypto.randomUUID(), bank: { policy: { needsApproval: () => true } } };
  const page = pageOf("ada", instance(options));
  await page.call("echo");
  page.at = instance({ ...options, make: copy.createHosts });
  await page.decide(true);
  assert.deepEqual([accountOf("ada").calls, connections()], [["echo"], 1]);
  await pageOf("ada", instance({ secret: crypto.randomUUID(), make: copy.createHosts })).client.listTools();
  assert.equal(connections(), 2);
});

test("while the store fails, nothing that needs a claim runs, and the error says so without the driver's words", async (t) => {
  const { instance, accountOf, diagnostics } = await productOn(t);
  const [real, fail] = [memoryStore(), () => Promise.reject(new Error("postgres://planted"))];
  const store = { ...real };
  const one = instance({ store, bank: { policy: { needsApproval: ({ name }) => name === "model-only" } } });
  for (const broken of [{ get: fail, compareAndSet: fail }, { compareAndSet: async () => false }]) {
    const [waiting, plain] = [pageOf("ada", one), pageOf("ada", one)];
    await waiting.call("model-only");
    Object.assign(store, broken);
    for (const part of [await waiting.decide(true), await plain.call("echo")])
      assert.match(part.errorText, /not sent, since the store/);
    assert.doesNotMatch((await plain.goOn()) + JSON.stringify(plain.chat.messages), /planted/);
    Object.assign(store, real);
  }
  assert.deepEqual([accountOf("ada").calls, diagnostics[0].code], [[], "store-failed"]);
  assert.match(diagnostics[0].cause.message, /planted/);
  assert.equal((await pageOf("ada", one).call("echo")).state, "output-available");
});

test("instances with no store in common run no approval of another's, and name the option", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const bank = { policy: { needsApproval: () => true } };
  const page = pageOf("ada", instance({ bank }));
  await page.call("echo");
  // What another process has by default.
  page.at = instance({ bank, store: memoryStore() });
  assert.match((await page.decide(true)).errorText, /was not sent.*needs a shared store/);
  assert.deepEqual(accountOf("ada").calls, []);
});

test("options that were removed are reported as unknown, and nothing throws", async (t) => {
  const { instance, diagnostics } = await productOn(t);
  const { hosts } = instance({ approvalSecret: "planted", bank: { elicitation: { secret: "planted" } } });
  aiRoute(await hosts.of("ada"), () => {}, { approvalSecret: "planted" });
  assert.deepEqual(
    diagnostics.map(({ code, message }) => [code, ...message.match(/^\w+|"\w+"/g)].join(" ")),
    [
      'option-unknown createHosts "approvalSecret"',
      'option-unknown elicitation "secret"',
      'option-unknown aiRoute "approvalSecret"',
    ],
  );
  assert.doesNotMatch(JSON.stringify(diagnostics), /planted/);
});

test("a user function that throws, and a request of Express's, are each named as the cause", async (t) => {
  const { instance, diagnostics } = await productOn(t);
  const { hosts } = instance({ user: (request) => request.cookies.user });
  assert.equal((await hosts.handle(new Request(ROUTE))).status, 500);
  assert.match(diagnostics[0].message, /option user threw a TypeError/);
  await assert.rejects(hosts.of({ headers: { cookie: "user=ada" } }), /standard Request or a user's id/);
});
