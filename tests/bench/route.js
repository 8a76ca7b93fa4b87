// The widgets' route beside the same call made directly, and its memory. Run with --expose-gc.
import { createServerHost } from "casement/server";
import { account, connect } from "../support/account-server.js";
import { isTrial, median, roundsOr } from "./ratios.js";

const [ROUNDS, CALLS_IN_ROUND, CALLS, HOSTS] = [
  roundsOr(9),
  1000,
  isTrial ? 4000 : 100_000,
  isTrial ? 100 : 1000,
];
const call = { name: "echo", arguments: { city: "Oslo" } };
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call });

// The wasm's memory never shrinks, and Node counts it as external.
const megabytes = async () => {
  for (let pass = 0; pass < 3; pass++)
    await new Promise((resolve) => setTimeout(resolve, 50, globalThis.gc()));
  const { heapUsed, external } = process.memoryUsage();
  return ((heapUsed + external) / 1e6).toFixed(1);
};

async function throughRoute(handle, accept) {
  const headers = { "content-type": "application/json", accept };
  const response = await handle(
    new Request("http://localhost/api/widgets", { method: "POST", headers, body }),
  );
  const answer = JSON.parse(await response.text());
  if (!answer.result) throw new Error(JSON.stringify(answer));
}

const state = { ...account(), calls: { push() {} } };
const { client } = await connect(state);
const host = await createServerHost({ client });
const unchecked = async (request) =>
  Response.json({ result: await client.callTool((await request.json()).params) });
const ways = {
  "client.callTool": () => client.callTool(call),
  "a route that checks nothing": () => throughRoute(unchecked, "application/json"),
  "handle, plain": () => throughRoute(host.handle, "application/json"),
  "handle, streamed": () => throughRoute(host.handle, "application/x-ndjson"),
};

const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
for (let round = -1; round < ROUNDS; round++) {
  for (const [name, run] of Object.entries(ways)) {
    const start = performance.now();
    for (let count = 0; count < CALLS_IN_ROUND; count++) await run();
    if (round >= 0) times[name].push((performance.now() - start) / CALLS_IN_ROUND);
    await new Promise(setImmediate);
  }
}
for (const [name, all] of Object.entries(times)) {
  const added = median(all.map((time, round) => time - times["client.callTool"][round]));
  console.log(`${name}: ${median(all).toFixed(3)} ms, ${added.toFixed(3)} added`);
}

async function memoryOver(what, total, step) {
  const sizes = [await megabytes()];
  for (let done = 1; done <= total; done++) {
    await step();
    if (done % 100 === 0) await new Promise(setImmediate);
    if (done % (total / 4) === 0) sizes.push(await megabytes());
  }
  console.log(`MB at each quarter of ${total} ${what}: ${sizes.join(", ")}`);
}

await memoryOver("calls", CALLS, ways["handle, streamed"]);
await memoryOver("hosts", HOSTS, async () => {
  const own = await connect(state);
  const made = await createServerHost({ client: own.client });
  await throughRoute(made.handle, "application/x-ndjson");
  await made.close();
  await own.client.close();
});
await host.close();
await client.close();
