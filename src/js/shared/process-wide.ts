/** One value for the process, though Next.js gives each route its own copy of this package, and reloads it. */
export function processWide<Value>(name: string, make: () => Value): Value {
  const values = globalThis as Record<symbol, unknown>;
  return (values[Symbol.for(`casement.1.${name}`)] ??= make()) as Value;
}
