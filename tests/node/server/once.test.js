// A call happens once, and only if it is cleared, whatever the page does with its conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { validateUIMessages } from "ai";
import { questionOf } from "casement/remote";
import { memoryStore } from "casement/server";
import { text } from "../../support/account-server.js";
import { askingServer, ERAS } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { pageOf, productOn, stored } from "./product.js";

const ASKS = { policy: { needsApproval: () => true } };
const TAKES = { allowInputRequired: true };
const answerTo = ({ requestState }, action) => ({
  requestState,
  inputResponses: { approval: { action, content: {} } },
});

test("a call that is stopped, or whose server restarts, stays in the conversation as one that may have run", async (t) => {
  for (const interrupt of [(page) => page.chat.stop(), (page) => page.at.hosts.close()]) {
    const { instance, accountOf } = await productOn(t);
    const store = memoryStore();
    const page = pageOf("ada", instance({ store }));
    const calling = page.call("echo", { hang: "slow" });
    await until(() => accountOf("ada").calls.length && page.part()?.state === "input-available");
    const atCrash = stored(page.chat.messages);
    await Promise.all([interrupt(page), calling]);
    assert.match(await pageOf("ada", instance({ store }), atCrash).goOn(), /may have run/);
    assert.match(await pageOf("ada", instance({ store }), page.chat.messages).goOn(), /may have run/);
    // The page saw no more than the start of the call, so only the ledger knows.
    atCrash[1].parts.at(-1).state = "input-streaming";
    assert.match(await pageOf("ada", instance({ store }), atCrash).goOn(), /may have run/);
    assert.doesNotMatch(await pageOf("bob", instance({ store }), atCrash).goOn(), /may have run/);
    assert.deepEqual(accountOf("ada").calls, ["echo"]);
  }
});

test("an approval that was denied, typed past, used or left for a week runs nothing on any instance", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const store = memoryStore();
  const [first, second] = [instance({ store, bank: ASKS }), instance({ store, bank: ASKS })];
  const { now } = Date;
  const wait = (days) => void t.mock.method(Date, "now", () => now() + days * 24 * 3_600_000);
  for (const [spend, said, runs] of [
    [(page) => page.decide(false), /the user denied it/, 0],
    [(page) => page.goOn(), /it was stopped/, 0],
    [(page) => page.decide(true), /sent before/, 1],
    [(page) => page.decide(true).then(() => wait(400)), /too old/, 1],
    [() => wait(408), /too old/, 0],
  ]) {
    const page = pageOf("ada", first);
    await page.call("echo");
    const saved = stored(page.chat.messages);
    await spend(page);
    assert.match((await pageOf("ada", second, saved).decide(true)).errorText, said);
    assert.equal(accountOf("ada").calls.splice(0).length, runs);
  }
});

test("a tab that denies or types past a call that another tab has allowed learns that it may have run", async (t) => {
  const { instance, accountOf, provider } = await productOn(t);
  const store = memoryStore();
  const [first, second] = [instance({ store, bank: ASKS }), instance({ store, bank: ASKS })];
  const { now } = Date;
  for (const [isAllowed, days] of [
    [true, 0],
    [false, 0],
    [true, 6],
    [false, 12],
  ]) {
    const page = pageOf("ada", first);
    await page.call("echo");
    const [denying, typing, others] = ["ada", "ada", "bob"].map((user) =>
      pageOf(user, second, page.chat.messages),
    );
    await page.decide(isAllowed);
    t.mock.method(Date, "now", () => now() + days * 24 * 3_600_000);
    const saysSo = (sent) => assert.equal(/may have run/.test(sent), isAllowed, sent);

    const { state } = await denying.decide(false);
    assert.equal(state, isAllowed ? "output-error" : "output-denied");
    saysSo(provider.received.at(-1).body);
    await validateUIMessages({ messages: stored(denying.chat.messages) });
    for (const stale of [denying, denying, typing, typing]) saysSo(await stale.goOn());
    assert.doesNotMatch(await denying.goOn(), /Unverified/);
    assert.equal((await others.decide(false)).state, "output-denied");
    assert.equal(accountOf("ada").calls.splice(0).length, isAllowed ? 1 : 0);
  }
});

