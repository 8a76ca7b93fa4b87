// What the host tells a widget about its surroundings is so.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { send, serve } from "../../support/servers.js";
import { PATHS, useStage } from "../../support/stage.js";

// A font of one glyph, a square.
const font = await readFile(new URL("../../support/blocks.ttf", import.meta.url));
const fonts = await serve((_, response) =>
  send(response, "font/ttf", font, { "access-control-allow-origin": "*" }),
);
after(() => fonts.close());
const { browser, widget, load } = await useStage();

test("the host's fonts load if the policy approves their origin, and the site keeps its name", async () => {
  const css = { fonts: `@font-face { font-family: Blocks; src: url("${fonts.origin}/blocks.ttf") }` };
  const policy = { media: [fonts.origin] };
  const start = async (options) => {
    await load("site");
    await browser.run((options) => show({ stableSalt: "a", ...options }), options);
    return widget.run(() => origin);
  };
  const loadsFont = async () => {
    await widget.until(() => app.getHostContext().styles.css.fonts);
    return widget.run(async () => {
      document.head
        .appendChild(document.createElement("style"))
        .append(app.getHostContext().styles.css.fonts);
      return (await document.fonts.load("12px Blocks", "A").catch(() => [])).length === 1;
    });
  };
  const plainSite = await start({ policy });
  await start({ context: { styles: { css } } });
  assert.deepEqual([await loadsFont(), fonts.requests], [false, []]);
  assert.equal(await start({ context: { styles: { css } }, policy }), plainSite);
  assert.equal(await loadsFont(), true);
});

test("the frame has the width that the widget is told", async () => {
  await load();
  await browser.run(() =>
    show({ context: { containerDimensions: { width: 320 } }, ui: { prefersBorder: true } }),
  );
  await widget.until(() => innerWidth === 320 && app.getHostContext().containerDimensions.width === 320);
  await browser.run(() => host.setContext({ containerDimensions: { maxWidth: 400 } }));
  await widget.until(() => innerWidth === 400);
  const { width, maxWidth } = await widget.run(() => app.getHostContext().containerDimensions);
  assert.equal(width ?? maxWidth, 400);
});

for (const path of PATHS) {
  test(`a widget starts though its container joins the page late, or moves at once (${path})`, async () => {
    await load(path);
    const frames = await browser.run(async () => {
      await start();
      const inert = document.createElement("template").content;
      const containers = [document, inert.ownerDocument, document].map((owner) => owner.createElement("div"));
      chat.append(containers[2]);
      for (const container of containers) {
        const widget = await host.mount(container, { tool: "show" });
        chat.prepend(container);
        await widget.ready;
      }
      return chat.querySelectorAll("iframe").length;
    });
    assert.equal(frames, 3);
  });
}
