// Starts the playground as a user does, and works its page.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "../../scripts/tools.mjs";
import { until } from "./browser.js";

export const cli = join(root, "dist/cli.js");
export const probeServer = [process.execPath, join(root, "tests/browser/playground/server.js")];

/** The probe server over HTTP. Give the `port` of one that has stopped to start it again. */
export async function startHttpProbe(port = 0, env = {}, [command, ...args] = probeServer) {
  const child = spawn(command, args, {
    env: { ...process.env, ...env, PORT: String(port) },
  });
  const exited = once(child, "exit");
  const actual = Number(String((await once(child.stdout, "data"))[0]));
  return { port: actual, url: `http://127.0.0.1:${actual}/mcp`, stop: () => (child.kill("SIGKILL"), exited) };
}

export const runCheck = (args, env) =>
  new Promise((resolve) => {
    execFile(
      process.execPath,
      [cli, "check", ...args],
      { env: { ...process.env, ...env } },
      (error, stdout) => resolve({ status: error?.code ?? 0, stdout }),
    );
  });

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Runs Node with `args` until it prints the playground's link. */
export async function startPlayground(args, options = {}) {
  const child = spawn(process.execPath, args, { ...options, env: { ...process.env, ...options.env } });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const link = () => /http:\S+#token=\S+(?=\n)/.exec(output)?.[0];
  await until(() => link() || child.exitCode !== null, "the playground's link", 60_000);
  if (!link()) throw new Error(`The playground did not start:\n${output}`);
  const { origin, hash } = new URL(link());
  return {
    url: link(),
    origin,
    pid: child.pid,
    token: hash.split("=")[1],
    output: () => output,
    async stop() {
      child.kill("SIGINT");
      return (await exited)[0];
    },
  };
}

export function playgroundPage(browser) {
  const text = (selector) => browser.run((s) => document.querySelector(s)?.innerText, selector);
  const shows = async (selector, wanted) => {
    await until(async () => (await text(selector))?.includes(wanted), `${selector} to show ${wanted}`);
    return text(selector);
  };
  const connected = () => browser.until(() => document.querySelector("[data-status=connected]") !== null);
  const choose = (name, value) =>
    browser.click(`[name=${name}] [value="${value}"], [name=${name}][value="${value}"]`);
  const pick = (tool) =>
    browser.until((name) => {
      const button = [...document.querySelectorAll(".tools button")].find(
        (b) => b.firstChild.textContent === name,
      );
      button?.click();
      return button !== undefined;
    }, tool);
  /** Puts text in a field as pasting does, in place of what is there. */
  const paste = (selector, content) =>
    browser.run(
      (s, content) => {
        const field = document.querySelector(s);
        field.focus();
        field.select();
        document.execCommand(content ? "insertText" : "delete", false, content);
      },
      selector,
      content,
    );
  const turns = () => browser.run(() => document.querySelectorAll(".turn").length);
  const submit = async () => {
    const before = await turns();
    await browser.click(".composer [type=submit]");
    await until(async () => (await turns()) > before, "a new turn");
  };

  return {
    text,
    shows,
    choose,
    connected,
    pick,
    paste,
    turns,
    valueOf: (selector) => browser.run((s) => document.querySelector(s).value, selector),
    submit,
    widget: browser.frame(".turn:last-child iframe"),
    /** A new connection, with the default settings. */
    async open({ origin, url }) {
      await browser.goto(`${origin}/icon.svg`);
      await browser.run(() => sessionStorage.clear());
      await browser.goto(url);
      await connected();
    },
    async call(tool, input) {
      await pick(tool);
      await shows(".composer-tool code", tool);
      if (input) {
        await choose("mode", "json");
        await paste("[name=json]", JSON.stringify(input));
      }
      await submit();
    },
    /** The text of the last call's result, which the probe server writes as JSON. */
    result: async () => JSON.parse(await until(() => text(".turn:last-child .text-result pre"))),
  };
}
