// Starts examples/chat as a user does, and works its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser, until } from "../../support/browser.js";
import { standInProvider } from "../../support/provider.js";

async function startServer(args, env) {
  const child = spawn(process.execPath, ["scripts/chat.mjs", "--no-build", ...args], {
    cwd: root,
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const link = () => /Chat: (http:\S+)\/\n/.exec(output)?.[1];
  await until(() => link() || child.exitCode !== null, "the chat's link", 60_000);
  if (!link()) throw new Error(`The chat did not start:\n${output}`);
  return {
    origin: link(),
    pid: child.pid,
    output: () => output,
    stop: () => (child.kill("SIGINT"), exited),
    kill: () => (child.kill("SIGKILL"), exited),
  };
}

export async function startChat(args = [], env = {}) {
  mkdirSync(`${root}build/chat-data`, { recursive: true });
  const data = env.CHAT_DATA ?? `${mkdtempSync(`${root}build/chat-data/`)}/chats.sqlite`;
  const own = { PORT: "0", CHAT_DATA: data, CHAT_BASE_URL: "", CHAT_MODEL: "", CHAT_API_KEY: "", ...env };
  const chat = {
    ...(await startServer(args, own)),
    data,
    /** Starts it on the same port and data, after `stop` or `kill`. New flags hold for later starts too. */
    async again(next = args) {
      args = next;
      Object.assign(chat, await startServer(args, { ...own, PORT: new URL(chat.origin).port }));
    },
    async restart(next) {
      await chat.kill();
      await chat.again(next);
    },
  };
  return chat;
}

/** The example with a stand-in for its provider, and a browser. `close` also closes the test's `servers`. */
export async function openExample({ servers, args = ["--only-added-servers"], env }) {
  const provider = await standInProvider();
  const chat = await startChat(args, { CHAT_BASE_URL: provider.origin, CHAT_MODEL: "stand-in", ...env });
  const browser = await openBrowser();
  return {
    chat,
    provider,
    browser,
    page: chatPage(browser),
    /** The provider's last request, as text. */
    last: () => provider.received.at(-1).body,
    async close() {
      await browser.close().finally(chat.stop);
      for (const server of [...servers, provider]) await server.close();
    },
  };
}

export function chatPage(browser) {
  const idle = () => browser.until(() => document.querySelector("main").dataset.status === "ready");
  const open = async (origin) => (await browser.goto(origin), idle());
  const states = () =>
    browser.run(() => [...document.querySelectorAll("[data-tool]")].map(({ dataset }) => dataset.state));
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
    states,
    hasStates: (wanted) => until(async () => (await states()).join() === wanted, wanted),
    hasLastState: (wanted) => until(async () => (await states()).at(-1) === wanted, wanted),
    /** An approval has its buttons once it shows the arguments. */
    async allow() {
      const button = "[data-state=approval] [data-part=actions] button:last-child";
      await browser.until((button) => !!document.querySelector(button), button);
      await browser.click(button);
    },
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
