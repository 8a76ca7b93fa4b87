// Starts examples/chat as a user does, and works its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { until } from "../../support/browser.js";

export async function startChat(args = [], env = {}) {
  mkdirSync(`${root}build/chat-data`, { recursive: true });
  const data = env.CHAT_DATA ?? `${mkdtempSync(`${root}build/chat-data/`)}/chats.sqlite`;
  const own = { PORT: "0", CHAT_DATA: data, CHAT_BASE_URL: "", CHAT_MODEL: "", CHAT_API_KEY: "", ...env };
  const child = spawn(process.execPath, ["scripts/chat.mjs", "--no-build", ...args], {
    cwd: root,
    env: { ...process.env, ...own },
  });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const link = () => /Chat: (http:\S+)\/\n/.exec(output)?.[1];
  await until(() => link() || child.exitCode !== null, "the chat's link", 60_000);
  if (!link()) throw new Error(`The chat did not start:\n${output}`);
  return {
    origin: link(),
    data,
    pid: child.pid,
    output: () => output,
    stop: () => (child.kill("SIGINT"), exited),
    kill: () => (child.kill("SIGKILL"), exited),
    /** The same server on the same port and data, after `kill`. */
    again: (next = args) => startChat(next, { ...own, PORT: new URL(link()).port }),
  };
}

export function chatPage(browser) {
  const idle = () => browser.until(() => document.querySelector("main").dataset.status === "ready");
  const open = async (origin) => (await browser.goto(origin), idle());
  async function startNew() {
    await browser.click("#new-chat");
    await browser.until(() => !!document.querySelector(".welcome"));
  }
  return {
    open,
    startNew,
    /** The server's copy of the open chat, as text. */
    stored: () =>
      browser.run(async () => (await fetch(`/api/chats/${location.hash.slice(1)}?settled=1`)).text()),
    idle,
    /** The document of a tool's last widget. */
    widget: (tool) =>
      browser.frame(
        new Function(`return [...document.querySelectorAll("[data-tool='${tool}'] iframe")].at(-1)`),
      ),
    shows: (text) => browser.until((text) => document.querySelector("main").innerText.includes(text), text),
    states: () =>
      browser.run(() => [...document.querySelectorAll("[data-tool]")].map(({ dataset }) => dataset.state)),
    async say(text) {
      await idle();
      await browser.type("textarea", text + Key.ENTER);
    },
    /** Takes a turn, and gives the start of the names of the added server's tools. */
    async prefixFrom(provider) {
      const before = provider.received.length;
      await this.say("Hello");
      await until(() => provider.received.length > before);
      await this.shows("Done.");
      return /s\w{20}__/.exec(provider.received.at(-1).body)[0];
    },
    async addServer(url) {
      await browser.click("#show-servers");
      await browser.type("#servers input", url + Key.ENTER);
      await browser.until(
        (name) => document.querySelector("#servers ul").innerText.includes(name),
        new URL(url).host,
      );
      await browser.click("#show-servers");
    },
  };
}
