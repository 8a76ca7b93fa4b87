import assert from "node:assert/strict";
import { test } from "node:test";
import { useStage } from "../support/stage.js";

const { browser, widget, load } = await useStage();

test("when the real client disconnects in mid-call, every call fails and the widget lives", async () => {
  await load();
  await browser.run(() => show());
  await widget.run(() => {
    const call = (_, index) => ask("tools/call", { name: "echo", arguments: { hang: `call-${index}` } });
    window.calls = Promise.all(Array.from({ length: 50 }, call));
  });
  await browser.until(() => server.calls.length === 50);
  await browser.run(() => server.sdk.close());
  const codes = await widget.run(async () => [...(await calls), await ask("tools/call", { name: "echo" })]);
  assert.deepEqual(
    codes.map(({ code }) => code),
    Array(51).fill(-32603),
  );
  assert.deepEqual(await widget.run(() => ask("ping")), {});
});
