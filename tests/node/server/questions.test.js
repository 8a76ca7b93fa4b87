// Tools' questions on a server host and its route, with the real SDKs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { remoteClient } from "casement/remote";
import { createServerHost, memoryStore } from "casement/server";
import { askingServer, ERAS, STATE } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";

async function setUp(t, era, options = { elicitation: {} }) {
  const mcp = await askingServer();
  t.after(mcp.close);
  const [audits, codes] = [[], []];
  async function another(more) {
    const host = await createServerHost({
      connect: mcp.connect(era),
      onAudit: (record) => audits.push(record),
      onDiagnostic: ({ code }) => codes.push(code),
      ...options,
      ...more,
    });
    t.after(host.close);
    return host;
  }
  return { mcp, audits, codes, another, host: await another() };
}

const pageOf = (host) =>
  remoteClient("http://127.0.0.1/", { fetch: (url, init) => host.handle(new Request(url, init)) });
const call = (folder, name = "delete", more) => ({ name, arguments: { folder, ...more } });
const ask = async (host, call) => (await host.callFromModel(call, { takesQuestions: true })).question;
const yes = { action: "accept", content: { reason: "planted-answer" } };
const answerTo = ({ inputRequests, requestState }, response = yes) => ({
  requestState,
  inputResponses: { [Object.keys(inputRequests)[0]]: response },
});
const said = ({ result }) => result.content[0].text;
const TAKES = { allowInputRequired: true };

for (const era of ERAS) {
  test(`a made-up, altered, moved or repeated answer runs nothing, in the ${era} era`, async (t) => {
    const { host, mcp, audits } = await setUp(t, era);
    const question = await ask(host, call("logs"));
    assert.doesNotMatch(
      JSON.stringify(question) + atob(question.requestState.split(".")[2]),
      new RegExp(STATE),
    );
    const answer = answerTo(question);
    const flipped = answer.requestState.replace(/(?<=^.{30})./, (letter) => (letter === "A" ? "B" : "A"));
    for (const [sent, given, code] of [
      [call("logs"), { ...answer, requestState: undefined }, "elicit-unverified"],
      [call("logs"), { ...answer, requestState: `${STATE}1` }, "elicit-unverified"],
      [call("logs"), { ...answer, requestState: flipped }, "elicit-unverified"],
      [call("home"), answer, "elicit-unverified"],
      [call("logs", "purge"), answer, "elicit-unverified"],
      [call("logs"), answerTo(question, { action: "accept", content: { reason: 1 } }), "elicit-answer"],
      [call("logs"), { ...answer, inputResponses: {} }, "elicit-answer"],
    ]) {
      await assert.rejects(host.callFromModel(sent, { answer: given }), { code });
    }
    await assert.rejects(pageOf(host).callTool({ ...call("logs"), ...answer }, TAKES), {
      code: "elicit-unverified",
    });
    assert.deepEqual(mcp.outcomes, []);

    assert.equal(said(await host.callFromModel(call("logs"), { answer })), "Deleted logs");
    for (const requestState of [answer.requestState, answer.requestState.replace(".", ". ")]) {
      const again = host.callFromModel(call("logs"), { answer: { ...answer, requestState } });
      await assert.rejects(again, { code: "elicit-unverified" });
    }
    assert.deepEqual(mcp.outcomes, ["logs accept planted-answer"]);
    assert.ok(
      audits.some(({ action, rule, tool }) => action === "question" && rule === "user" && tool === "delete"),
    );
    assert.doesNotMatch(JSON.stringify(audits), /planted|logs/);
  });

  test(`a server hears of the capability only where it is served, in the ${era} era`, async (t) => {
    const { host, another } = await setUp(t, era);
    const told = async (host, takesQuestions) =>
      said(await host.callFromModel({ name: "told" }, { takesQuestions }));
    assert.equal(await told(host, true), "form,url");
    assert.equal(await told(await another({ elicitation: undefined }), false), "");
    // Before 2026-07-28 it is said once, for the whole connection.
    if (era === "modern") assert.equal(await told(host, false), "");
    else await assert.rejects(host.callFromModel(call("logs")), { code: "elicit-unserved" });
  });

  test(`of two users on one connection, neither gets the other's question, in the ${era} era`, async (t) => {
    const mcp = await askingServer();
    const client = await mcp.connect(era)({ capabilities: { elicitation: { form: {} } } });
    const codes = [];
    const options = { client, onDiagnostic: ({ code }) => codes.push(code) };
    const hosts = [await createServerHost(options), await createServerHost(options)];
    t.after(() => Promise.all([...hosts, client, mcp].map((one) => one.close())));
    const [ada, bob] = hosts.map(pageOf);
    // The other call is Bob's, and then one that the product makes by itself.
    for (const other of [bob, client]) {
      const slow = other.callTool({ name: "slow" }, TAKES);
      await until(() => mcp.gate.listenerCount("slow"));
      const own = await ada.callTool(call("diary"), TAKES);
      mcp.gate.emit("slow");
      assert.doesNotMatch(JSON.stringify(await slow), /diary/);
      assert.match(JSON.stringify(own), era === "modern" ? /Delete diary\?/ : /was not asked/);
    }
    assert.deepEqual(codes, era === "modern" ? [] : ["elicit-uncertain", "elicit-uncertain"]);
    assert.deepEqual(mcp.outcomes, [], "nobody has declined");
    assert.match(JSON.stringify(await ada.callTool(call("diary"), TAKES)), /Delete diary\?/);
  });
}

