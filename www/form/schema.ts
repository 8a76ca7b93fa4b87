// What the form needs to know of a tool's input schema.
import { type Schema as ValidatorSchema, Validator } from "@cfworker/json-schema";
import {
  ADDITIONAL_PROPERTY_FLAG,
  createSchemaUtils,
  RJSF_REF_CYCLE_KEY,
  type RJSFSchema,
  type SchemaUtilsType,
  type ValidatorType,
} from "@rjsf/utils";
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";
import { isObject } from "../state/json.js";

/** How deep required members are filled in, since a schema can contain itself. */
const DEEPEST_START = 4;

/** Says which variant of a union a value is, with no eval. Whether arguments are valid is for the server to say. */
const validator: ValidatorType = {
  isValid(schema, value, { $defs, definitions }) {
    try {
      // The validator writes to its schema.
      const own = JSON.parse(JSON.stringify({ $defs, definitions, ...schema })) as ValidatorSchema;
      return new Validator(own, "2020-12").validate(JSON.parse(JSON.stringify(value))).valid;
    } catch {
      return false;
    }
  },
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
};

export const schemaOf = ({ inputSchema }: Tool): RJSFSchema => ({
  ...(isObject(inputSchema) && inputSchema),
  type: "object",
});

export function utilsFor(root: RJSFSchema): SchemaUtilsType {
  const utils = createSchemaUtils(validator, root);
  // For a new item or another variant, the library's own would also fill in optional members.
  utils.getDefaultFormState = (schema, kept) => {
    const start = startOf(shapeOf(schema, utils), utils, true);
    if (!isObject(start) || !isObject(kept)) return kept ?? start;
    const entered = Object.entries(kept).filter(([, member]) => member !== undefined);
    return { ...start, ...Object.fromEntries(entered) };
  };
  return utils;
}

/** One member of the arguments, with its references followed and `null` taken out of its types. */
export interface Shape {
  schema: RJSFSchema;
  kind: "text" | "number" | "choice" | "json" | "object" | "list" | "union";
  isNullable: boolean;
  choices: unknown[];
  variants: RJSFSchema[];
}

function resolve(given: unknown, utils: SchemaUtilsType, value: unknown): RJSFSchema {
  // The library stops at a reference to an enclosing schema. Here a member opens only when it is set.
  const schema: RJSFSchema = { ...(isObject(given) && given) };
  Reflect.deleteProperty(schema, RJSF_REF_CYCLE_KEY);
  const resolved = utils.retrieveSchema(schema, value);
  if (!resolved.properties) return resolved;
  // The library adds a property for each member that a record has, so fields would come and go during typing.
  const declared = Object.entries(resolved.properties).filter(
    ([, member]) => !Object(member)[ADDITIONAL_PROPERTY_FLAG],
  );
  return { ...resolved, properties: Object.fromEntries(declared) };
}

/** Whether it asks for members whose names it does not list. */
export const takesAnyName = ({ additionalProperties, patternProperties }: RJSFSchema): boolean =>
  Boolean(additionalProperties || patternProperties);

function kindOf(schema: RJSFSchema): Shape["kind"] {
  if (schema.type === "string") return "text";
  if (schema.type === "number" || schema.type === "integer") return "number";
  if (schema.type === "array" && isObject(schema.items) && !schema.prefixItems) return "list";
  return Object.keys(schema.properties ?? {}).length > 0 ? "object" : "json";
}

const SHAPING = ["properties", "additionalProperties", "items", "const", "enum", "anyOf", "oneOf"];

/** An alternative such as `{ required: ["id"] }` is a rule for the server to check, and has no fields. */
const isOnlyRule = (variant: RJSFSchema, type: RJSFSchema["type"]): boolean =>
  (variant.type ?? type) === type && !SHAPING.some((keyword) => keyword in variant);

/** The `value` decides which members an `if` brings in. */
export function shapeOf(given: unknown, utils: SchemaUtilsType, value?: unknown): Shape {
  const { anyOf, oneOf, type, ...rest } = resolve(given, utils, value);
  const byType = Array.isArray(type) ? type.map((name) => ({ ...rest, title: undefined, type: name })) : [];
  const alternatives = (anyOf ?? oneOf ?? byType).map((variant) => resolve(variant, utils, value));
  const all = alternatives.every((variant) => isOnlyRule(variant, type)) ? [] : alternatives;
  const variants = all.filter((variant) => variant.type !== "null");
  const types = [type ?? []].flat().filter((name) => name !== "null");
  const isNullable = variants.length < all.length || [type].flat().includes("null");
  const schema: RJSFSchema = { ...rest, ...(types.length === 1 && { type: types[0] }) };
  if (variants.length === 1) {
    const properties = { ...schema.properties, ...variants[0]?.properties };
    const inner = shapeOf(
      { ...variants[0], ...schema, ...(Object.keys(properties).length > 0 && { properties }) },
      utils,
      value,
    );
    return { ...inner, isNullable: isNullable || inner.isNullable };
  }
  const constants = [schema, ...variants].flatMap((each) => ("const" in each ? [each.const] : []));
  const listed = constants.length >= variants.length ? constants : [];
  const choices = schema.enum ?? (listed.length === 0 && schema.type === "boolean" ? [true, false] : listed);
  const kind = choices.length > 0 ? "choice" : variants.length > 0 ? "union" : kindOf(schema);
  return { schema, kind, isNullable, choices, variants };
}

/** What a member starts as. Defaults are filled in, since a widget sees the arguments as sent. */
export function startOf(shape: Shape, utils: SchemaUtilsType, isWanted: boolean, depth = 0): unknown {
  const { schema, kind, choices, variants } = shape;
  // Pydantic gives each optional member the default null, which is no value to start from.
  const suggested = schema.default ?? undefined;
  if (suggested !== undefined || !isWanted || depth > DEEPEST_START) return suggested;
  if (kind === "union") return startOf(shapeOf(variants[0], utils), utils, true, depth + 1);
  if (kind === "list") return [];
  if (kind !== "object") return choices.length === 1 ? choices[0] : undefined;
  const members = Object.entries(schema.properties ?? {}).map(([name, member]) => [
    name,
    startOf(shapeOf(member, utils), utils, schema.required?.includes(name) ?? false, depth + 1),
  ]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

export function initialArguments(tool: Tool): JsonObject {
  try {
    const utils = utilsFor(schemaOf(tool));
    const start = startOf(shapeOf(schemaOf(tool), utils), utils, true);
    return isObject(start) ? start : {};
  } catch {
    // The form meets the same fault in the schema, and names it.
    return {};
  }
}

/** What to call a variant of a union: its title, the constant that tells it apart, or its type. */
export function variantTitle({ title, properties = {}, type }: RJSFSchema): string | undefined {
  const tag = Object.values(properties).find((member) => isObject(member) && "const" in member) as
    RJSFSchema | undefined;
  return title ?? tag?.const?.toString() ?? type?.toString();
}

/** A copy of `whole` with `value` at `path`. `undefined` takes a member out. */
export function withValue(whole: unknown, [key, ...path]: (string | number)[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(whole))
    return whole.map((item, index) => (index === key ? withValue(item, path, value) : item));
  const members = new Map(Object.entries(isObject(whole) ? whole : {}));
  members.set(String(key), withValue(members.get(String(key)), path, value));
  return Object.fromEntries([...members].filter(([, member]) => member !== undefined));
}
