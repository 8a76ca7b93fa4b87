// From a hint to its fix.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Key } from "selenium-webdriver";
import { until } from "../../support/browser.js";
import { useProbe } from "./setup.js";

const { browser, page, standIn, status, showMarkup } = await useProbe();
const { origin } = standIn;

async function grant(label) {
  await browser.until((label) => {
    const button = [...document.querySelectorAll("[name=grant]")].find(
      ({ textContent }) => textContent === label,
    );
    button?.click();
    return button !== undefined;
  }, label);
  await page.connected();
}

test("one click grants a refused origin with no second call, and the policy can be copied", async () => {
  await page.call("declared", { cdn: origin, api: origin, other: origin, run: "grant" });
  await page.shows(".panel", "connect-src blocked");
  assert.ok(!standIn.requests.includes("/grant/fetch"));
  await grant(`Add ${origin} to connect`);
  await until(() => standIn.requests.includes("/grant/fetch"));
  assert.ok(!standIn.requests.includes("/grant/image"));
  await grant(`Add ${origin} to media`);
  await until(() => standIn.requests.includes("/grant/image"));

  await page.shows(".policy", "media");
  await browser.click("[name=copy-policy]");
  await page.shows(".policy", "Copied");
  await page.choose("mode", "json");
  await page.paste("[name=json]", "");
  await browser.type("[name=json]", Key.chord(process.platform === "darwin" ? Key.META : Key.CONTROL, "v"));
  assert.deepEqual(JSON.parse(await page.valueOf("[name=json]")), { connect: [origin], media: [origin] });
  assert.deepEqual((await status()).calls, ["declared"]);
});

test("a feature or a permission is added to what the preset already gave", async () => {
  await page.choose("preset", "inspector");
  await showMarkup(`<script>try { window.sum = eval("1 + 1") } catch {}</script>`);
  await grant("Add eval to features");
  await page.widget.until(() => window.sum === 2);
  await grant("Add camera to permissions");
  await page.shows("[data-list=got]", "camera");
  assert.deepEqual(JSON.parse(await page.valueOf("[name=policy]")), {
    script: [origin],
    dataImages: false,
    features: ["forms", "eval"],
    permissions: ["camera"],
  });
});

test("no grant is offered where the resource must declare the origin first", async () => {
  await page.call("nothing", { cdn: origin, api: origin, other: origin, run: "undeclared" });
  await page.shows(".panel", "Declare the origin");
  assert.equal(await page.text("[name=grant]"), undefined);
});

test("a mistyped custom policy is reported beside its field, and closes nothing", async () => {
  await page.choose("preset", "custom");
  await page.call("declared");
  await page.widget.until(() => (window.marker = window.result));
  for (const [policy, reason] of [
    [`{"conect": []}`, "policy.conect"],
    [`{"features": ["evil"]}`, "policy.features"],
    [`{"connect": ["not an origin"]}`, "approves nothing"],
    [`{"connect": [`, "not valid JSON"],
  ]) {
    await page.paste("[name=policy]", policy);
    await browser.click("[name=apply]");
    await page.shows(".switches [role=alert]", reason);
  }
  assert.equal(await page.text(".banner"), "");
  assert.ok(
    await page.widget.run(async () => window.marker && window.app.callServerTool({ name: "app_only" })),
  );
  await page.paste("[name=policy]", JSON.stringify({ connect: [origin] }));
  await browser.click("[name=apply]");
  await page.shows("[data-list=got]", origin);
});
