// The presets against what was measured in MCP Inspector 2.8.0 and Claude Desktop 2.9939.2.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openBrowser, until } from "../../support/browser.js";
import { cli, playgroundPage, probeServer, startPlayground } from "../../support/playground.js";
import { listener } from "../../support/servers.js";
import { repeats } from "../../support/stage.js";

let browser, page, playground, standIns, origins;
before(async () => {
  standIns = { cdn: await listener(), api: await listener(), other: await listener() };
  origins = Object.fromEntries(Object.entries(standIns).map(([name, { origin }]) => [name, origin]));
  playground = await startPlayground([cli, "dev", "--", ...probeServer], {
    env: { ORIGINS: JSON.stringify(origins) },
  });
  browser = await openBrowser();
  page = playgroundPage(browser);
});
after(async () => {
  await browser?.close();
  await playground?.stop();
  for (const standIn of Object.values(standIns)) standIn.close();
});

const PROBES = [
  { name: "data: image", directive: "img-src" },
  { name: "image from the CDN", directive: "img-src", at: "cdn", path: "image" },
  { name: "fetch to the API", directive: "connect-src", at: "api", path: "fetch" },
  { name: "fetch to another site", directive: "connect-src", at: "other", path: "fetch" },
  { name: "stylesheet from another site", directive: "style-src", at: "other", path: "style.css" },
  { name: "iframe to another site", directive: "frame-src", at: "other", path: "frame" },
];

/** "blocked" needs a violation and no request; "loaded" needs a request and no violation. */
async function verdicts(run) {
  const { violations, drewPixel } = await page.widget.run(() => ({
    violations: window.violations,
    drewPixel: window.pixel.naturalWidth > 0,
  }));
  return PROBES.map(({ directive, at, path }) => {
    const source = at ? origins[at] : "data";
    const violated = violations.some(
      (seen) => seen.directive.startsWith(directive) && seen.uri.startsWith(source),
    );
    const arrived = at ? standIns[at].requests.includes(`/${run}/${path}`) : drewPixel;
    return violated === arrived ? (violated ? "both" : undefined) : violated ? "blocked" : "loaded";
  });
}

async function openUnder(preset, path = "srcdoc") {
  await page.open(playground);
  await page.choose("preset", preset);
  await page.choose("path", path);
  await page.connected();
}

const [blocked, loaded] = ["blocked", "loaded"];
const TABLE = [
  ["inspector", "nothing", [blocked, blocked, blocked, blocked, blocked, blocked]],
  ["claude", "nothing", [loaded, blocked, blocked, blocked, blocked, blocked]],
  ["claude", "declared", [loaded, loaded, loaded, blocked, blocked, blocked]],
  // The control: each probe gets through when its origin is declared.
  ["claude", "everything", [loaded, loaded, loaded, loaded, loaded, loaded]],
];

for (const path of ["srcdoc", ...repeats("sandbox")]) {
  for (const [preset, declares, expected] of TABLE) {
    test(`six probes like ${preset}, with ${declares} declared, on the ${path} path`, async () => {
      await openUnder(preset, path);
      const run = `${path}-${preset}-${declares}`;
      await page.call(declares, { ...origins, run });
      await until(async () => (await verdicts(run)).every(Boolean), "every probe to end");
      const named = (list) => Object.fromEntries(PROBES.map(({ name }, index) => [name, list[index]]));
      assert.deepEqual(named(await verdicts(run)), named(expected));
    });
  }
}

for (const [preset, evaluates, reads] of [
  ["inspector", false, 2],
  ["claude", true, 1],
]) {
  test(`like ${preset}: a resource domain serves scripts, eval is ${evaluates}, two calls make ${reads} reads`, async () => {
    await openUnder(preset);
    for (const _ of [1, 2]) {
      await page.call("declared");
      await page.widget.until(() => window.result !== undefined);
    }
    // A driver's own scripts are exempt from the CSP, so the attempt is made by a script from the CDN.
    const body = encodeURIComponent(
      `try { window.evaluates = eval("true") } catch { window.evaluates = false }`,
    );
    await page.widget.run((src) => {
      document.body.append(Object.assign(document.createElement("script"), { src }));
    }, `${origins.cdn}/script.js?body=${body}`);
    await page.widget.until(() => window.evaluates !== undefined);
    assert.equal(await page.widget.run(() => window.evaluates), evaluates);
    await page.call("status");
    assert.equal((await page.result()).reads, reads);
  });
}

test("a changed tool list is read at once like Claude, and on request like Inspector", async () => {
  await openUnder("claude");
  await page.call("grow");
  await page.shows(".tools", "late_");

  await openUnder("inspector");
  await page.call("grow");
  await page.shows("[name=refresh]", "List changed");
  assert.doesNotMatch(await page.text(".tools"), /late_/);
  await browser.click("[name=refresh]");
  await page.shows(".tools", "late_");
});
