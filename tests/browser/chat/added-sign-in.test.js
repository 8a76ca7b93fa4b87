// The example chat, with an added server that wants a sign-in.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { until } from "../../support/browser.js";
import { protectedServer, signInAtTab } from "../../support/protected-server.js";
import { questionForm } from "../../support/questions.js";
import { puppetScript } from "../../support/stage.js";
import { openExample } from "./example.js";

const notes = await protectedServer({ html: await puppetScript() });
const { chat, provider, browser, page, last, close } = await openExample({ servers: [notes] });
after(close);
const form = questionForm(browser);
const shot = (name) => process.env.SHOTS && browser.screenshot(`${process.env.SHOTS}/${name}.png`);
const panelSays = (text) => browser.until((text) => servers.innerText.includes(text), text);
const cardShows = () =>
  page.widget("card").until(() => /card of ada/.test(all("toolresult")[0].content[0].text));
async function restart() {
  await chat.kill();
  assert.doesNotMatch(chat.output(), /Casement:/, "nothing is logged, and so no token");
  await chat.again();
  await page.open(chat.origin);
}
let prefix;

test("the user signs in from the panel, and stays signed in after a restart", async () => {
  await page.open(chat.origin);
  await page.addServer(notes.url);
  await browser.click("#show-servers");
  await panelSays("You are not signed in");
  await shot("servers-sign-in");
  await browser.click(".account button");
  await signInAtTab(browser, "ada");
  await panelSays("You are signed in");
  await restart();
  prefix = await page.prefixFrom(provider);
  provider.replies.push({ tool: `${prefix}card` });
  await page.say("Show my card");
  await cardShows();
  await page.idle();
  const file = [chat.data, `${chat.data}-wal`].map((path) => readFileSync(path, "latin1")).join();
  assert.match(file, /sign-in\//);
  assert.ok(notes.issued.every((token) => !file.includes(token)));
});

test("a saved widget whose token was revoked offers the sign-in in its place, and then shows", async () => {
  await notes.revoke("ada");
  await restart();
  await page.shows("to see this");
  await shot("widget-sign-in");
  await browser.click("[data-tool=card] .casement-primary");
  await signInAtTab(browser, "ada");
  await cardShows();
  assert.deepEqual(notes.accountOf("ada").calls, ["card"]);
});

test("an offer outlasts a reload and a restart, and after Stop its call never runs", async () => {
  async function refusedCall() {
    provider.replies.push({ tool: `${prefix}echo`, before: () => notes.revoke("ada") });
    await page.say("Echo");
    await form.shown("Sign in to");
  }
  await refusedCall();
  await restart();
  await form.shown("Sign in to");
  await form.armed();
  await shot("call-sign-in");
  await form.click("[part~=accept]");
  await signInAtTab(browser, "ada");
  await page.hasLastState("done");
  await until(() => last().includes("echo for ada"));

  await refusedCall();
  await browser.click("#stop");
  await page.hasLastState("stopped");
  await browser.click("#show-servers");
  await panelSays("You are not signed in");
  await browser.click(".account button");
  await signInAtTab(browser, "ada");
  await panelSays("You are signed in");
  assert.deepEqual(notes.accountOf("ada").calls, ["card", "echo"]);
});

test("after signing out, the model is offered only the sign-in", async () => {
  await browser.click(".account button");
  await panelSays("You are not signed in");
  await browser.click("#show-servers");
  await page.startNew();
  await page.prefixFrom(provider);
  assert.deepEqual(
    provider.received.at(-1).tools.map((tool) => tool.function.name),
    [`${prefix}request_sign_in`],
  );
});
