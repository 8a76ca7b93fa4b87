// The law that nothing of one host reaches another, over seeded choices of servers, names and misdirection.
import assert from "node:assert/strict";
import { test } from "node:test";
import { aiTools } from "casement/ai";
import { belongsTo, remoteClient, wholeResult } from "casement/remote";
import { account, text } from "../../support/account-server.js";
import { seeded } from "../../support/random.js";
import { hostOn } from "./setup.js";

const INSIDE = Symbol.for("casement.1.inside");
const ROUTE_NAMES = Symbol.for("casement.routeNames");

/** As much of a page's host as `belongsTo` reads, since a real one needs a browser. */
function pageHost(serverHost, server) {
  const client = remoteClient("http://127.0.0.1/", {
    fetch: (url, init) => serverHost.handle(new Request(url, init)),
  });
  return { server, tools: async () => (await client.listTools()).tools, [ROUTE_NAMES]: client[ROUTE_NAMES] };
}

async function serverOf(t, key, { below, pick }) {
  const state = account(key);
  state.results.card = { ...text("Shown"), _meta: { owner: key } };
  const server = pick([undefined, { id: key, name: "Same" }, { id: `id of ${key}`, name: "Same" }]);
  const { host } = await hostOn(t, state, { server });
  // With an id, the page's route may be an instance that has seen no turn.
  const route = server && below(2) ? (await hostOn(t, state, { server })).host : host;
  return { key, state, host, page: pageHost(route, pick([undefined, server])) };
}

const approving = (toolCallId, approvalId) => [
  { role: "assistant", content: [{ type: "tool-approval-request", approvalId, toolCallId }] },
  { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] },
];

test("no host takes another's approval, tool part or result, and each takes its own", async (t) => {
  for (let seed = 1; seed <= 25; seed++) {
    const random = seeded(seed);
    const servers = [];
    for (const key of ["a", "b", "a__b"].slice(0, 2 + random.below(2)))
      servers.push(await serverOf(t, key, random));
    const parts = [];
    for (let round = 0; round < 4; round++) {
      const [own, other] = [random.pick(servers), random.pick(servers)];
      const [call, input] = [{ toolCallId: random.pick(["0", "1"]) }, { round }];
      const toolOn = async ({ host }) => Object.values(await aiTools({ [own.key]: host }))[0];
      const tool = await toolOn(own);
      const toolMetadata = tool.metadata;
      await tool.onInputAvailable({ ...call, input });
      const approval = { id: crypto.randomUUID() };
      const run = (tool) =>
        tool.execute(input, { ...call, messages: approving(call.toolCallId, approval.id) });
      if (other !== own) {
        // The same name on another route. A copy of the host leaves its keys as they are.
        const before = other.state.calls.length;
        await assert.rejects(
          run(await toolOn({ host: { ...other.host, [INSIDE]: { ...other.host[INSIDE] } } })),
          { code: "approval-unverified" },
          `seed ${seed}`,
        );
        assert.equal(other.state.calls.length, before);
      }
      const output = await run(tool);
      parts.push({
        own,
        part: { ...call, type: "dynamic-tool", state: "output-available", toolMetadata, approval, output },
      });
    }
    await aiTools(Object.fromEntries(servers.map(({ key, host }) => [key, host])));
    for (const { own, part } of parts) {
      for (const server of servers)
        assert.equal(await belongsTo(part, server.page), server === own, `seed ${seed}`);
      assert.equal((await wholeResult(part))._meta.owner, own.key);
      const other = parts.find((one) => one.own !== own)?.part;
      if (other)
        await assert.rejects(wholeResult({ ...other, output: part.output }), { code: "result-sealed" });
    }
  }
});

test("a host with no name is given no part of one of several servers, since that would be a guess", async () => {
  const host = { tools: async () => [] };
  const of = (server) =>
    belongsTo({ type: "dynamic-tool", toolMetadata: { casement: { server, tool: "card" } } }, host);
  assert.deepEqual([await of("a"), await of("b"), await of(undefined)], [false, false, true]);
});
