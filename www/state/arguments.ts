// Between a tool's input schema, the text in a form's fields, and the arguments of a call.
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";

export interface Field {
  name: string;
  /** A choice's text is the JSON of its value. */
  kind: "text" | "number" | "choice" | "json";
  required: boolean;
  description?: string;
  choices: unknown[];
  initial: unknown;
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Python's SDK writes an optional string as "a string or null". */
function withoutNull(schema: JsonObject): JsonObject {
  const variants = listOf(schema.anyOf).filter((variant) => isObject(variant) && variant.type !== "null");
  const types = listOf(schema.type).filter((type) => type !== "null");
  if (variants.length === 1) return { ...(variants[0] as JsonObject), ...schema };
  return types.length === 1 ? { ...schema, type: types[0] } : schema;
}

export function fieldsOf({ inputSchema }: Tool): Field[] {
  const properties = isObject(inputSchema?.properties) ? inputSchema.properties : {};
  return Object.entries(properties).map(([name, given]) => {
    const schema = withoutNull(isObject(given) ? given : {});
    const choices = schema.type === "boolean" ? [true, false] : listOf(schema.enum);
    const isNumber = schema.type === "number" || schema.type === "integer";
    return {
      name,
      kind: choices.length > 0 ? "choice" : schema.type === "string" ? "text" : isNumber ? "number" : "json",
      required: listOf(inputSchema?.required).includes(name),
      description: typeof schema.description === "string" ? schema.description : undefined,
      choices,
      initial: schema.default ?? listOf(schema.examples)[0],
    };
  });
}

/** Defaults are filled in, since a widget sees the arguments as sent and not as the server completes them. */
export function initialArguments(fields: Field[], sample: JsonObject = {}): JsonObject {
  const given = fields.filter(({ initial }) => initial !== undefined);
  return { ...Object.fromEntries(given.map(({ name, initial }) => [name, initial])), ...sample };
}

export function toText(field: Field, value: unknown): string {
  if (value === undefined) return "";
  return field.kind === "text" && typeof value === "string" ? value : JSON.stringify(value);
}

function parse(text: string, what: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${(error as Error).message}`, { cause: error });
  }
}

export function parseObject(text: string, what: string): JsonObject {
  const value = parse(text.trim() || "{}", what);
  if (!isObject(value)) throw new Error(`${what} must be a JSON object.`);
  return value;
}

/** An empty field is left out. Members of `base` that have no field are kept. */
export function fromTexts(fields: Field[], texts: string[], base: JsonObject): JsonObject {
  const members = new Map(Object.entries(base));
  fields.forEach((field, index) => {
    const text = texts[index] ?? "";
    if (text === "") members.delete(field.name);
    else if (field.kind === "text") members.set(field.name, text);
    else members.set(field.name, field.kind === "number" ? Number(text) : parse(text, field.name));
  });
  return Object.fromEntries(members);
}
