// What is left after many widgets, by Chromium's own counts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bundleFile } from "../support/bundle.js";
import { useStage } from "../support/stage.js";

const routes = { "/page.js": await bundleFile("tests/soak/page.js") };
const { browser, load } = await useStage({ routes, browser: { name: "chromium" } });

async function cycle(count) {
  for (let done = 0; done < count; done += 50) {
    await browser.run(async () => {
      for (let step = 0; step < 50; step++) {
        const widget = await show();
        await order(widget, "calls", { acts: ["echo"] });
        widget.notify("calls", { acts: ["hang"] });
        await widget.close();
      }
    });
  }
}

async function census() {
  await browser.devtools("HeapProfiler.collectGarbage");
  const { snapshot, nodes, strings } = JSON.parse(await browser.driver.executeScript(":takeHeapSnapshot"));
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const native = (name) => {
    let found = 0;
    for (let at = 0; at < nodes.length; at += fields.length) {
      if (types[0][nodes[at]] === "native" && strings[nodes[at + 1]] === name) found++;
    }
    return found;
  };
  const { documents, nodes: domNodes, jsEventListeners } = await browser.devtools("Memory.getDOMCounters");
  const counts = {
    frames: await browser.run(() => window.length),
    documents,
    domNodes,
    listeners: jsEventListeners,
    ports: native("MessagePort"),
    timers: native("DOMTimer"),
  };
  const { usedSize: heap } = await browser.devtools("Runtime.getHeapUsage");
  return { counts, heap, wasm: await browser.run(() => memory.buffer.byteLength) };
}

test("1,000 mounts and closes leave nothing behind", async (t) => {
  await load();
  await browser.run(() => start());
  const fresh = await census();
  await browser.run(async () => {
    window.held = await show();
    held.notify("calls", { acts: ["hang"] });
  });
  const control = await census();
  for (const name of ["frames", "domNodes", "listeners", "ports", "timers"]) {
    assert.ok(control.counts[name] > fresh.counts[name], `an open widget shows in the count of ${name}`);
  }
  await browser.run(async () => (await held.close(), void (window.held = null)));

  await cycle(100);
  const early = await census();
  await cycle(900);
  const late = await census();
  t.diagnostic(JSON.stringify({ fresh, control, early, late }));
  assert.deepEqual(late.counts, fresh.counts);
  assert.equal(late.wasm, early.wasm);
  assert.ok(late.heap - early.heap < 2e6);
});

test("closed hosts are freed, with their clients and handlers", async () => {
  await load();
  const survivors = async (count, closes) => {
    await browser.run(
      async (count, closes) => {
        window.watched = [];
        for (let made = 0; made < count; made++) {
          const onLog = () => {};
          const client = await start({ onLog });
          watched.push(...[client, onLog].map((value) => new WeakRef(value)));
          (await show()).notify("calls", { acts: ["hang"] });
          if (closes) await host.close();
        }
        window.host = null;
      },
      count,
      closes,
    );
    await browser.devtools("HeapProfiler.collectGarbage");
    return browser.run(() => watched.filter((reference) => reference.deref()).length);
  };
  assert.equal(await survivors(20, true), 0);
  const early = await census();
  assert.equal(await survivors(200, true), 0);
  const late = await census();
  assert.deepEqual([late.counts, late.wasm], [early.counts, early.wasm]);
  assert.equal(await survivors(2, false), 4, "a host that is open shows in the count");
});
