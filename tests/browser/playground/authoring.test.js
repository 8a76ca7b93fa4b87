// What an author meets with a newer server, and while editing one.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/tools.mjs";
import { until } from "../../support/browser.js";
import { cli, runCheck, startHttpProbe, startPlayground } from "../../support/playground.js";
import { useBrowser } from "./setup.js";

const { browser, page, folder } = await useBrowser();
const modernServer = [process.execPath, join(root, "tests/browser/playground/modern-server.js")];
const field = (path) => `[data-argument="${path}"]`;

async function open(t, args, options) {
  const playground = await startPlayground([cli, "dev", ...args], options);
  t.after(playground.stop);
  await page.open(playground);
  return playground;
}

for (const transport of ["stdio", "HTTP"]) {
  test(`a server that speaks only protocol 2026-07-28 works over ${transport}`, async (t) => {
    const probe = transport === "HTTP" && (await startHttpProbe(0, {}, modernServer));
    if (probe) t.after(probe.stop);
    const target = probe ? [probe.url] : ["--", ...modernServer];
    assert.match((await runCheck(target)).stdout, /view \(ui:\/\/modern\/view\)\n {2}no problems/);

    await open(t, target);
    await page.call("view");
    await page.widget.until(() => document.body.innerText.includes("A new era"));
    await page.call("echo", { region: "Åre" });
    assert.deepEqual(await page.result(), { region: "Åre" });
    await page.call("hang");
    await page.shows(".running", "Calling… 7");
    await browser.click("[name=cancel]");
    await until(async () => (await page.call("status"), (await page.result()).cancelled));
    await page.call("grow");
    await page.call("late");
    assert.doesNotMatch(await page.shows(".turn:last-child .text-result", "gave no reason"), /null/);
    if (!probe) return;
    await probe.stop();
    await page.shows(".status", "Not connected");
  });
}

/** A watched project whose one source file declares a tool with a widget. */
async function watchProject(t, name, schema) {
  const cwd = mkdtempSync(join(folder, "project-"));
  const file = join(cwd, "server.mjs");
  const save = (name, schema) => {
    const tools = [
      { name, inputSchema: { type: "object", ...schema }, _meta: { ui: { resourceUri: "ui://a" } } },
    ];
    const declared = {
      tools,
      contents: { "ui://a": { mimeType: "text/html;profile=mcp-app", text: "<p>A" } },
    };
    const server = JSON.stringify(join(root, "tests/node/cli/raw-server.js"));
    writeFileSync(
      file,
      `process.env.DECLARED = ${JSON.stringify(JSON.stringify(declared))}; await import(${server});`,
    );
  };
  save(name, schema);
  writeFileSync(join(cwd, "view.html"), "Same");
  return { cwd, file, save, playground: await open(t, ["--watch", "--", process.execPath, file], { cwd }) };
}
const sent = async () => (
  await page.submit(),
  JSON.parse((await page.text(".turn:last-child .call")).replace(/^\S+/, "").trim() || "{}")
);

test("the server gets only what the form shows", async (t) => {
  const word = { type: "string" };
  const properties = {
    old: word,
    hinted: { ...word, examples: ["Oslo"] },
    isGift: { type: "boolean" },
    mixed: { type: "array", items: { anyOf: [word, { type: "number" }] } },
  };
  const condition = { if: { properties: { isGift: { const: true } }, required: ["isGift"] } };
  // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
  const schema = { properties, ...condition, then: { properties: { card: word } } };
  const { save } = await watchProject(t, "order", schema);
  await page.shows('[data-member="hinted"]', 'For example: "Oslo"');
  await browser.type(field("old"), "kept");
  await browser.click(`${field("isGift")} [value=true]`);
  await browser.type(field("card"), "Love");
  await browser.click('[data-member="mixed"] [name=set]');
  await browser.click("[name=add-item]");
  await browser.click(".variant option:last-child");
  await page.shows('[data-member="mixed"]', "Give this item a value");
  await browser.type(`input${field("mixed.0")}`, "4");
  assert.deepEqual(await sent(), { old: "kept", isGift: true, card: "Love", mixed: [4] });

  await browser.click(`${field("isGift")} [value=false]`);
  save("order", { ...schema, properties: { ...properties, old: undefined, renamed: word } });
  await browser.until((selector) => !!document.querySelector(selector), field("renamed"));
  await page.connected();
  assert.deepEqual(await sent(), { isGift: false, mixed: [4] });
});

test("edits are noticed as such, and what they break is explained to the author", async (t) => {
  const { cwd, file, save, playground } = await watchProject(t, "before", {});
  await page.call("before");
  await page.call("before", { hangs: true });
  writeFileSync(join(cwd, "view.html"), "Same");
  save("after", {});
  await page.shows(".stopped", "your edit restarted the server");
  assert.doesNotMatch(await page.shows(".turn .problem", "If you renamed the tool"), /host\.notify/);
  assert.doesNotMatch(playground.output(), /view\.html/);
  rmSync(join(cwd, "view.html"));
  await page.shows(".news", "view.html");
  writeFileSync(file, "}");
  assert.doesNotMatch(await page.shows(".banner", "and save"), /Reconnect/);
});
