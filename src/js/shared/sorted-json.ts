/** A database may give an object's members back in another order. */
export const sortedJson = (whole: unknown): string =>
  JSON.stringify(whole, (_key, value: unknown) =>
    typeof value === "object" && value && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
