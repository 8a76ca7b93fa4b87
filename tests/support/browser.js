// Drives one real browser. ENGINE picks chromium (the default), firefox or webkit.
import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import { Builder, By } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { CHROMIUM_FLAGS, ensureBrowser } from "../../scripts/browsers.mjs";

export const engine = process.env.ENGINE ?? "chromium";
/** Options for a test that needs what only Chromium's driver has. `need` says what that is. */
export const chromiumOnly = (need) => ({
  skip: engine !== "chromium" && `Only Chromium's driver can ${need}.`,
});
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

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
const wrap = (fn) => `
  const [input, done] = arguments;
  Promise.resolve().then(() => (${fn})(...JSON.parse(input))).then(
    (value) => done(JSON.stringify({ value })),
    (error) => done(JSON.stringify({ error: { message: String(error?.message ?? error), code: error?.code, hint: error?.hint } })),
  ).catch((error) => done(JSON.stringify({ error: { message: "Not JSON: " + error } })));`;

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
  await driver.manage().setTimeouts({ script: 90_000 });

  const run = async (fn, ...input) => {
    const { value, error } = JSON.parse(await driver.executeAsyncScript(wrap(fn), JSON.stringify(input)));
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  };

  /** Acts in the page or frame that `enter` switches to, and comes back to the top. */
  const scope = (enter) => {
    const within = async (action) => {
      try {
        await enter();
        return await action();
      } finally {
        if (enter !== stay) await driver.switchTo().defaultContent();
      }
    };
    const find = (selector) => driver.findElement(By.css(selector));
    return {
      within,
      /** Runs `fn` in the browser. It cannot see the test's variables: pass them as arguments. */
      run: (fn, ...input) => within(() => run(fn, ...input)),
      until: (fn, ...input) => until(() => within(() => run(fn, ...input)), String(fn)),
      click: (selector) => within(() => find(selector).click()),
      type: (selector, keys) => within(() => find(selector).sendKeys(keys)),
    };
  };
  const stay = async () => {};

  return {
    ...scope(stay),
    driver,
    goto: (address) => driver.get(address),
    /**
     * The document inside an iframe, given as a selector or as a function that returns it. It goes
     * down through Casement's own frames to the widget, or only `depth` levels.
     */
    frame: (outermost = "iframe", depth = Infinity) =>
      scope(async () => {
        const isSelector = typeof outermost === "string";
        const script = isSelector ? "return document.querySelector(arguments[0])" : `return (${outermost})()`;
        let next = await driver.executeScript(script, String(outermost));
        if (!next) throw new Error(`No frame matches ${outermost}`);
        for (let level = 0; next !== null && level < depth; level++) {
          await driver.switchTo().frame(next);
          // By index, since WebKit's driver cannot return an element that another window made.
          next = await driver.executeScript(
            "return document.querySelector('html[data-casement] iframe') && 0",
          );
        }
      }),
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
      await driver.quit().finally(kill);
      process.off("exit", kill);
    },
  };
}
