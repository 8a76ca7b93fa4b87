// A provider that refuses one tool's schema refuses the whole request. The MCP server still checks the
// arguments against its own schema, so the model's may be looser.
import type { JsonObject } from "../../shared/types/mcp.js";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const UNIONS = ["anyOf", "oneOf", "allOf"];
/** OpenAI and Anthropic take none of these at the root. */
const NOT_AT_ROOT = [...UNIONS, "enum", "const", "not", "if", "then", "else", "$ref", "$schema"];
const HOLD_ONE = ["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"];
const HOLD_NAMED = ["properties", "patternProperties", "$defs", "definitions"];
const MOST_NODES = 20_000;
const MOST_DEPTH = 64;
/** Anthropic's rule for an argument's name. */
const ACCEPTED_NAME = /^[\w.-]{1,64}$/;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && !!value && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const mapValues = (object: JsonObject, change: (value: unknown) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export interface ProviderSchema {
  schema: JsonObject;
  /** Gives arguments that had to be renamed their own names back. */
  restore(input: unknown): unknown;
}

/** Throws for a schema that is too large to read. */
export function providerSchema(given: unknown): ProviderSchema {
  const root = isObject(given) ? given : {};
  let nodes = 0;
  function count(depth: number): void {
    if (++nodes > MOST_NODES || depth > MOST_DEPTH)
      throw new RangeError("The schema is too large or too deep.");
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

  /** As JSON Schema 2020-12 has it. `within` holds the references that are being written out. */
  function mend(node: unknown, depth: number, within: unknown[]): JsonObject {
    count(depth);
    if (!isObject(node)) return {};
    const inner = (child: unknown): JsonObject => mend(child, depth + 1, within);
    const { $ref, ...schema } = node;
    // Only the definitions keep their place when the root is flattened.
    if (isObject(target($ref)) && !within.includes($ref)) {
      if (/^#\/(\$defs|definitions)\/[^/]+$/.test(String($ref))) schema.$ref = $ref;
      else
        return mend(
          { ...(target($ref) as JsonObject), $defs: undefined, definitions: undefined, ...schema },
          depth + 1,
          [...within, $ref],
        );
    }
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
    for (const key of [...UNIONS, "prefixItems"])
      schema[key] = listOf(schema[key]).length ? listOf(schema[key]).map(inner) : undefined;
    return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
  }

  const mended = mend(root, 0, ["#"]);
  const forms = new Map<string, Map<string, unknown>>();

  /** Adds the properties of every branch to `forms`, and gives the names that all of them need. */
  function gather(node: JsonObject, depth: number): unknown[] {
    count(depth);
    const branches = (key: string): unknown[][] =>
      listOf(node[key]).map((branch) => gather(branch as JsonObject, depth + 1));
    for (const [name, form] of Object.entries(node.properties ?? {})) {
      forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
    }
    for (const key of ["then", "else"]) if (isObject(node[key])) gather(node[key], depth + 1);
    const common = ([first = [], ...others]: unknown[][]): unknown[] =>
      first.filter((name) => others.every((names) => names.includes(name)));
    const referred = node.$ref ? gather(mend(target(node.$ref), depth, ["#"]), depth + 1) : [];
    return [
      ...listOf(node.required),
      ...referred,
      ...branches("allOf").flat(),
      ...common(branches("anyOf")),
      ...common(branches("oneOf")),
    ];
  }

  const required = new Set(gather(mended, 0));
  const aliases = new Map<string, string>();
  for (const name of forms.keys()) {
    let alias = name;
    for (let n = 1; !ACCEPTED_NAME.test(alias) || (alias !== name && forms.has(alias)); n++) {
      alias = `${name.replace(/[^\w.-]/g, "_").slice(0, 48)}_${aliases.size + n}`;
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
