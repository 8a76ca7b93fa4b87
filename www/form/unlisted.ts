// Members of the arguments that have no field: a renamed one, or one whose `if` no longer holds.
import type { SchemaUtilsType } from "@rjsf/utils";
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";
import { isObject } from "../state/json.js";
import { schemaOf, type Shape, shapeOf, takesAnyName, utilsFor, withValue } from "./schema.js";

type Path = (string | number)[];

/** Every shape that `value` may have. A member of any variant of a union counts as listed. */
function shapesOf(schemas: unknown[], value: unknown, utils: SchemaUtilsType): Shape[] {
  const shapes = schemas.map((schema) => shapeOf(schema, utils, value));
  const variants = shapes.flatMap(({ kind, variants }) => (kind === "union" ? variants : []));
  return variants.length > 0 ? [...shapes, ...shapesOf(variants, value, utils)] : shapes;
}

function search(schemas: unknown[], value: unknown, path: Path, utils: SchemaUtilsType): Path[] {
  if (typeof value !== "object" || value === null) return [];
  const shapes = shapesOf(schemas, value, utils);
  const hasFields = shapes.some(({ kind }) => kind === (isObject(value) ? "object" : "list"));
  // Any other value is shown whole, as JSON.
  if (path.length > 0 && (!hasFields || shapes.some(({ kind }) => kind === "json"))) return [];
  return Object.entries(value).flatMap(([key, member]) => {
    const own = shapes.flatMap(({ schema: { properties = {}, items } }): unknown[] =>
      isObject(value) ? (Object.hasOwn(properties, key) ? [properties[key]] : []) : items ? [items] : [],
    );
    const at = [...path, isObject(value) ? key : Number(key)];
    if (own.length > 0) return search(own, member, at, utils);
    return shapes.some(({ schema }) => takesAnyName(schema)) ? [] : [at];
  });
}

/** The path of each, as JSON. */
export function unlistedIn(tool: Tool, value: JsonObject): string[] {
  try {
    return search([schemaOf(tool)], value, [], utilsFor(schemaOf(tool))).map((path) => JSON.stringify(path));
  } catch {
    // The form meets the same fault in the schema, and names it.
    return [];
  }
}

/** `extras` are those that the user wrote in the JSON view, on purpose. */
export function withoutUnlisted(tool: Tool, value: JsonObject, extras: string[] = []): JsonObject {
  const dropped = unlistedIn(tool, value).filter((path) => !extras.includes(path));
  return dropped.reduce((rest, path) => withValue(rest, JSON.parse(path), undefined) as JsonObject, value);
}
