// The example as it starts with no settings: the real AI SDK, and the official example servers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { get } from "node:http";
import { once } from "node:events";
import { after, test } from "node:test";
import axe from "axe-core";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser } from "../../support/browser.js";
import { chatPage, startChat } from "./example.js";

const chat = await startChat();
const browser = await openBrowser();
after(() => browser.close().finally(chat.stop));
const page = chatPage(browser);

async function newChat() {
  await page.open(chat.origin);
  await page.startNew();
}

test("the model's code draws a scene", async () => {
  await newChat();
  assert.equal(await browser.run(() => document.querySelector("#model").innerText), "Demo");
  await page.say("Draw a 3D knot");
  await page.shows("Here you are.");
  await page.widget("show_threejs_scene").until(() => !!document.querySelector("canvas"));
  assert.deepEqual(await page.states(), ["done"]);
});

test("it starts with its address and nothing else", () => {
  assert.match(chat.output(), /^Chat: /);
});

test("a widget calls its app-only tool", async () => {
  await newChat();
  await page.say("How is this machine doing?");
  await page
    .widget("get-system-info")
    .until(() => /\d/.test(document.querySelector("#memory-percent").textContent));
});

test("a widget's message starts a turn, and a reload shows it all again and calls no tool", async () => {
  await newChat();
  await page.say("What time is it?");
  const clock = page.widget("get-time");
  const shownTime = () => clock.until(() => /\d{4}-\d\d-\d\dT[\d:.]+Z/.exec(document.body.innerText)?.[0]);
  const time = await shownTime();
  await page.idle();
  await clock.run(() => document.querySelector("#send-message-btn").click());
  await page.shows("Sent by the Clock widget");
  await page.shows("I only follow a script");
  await page.idle();

  await page.open(chat.origin);
  assert.equal(await shownTime(), time, "another call would give a later time");
  await page.shows("I only follow a script");
  const requests = await browser.run(() =>
    performance
      .getEntriesByType("resource")
      .flatMap(({ name, transferSize }) =>
        name.includes("/api/") ? [[name.split("/api/")[1], transferSize]] : [],
      ),
  );
  assert.ok(!requests.some(([path]) => path === "chat"));
  assert.ok(requests.find(([path]) => /[?&](uri|tool)=/.test(path))[1] < 2000, "the HTML was not sent again");

  await browser.driver.executeScript(axe.source);
  const problems = await browser.run(async () =>
    (await axe.run({ iframes: false })).violations.map(({ id }) => id),
  );
  assert.deepEqual(problems, []);
});

test("its server refuses strangers, other sites and other names, and adds no server without the flag", async () => {
  const cookie = (await fetch(`${chat.origin}/api/session`)).headers.get("set-cookie").split(";")[0];
  const status = async (path, headers, body = "{}") =>
    (
      await fetch(chat.origin + path, {
        method: "POST",
        body,
        headers: { "content-type": "application/json", ...headers },
      })
    ).status;
  assert.equal(await status("/api/widgets/clock"), 401);
  assert.equal(await status("/api/chat"), 401);
  assert.equal(
    await status("/api/chat", { cookie, origin: "http://127.0.0.1:1", "content-type": "text/plain" }),
    403,
  );
  assert.equal(await status("/api/chat", { cookie }, "{"), 400);
  assert.equal(await status("/api/servers", { cookie }, JSON.stringify({ url: chat.origin })), 404);
  const [rebound] = await once(
    get(`${chat.origin}/api/session`, { headers: { host: "rebound.example" } }),
    "response",
  );
  assert.equal(rebound.resume().statusCode, 403);
});

test("it type-checks against the built package", () => {
  const args = ["node_modules/typescript/bin/tsc", "-p", "examples/chat"];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});
