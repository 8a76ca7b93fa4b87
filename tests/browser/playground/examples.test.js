// What `npm start` offers, each opened from its card on the first screen.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { jpeg } from "../../apostra/media.js";
import { openBrowser, until } from "../../support/browser.js";
import { playgroundPage, startPlayground } from "../../support/playground.js";

let browser, page, playground;
before(async () => {
  playground = await startPlayground([join(root, "scripts/start.mjs"), "--no-build"]);
  browser = await openBrowser();
  page = playgroundPage(browser);
});
after(async () => {
  await browser?.close();
  await playground?.stop();
});

async function tryOut(source) {
  await page.open(playground);
  await browser.click(`[data-source=${source}]`);
}

const widgetShows = (text) => page.widget.until((text) => document.body.innerText.includes(text), text);

test("the first example draws, and its filter calls the tool again", async () => {
  await page.open(playground);
  await page.submit();
  await widgetShows("M11");
  await page.widget.click("select option:last-child");
  await page.choose("panel", "timeline");
  await page.shows(".timeline", "tools/call get-cohort-data");
});

test("the PDF viewer gets its one grant, and tells the model what is on screen", async () => {
  await tryOut("pdf");
  await widgetShows("Turn the page.");
  await page.widget.click("#next-btn");
  await page.choose("panel", "model");
  await page.shows(".panel", "The model sees this.");
});

test("a sixth PDF viewer draws, and the first still takes a screenshot from out of view", async () => {
  await tryOut("pdf");
  await widgetShows("Turn the page.");
  await page.choose("panel", "model");
  const [, viewUUID] = /viewUUID: ([\w-]+)/.exec(await page.shows(".panel", "viewUUID: "));
  for (let count = 1; count < 6; count++) await page.submit();
  await widgetShows("Turn the page.");
  await page.call("interact", { viewUUID, action: "get_screenshot", page: 2 });
  await browser.until(() => document.querySelector(".turn:last-child img")?.naturalWidth > 100);
  await browser.until(() => !document.querySelector(".awake"));
});

test("each server keeps its conversation, and the address names the server", async () => {
  await tryOut("basic-vanillajs");
  const time = await page.widget.until(() => /\d{4}-.+Z/.exec(document.body.innerText)?.[0]);
  await page.choose("source", "basic-vue");
  await page.connected();
  assert.deepEqual(
    [await browser.driver.getCurrentUrl(), await page.turns()],
    [`${playground.origin}/?server=basic-vue`, 0],
  );
  await browser.driver.navigate().back();
  await widgetShows(time);
  await browser.driver.navigate().refresh();
  await widgetShows(time);
  assert.equal(await page.valueOf("[name=source]"), "basic-vanillajs");
});

