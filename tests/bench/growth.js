import assert from "node:assert/strict";
import { engine } from "../support/browser.js";
import { isTrial, median, roundsOr } from "./ratios.js";

const RUNS = roundsOr(7);
const MOST_RATIO = 15;

const rounded = (value) => Number(value.toFixed(1));

/** Prints what `time(shape, factor)` gives at the factors 1 and 10, and fails if it grows too fast. */
export async function checkGrowth(shapes, time) {
  const rows = {};
  for (const [name, shape] of Object.entries(shapes)) {
    const times = [[], []];
    for (let round = 0; round < RUNS; round++) {
      for (const [index, factor] of [1, 10].entries()) times[index].push(await time(shape, factor));
    }
    const [small, large] = times.map(median);
    rows[name] = {
      "once, ms": rounded(small),
      "ten times, ms": rounded(large),
      ratio: rounded(large / small),
    };
  }
  console.log(`${engine}, medians of ${RUNS}`);
  console.table(rows);
  if (!isTrial) for (const [name, { ratio }] of Object.entries(rows)) assert.ok(ratio <= MOST_RATIO, name);
}