for (const era of ERAS) {
  test(`a tab that types past a question that another has answered learns that it may have run, in the ${era} era`, async (t) => {
    const [{ instance }, mcp] = [await productOn(t), await askingServer()];
    const one = instance({ bank: { connect: mcp.connect(era) } });
    t.after(mcp.close);
    for (const [act, hasRun] of [
      [(page, question) => page.answer(question), true],
      [(page) => page.goOn(), false],
      [() => {}, false],
    ]) {
      const page = pageOf("ada", one);
      const question = questionOf(await page.call("delete", { folder: "logs" }));
      const [stale, answering] = [1, 2].map(() => pageOf("ada", one, page.chat.messages));
      await act(page, question);
      if (hasRun) assert.match((await answering.answer(question)).errorText, /answered before.*may have run/);
      for (const sent of [await stale.goOn(), await stale.goOn()])
        assert.equal(/may have run/.test(sent), hasRun);
    }
  });

  test(`a question that was stopped is over after a reload, and one is never another user's, in the ${era} era`, async (t) => {
    const [{ instance }, mcp] = [await productOn(t), await askingServer()];
    const one = instance({ bank: { connect: mcp.connect(era) } });
    t.after(mcp.close);
    const [kept, stopped] = [pageOf("ada", one), pageOf("ada", one)];
    const gone = questionOf(await stopped.call("delete", { folder: "home" }));
    assert.equal(await stopped.client.isOver(gone), false);
    stopped.client.withdraw(gone);
    const reloaded = pageOf("ada", one, stopped.chat.messages);
    await until(() => reloaded.client.isOver(gone));
    assert.match((await reloaded.answer(gone)).errorText, /was stopped/);

    const open = questionOf(await kept.call("delete", { folder: "logs" }));
    const bob = pageOf("bob", one, kept.chat.messages);
    bob.client.withdraw(open);
    assert.match((await bob.answer(open)).errorText, /no open question/);
    await pageOf("bob", one, kept.chat.messages).goOn();
    assert.equal((await kept.answer(open)).output.content[0].text, "Deleted logs");
    assert.deepEqual(
      mcp.outcomes.filter((outcome) => outcome !== "home cancel"),
      ["logs accept Old"],
    );
  });
}

test("on a protocol before 2026-07-28, every user who is asked at once gets their own question", async (t) => {
  const [{ instance }, mcp] = [await productOn(t), await askingServer()];
  const one = instance({ bank: { connect: mcp.connect("legacy") } });
  t.after(mcp.close);
  const users = Array.from({ length: 50 }, (_, at) => `user ${at}`);
  const ask = (folder) =>
    pageOf(folder, one).client.callTool({ name: "delete", arguments: { folder } }, TAKES);
  const asked = (await Promise.all(users.map(ask))).map(
    ({ inputRequests }) => inputRequests[0].params.message,
  );
  assert.deepEqual([asked, mcp.outcomes], [users.map((user) => `Delete ${user}?`), []]);
});

test("needsApproval holds the model's calls and a widget's, and is told which it is", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const checks = new Set();
  function needsApproval({ name, arguments: input }, { tool, caller }) {
    checks.add(`${caller} ${name} ${tool.name}`);
    return input.sum > 10;
  }
  const page = pageOf("ada", instance({ bank: { policy: { needsApproval } } }));
  const { calls } = accountOf("ada");
  assert.deepEqual([(await page.call("echo", { sum: 11 })).state, calls], ["approval-requested", []]);
  assert.equal((await page.decide(true)).state, "output-available");
  assert.equal((await page.call("echo", { sum: 1 })).state, "output-available");
  assert.equal(calls.splice(0).length, 2);

  const pay = { name: "echo", arguments: { sum: 11 } };
  const send = (more) => page.client.callTool({ ...pay, ...more }, TAKES);
  await assert.rejects(page.client.callTool(pay), { code: "elicit-unserved" });
  const [denied, allowed] = [await send(), await send()];
  assert.match(allowed.inputRequests.approval.params.message, /"echo".*\n\{"sum":11\}/);
  await assert.rejects(send(answerTo(denied, "decline")), /did not allow/);
  for (const wrong of [
    answerTo(denied, "accept"),
    { ...answerTo(allowed, "accept"), arguments: { sum: 99 } },
  ])
    await assert.rejects(send(wrong), { code: "elicit-unverified" });
  assert.deepEqual(calls, []);
  assert.deepEqual(await send(answerTo(allowed, "accept")), text("echo for ada"));
  await assert.rejects(send(answerTo(allowed, "accept")), { code: "elicit-unverified" });
  assert.deepEqual([calls, [...checks]], [["echo"], ["model echo echo", "widget echo echo"]]);
});

test("a needsApproval that throws has the user asked, and a loop of your own cannot pass it by", async (t) => {
  const { instance, accountOf, diagnostics } = await productOn(t);
  const one = instance({ bank: { policy: { needsApproval: () => Promise.reject(new Error("Down")) } } });
  assert.equal((await pageOf("ada", one).call("echo")).state, "approval-requested");
  const { bank } = await one.hosts.of("ada");
  await assert.rejects(bank.callFromModel({ name: "echo" }), { code: "elicit-unserved" });
  const { question } = await bank.callFromModel({ name: "echo" }, { takesQuestions: true });
  assert.deepEqual([accountOf("ada").calls, diagnostics[0].code], [[], "handler-failed"]);
  await bank.callFromModel({ name: "echo" }, { answer: answerTo(question, "accept") });
  assert.deepEqual(accountOf("ada").calls, ["echo"]);
});
