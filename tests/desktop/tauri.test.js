// The real Tauri app, under a virtual display.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildDesktop, exampleServer } from "../../scripts/desktop.mjs";
import { openBrowser, until } from "../support/browser.js";

const folder = mkdtempSync(join(tmpdir(), "casement-desktop-"));
const log = join(folder, "received");
const received = () => readFileSync(log, "utf8");
const app = { binary: await buildDesktop(), args: ["sh", "-c", 'tee -a "$0" | "$@"', log, ...exampleServer] };
// It stands in for the system's browser.
writeFileSync(join(folder, "xdg-open"), '#!/bin/sh\necho "$1" >> "$0.log"\n', { mode: 0o755 });
const opened = () => readFileSync(join(folder, "xdg-open.log"), "utf8").trim().split("\n");
const env = { TAURI_WEBVIEW_AUTOMATION: "true", PATH: `${folder}:${process.env.PATH}` };
const browser = await openBrowser({ name: "webkit", app, env });
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));
const widget = browser.frame(() => document.querySelector("casement-widget").widget.frame);
const time = () => widget.until(() => /\d{4}-\S+Z/.exec(document.body.innerText)?.[0]);

await browser.until(() => !!document.querySelector("nav button"));
await browser.click("nav button");
await browser.until(() => !!document.querySelector("casement-widget[state=ready]"));

test("the page has a strict CSP, and the proxy a scheme of its own", async () => {
  const found = await browser.run(() => {
    document.body.setAttribute("onclick", "window.ran = true");
    document.body.click();
    const { frame, path } = document.querySelector("casement-widget").widget;
    return [origin, window.ran ?? false, path, frame.src.split("?")[0]];
  });
  assert.deepEqual(found, ["tauri://localhost", false, "sandbox", "widgets://localhost/"]);
  assert.equal(await widget.run(() => origin), "null");
});

test("a real widget draws, and its call crosses IPC and comes back", async () => {
  const first = await time();
  await widget.until(() => innerHeight > 150 && document.documentElement.scrollHeight <= innerHeight);
  await widget.run(() => document.querySelector("#get-time-btn").click());
  await until(async () => (await time()) !== first);
  assert.equal(received().match(/"tools\/call"/g).length, 2);
  if (process.env.SCREENSHOT) await browser.screenshot(process.env.SCREENSHOT);
});

/** Asks the shell to write a marker to the server, in each way that the page's own code could. */
function tryIpc(who) {
  const cmd = "send_to_server";
  const input = (way) => ({ line: JSON.stringify({ jsonrpc: "2.0", method: `marker/${who}/${way}` }) });
  const raw = (way) =>
    JSON.stringify({ cmd, callback: 1, error: 2, payload: input(way), __TAURI_INVOKE_KEY__: "" });
  const headers = {
    "content-type": "application/json",
    "tauri-callback": "1",
    "tauri-error": "2",
    "tauri-invoke-key": "",
  };
  // The shell gives no answer to a request with the wrong key.
  void Promise.allSettled(
    [
      () => __TAURI_INTERNALS__.invoke(cmd, input("own")),
      () => top.__TAURI_INTERNALS__.invoke(cmd, input("top")),
      () => top[0].__TAURI_INTERNALS__.invoke(cmd, input("proxy")),
      () => ipc.postMessage(raw("ipc")),
      () => webkit.messageHandlers.ipc.postMessage(raw("handler")),
      () => top.postMessage(JSON.parse(raw("message")), "*"),
      () =>
        fetch(`ipc://localhost/${cmd}`, { method: "POST", headers, body: JSON.stringify(input("fetch")) }),
    ].map(async (attempt) => attempt()),
  );
}

test("a widget's attempts to reach the shell run no command, while the page's do", async () => {
  await widget.run(tryIpc, "widget");
  await browser.frame(() => document.querySelector("casement-widget").widget.frame, 1).run(tryIpc, "proxy");
  await browser.run(tryIpc, "page");
  await until(() => received().includes("marker/page/own") && received().includes("marker/page/top"));
  // A whole round trip, by which anything sent earlier has arrived.
  const before = await time();
  await widget.run(() => document.querySelector("#get-time-btn").click());
  await until(async () => (await time()) !== before);
  assert.doesNotMatch(received(), /marker\/(widget|proxy)/);
});

test("a widget's link goes to the system's browser once the user agrees, and no other scheme does", async () => {
  const [link, question] = ["http://127.0.0.1:9/link?a=1&b=2", "http://127.0.0.1:9/question"];
  await widget.run((link) => {
    document.querySelector("#link-url").value = link;
    document.querySelector("#open-link-btn").click();
  }, link);
  const agree = `return document.querySelector("casement-widget").shadowRoot
    .querySelector("[role=alertdialog] button:last-child:enabled")`;
  await (await until(() => browser.driver.executeScript(agree), "the prompt")).click();
  await until(() => opened().includes(link));

  // A tool's URL question is opened in this way.
  for (const url of ["mailto:nobody@example.com", question]) {
    await browser.run((url) => {
      document.querySelector("h1").onclick = () => open(url, "_blank", "noopener,noreferrer");
    }, url);
    await browser.click("h1");
  }
  await until(() => opened().includes(question));
  assert.deepEqual(opened(), [link, question]);
  assert.equal((await browser.driver.getAllWindowHandles()).length, 1);
});
