// Streams 50 kB and 500 kB into a widget in 20-byte chunks. Fails if the larger costs over 15 times
// the smaller, or if the host page has a task over 50 ms.
import assert from "node:assert/strict";
import { engine, openBrowser } from "../support/browser.js";
import { hostSite } from "../support/servers.js";
import { isTrial, median, roundsOr } from "./ratios.js";

const RUNS = roundsOr(5);
const SIZES = [50_000, 500_000];
const SHAPES = {
  cards: ["", (n) => `<div class="card"><h3>Item ${n}</h3><p>Some <b>bold</b> text &amp; more.</p></div>\n`],
  table: ["<table>", (n) => `<tr><td>${n}</td><td>Name ${n}</td><td>${(n * 7.3).toFixed(2)}</td></tr>\n`],
  svg: [
    '<svg viewBox="0 0 800 400">',
    (n) => `<circle cx="${(n * 37) % 800}" cy="${(n * 91) % 400}" r="3"/>\n`,
  ],
};

/** Its script fails the run unless every item arrived. */
function documentOf([start, item], size) {
  let [text, count] = [start, 0];
  while (text.length < size) text += item(count++);
  return `${text}<script>if (document.querySelectorAll(".card, tr, circle").length !== ${count}) throw 0</script>`;
}

/** From the first chunk until `end()` resolves. Each chunk has a task of its own, `busyMs` longer than needed. */
async function measure(text, busyMs = 0) {
  const { createWidget } = await import("/dist/generative.js");
  const container = document.querySelector("#chat");
  // These documents are taller than `limits.frameHeight`, which is reported unless a height is set.
  const widget = await createWidget({ container, csp: { cdnOrigins: [] }, maxHeight: 10_000 });
  widget.write('<div style="height:50px"></div>');
  while (widget.frame.offsetHeight !== 50) await new Promise(requestAnimationFrame);
  const longTasks = [];
  const observer = new PerformanceObserver((list) => longTasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
  const { port1, port2 } = new MessageChannel();
  const start = performance.now();
  for (let at = 0; at < text.length; at += 20) {
    widget.write(text.slice(at, at + 20));
    if (busyMs) for (const until = performance.now() + busyMs; performance.now() < until;);
    await new Promise((next) => ((port1.onmessage = next), port2.postMessage(0)));
  }
  const { diagnostics } = await widget.end();
  const ms = performance.now() - start;
  longTasks.push(...observer.takeRecords());
  observer.disconnect();
  await widget.close();
  return { diagnostics, ms, longTasks: longTasks.map(({ duration }) => duration) };
}

const medianMs = (runs) => median(runs.map(({ ms }) => ms));

const site = await hostSite();
const browser = await openBrowser();
try {
  await browser.goto(site.origin);
  // The texts take turns, so that a change in the machine's load weighs on all alike.
  const repeat = async (...texts) => {
    const runs = texts.map(() => []);
    for (let round = 0; round < RUNS; round++) {
      for (const [index, text] of texts.entries()) {
        const run = await browser.run(measure, text);
        assert.deepEqual(run.diagnostics, [], `${text.length} bytes: ${JSON.stringify(run.diagnostics)}`);
        runs[index].push(run);
      }
    }
    return runs;
  };
  const control = await browser.run(measure, "x".repeat(60), 60);
  const seesLongTasks = control.longTasks.length > 0;
  assert.ok(seesLongTasks || engine !== "chromium", "A deliberate long task went unseen.");
  // The fixed cost of end() would flatter the ratio.
  const fixed = medianMs((await repeat(""))[0]);
  const rows = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [small, large] = await repeat(...SIZES.map((size) => documentOf(shape, size)));
    rows[name] = {
      "50 kB, ms": Math.round(medianMs(small) - fixed),
      "500 kB, ms": Math.round(medianMs(large) - fixed),
      ratio: Number(((medianMs(large) - fixed) / (medianMs(small) - fixed)).toFixed(1)),
      ...(seesLongTasks && { "long tasks": [...small, ...large].flatMap((run) => run.longTasks).length }),
    };
  }
  console.log(`${engine}, medians of ${RUNS}, less ${Math.round(fixed)} ms for an empty widget`);
  console.table(rows);
  if (!isTrial)
    for (const [name, row] of Object.entries(rows)) assert.ok(row.ratio <= 15 && !row["long tasks"], name);
} finally {
  await browser.close();
  site.close();
}
