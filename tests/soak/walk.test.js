// A seeded random walk over what a product and its user do, through outages. SEED repeats one walk.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { bundleFile } from "../support/bundle.js";
import { crashFrame, gateTo } from "../support/outages.js";
import { seeded } from "../support/random.js";
import { useStage } from "../support/stage.js";

const routes = { "/page.js": await bundleFile("tests/soak/page.js") };
const { browser, load, sandbox } = await useStage({ routes, browser: { name: "chromium" } });
const gate = await gateTo(sandbox.port);
after(gate.close);
const setups = {
  srcdoc: {},
  sandbox: { sandboxUrl: `http://localhost:${gate.port}/` },
  site: { sandboxUrl: `http://*.localhost:${gate.port}/` },
};
const [STRETCHES, STEPS] = [15, 20];
const goOffline = (offline) =>
  browser.devtools("Network.emulateNetworkConditions", {
    offline,
    latency: 0,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });

async function prepare(setup) {
  await start({ ...setup, limits: { callMs: 2000, pulseMs: 500 } });
  const [widgets, aborts, faults] = [[], [], []];
  window.unsettled = new Set();
  Object.assign(window, { faults, widgets, causes: new Set() });
  addEventListener("error", ({ message }) => faults.push(message));
  const track = (name, promise) => {
    const entry = [name];
    unsettled.add(entry);
    promise
      .catch((error) => error.name === "CasementError" || faults.push(`${name}: ${error}`))
      .then(() => unsettled.delete(entry));
  };
  const adopt = (widget) =>
    widget &&
    (widgets.push(widget),
    widget.addEventListener("statechange", ({ detail }) => causes.add(detail.error?.code)),
    track("ready", widget.ready),
    track("closed", widget.closed));
  const box = () => chat.appendChild(document.createElement("div"));
  const among = (items, choice) => items[choice % items.length];
  const launch = (choice) => {
    aborts.push(new AbortController());
    return { signal: aborts.at(-1).signal, lazy: choice % 2 === 0, height: 400 };
  };
  const steps = [
    (choice) => track("mount", host.mount(box(), { tool: "act", ...launch(choice) }).then(adopt)),
    (choice) => {
      const call = {
        name: "act",
        arguments: { act: among(["echo", "late", "hang", "reject", "nonsense"], choice) },
      };
      const calling = host.callFromModel(call, {
        container: box(),
        keepOnError: choice % 3 === 0,
        ...launch(choice),
      });
      track("call", calling.then(({ shown }) => shown).then(adopt));
    },
    (choice) => widgets.length && track("close", among(widgets, choice).close()),
    (choice) => aborts.at(-1 - (choice % 3))?.abort(),
    (choice) => chat.children.length && chat.prepend(among(chat.children, choice)),
    (choice) => scrollTo(0, choice * 30),
    (choice) =>
      host.notify({ method: `notifications/${among(["tools", "resources"], choice)}/list_changed` }),
    (choice) => among(widgets, choice)?.notify("calls", { acts: ["echo", "hang"] }),
    (choice) => new Promise((resolve) => setTimeout(resolve, choice % 60)),
  ];
  window.walk = async (choices) => {
    for (const choice of choices) await among(steps, choice)(Math.floor(choice / steps.length));
  };
}

/** For each widget that says it is ready, waits until it answers or says so no longer. */
function callTheRoll() {
  const isTrue = (widget) =>
    new Promise((resolve) => {
      widget.addEventListener("statechange", resolve);
      void order(widget, "calls", { acts: [] }).then(resolve);
    });
  return Promise.all(widgets.filter(({ state }) => state === "ready").map(isTrue)).then(
    ({ length }) => length,
  );
}

for (const seed of process.env.SEED ? [Number(process.env.SEED)] : [1, 2, 3, 4, 5, 6]) {
  const path = ["srcdoc", "sandbox", "site"][seed % 3];
  test(`after walk ${seed} on the ${path} path each widget answers or is not ready, and nothing is left`, async (t) => {
    await load();
    const { below } = seeded(seed);
    await browser.run(prepare, setups[path]);
    const kill = () => crashFrame(browser, (frames) => frames[below(frames.length || 1)]);
    const mend = () => (gate.up(), goOffline(false));
    const outages = [gate.down, () => goOffline(true), kill, mend, mend];
    for (let stretch = 0; stretch < STRETCHES; stretch++) {
      await outages[(seed + stretch * 2) % outages.length]();
      await browser.run(
        (choices) => walk(choices),
        Array.from({ length: STEPS }, () => below(9000)),
      );
    }
    await mend();
    await browser.run(() => show().then((last) => void widgets.push(last)));
    await kill();
    assert.ok((await browser.run(callTheRoll)) > 0);
    const [started, causes] = await browser.run(() => host.close().then(() => [widgets.length, [...causes]]));
    assert.ok(started > 10);
    t.diagnostic(`${started} widgets met ${causes.filter(Boolean).join(", ") || "no outage"}`);
    await browser.until(() => unsettled.size === 0);
    const left = await browser.run(() => [
      faults,
      window.length,
      chat.querySelectorAll("div > div > *").length,
    ]);
    assert.deepEqual(left, [[], 0, 0]);
  });
}
