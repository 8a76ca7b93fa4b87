// What a widget shows beyond its frame's edge.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

const MEASURED = "<script>window.puppet = { autoResize: true }</script><style>body { margin: 0 }</style>";
const MENU = `<div style="position:relative;height:40px">
  <button onclick="menu.hidden = !menu.hidden">Sort</button>
  <div id="menu" hidden style="position:absolute;top:100%;height:200px">By name</div>
</div>`;
const isTall = (least, most = least) =>
  browser.until(
    (least, most) => widget.frame.offsetHeight >= least && widget.frame.offsetHeight <= most,
    least,
    most,
  );

for (const path of CONTAINED_PATHS) {
  test(`${path}: a menu below a short widget gets room for as long as it is open`, async () => {
    await load(path);
    await browser.run((body) => show({ body }), MEASURED + MENU);
    await isTall(40);
    for (let times = 0; times < 2; times++) {
      await widget.click("button");
      await isTall(240, 260);
      await widget.click("button");
      await isTall(40);
    }
  });
}

test("a drawer that waits below the frame's edge does not make it grow", async () => {
  const drawer = `<div style="position:absolute;top:100%;height:100px">Drawer</div>`;
  await load();
  await browser.run((body) => show({ body }), MEASURED + drawer + MENU);
  await isTall(40);
  await widget.click("button");
  await isTall(240, 260);
  await widget.click("button");
  await isTall(40);
  assert.deepEqual(await browser.run(() => seen.diagnostics), []);
});

const LOCKED = `<style>html, body { overflow: hidden; margin: 0 }</style>`;
const overflow = () => getComputedStyle(document.documentElement).overflowY;

test("a widget that forbids scrolling can be scrolled while its panel is too low for it", async () => {
  await load();
  await browser.run(async (body) => {
    await show({ body });
    window.box = document.body.appendChild(document.createElement("div"));
    box.style.cssText = "position:fixed;top:0;right:0;width:390px;height:300px";
    await widget.present(box);
  }, `${MEASURED}${LOCKED}<main style="height:600px">Budget</main>`);
  await widget.until(() => innerHeight === 300);
  await widget.until(`() => (${overflow})() === "auto"`);
  await browser.run(() => widget.present(null));
  await widget.until(`() => innerHeight === 600 && (${overflow})() === "hidden"`);
});
