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
