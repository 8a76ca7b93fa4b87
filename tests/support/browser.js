// Drives one real browser. ENGINE picks chromium (the default), firefox or webkit.
import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import { Builder, By } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { CHROMIUM_FLAGS, ensureBrowser } from "../../scripts/browsers.mjs";
import { connectDevtools } from "./devtools.js";

export const engine = process.env.ENGINE ?? "chromium";
/** Options for a test that needs what only Chromium's driver has. `need` says what that is. */
export const chromiumOnly = (need) => ({
  skip: engine !== "chromium" && `Only Chromium's driver can ${need}.`,
});
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);
const SCRIPT_MS = 90_000;
/** Finds the next of Casement's own frames. */
const INNER_FRAME = `() => document.querySelector("html[data-casement] iframe")`;

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check, what = String(check), patience = PATIENCE_MS) {
  const end = Date.now() + patience;
  for (let failure; ; await pause(25)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > end) throw new Error(`Gave up waiting for: ${what}`, { cause: failure });
  }
}

function launchPlan(name, port, flags, prefs, app) {
  const { browser, driver } = ensureBrowser(name);
  if (name === "webkit") {
    // `app` is a desktop shell to drive in place of the browser.
    const shell = app && { browserName: "wry", "webkitgtk:browserOptions": app };
    return [[browser, "-a", driver, `--port=${port}`], shell ?? { browserName: "MiniBrowser" }];
  }
  if (name === "firefox") {
    const options = { binary: browser, args: ["-headless"] };
    return [[driver, "--port", port], { browserName: "firefox", "moz:firefoxOptions": options }];
  }
  const args = [
    "--headless",
    "--window-size=1100,900",
    "--enable-unsafe-swiftshader",
    ...CHROMIUM_FLAGS,
    ...flags,
  ];
  const options = {
    "goog:chromeOptions": { binary: browser, args, prefs },
    "goog:loggingPrefs": { browser: "ALL" },
  };
  return [[driver, `--port=${port}`], { browserName: "chrome", ...options }];
}

// Values cross as JSON text, which every driver passes alike.
const wrap = (fn) => `(input) =>
  Promise.resolve().then(() => (${fn})(...JSON.parse(input))).then(
    (value) => JSON.stringify({ value }),
    (error) => JSON.stringify({ error: { message: String(error?.message ?? error), code: error?.code, hint: error?.hint } }),
  ).catch((error) => JSON.stringify({ error: { message: "Not JSON: " + error } }))`;

/** `evaluate` takes the source of a function and its one argument, and gives its result. */
function runner(evaluate) {
  async function run(fn, ...input) {
    const { value, error } = JSON.parse(await evaluate(wrap(fn), JSON.stringify(input)));
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  }
  return {
    /** Runs `fn` in the browser. It cannot see the test's variables: pass them as arguments. */
    run,
    until: (fn, ...input) => until(() => run(fn, ...input), String(fn)),
  };
}

export async function openBrowser({ name = engine, flags = [], prefs = {}, env = {}, app } = {}) {
  const port = String(await findFreePort("127.0.0.1"));
  const [[command, ...args], capabilities] = launchPlan(name, port, flags, prefs, app);
  const child = spawn(command, args, { stdio: "ignore", detached: true, env: { ...process.env, ...env } });
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid);
  process.once("exit", kill);
  const url = `http://127.0.0.1:${port}`;
  await until(async () => (await fetch(`${url}/status`)).ok, `the ${name} driver`);
  const builder = new Builder().disableEnvironmentOverrides().usingServer(url);
  const driver = await builder.withCapabilities({ ...capabilities, acceptInsecureCerts: true }).build();
  await driver.manage().setTimeouts({ script: SCRIPT_MS });
  const debugging = (await driver.getCapabilities()).get("goog:chromeOptions")?.debuggerAddress;
  const direct = debugging && (await connectDevtools(debugging, SCRIPT_MS));

  const evaluate = (source, input) =>
    driver.executeAsyncScript(`(${source})(arguments[0]).then(arguments[1])`, input);
  const pointer = (within) => ({
    click: (selector) => within(() => driver.findElement(By.css(selector)).click()),
    type: (selector, keys) => within(() => driver.findElement(By.css(selector)).sendKeys(keys)),
  });

  /**
   * The document inside an iframe, given as a selector or as a function that returns it. It goes
   * down through Casement's own frames to the widget, or only `depth` levels.
   */
  function frame(outermost = "iframe", depth = Infinity) {
    const isSelector = typeof outermost === "string";
    const outer = isSelector
      ? `() => document.querySelector(${JSON.stringify(outermost)})`
      : String(outermost);
    /** Has the driver act in the frame, and come back to the top. */
    async function within(action) {
      try {
        let next = await driver.executeScript(`return (${outer})()`);
        if (!next) throw new Error(`No frame matches ${outer}`);
        for (let level = 0; next !== null && level < depth; level++) {
          await driver.switchTo().frame(next);
          // By index, since WebKit's driver cannot return an element that another window made.
          next = await driver.executeScript(`return (${INNER_FRAME})() && 0`);
        }
        return await action();
      } finally {
        await driver.switchTo().defaultContent();
      }
    }
    async function evaluateInFrame(source, input) {
      if (!direct) return within(() => evaluate(source, input));
      const tab = await driver.getWindowHandle();
      return direct.runInFrame({ tab, outer, inner: INNER_FRAME, depth }, source, input);
    }
    return { within, ...runner(evaluateInFrame), ...pointer(within) };
  }

  return {
    ...runner(evaluate),
    ...pointer((action) => action()),
    driver,
    frame,
    goto: (address) => driver.get(address),
    /** Chromium only. */
    consoleLines: async () => (await driver.manage().logs().get("browser")).map((entry) => entry.message),
    /** Chromium only: one command of the DevTools protocol. */
    async devtools(cmd, params = {}) {
      const address = `${url}/session/${(await driver.getSession()).getId()}/goog/cdp/execute`;
      const response = await fetch(address, { method: "POST", body: JSON.stringify({ cmd, params }) });
      return (await response.json()).value;
    },
    screenshot: async (path) => writeFile(path, await driver.takeScreenshot(), "base64"),
    async close() {
      direct?.close();
      await driver.quit().finally(kill);
      process.off("exit", kill);
    },
  };
}
