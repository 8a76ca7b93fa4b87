// The user and the scripted model in one widget, through the example chat and the official servers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { By, Key } from "selenium-webdriver";
import { chromiumOnly, openBrowser, until } from "../../support/browser.js";
import { chatPage, startChat } from "./example.js";

const chat = await startChat();
const browser = await openBrowser();
after(() => browser.close().finally(chat.stop));
await browser.driver.manage().window().setRect({ width: 1280, height: 900 });
const page = chatPage(browser);
const [budget, pdf] = [page.widget("get-budget-data"), page.widget("display_pdf")];
const slider = (name) => `[data-category-id=${name}] input`;
const shows = (name, percent) =>
  budget.until(
    (selector, percent) => document.querySelector(selector).value === percent,
    slider(name),
    percent,
  );
const inPanel = (name) =>
  browser.until((name) => document.querySelector(".panel:not([hidden]) h2").innerText === name, name);
const frames = () => browser.run(() => document.querySelectorAll("[data-tool] iframe").length);

test("the model changes the open budget, and reads what the user then changes", async () => {
  await page.open(chat.origin);
  await page.say("Plan a budget");
  await inPanel("Budget");
  await shows("marketing", "25");
  await page.say("Move marketing to 40%");
  await shows("marketing", "40");
  await page.idle();

  // A press on the middle of a slider's track, and a drag from there.
  await budget.within(async () => {
    const origin = await browser.driver.findElement(By.css(slider("sales")));
    await browser.driver.actions().move({ origin }).press().move({ origin, x: 20 }).release().perform();
  });
  const dragged = await budget.run(
    (selector) => Number(document.querySelector(selector).value),
    slider("sales"),
  );
  assert.ok(dragged >= 50);
  await page.say("What is the split?");
  await browser.until(() => document.querySelector("[data-tool=get-allocations]").dataset.state === "done");
  await page.idle();
  assert.match(
    await page.stored(),
    new RegExp(`"marketing":\\{"percent":40.*"sales":\\{"percent":${dragged}`),
  );
});

test("a second call shows what it asked for, and after a reload the user is told what a widget may have lost", async () => {
  const lost = () =>
    browser.run(() => document.querySelector("main").innerText.includes("may not show this"));
  await page.say("Show the budget again");
  await until(async () => (await frames()) === 2);
  await shows("marketing", "25");
  await page.say("Move marketing to 30%");
  await shows("marketing", "30");
  await page.idle();
  assert.equal(await lost(), false);
  await page.open(chat.origin);
  await inPanel("Budget");
  await shows("marketing", "25");
  assert.equal(await lost(), true);
});

test("the model turns the page in the panel while the user types", async () => {
  await page.say("Open the handbook");
  await inPanel("PDF viewer");
  await pdf.until(() => /of \d/.test(document.querySelector("#total-pages").textContent));
  assert.equal(await pdf.run(() => document.querySelector("#pdf-title").textContent), "handbook.pdf");
  assert.equal(await browser.run(() => document.querySelector(".blocked")?.textContent), undefined);
  await page.say("Go to page 3");
  await browser.driver.actions().sendKeys("and then").perform();
  await pdf.until(() => document.querySelector("#page-input").value === "3");
  await page.idle();
  await browser.driver.actions().sendKeys(" what").perform();
  assert.equal(await browser.run(() => document.querySelector("textarea").value), "and then what");
  await browser.driver.executeScript(axe.source);
  assert.deepEqual(
    await browser.run(async () => (await axe.run({ iframes: false })).violations.map(({ id }) => id)),
    [],
  );
});

test("the panel closes and opens by keyboard, and the widget keeps its page", async () => {
  await browser.type("#close-panel", Key.ENTER);
  await browser.until(
    () => document.querySelector(".panel").hidden && document.activeElement.localName === "textarea",
  );
  await browser.type("article:nth-last-of-type(3) .to-panel", Key.ENTER);
  await inPanel("PDF viewer");
  await browser.until(() => document.activeElement.localName === "iframe");
  assert.equal(await pdf.run(() => document.querySelector("#page-input").value), "3");
});

test(
  "on a phone the panel is a sheet, with the conversation above it and the composer below",
  chromiumOnly("emulate a phone"),
  async (t) => {
    const phone = { width: 390, height: 780, deviceScaleFactor: 1, mobile: true };
    await browser.devtools("Emulation.setDeviceMetricsOverride", phone);
    t.after(() => browser.devtools("Emulation.clearDeviceMetricsOverride"));
    await pdf.until((width) => innerWidth === width, phone.width);
    const [talk, sheet, composer] = await browser.run(() =>
      ["main", ".panel", "textarea"].map((part) =>
        document.querySelector(part).getBoundingClientRect().toJSON(),
      ),
    );
    assert.ok(talk.height > 100 && talk.bottom <= sheet.top);
    assert.ok(sheet.bottom <= composer.top && composer.bottom <= phone.height);
    assert.equal(await pdf.run(() => document.querySelector("#page-input").value), "3");
  },
);
