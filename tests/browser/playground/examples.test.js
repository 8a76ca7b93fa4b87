// What `npm start` offers, each opened from its card on the first screen.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { root } from "../../../scripts/tools.mjs";
import { jpeg } from "../../apostra/media.js";
import { openBrowser } from "../../support/browser.js";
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