test("changing server while connecting leaves no process behind", async () => {
  await page.open(playground);
  await browser.run(async () => {
    const picker = document.querySelector("[name=source]");
    for (const [index, id] of ["pdf", "threejs", "basic-react", "pdf", "basic-vue"].entries()) {
      picker.value = id;
      picker.dispatchEvent(new Event("change", { bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve, 40 * index));
    }
  });
  await page.connected();
  const servers = () =>
    execFileSync("ps", ["-A", "-ww", "-o", "ppid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => parseInt(line) === playground.pid && line.includes("--stdio"));
  await until(() => servers().length === 1);
  assert.match(servers()[0], /server-basic-vue/);
});

test("streamed HTML keeps its state through a change of path, theme and source", async () => {
  await tryOut("generative");
  await page.widget.until(() => window.draw !== undefined);
  await page.widget.type("#monthly", Key.END);
  await page.widget.until(() => window.casement.widgetState?.monthly === "1500");
  await page.choose("path", "sites");
  await page.widget.until(
    () => origin.includes(".localhost") && (window.marker = document.body.innerText.includes("$1,500")),
  );
  await page.choose("theme", "dark");
  await page.choose("source", "spec");
  await page.choose("source", "generative");
  assert.ok(await page.widget.run(() => window.marker));
});

test("in spec mode Enter adds a task, a blank one is refused, a long one wraps, and a switch loses none", async () => {
  await tryOut("spec");
  const read = () =>
    browser.run(() => {
      const { shadowRoot } = document.querySelector(".slot > div > div");
      const card = shadowRoot.querySelector("section");
      shadowRoot.querySelector(".field").focus();
      return {
        tasks: [...shadowRoot.querySelectorAll("label")].map(({ textContent }) => textContent).slice(4),
        fits: card.scrollWidth <= card.clientWidth,
      };
    });
  const press = (keys) => browser.driver.actions().sendKeys(keys).perform();
  await until(read);
  const long = "W".repeat(120);
  await press(`${Key.ENTER}  ${Key.ENTER}${long}${Key.ENTER}`);
  await until(async () => (await read()).tasks.length > 0);
  await page.choose("path", "sandbox");
  assert.deepEqual(await read(), { tasks: [long], fits: true });
});

test("streamed HTML plays, says that it is scripted, and speaks in the conversation", async () => {
  await tryOut("generative");
  await page.shows(".turn", "Scripted stream, no model");
  await page.widget.until(() => window.draw !== undefined);
  await page.widget.click("button");
  await page.shows(".notes", "a realistic plan?");
});

test("spec mode plays without a frame, and its action speaks in the conversation", async () => {
  await tryOut("spec");
  await page.shows(".turn", "Scripted stream, no model");
  await browser.until(() => {
    const button = document.querySelector(".slot > div > div").shadowRoot.querySelector("section > button");
    button?.click();
    return button !== null;
  });
  await page.shows(".notes", "What should we do next");
  assert.equal(await browser.run(() => document.querySelector("iframe")), null);
});

test("the Apostra stand-in falls back to srcdoc while no page is trusted", async () => {
  await tryOut("apostra");
  await widgetShows("Spring banner");
  await page.shows("[data-list=frame]", "srcdoc");
  await page.shows(".panel", "policy.pageOrigins");
});

test("the Apostra stand-in takes an upload from its trusted page", async () => {
  const file = join(root, "build/banner.jpg");
  writeFileSync(file, jpeg);
  await tryOut("apostra-pages");
  await widgetShows("Spring banner");
  await page.shows("[data-list=frame]", "https://localhost:");
  await page.call("upload_creative_asset");
  await widgetShows("Image, video or audio");
  await page.widget.type("#file", file);
  await page.shows(".turn:last-child .notes", "Uploaded banner.jpg");
});

test("an open widget's own tools are listed, called as a model would, and go with it", async () => {
  await tryOut("budget-allocator");
  await browser.until(() => !!document.querySelector("[data-widget-tool=set-allocation]"));
  await browser.click("[data-widget-tool=set-allocation]");
  await browser.type('[data-argument="categoryId"]', "marketing");
  await browser.type('[data-argument="percent"]', "41");
  await page.submit();
  await browser.frame(".turn iframe").until(() => document.body.innerText.includes("41.0%"));
  await page.shows(".turn:last-child .text-result", "41");
  await page.choose("panel", "timeline");
  await page.shows(".timeline", "tools/call");
  await page.choose("panel", "model");
  await page.shows(".panel .seen", "_set-allocation");
  if (process.env.SCREENSHOT) await browser.screenshot(process.env.SCREENSHOT);
  await browser.click(".turn [name=remove]");
  await browser.until(() => !document.querySelector("[data-widget-tool]"));
  assert.equal(await browser.run(() => document.querySelectorAll(".turn .problem").length), 0);
});

test("a choice among widgets ends with them at a reload, and a key that none has is named as the fault", async () => {
  const choice = '[data-argument="_widget"]';
  await tryOut("budget-allocator");
  await widgetShows("Marketing");
  await page.submit();
  await widgetShows("Marketing");
  await browser.click("[data-widget-tool=get-allocations]");
  await until(() => browser.click(`${choice} option:last-child`).then(() => true));
  await browser.driver.navigate().refresh();
  await browser.until((choice) => document.querySelector(choice).options.length >= 3, choice);
  assert.equal(await page.valueOf(choice), "");
  await page.choose("mode", "json");
  await page.paste("[name=json]", `{"_widget": "gone"}`);
  await page.submit();
  await page.shows(".turn:last-child .problem", 'has the key "gone"');
});
