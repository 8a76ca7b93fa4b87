import assert from "node:assert/strict";
import { test } from "node:test";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

test("of 500 lazy widgets only those near the viewport run, and nothing moves", async () => {
  await load();
  const layout = () => [document.documentElement.scrollHeight, chat.children[250].offsetTop];
  const running = () => widgets.flatMap(({ frame }, index) => (frame.isConnected ? [index] : []));
  await browser.run(async () => {
    await start();
    const launch = (_, index) => mount({ lazy: true, height: 400, arguments: { index } });
    window.widgets = await Promise.all(Array.from({ length: 500 }, launch));
  });
  const before = await browser.run(layout);
  assert.ok(before[0] >= 500 * 400);

  for (const index of [0, 250, 0]) {
    await browser.run((index) => void chat.children[index].scrollIntoView(), index);
    await browser.run((index) => void (window.widget = widgets[index]), index);
    assert.deepEqual(await widget.until(() => all("toolinput")[0]), { arguments: { index } });
    // WebKit's driver leaves the focus in a frame that it has entered, and a focused widget is kept.
    await browser.run(() => (document.activeElement.blur(), focus()));
    await browser.until((far) => !widgets[far].frame.isConnected, 250 - index);
    await browser.until(() => document.querySelectorAll("iframe").length < 16);
    assert.ok((await browser.run(running)).every((near) => Math.abs(near - index) < 10));
    assert.deepEqual(await browser.run(layout), before);
  }
});

test("the lazy widgets in view start before those around them", async () => {
  await load();
  await browser.run(async () => {
    // One that shrank to its content would draw others into view.
    await start({ html: '<body style="margin: 0; height: 250px">One' });
    chat.style.marginTop = "5000px";
    const widgets = await Promise.all(Array.from({ length: 30 }, () => mount({ lazy: true, height: 250 })));
    const isInView = ({ top, bottom }) => bottom >= 0 && top <= innerHeight;
    window.started = [];
    new MutationObserver((changes) => {
      const frames = changes
        .flatMap(({ addedNodes }) => [...addedNodes])
        .filter((node) => widgets.some(({ frame }) => frame === node));
      started.push(...frames.map((frame) => (isInView(frame.getBoundingClientRect()) ? "in view" : "near")));
    }).observe(chat, { childList: true, subtree: true });
    scrollTo(0, 8100);
  });
  await browser.until(() => started.includes("near") && started.includes("in view"));
  assert.match(await browser.run(() => started.join()), /^(in view,)+near(,near)*$/);
});

test("lazy widgets with no height do not all run", async () => {
  await load();
  await browser.run(async () => {
    await start({ html: "<p>One" });
    window.widgets = await Promise.all(Array.from({ length: 200 }, () => mount({ lazy: true, height: 0 })));
  });
  await browser.until(() => widgets[0].frame.isConnected);
  assert.equal(await browser.run(() => widgets.at(-1).frame.isConnected), false);
});

test("a lazy widget out of view runs only for as long as it has the focus", async () => {
  await load();
  await browser.run(async () => {
    await show({ body: "<input>" }, { lazy: true });
    window.other = await mount({ lazy: true });
    await other.ready;
    document.body.appendChild(document.createElement("div")).style.height = "9000px";
  });
  await widget.click("input");
  await browser.run(() => (widget.frame.focus(), scrollTo(0, 8000)));
  await browser.until(() => !other.frame.isConnected);
  assert.ok(await browser.run(() => widget.frame.isConnected));
  await browser.run(() => document.body.appendChild(document.createElement("input")).focus());
  await browser.until(() => !widget.frame.isConnected);
});
