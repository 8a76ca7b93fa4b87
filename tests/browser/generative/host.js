// One host page and browser for a test file of `casement/generative`.
import { test } from "node:test";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

// No bundler: the entry loads straight from the static server.
// `start` makes a widget. Each handler that it names is recorded in `heard`.
const PAGE = `
import * as generative from "/dist/generative.js";
Object.assign(window, generative);
window.start = async (options = {}, handlers = []) => {
  await window.widget?.close();
  Object.assign(window, { heard: [], reported: [] });
  const record = (name) => (value) => (heard.push([name, value]), { content: [{ type: "text", text: "pong" }] });
  window.widget = await createWidget({
    container: document.querySelector("#chat"),
    onDiagnostic: (diagnostic) => reported.push(diagnostic),
    ...JSON.parse(new URLSearchParams(location.search).get("setup")),
    ...Object.fromEntries(handlers.map((name) => [name, record(name)])),
    ...options,
  });
};
window.show = async (code, ...input) => (await start(...input), widget.write(code), widget.end());`;

export async function openHost() {
  const { site, browser, outside, widget: frame, load } = await useStage({ routes: { "/page.js": PAGE } });
  await load();
  return {
    site,
    browser,
    outside,
    frame,
    start: (...input) => browser.run((...input) => start(...input), ...input),
    write: (chunk) => browser.run((chunk) => widget.write(chunk), chunk),
    end: () => browser.run(() => widget.end()),
    /** Shows complete code in a new widget, and gives the outcome. */
    show: (...input) => browser.run((...input) => show(...input), ...input),
    /** A test for each render path. Other tests take the srcdoc path. */
    testPaths(name, check) {
      for (const path of CONTAINED_PATHS) {
        test(`${name} (${path})`, async (t) => {
          t.after(() => load());
          await load(path);
          await check(t, path);
        });
      }
    },
  };
}

export const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
