// Finds each engine's browser and driver, and installs them where Debian's packages can be used.
import { join } from "node:path";
import { aptInstall, cache, cargoTool, onPath, run } from "./tools.mjs";

/** @typedef {"chromium" | "firefox" | "webkit"} Engine */

const DEBIAN_PACKAGES = {
  chromium: ["chromium", "chromium-driver"],
  firefox: ["firefox-esr"],
  webkit: ["webkit2gtk-driver", "xvfb", "xauth"],
};

/** For every Chromium that a test starts: it calls no service of its own, and it can start as root. */
export const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  // Otherwise each start spends a second on drawing the address bar's menus.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** @type {(engine: Engine) => { browser?: string, driver?: string }} */
function find(engine) {
  if (engine === "webkit") return { browser: onPath("xvfb-run"), driver: onPath("WebKitWebDriver") };
  if (engine === "firefox") return { browser: onPath("firefox-esr", "firefox"), driver: geckodriver() };
  return {
    browser: process.env.CHROME_BIN ?? onPath("chromium", "chromium-browser", "google-chrome"),
    driver: process.env.CHROMEDRIVER ?? onPath("chromedriver"),
  };
}

/** @returns {string} */
function geckodriver() {
  if (!onPath("geckodriver") && onPath("micromamba")) {
    run("micromamba", ["create", "-y", "-p", join(cache, "gecko"), "-c", "conda-forge", "geckodriver"]);
  }
  return onPath("geckodriver") ?? cargoTool("geckodriver", "0.37.1", "geckodriver");
}

/** @type {(engine: Engine) => { browser: string, driver: string }} */
export function ensureBrowser(engine) {
  const packages = DEBIAN_PACKAGES[engine];
  if (!packages) throw new Error(`ENGINE must be chromium, firefox or webkit, not ${engine}.`);
  if (!Object.values(find(engine)).every(Boolean) && onPath("apt-get"))
    aptInstall(["fonts-dejavu-core", ...packages]);
  const { browser, driver } = find(engine);
  if (browser && driver) return { browser, driver };
  throw new Error(
    `Install ${packages.join(" and ")}. For Chrome, CHROME_BIN and CHROMEDRIVER give the paths.`,
  );
}
