// A seeded random walk over what a product and its user do. SEED repeats one walk.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bundleFile } from "../support/bundle.js";
import { seeded } from "../support/random.js";
import { useStage } from "../support/stage.js";

const routes = { "/page.js": await bundleFile("tests/soak/page.js") };
const { browser, load, setups } = await useStage({ routes });
const STEPS = 300;

async function walk(choices, setup) {
  await start({ ...setup, limits: { callMs: 2000 } });
  const [widgets, aborts, faults] = [[], [], []];
  window.unsettled = new Set();
  window.faults = faults;
  addEventListener("error", ({ message }) => faults.push(message));
  const track = (name, promise) => {
    const entry = [name];
    unsettled.add(entry);
    promise
      .catch((error) => error.name === "CasementError" || faults.push(`${name}: ${error}`))
      .then(() => unsettled.delete(entry));
  };
  const adopt = (widget) =>
    widget && (widgets.push(widget), track("ready", widget.ready), track("closed", widget.closed));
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
  for (const choice of choices) await among(steps, choice)(Math.floor(choice / steps.length));
  const started = widgets.length;
  await host.close();
  return started;
}

for (const seed of process.env.SEED ? [Number(process.env.SEED)] : [1, 2, 3, 4, 5, 6]) {
  const path = ["srcdoc", "sandbox", "site"][seed % 3];
  test(`after walk ${seed} on the ${path} path every promise has settled and no frame is left`, async () => {
    await load();
    const { below } = seeded(seed);
    const choices = Array.from({ length: STEPS }, () => below(9000));
    assert.ok((await browser.run(walk, choices, setups[path])) > 10);
    await browser.until(() => unsettled.size === 0);
    const left = await browser.run(() => [
      faults,
      window.length,
      chat.querySelectorAll("div > div > *").length,
    ]);
    assert.deepEqual(left, [[], 0, 0]);
  });
}
