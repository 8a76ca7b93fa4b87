// Servers that die, restart, are edited, or want a sign-in.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../../scripts/tools.mjs";
import { until } from "../../support/browser.js";
import { cli, isRunning, probeServer, startHttpProbe, startPlayground } from "../../support/playground.js";
import { startProtectedServer } from "./authorization.js";
import { useBrowser } from "./setup.js";

const { browser, page, folder } = await useBrowser();
const widgetHas = (markup, word) =>
  page.widget.until(
    (markup, word) =>
      document.body.innerText.includes(markup) && window.result.content[0].text.includes(word),
    markup,
    word,
  );

async function start(t, args, options) {
  const playground = await startPlayground([cli, "dev", ...args], options);
  t.after(playground.stop);
  return playground;
}

async function startProbe(t, port, env) {
  const probe = await startHttpProbe(port, env);
  t.after(probe.stop);
  return probe;
}

test("an HTTP server that dies in a call is reported, and gets a new session when it is back", async (t) => {
  const probe = await startProbe(t);
  await page.open(await start(t, [probe.url]));
  await page.call("nothing", { word: "earlier" });
  await page.call("hang");
  await page.shows(".running", "Halfway");
  await probe.stop();
  assert.doesNotMatch(await page.shows(".turn:last-child .problem", "The server"), /limits\./);
  await page.shows(".banner", "could not be reached");
  assert.equal(await page.text(".status"), "Not connected");

  await startProbe(t, probe.port);
  await page.connected();
  await page.shows(".news", "in a new session");
  await browser.frame(".turn iframe").until(() => window.result.content[0].text.includes("earlier"));
  await page.call("status");
  assert.deepEqual((await page.result()).calls, []);
});

test("an idle server that keeps no stream open is also missed", async (t) => {
  const probe = await startProbe(t, 0, { STATELESS: "1" });
  await page.open(await start(t, [probe.url]));
  await probe.stop();
  await page.shows(".status", "Not connected");
});

test("a stdio server's bad answer is shown on its call, and so is the limit on a huge one", async (t) => {
  const env = { DECLARED: JSON.stringify({ tools: [{ name: "raw", inputSchema: { type: "object" } }] }) };
  await page.open(
    await start(t, ["--", process.execPath, join(root, "tests/node/cli/raw-server.js")], { env }),
  );
  await page.call("raw", { template: `{"id":ID,"result":null}` });
  await page.shows(".turn:last-child .problem", `"result":null}`);
  await page.call("raw", { letters: 35e6 });
  assert.doesNotMatch(await page.shows(".turn:last-child .problem", "more than 64 MiB"), /terminal/);
  await page.call("raw", { letters: 15e6 });
  await page.shows(".turn:last-child [name=whole]", "15,000,000 characters");
});

test("a playground that has stopped does not stay connected", async (t) => {
  const playground = await start(t, ["--", ...probeServer]);
  await page.open(playground);
  await playground.stop();
  await page.shows(".banner", "The playground has stopped");
});

test("--watch restarts a command after an edit, even a broken one, and the widget returns with its result", async (t) => {
  const cwd = join(folder, "project");
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  const env = { WIDGET_FILE: join(cwd, "widget.html"), PIDS: join(cwd, "pids.log") };
  // Like a start script that builds first, it writes a source file each time.
  const code = `import { writeFileSync } from "node:fs"; writeFileSync("built.js", "same");
    await import("${pathToFileURL(probeServer[1])}");`;
  writeFileSync(env.WIDGET_FILE, "First");
  writeFileSync(join(cwd, "server.mjs"), code);
  const playground = await start(t, ["--watch", "--", process.execPath, "server.mjs"], { cwd, env });
  await page.open(playground);
  await page.shows(".news", "built.js");
  await page.connected();
  await page.call("file", { word: "kept" });
  await widgetHas("First", "kept");

  writeFileSync(join(cwd, "node_modules/other.js"), "");
  writeFileSync(join(cwd, "server.mjs"), "}");
  await page.shows(".banner", "exit code 1");
  writeFileSync(env.WIDGET_FILE, "Second");
  writeFileSync(join(cwd, "server.mjs"), code);
  await widgetHas("Second", "kept");
  await page.shows(".news", "Restarted after an edit to");
  await page.call("status");
  const { calls, pid } = await page.result();
  assert.deepEqual(calls, []);
  assert.deepEqual(readFileSync(env.PIDS, "utf8").trim().split("\n").map(Number).filter(isRunning), [pid]);
  assert.doesNotMatch(playground.output(), /Edited: (pids|node_modules)/);
  assert.equal(playground.output().match(/Edited: built\.js/g).length, 1);
});