test("two instances with one store answer in turn, and one without it says what it lacks", async (t) => {
  const { host, another, mcp } = await setUp(t, "modern", { elicitation: {}, store: memoryStore() });
  const [second, stranger] = [await another(), await another({ store: undefined })];
  const twice = call("logs", "purge", { times: 2 });
  const answer = answerTo(await ask(host, twice));
  await assert.rejects(stranger.callFromModel(twice, { answer }), /shared store/);
  const reordered = { name: "purge", arguments: { times: 2, folder: "logs" } };
  const { question } = await second.callFromModel(reordered, { answer });
  assert.equal(said(await host.callFromModel(twice, { answer: answerTo(question) })), "Deleted logs");
  assert.equal(mcp.outcomes.length, 1);
});

test("a seal opens only for the same user and server", async (t) => {
  const { another } = await setUp(t, "modern");
  const of = (user, id) => ({ user, server: { id, name: id } });
  async function carry(from, to) {
    const answer = answerTo(await ask(await another(from), call("logs")));
    return (await another(to)).callFromModel(call("logs"), { answer });
  }
  for (const pair of [
    [],
    [of(undefined, "a"), of(undefined, "a")],
    [of("ada", "a"), of("ada", "b")],
    [of("ada", "a"), of("bob", "a")],
  ])
    await assert.rejects(carry(...pair), { code: "elicit-unverified" });
  assert.equal(said(await carry(of("ada", "a"), of("ada", "a"))), "Deleted logs");
});

test("one user's connection puts each question to that user, whatever else is open or was stopped", async (t) => {
  const { host, mcp, codes } = await setUp(t, "legacy", { elicitation: {}, user: "ada" });
  const stop = new AbortController();
  const slow = host.callFromModel({ name: "slow" }, stop).catch(() => {});
  await until(() => mcp.gate.listenerCount("slow"));
  stop.abort();
  await slow;
  await ask(host, call("left open"));
  const calls = [call("a"), call("b")];
  const questions = await Promise.all(calls.map((one) => ask(host, one)));
  const answers = calls.map((one, at) => host.callFromModel(one, { answer: answerTo(questions[at]) }));
  assert.deepEqual([(await Promise.all(answers)).map(said), codes], [["Deleted a", "Deleted b"], []]);
});

test("rounds are counted across requests, and a seal lasts a day", async (t) => {
  const { host } = await setUp(t, "modern", { limits: { questionRounds: 2 } });
  const endless = call("logs", "delete", { times: 99 });
  const { question } = await host.callFromModel(endless, { answer: answerTo(await ask(host, endless)) });
  await assert.rejects(host.callFromModel(endless, { answer: answerTo(question) }), {
    code: "limit-exceeded",
  });
  const answer = answerTo(await ask(host, call("logs")));
  const tomorrow = Date.now() + 25 * 3_600_000;
  t.mock.method(Date, "now", () => tomorrow);
  await assert.rejects(host.callFromModel(call("logs"), { answer }), { code: "elicit-unverified" });
});

test("a server that waits hears of a withdrawal, and a call that was cancelled leaves the next question in doubt", async (t) => {
  const { host, mcp, codes } = await setUp(t, "legacy");
  const page = pageOf(host);
  const question = await page.callTool(call("logs"), TAKES);
  page.withdraw(question);
  await until(() => mcp.outcomes.includes("logs cancel"));
  await assert.rejects(page.callTool({ ...call("logs"), ...answerTo(question) }, TAKES), {
    code: "elicit-unverified",
  });

  const stop = new AbortController();
  const slow = host.callFromModel({ name: "slow" }, stop).catch(() => {});
  await until(() => mcp.gate.listenerCount("slow"));
  stop.abort();
  await slow;
  const later = Date.now() + 60_000;
  t.mock.method(Date, "now", () => later);
  assert.equal(await ask(host, call("home")), undefined);
  assert.deepEqual([codes.includes("elicit-uncertain"), mcp.outcomes], [true, ["logs cancel"]]);
  assert.ok(await ask(host, call("home")), "the next try has a new connection");
});

test("the 1.x client's questions are asked too, by a server's own onElicit, as is a page to visit first", async (t) => {
  const asked = [];
  const { mcp, another } = await setUp(t, "legacy");
  const host = await another({
    async connect({ capabilities }) {
      const client = new OldClient({ name: "old", version: "1" }, { capabilities });
      await client.connect(new OldTransport(new URL(mcp.origin)));
      return client;
    },
    onElicit({ mode, url }, { tool }) {
      asked.push(url ?? tool.title);
      mcp.hasPaid = asked.length === 3;
      return mode === "form" || mcp.hasPaid ? yes : { action: "decline" };
    },
  });
  assert.equal(said(await host.callFromModel(call("logs"))), "Deleted logs");
  assert.match(said(await host.callFromModel({ name: "pay" })), /did not visit/);
  assert.equal(said(await host.callFromModel({ name: "pay" })), "Paid");
  assert.deepEqual(asked, ["Delete files", "https://pay.example/", "https://pay.example/"]);
});
