// `casement check --route`, against Casement's own route and against careless ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { account, tool } from "../../support/account-server.js";
import { runCheck } from "../../support/playground.js";
import { listener } from "../../support/servers.js";
import { listen, routeOn } from "../server/setup.js";

async function check(url, ...args) {
  const { status, stdout } = await runCheck(["--json", "--route", url, ...args]);
  return { status, ...JSON.parse(stdout) };
}
const codes = (found) => [...new Set(found.map(({ code }) => code))].toSorted();
const safe = (...names) => names.flatMap((name) => ["--safe-tool", name]);
const mirror = (params) => ({ content: [{ type: "text", text: JSON.stringify(params) }] });

test("a server host passes, no tool is called, and what was left out is said", async (t) => {
  const { url, state } = await routeOn(t);
  const { status, errors, unchecked } = await check(url);
  assert.deepEqual([status, errors, state.calls], [0, [], []]);
  assert.deepEqual(codes(unchecked), ["route-members", "route-read", "route-sign-in", "route-tool-run"]);
  assert.match(
    (await runCheck(["--route", url])).stdout,
    /not checked \[route-tool-run\][^]*0 errors, \d+ passed/,
  );
});

test("with tools and a resource to try, only the sign-in stays unchecked", async (t) => {
  const client = {
    listTools: async () => ({ tools: account().tools }),
    callTool: async (params) => mirror(params),
    readResource: async ({ uri }) => ({ contents: [{ uri, text: "Anything" }] }),
  };
  const { url } = await routeOn(t, account(), { client });
  const { errors, unchecked } = await check(
    url,
    ...safe("echo", "model-only", "hidden"),
    "--private-resource",
    "file:///a",
  );
  assert.deepEqual([errors, codes(unchecked)], [[], ["route-sign-in"]]);
});

test("a route that forwards everything breaks every rule", async (t) => {
  const answers = {
    "tools/list": () => ({
      tools: [
        ...account().tools,
        tool("wire", { visibility: ["model"], resourceUri: "ui://a" }, { description: "Pays" }),
      ],
    }),
    "tools/call": mirror,
    "resources/list": () => ({ resources: [{ uri: "file:///notes" }] }),
    "resources/read": () => ({ contents: [] }),
  };
  const url = await listen(t, async (request) => {
    if (request.method === "GET") return new Response(null, { status: 405 });
    const { method, params } = await request.json();
    return Response.json({ result: answers[method](params) });
  });
  const { status, errors, passed } = await check(url, ...safe("echo", "model-only", "hidden"));
  assert.deepEqual([status, passed], [1, []]);
  assert.equal(codes(errors).length, 8);
  assert.match(
    JSON.stringify(errors),
    /model-only, wire.*call of model-only.*call of hidden.*gives file:\/\/\/notes/,
  );
});

test("a route that refuses everything passes nothing, and a redirect is not followed", async (t) => {
  const elsewhere = await listener();
  t.after(elsewhere.close);
  const { host } = await routeOn(t);
  const url = await listen(t, (request) =>
    request.headers.get("authorization") === "Bearer key"
      ? host.handle(request)
      : Response.redirect(elsewhere.origin, 307),
  );
  const { errors, passed } = await check(url);
  assert.deepEqual([codes(errors), passed, elsewhere.requests], [["route-failed"], [], []]);
  assert.equal((await check(url, "--header", "Authorization: Bearer key")).status, 0);
});
