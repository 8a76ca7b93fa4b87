function quantile(values, part) {
  const [sorted, place] = [values.toSorted((a, b) => a - b), (values.length - 1) * part];
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export const median = (values) => quantile(values, 0.5);

/** A quantile, with as many digits as a time has meaning. */
export function short(values, part) {
  const value = quantile(values, part);
  return Number(value.toPrecision(value < 1 ? 2 : 3));
}

/** The median and the quartiles of the ratio, which is taken within each round. */
export function ratioOf(ours, theirs) {
  const ratios = ours.map((time, round) => time / theirs[round]);
  return `${short(ratios, 0.5)} (${short(ratios, 0.25)}–${short(ratios, 0.75)})`;
}

/** How often a benchmark repeats. `ROUNDS` overrides it. */
export const roundsOr = (usual) => Number(process.env.ROUNDS ?? usual);

/** One round only shows that a benchmark runs. So it may take a smaller input, and judges no time. */
export const isTrial = process.env.ROUNDS === "1";
