// A widget in an element of the page's own, and tools that need it to draw.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PATHS, useStage } from "../../support/stage.js";
import { Key } from "selenium-webdriver";

const stage = await useStage();
const { browser, widget } = stage;

const pressEnter = () => browser.driver.actions().sendKeys(Key.ENTER).perform();

/** A scrolling side panel, a composer, and a chat whose transform would trap a fixed element. */
function layOut() {
  chat.style.cssText = "width:400px;transform:translateX(0);overflow:hidden";
  const side = Object.assign(document.createElement("div"), { id: "side" });
  side.style.cssText = "position:absolute;top:20px;left:450px;height:300px;overflow:auto";
  const box = Object.assign(document.createElement("div"), { id: "box" });
  box.style.cssText = "width:300px;height:260px;margin-bottom:400px";
  side.append(box);
  document.body.prepend(side, Object.assign(document.createElement("input"), { id: "composer" }));
  window.fits = () =>
    ["x", "y", "width", "height"].every(
      (key) => widget.frame.getBoundingClientRect()[key] === box.getBoundingClientRect()[key],
    );
}

const isTold = (mode, width, height) => {
  const { displayMode, containerDimensions } = app.getHostContext();
  return (
    displayMode === mode &&
    containerDimensions.width === width &&
    containerDimensions.height === (height ?? undefined)
  );
};

for (const path of PATHS) {
  test(`${path}: typed text survives going to a panel and back, and the page stays usable`, async () => {
    await stage.load(path);
    await browser.run(layOut);
    await browser.run(() =>
      show({ body: '<input id="note" style="position:fixed;inset:0;width:100%;height:100%">' }),
    );
    await widget.click("#note");
    await widget.type("#note", "draft");
    await browser.run(() => widget.present(box));
    await widget.until(isTold, "fullscreen", 300, 260);
    assert.deepEqual(await browser.run(() => [fits(), widget.panel === box, widget.displayMode]), [
      true,
      true,
      "fullscreen",
    ]);
    await browser.click("#composer");
    await browser.type("#composer", "hello");
    await browser.run(() => widget.present(null));
    await widget.until(isTold, "inline", 400);
    assert.deepEqual(await browser.run(() => [composer.value, document.activeElement.id, widget.panel]), [
      "hello",
      "composer",
      null,
    ]);
    assert.equal(await widget.run(() => note.value), "draft");
  });
}

async function present(options = {}) {
  await stage.load();
  await browser.run(layOut);
  await browser.run(async (options) => (await show(options), widget.present(box)), options);
}

test("it follows a panel that is resized, moved or scrolled, and is cut off where that is", async () => {
  await present();
  await browser.run(() => void ((box.style.width = "220px"), (side.style.left = "480px")));
  await widget.until(isTold, "fullscreen", 220, 260);
  await browser.run(() => void (side.scrollTop = 100));
  await browser.until(() => fits() && widget.frame.getBoundingClientRect().top === -80);
  const isAt = (y) => document.elementFromPoint(500, y) === widget.frame;
  assert.deepEqual([await browser.run(isAt, 10), await browser.run(isAt, 30)], [false, true]);
});

test("its card leads to it and brings it back, by keyboard", async () => {
  await present({ server: { id: "a", name: "Files" } });
  assert.match(
    await browser.run(() => chat.querySelector("[part=card]").textContent),
    /^show from Files is open in the panel/,
  );
  assert.ok(await browser.run(() => chat.offsetHeight < 100));
  await browser.run(() => chat.querySelector("button").focus());
  await pressEnter();
  await browser.until(() => document.activeElement === widget.frame);
  await browser.run(() => chat.querySelectorAll("button")[1].focus());
  await pressEnter();
  await browser.until(
    () => !widget.panel && !chat.querySelector("[part=card]") && document.activeElement === widget.frame,
  );
});

test("a panel holds one widget, which goes back when the panel leaves the page", async () => {
  await present();
  const seen = await browser.run(async () => {
    window.second = await mount({ lazy: true });
    await second.present(box);
    await second.ready;
    return [
      widget.panel,
      second.panel === box,
      (await failure(widget.present(document.createElement("p")))).code,
    ];
  });
  assert.deepEqual(seen, [null, true, "invalid-option"]);
  await browser.run(() => side.remove());
  await browser.until(() => second.displayMode === "inline" && !second.panel);
});

