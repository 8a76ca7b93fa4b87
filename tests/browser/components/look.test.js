// The look holds in a page with a CSS reset or a strict CSP, and yields to a page that restyles it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser } from "../../support/browser.js";
import { runSandbox } from "../../support/stage.js";
import { gallerySite } from "./gallery.js";

/** What Tailwind's preflight does to these elements, outside any layer as in version 3, where it weighs most. */
const RESET = `
  *, ::before, ::after { box-sizing: border-box; margin: 0; padding: 0; border: 0 solid #e5e7eb }
  html { line-height: 1.5; font-family: serif }
  dl, dd, h2, p, pre { margin: 0 }
  button, input, select, textarea { font: inherit; color: inherit; margin: 0; padding: 0; border-radius: 0 }
  button, [type=button] { background-color: transparent; background-image: none }
  summary { display: list-item }
  img, audio, iframe { display: block; vertical-align: middle }
  [hidden] { display: none }`;

const site = await gallerySite();
const [browser, sandbox] = await Promise.all([openBrowser(), runSandbox(site.origin)]);
after(() => browser.close().finally(() => [site, sandbox].forEach((server) => server.close())));

async function open(query = {}) {
  await browser.goto(`${site.origin}/gallery?${new URLSearchParams(query)}`);
  await browser.until(() => window.isDrawn());
  await browser.run(() => {
    const within = (node) =>
      [...node.querySelectorAll("*")].flatMap((one) => [
        one,
        ...(one.shadowRoot ? within(one.shadowRoot) : []),
      ]);
    window.pieces = () =>
      within(chat).filter(
        (one) =>
          one.matches(
            "[class^=casement], [class^=casement] *, [part=card], [part=card] *, [part=inline], [part=inline] *",
          ) && one.checkVisibility(),
      );
  });
}

const looks = () =>
  browser.run(() => {
    const names = [
      "color",
      "backgroundColor",
      "fontFamily",
      "fontSize",
      "fontWeight",
      "lineHeight",
      "padding",
      "borderTopWidth",
      "borderRadius",
      "display",
    ];
    return pieces().map(
      (one) => `${one.localName} ${one.className} ${names.map((name) => getComputedStyle(one)[name])}`,
    );
  });
const styleOf = (selector, name) =>
  browser.run((selector, name) => getComputedStyle(document.querySelector(selector))[name], selector, name);

test("a CSS reset changes nothing in the look, and neither does a nonce policy", async () => {
  const plainButton = () =>
    browser.run(
      () => getComputedStyle(document.body.appendChild(document.createElement("button"))).borderTopWidth,
    );
  await open();
  const plain = await looks();
  assert.ok(plain.length > 80);
  assert.notEqual(await plainButton(), "0px");
  await open({ css: RESET });
  assert.equal(await plainButton(), "0px");
  assert.deepEqual(await looks(), plain);

  await open({ strict: "", sandbox: `http://localhost:${sandbox.port}/` });
  assert.deepEqual(await looks(), plain);
  assert.deepEqual(await browser.run(() => violations), []);
  await browser.run(
    () =>
      void document.head.append(
        Object.assign(document.createElement("style"), { textContent: "p { margin: 0 }" }),
      ),
  );
  await browser.until(() => violations.length > 0);
});

test("every notice has one look, in React, in a shadow tree, in the element and for the panel", async () => {
  await open({ css: ":root { --casement-fill: rgb(1, 2, 3); --casement-radius: 9px }" });
  const found = await browser.run(() => {
    const stylesOf = (selector, names) =>
      pieces()
        .filter((one) => one.matches(selector))
        .map((one) => names.map((name) => getComputedStyle(one)[name]).join(" "));
    return {
      boxes: stylesOf(".casement-notice, [part=card], [part=inline]", [
        "backgroundColor",
        "borderTopWidth",
        "borderRadius",
        "fontSize",
      ]),
      buttons: stylesOf("button", ["padding", "borderTopWidth", "borderRadius"]),
    };
  });
  assert.deepEqual(found.boxes, Array(6).fill("rgb(1, 2, 3) 0px 9px 14px"));
  assert.deepEqual([...new Set(found.buttons)], ["5px 12px 1px 6px"]);
});

test("a page's own rule for a documented part wins", async () => {
  await open({
    css: "[part=owner] { font-size: 21px } [data-part=status] { color: rgb(4, 5, 6); font-size: 19px } [data-part=actions] button { padding: 1px }",
  });
  assert.equal(await styleOf("[part=owner]", "fontSize"), "21px");
  assert.equal(await styleOf("#approval [role=status]", "color"), "rgb(4, 5, 6)");
  assert.equal(await styleOf("#running [role=status]", "color"), "rgb(4, 5, 6)");
  assert.equal(await styleOf("#running [role=status]", "fontSize"), "19px");
  assert.equal(await styleOf("#approval button", "padding"), "1px");
});

test("an approval's buttons come after its arguments", async () => {
  await open();
  const [values, buttons] = await browser.run(() =>
    ["arguments", "actions"].map((part) =>
      approval.querySelector(`[data-part=${part}]`).getBoundingClientRect(),
    ),
  );
  assert.ok(buttons.top >= values.bottom);
});

test("the colours follow the page's scheme", async () => {
  await open();
  assert.equal(await styleOf("#approval button:last-child", "backgroundColor"), "rgb(26, 86, 196)");
  await browser.run(() => void (document.documentElement.style.colorScheme = "dark"));
  assert.equal(await styleOf("#approval button:last-child", "backgroundColor"), "rgb(168, 199, 250)");
});

test("nothing is wider than a small phone", async () => {
  await open({ css: "body { margin: 0 } main { width: 288px }" });
  const past = await browser.run(() =>
    pieces()
      // A closed bar cuts its line short.
      .filter((one) => !one.closest("summary") && one.getBoundingClientRect().right > 288.5)
      .map((one) => one.outerHTML),
  );
  assert.deepEqual(past, []);
});

test("the manual lists every variable", () => {
  const namesIn = (path) =>
    [...new Set(readFileSync(root + path, "utf8").match(/--casement-[\w-]+/g))].sort();
  assert.deepEqual(namesIn("docs/components.md"), namesIn("src/js/page/glue/tokens.js"));
});