test("--watch-path reads a URL's resource again, in the same session", async (t) => {
  const WIDGET_FILE = join(folder, "widget.txt");
  writeFileSync(WIDGET_FILE, "First");
  const probe = await startProbe(t, 0, { WIDGET_FILE });
  await page.open(await start(t, [probe.url, "--watch-path", WIDGET_FILE]));
  await page.call("file", { word: "kept" });
  await widgetHas("First", "kept");
  writeFileSync(WIDGET_FILE, "Second");
  await widgetHas("Second", "kept");
  await page.call("status");
  assert.deepEqual((await page.result()).calls, ["file"]);
});

/** Follows the page's link in the tab that it opens, and returns what that tab ends on. */
async function signIn(answer) {
  const { driver } = browser;
  const home = await driver.getWindowHandle();
  await page.shows(".banner", "Sign in at 127.0.0.1");
  await browser.click(".banner a");
  await driver
    .switchTo()
    .window(await until(async () => (await driver.getAllWindowHandles()).find((tab) => tab !== home)));
  await until(() => page.text(answer));
  await browser.click(answer);
  const ending = [await page.shows("body", "sign"), await driver.getCurrentUrl()];
  await driver.close();
  await driver.switchTo().window(home);
  return ending;
}

test("OAuth signs in, refreshes a token, and keeps tokens out of the page and the terminal", async (t) => {
  const server = await startProtectedServer();
  t.after(server.close);
  const playground = await start(t, [server.url, "--header", "X-Team: ours"]);
  await browser.goto(playground.url);
  await page.shows(".banner", "Sign in");
  await browser.run(() => {
    window.heard = [];
    const listen = WebSocket.prototype.addEventListener;
    WebSocket.prototype.addEventListener = function (...args) {
      listen.call(this, "message", ({ data }) => window.heard.push(data));
      listen.apply(this, args);
    };
  });
  assert.match((await signIn("#deny"))[0], /failed: access_denied/);
  assert.equal((await fetch(`${playground.origin}/oauth/callback?code=a&state=guessed`)).status, 400);
  assert.deepEqual(server.issued, []);
  const [text, callback] = await signIn("#allow");
  assert.match(text, /You are signed in/);
  assert.equal((await fetch(callback)).status, 400, "a callback works once");

  await page.connected();
  server.expire();
  await page.call("whoami");
  assert.equal(await page.result(), "signed in");
  assert.equal(server.issued.length, 4);

  const known = await browser.run(async () => {
    const config = await fetch("/config", {
      headers: { "x-casement-token": sessionStorage["x-casement-token"] },
    });
    return JSON.stringify([
      window.heard,
      document.body.innerHTML,
      sessionStorage,
      localStorage,
      await config.text(),
    ]);
  });
  assert.match(known, /jsonrpc.*whoami/);
  for (const token of server.issued) assert.ok(!(known + playground.output()).includes(token));
  const gotHeader = (name) => server.headersSeen[name].some((headers) => headers["x-team"]);
  assert.deepEqual([gotHeader("mcp"), gotHeader("auth")], [true, false]);
});

test("--client-id signs in as a client that is already registered", async (t) => {
  const server = await startProtectedServer();
  t.after(server.close);
  const playground = await start(t, [server.url, "--client-id", "ours"]);
  server.clients.set("ours", { client_id: "ours", redirect_uris: [`${playground.origin}/oauth/callback`] });
  await browser.goto(playground.url);
  await signIn("#allow");
  await page.connected();
  assert.deepEqual([...server.clients.keys()], ["ours"]);
});

test("OAuth registers as a native app, refuses another issuer, and signs in again for a wider scope", async (t) => {
  const server = await startProtectedServer();
  t.after(server.close);
  await browser.goto((await start(t, [server.url])).url);
  assert.match((await signIn("#forged"))[0], /failed: .*issuer/i);
  assert.deepEqual([server.issued, server.registrations[0].application_type], [[], "native"]);
  await signIn("#allow");
  await page.connected();

  server.scopes.needed.push("admin");
  await page.call("whoami");
  await signIn("#allow");
  assert.deepEqual(server.scopes.asked, ["admin"]);
  await page.connected();
  await page.call("whoami");
  assert.equal(await page.result(), "signed in");
});

test("an authorization server that names another issuer is not used", async (t) => {
  const server = await startProtectedServer({ issuer: "https://other.example" });
  t.after(server.close);
  await browser.goto((await start(t, [server.url])).url);
  await page.shows(".banner", "names another issuer");
  assert.deepEqual(server.registrations, []);
});
