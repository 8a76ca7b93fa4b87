// What the ledger adds to a call with each store, and the memory of idle users. Run with --expose-gc.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHosts, createServerHost, memoryStore, sqlStore } from "casement/server";
import Database from "libsql";
import { text, tool } from "../support/account-server.js";
import { startPostgres } from "../support/postgres.js";
import { median, roundsOr } from "./ratios.js";

const [ROUNDS, CALLS_IN_ROUND, USERS] = [roundsOr(9), 200, 1000];
const call = { name: "echo", arguments: { city: "Oslo" } };
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call });
const turn = () => new Promise(setImmediate);

/** It answers at once and holds nothing, so that only the host is measured. */
const plainClient = () => ({
  listTools: async () => ({ tools: ["echo", ...Array(19).keys()].map((name) => tool(`${name}`)) }),
  callTool: async () => text("Done"),
  readResource() {},
  close() {},
});

const postgres = await startPostgres({ isDurable: true });
const folder = mkdtempSync(join(tmpdir(), "casement-sqlite-"));
const [sqlite, pool] = [new Database(join(folder, "calls.db")), postgres.pool()];
sqlite.exec("PRAGMA journal_mode = WAL");
let trips = 0;
const counted =
  (send) =>
  (...given) => (trips++, send(...given));
const stores = {
  memory: memoryStore(),
  SQLite: sqlStore({ prepare: counted((sql) => sqlite.prepare(sql)) }),
  PostgreSQL: sqlStore({ query: counted((...given) => pool.query(...given)) }),
};

/** The write after a call is not waited for by its caller, so each way waits for it here. */
async function waysOf(store) {
  let written;
  const watched = { get: store.get, compareAndSet: (...write) => (written = store.compareAndSet(...write)) };
  const policy = { needsApproval: ({ arguments: input }) => input.isRisky };
  const host = await createServerHost({ client: plainClient(), user: "ada", store: watched, policy });
  const risky = { ...call, arguments: { isRisky: true } };
  const inputResponses = { approval: { action: "accept", content: {} } };
  // The header has the call recorded, as `remoteClient` does.
  const headers = () => ({ "content-type": "application/json", "casement-call": crypto.randomUUID() });
  return {
    "a call": () => host.callFromModel(call).then(() => written),
    async "an approved call"() {
      const { question } = await host.callFromModel(risky, { takesQuestions: true });
      await host.callFromModel(risky, { answer: { requestState: question.requestState, inputResponses } });
      await written;
    },
    "a widget's call": async () =>
      (
        await host.handle(new Request("http://localhost/", { method: "POST", headers: headers(), body }))
      ).json(),
  };
}

const client = plainClient();
const ways = { "no host": () => client.callTool(call) };
for (const [kind, store] of Object.entries(stores))
  for (const [name, run] of Object.entries(await waysOf(store))) ways[`${kind}, ${name}`] = run;
const found = Object.fromEntries(Object.keys(ways).map((name) => [name, { times: [] }]));
for (let round = -1; round < ROUNDS; round++) {
  for (const [name, run] of Object.entries(ways)) {
    const [start, before] = [performance.now(), trips];
    for (let count = 0; count < CALLS_IN_ROUND; count++) await run();
    if (round >= 0) found[name].times.push((performance.now() - start) / CALLS_IN_ROUND);
    found[name].trips = (trips - before) / CALLS_IN_ROUND;
    await turn();
  }
}
for (const [name, { times, trips }] of Object.entries(found))
  console.log(`${name}: ${median(times).toFixed(2)} ms, ${trips} round trips`);
sqlite.close();
rmSync(folder, { recursive: true });
await postgres.close();

// The wasm's memory never shrinks, and Node counts it as external.
async function kilobytes() {
  for (let pass = 0; pass < 3; pass++)
    await new Promise((resolve) => setTimeout(resolve, 50, globalThis.gc()));
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1000;
}

for (const [state, idleMs] of [
  ["connected", 600_000],
  ["past idleMs", 1000],
]) {
  const servers = { notes: { connect: plainClient } };
  const hosts = createHosts({ user() {}, servers, secret: crypto.randomUUID(), idleMs });
  const before = await kilobytes();
  for (let user = 0; user < USERS; user++) await (await hosts.of(`user ${user}`)).notes.callFromModel(call);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  console.log(
    `${USERS} idle users, ${state}: ${(((await kilobytes()) - before) / USERS).toFixed(1)} kB each`,
  );
  await hosts.close();
}
