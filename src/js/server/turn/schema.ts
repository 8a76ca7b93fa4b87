// A provider that refuses one tool's schema refuses the whole request. The MCP server still checks the
// arguments against its own schema, so the model's may be looser.
import type { JsonObject } from "../../shared/types/mcp.js";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const UNIONS = ["anyOf", "oneOf", "allOf"];
/** OpenAI and Anthropic take none of these at the root. */
const NOT_AT_ROOT = [...UNIONS, "enum", "const", "not", "if", "then", "else", "$ref", "$schema"];
const HOLD_ONE = ["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"];
const HOLD_NAMED = ["properties", "patternProperties", "$defs", "definitions"];
const HOLD_LIST = [...UNIONS, "prefixItems"];
const HOLDERS = new Set([...HOLD_ONE, ...HOLD_NAMED, ...HOLD_LIST]);
/** A schema may grow to this many times its size, and by a little more. That bounds the work too. */
const MOST_GROWTH = 4;
const FREE_CHARACTERS = 200;
const MOST_DEPTH = 64;
/** Anthropic's rule for an argument's name. */
const ACCEPTED_NAME = /^[\w.-]{1,64}$/;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && !!value && !Array.isArray(value);
const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0;
const namesSize = (value: unknown): number => (isObject(value) ? Object.keys(value).join().length : 0);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const mapValues = (object: JsonObject, change: (value: unknown) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function common([first = [], ...others]: unknown[][]): unknown[] {
  return others.reduce((shared, names) => {
    const known = new Set(names);
    return shared.filter((name) => known.has(name));
  }, first);
}

export interface ProviderSchema {
  schema: JsonObject;
  /** Gives arguments that had to be renamed their own names back. */
  restore(input: unknown): unknown;
}

/** Throws for a schema that is too large to read. */
export function providerSchema(given: unknown): ProviderSchema {
  const root = isObject(given) ? given : {};
  let room = MOST_GROWTH * sizeOf(root) + FREE_CHARACTERS;
  function spend(characters: number, depth: number): void {
    room -= characters;
    if (room < 0 || depth > MOST_DEPTH) throw new RangeError("The schema is too large or too deep.");
  }

  function target(ref: unknown): unknown {
    if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
    const steps = ref
      .split("/")
      .slice(1)
      .map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
    return steps.reduce<unknown>(
      (at, step) => (Object.hasOwn(Object(at), step) ? Object(at)[step] : undefined),
      root,
    );
  }

  /** What each reference leads to, under the reference that the provider gets. */
  const referred = new Map<string, JsonObject>();
  const moved = new Map<JsonObject, string>();
  const ownDefinitions = isObject(root.$defs) ? root.$defs : {};
  let definitions = 0;

  /** Only definitions keep their place when the root is flattened, so any other target becomes one. */
  function reference(ref: unknown): string | undefined {
    const found = target(ref);
    if (!isObject(found) || found === root) return undefined;
    const isDefinition = /^#\/(\$defs|definitions)\/[^/]+$/.test(String(ref));
    while (!isDefinition && !moved.has(found)) {
      const name = `ref${++definitions}`;
      if (!Object.hasOwn(ownDefinitions, name)) moved.set(found, name);
    }
    const kept = isDefinition ? String(ref) : `#/$defs/${moved.get(found)}`;
    referred.set(kept, found);
    return kept;
  }

  /** As JSON Schema 2020-12 has it. */
  function mend(node: unknown, depth: number): JsonObject {
    spend(2, depth);
    if (!isObject(node)) return {};
    for (const [key, value] of Object.entries(node))
      spend(key.length + (HOLDERS.has(key) ? namesSize(value) : sizeOf(value)), depth);
    const inner = (child: unknown): JsonObject => mend(child, depth + 1);
    const schema: JsonObject = { ...node, $ref: reference(node.$ref) };
    const types = [schema.type].flat().filter((type) => TYPES.includes(type as string));
    schema.type = types.length > 1 ? types : types[0];
    if (Array.isArray(schema.items)) schema.items = schema.items.length ? { anyOf: schema.items } : {};
    if (types.includes("array")) schema.items ??= {};
    schema.required = Array.isArray(schema.required)
      ? [...new Set(schema.required.filter((name) => typeof name === "string"))]
      : undefined;
    for (const key of ["exclusiveMinimum", "exclusiveMaximum"])
      if (typeof schema[key] !== "number") delete schema[key];
    for (const key of HOLD_ONE)
      if (key in schema && typeof schema[key] !== "boolean") schema[key] = inner(schema[key]);
    for (const key of HOLD_NAMED)
      schema[key] = isObject(schema[key]) ? mapValues(schema[key], inner) : undefined;
    for (const key of HOLD_LIST)
      schema[key] = listOf(schema[key]).length ? listOf(schema[key]).map(inner) : undefined;
    return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
  }

  const mended = mend(root, 0);
  // Mending one may move more, which this loop then reaches too.
  const added: JsonObject = {};
  for (const [found, name] of moved) added[name] = mend(found, 1);
  if (moved.size > 0) mended.$defs = { ...(mended.$defs as JsonObject), ...added };
  const forms = new Map<string, Map<string, unknown>>();

  const gathered = new Map<unknown, unknown[]>();
  function gatherReferred(ref: unknown, depth: number): unknown[] {
    if (!gathered.has(ref)) gathered.set(ref, gather(mend(referred.get(String(ref)), depth), depth));
    return gathered.get(ref) ?? [];
  }

  /** Adds the properties of every branch to `forms`, and gives the names that all of them need. */
  function gather(node: JsonObject, depth: number): unknown[] {
    const branches = (key: string): unknown[][] =>
      listOf(node[key]).map((branch) => gather(branch as JsonObject, depth + 1));
    for (const [name, form] of Object.entries(node.properties ?? {})) {
      forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
    }
    for (const key of ["then", "else"]) if (isObject(node[key])) gather(node[key], depth + 1);
    const names = [
      ...listOf(node.required),
      ...(node.$ref ? gatherReferred(node.$ref, depth + 1) : []),
      ...branches("allOf").flat(),
      ...common(branches("anyOf")),
      ...common(branches("oneOf")),
    ];
    spend(names.length, depth);
    return [...new Set(names)];
  }

  const required = new Set(gather(mended, 0));
  const aliases = new Map<string, string>();
  let renamings = 0;
  for (const name of forms.keys()) {
    let alias = name;
    while (!ACCEPTED_NAME.test(alias) || (alias !== name && forms.has(alias))) {
      alias = `${name.slice(0, 48).replace(/[^\w.-]/g, "_")}_${++renamings}`;
    }
    aliases.set(name, alias);
  }
  const properties = [...forms].map(([name, all]) => [
    aliases.get(name),
    all.size > 1 ? { anyOf: [...all.values()] } : [...all.values()][0],
  ]);
  const needed = [...aliases].filter(([name]) => required.has(name)).map(([, alias]) => alias);
  const kept = Object.entries(mended).filter(([key]) => ![...NOT_AT_ROOT, "required"].includes(key));
  const ownNames = new Map(
    [...aliases].filter(([name, alias]) => name !== alias).map(([name, alias]) => [alias, name]),
  );
  return {
    schema: {
      ...Object.fromEntries(kept),
      type: "object",
      properties: Object.fromEntries(properties),
      ...(needed.length > 0 && { required: needed }),
    },
    restore: (input) =>
      isObject(input) && ownNames.size > 0
        ? Object.fromEntries(Object.entries(input).map(([key, value]) => [ownNames.get(key) ?? key, value]))
        : input,
  };
}