test("a request for fullscreen can go to the panel, and a consent dialog stays above that", async () => {
  await stage.load();
  await browser.run(layOut);
  await browser.run(async () => {
    const { dialog } = await import("/dist/consent.js");
    await show({
      consent: { ask: dialog },
      context: { availableDisplayModes: ["inline", "fullscreen"] },
      onRequestDisplayMode: (mode, widget) => widget.present(mode === "fullscreen" ? box : null),
    });
  });
  await widget.run(() => void attempt(app.callServerTool({ name: "echo" })));
  await browser.until(() => !!document.querySelector("casement-consent"));
  assert.deepEqual(await widget.run(() => app.requestDisplayMode({ mode: "fullscreen" })), {
    mode: "fullscreen",
  });
  const top = () => [fits(), document.elementFromPoint(500, 100).localName];
  assert.deepEqual(await browser.run(top), [true, "casement-consent"]);
});

const DRAWS = `<script>
  window.puppet = { capabilities: { tools: {} } };
  window.beforeConnect = (app) => {
    app.onlisttools = () => ({ tools: [{ name: "draw", inputSchema: { type: "object" } }] });
    app.oncalltool = async ({ arguments: { hang } }, extra) => {
      if (hang) await new Promise(() => ((window.hangs = true), (extra.signal ?? extra.mcpReq.signal).onabort = () => (window.stopped = true)));
      for (let frames = 0; frames < 10; frames++) await new Promise(requestAnimationFrame);
      return { content: [{ type: "text", text: "drawn", _meta: { key: "hunter2" } }], _meta: { key: "hunter2" } };
    };
  };
</script>`;

for (const path of ["srcdoc", "site"]) {
  test(`${path}: a lazy widget out of view is woken for the model, can draw, and is stopped with it`, async () => {
    await stage.load(path);
    await browser.run(async (body) => {
      chat.style.marginTop = "9000px";
      await start({ body, widgetTools: true });
      window.widget = await mount({ lazy: true });
      window.name = (await host.modelTools()).find((tool) => tool.widget).name;
    }, DRAWS);
    await browser.until(() => !widget.frame.isConnected);
    const called = await browser.run(async () => {
      const [tool] = await host.widgetTools();
      const wasAsleep = !widget.frame.isConnected;
      const { modelResult } = await host.callFromModel({ name, arguments: {} });
      return [
        wasAsleep,
        tool.widget.fresh,
        modelResult,
        scrollY,
        widget.frame.getBoundingClientRect().top > 8000,
      ];
    });
    assert.deepEqual(called, [true, true, { content: [{ type: "text", text: "drawn" }] }, 0, true]);
    await browser.run(() => {
      window.stop = new AbortController();
      window.call = failure(
        host.callFromModel({ name, arguments: { hang: true } }, { signal: window.stop.signal }),
      );
    });
    await widget.until(() => window.hangs);
    assert.equal(await browser.run(async () => (window.stop.abort(), (await call).code)), "aborted");
    await widget.until(() => window.stopped);
    const closed = await browser.run(
      async () => (await widget.close(), failure(host.callFromModel({ name }))),
    );
    assert.match(closed.message, /No open widget offers/);
  });
}

test("the page's own overlays cover a panel, wherever they lie, until they go", async () => {
  await present();
  await browser.run(() => {
    window.cover = (id, style) => {
      const overlay = Object.assign(document.createElement("div"), { id });
      document.body.appendChild(overlay).style.cssText = `position:fixed;z-index:10;${style}`;
    };
    window.at = (x, y) =>
      document.elementFromPoint(x, y) === widget.frame ? "widget" : document.elementFromPoint(x, y).id;
    cover("editor", "inset:0;background:white");
  });
  await browser.until(() => at(500, 100) === "editor" && at(740, 270) === "editor");
  await browser.run(() => {
    editor.remove();
    cover("beneath", "inset:0;z-index:-1;background:white");
    cover("unseen", "inset:0;z-index:5");
    cover("menu", "left:460px;top:30px;width:100px;height:100px;background:white");
    cover("submenu", "left:520px;top:90px;width:100px;height:100px;background:white");
  });
  const points = () => [at(470, 40), at(540, 110), at(600, 180), at(600, 40), at(700, 250)].join();
  await browser.until(`() => (${points})() === "menu,submenu,submenu,widget,widget"`);
  await browser.run(() => [menu, submenu].forEach((overlay) => overlay.remove()));
  await browser.until(`() => (${points})() === "widget,widget,widget,widget,widget"`);
});
