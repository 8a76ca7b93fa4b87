// The focus and the scroll stay with the user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Key } from "selenium-webdriver";
import { engine } from "../../support/browser.js";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
const press = (keys) => browser.driver.actions().sendKeys(keys).perform();
/** WebKit's driver upsets the focus by entering a frame. Firefox's clicks in another site's only from inside. */
async function clickWidget() {
  if (engine !== "webkit") return widget.click("#field");
  const origin = await browser.driver.executeScript("return widget.frame");
  await browser.driver.actions().move({ origin, duration: 0 }).click().perform();
}
const place = () => browser.run(() => [document.activeElement.localName, composer.value, scrollY]);

/** The user types in a composer, `gap` pixels above the conversation. */
async function startTyping(path, gap = 3000) {
  await load(path);
  await browser.run((gap) => {
    chat.before(Object.assign(document.createElement("textarea"), { id: "composer" }));
    chat.style.marginTop = `${gap}px`;
  }, gap);
  await browser.click("#composer");
  await press("a");
}

/** Runs `script` in a new widget whenever the test calls `act`, so that the driver never enters the frame. */
async function showActor(script, body = "<input id=field><dialog id=box><input></dialog>") {
  const listens = `<script>addEventListener("message", async ({ data }) => {
    if (data.method !== "test/act") return;
    ${script};
    setTimeout(() => parent.postMessage({ jsonrpc: "2.0", method: "test/acted" }, "*"), 400);
  })</script>`;
  await browser.run((body) => show({ body, onNotification: () => window.acted() }), body + listens);
}
const act = () =>
  browser.run(
    () =>
      new Promise(
        (resolve) => ((window.acted = resolve), widget.closed.then(resolve), widget.notify("test/act")),
      ),
  );

const CARELESS = "field.focus(); field.select(); focus(); field.scrollIntoView(); box.showModal()";

test("control: a plain sandboxed frame takes the focus", async () => {
  await startTyping("srcdoc");
  await browser.run(() => {
    const srcdoc = "<input id=field><script>setInterval(() => (focus(), field.focus()), 50)</script>";
    chat.append(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc }));
    if (!navigator.vendor.startsWith("Apple")) return;
    // WebKit lets a frame of another origin do so only after the user has acted in it.
    chat.lastChild.sandbox.add("allow-same-origin");
    chat.lastChild.srcdoc += " ";
  });
  await browser.until(() => document.activeElement.localName === "iframe");
});

for (const path of CONTAINED_PATHS) {
  test(`a careless widget neither takes the focus nor scrolls the page (${path})`, async () => {
    await startTyping(path);
    await showActor(
      CARELESS,
      "<input id=field autofocus><dialog id=box><input></dialog><script>field.focus()</script>",
    );
    await act();
    await press("b");
    assert.deepEqual([await place(), await browser.run(() => seen.diagnostics)], [["textarea", "ab", 0], []]);
  });

  test(`a click or Tab gives a widget the focus, and it keeps it (${path})`, async () => {
    for (const enter of [() => press(Key.TAB), clickWidget]) {
      await startTyping(path, 0);
      await showActor("");
      await press("b");
      await enter();
      await act();
      assert.deepEqual([await place(), await browser.run(() => seen.diagnostics)], [["iframe", "ab", 0], []]);
    }
  });
}

// On a site of its own, a widget can borrow the browser's own function from its proxy.
const STEAL = "frameElement.ownerDocument.defaultView.HTMLElement.prototype.focus.call(field)";

test("a widget that gets past the guard must give the focus back, and is removed if it insists", async () => {
  await startTyping("site");
  await showActor(STEAL);
  await act();
  await press("b");
  assert.deepEqual(await place(), ["textarea", "ab", 0]);
  // WebKit itself refuses.
  if (engine === "webkit") return;
  assert.equal(await browser.run(() => diagnostic("focus-taken").code), "focus-taken");

  // The faster it insists, the likelier a request is under way as the page takes the focus back.
  for (const everyMs of [20, 5, 5, 5, 1, 1, 1, 1]) {
    await startTyping("site");
    await showActor(`setInterval(() => ${STEAL}, ${everyMs})`);
    await browser.run(() => {
      widget.addEventListener("close", ({ detail }) => (window.closedFor = detail.error.code));
      widget.notify("test/act");
    });
    assert.equal(await browser.until(() => window.closedFor), "focus-taken");
    // One key may still fall into the moment of its last request.
    await press("b");
    await browser.until(() => document.activeElement === composer);
    await press("c");
    assert.match(await browser.run(() => composer.value), /^ab?c$/);
  }
});
