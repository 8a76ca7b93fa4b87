/** A seeded source of choices, so that a failure can be repeated. */
export function seeded(seed) {
  const below = (bound) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}
