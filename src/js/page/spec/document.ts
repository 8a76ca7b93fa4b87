import { applySpecPatch, getByPath, type JsonPatch, type Spec } from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import { keysOf, placeOf, type Place } from "./pointer.js";
import { isObject, pastLimit, problem, quote, type Report } from "./problems.js";

const OPERATIONS = ["add", "remove", "replace", "move", "copy", "test"];
const SPEC_PATH = /^\/(root$|(elements|state)(\/|$))/;
const PROTOTYPE_PATH = /(^|[/{])(__proto__|constructor\/prototype)($|[/}])/;
const HOLDS_PATH = /^(\$(state|item|bindState|bindItem|template)|statePath)$/;
const HOLDS_TEMPLATE = /^(\$template|title|message)$/;
const MOST_UNCLOSED = 32;

/** json-render reads a template to its end for each `${` that is never closed. */
const isSlowTemplate = (text: string): boolean =>
  text.slice(text.lastIndexOf("}") + 1).split("${", MOST_UNCLOSED + 1).length > MOST_UNCLOSED;

const inState = (path: string): string => `/state/${path.replace(/^\//, "")}`;

const refusedPath = (path: string): Error =>
  problem("spec-path-refused", `${quote(path)} leads to a prototype, so it is not used.`);

/**
 * Serializes values, and throws once they pass `limit` together. It counts on the way, since a
 * small spec can name one large value many times.
 */
export function meter(limit: number): (value: unknown) => string {
  let used = 0;
  return (value) =>
    JSON.stringify(value, (key, member: unknown) => {
      used += key.length + (typeof member === "string" ? member.length : 0) + 2;
      if (used > limit) throw pastLimit("characters");
      return member;
    });
}

/** The characters that a member adds to the JSON of its container. */
function sizeAt({ container, key }: Place, value: unknown): number {
  if (value === undefined) return 0;
  return JSON.stringify(value).length + (Array.isArray(container) ? 1 : key.length + 4);
}

interface Listeners {
  report: Report;
  /** Gets the place of each write, as keys from the spec's root. */
  changed(keys: string[]): void;
}

/** The spec and its state. Everything that enters is copied, so it is plain JSON that nobody shares. */
export class SpecDocument {
  readonly spec: Spec;
  readonly #limit: number;
  readonly #listeners: Listeners;
  /** Characters of JSON in the spec as it stands. */
  #size: number;

  constructor(start: Partial<Spec>, limit: number, listeners: Listeners) {
    this.#limit = limit;
    this.#listeners = listeners;
    this.spec = { root: "", elements: {}, ...(this.#copy(start) as Partial<Spec>) };
    this.#size = JSON.stringify(this.spec).length;
  }

  get state(): JsonObject {
    if (!isObject(this.spec.state)) this.spec.state = {};
    return this.spec.state;
  }

  apply(patch: JsonPatch): void {
    const { op, path, from = "" } = patch;
    const paths = op === "move" || op === "copy" ? [path, from] : [path];
    for (const each of paths) if (PROTOTYPE_PATH.test(each)) throw refusedPath(each);
    const needsValue = op === "add" || op === "replace";
    const isWhole = paths.every((each) => SPEC_PATH.test(each)) && !(needsValue && patch.value === undefined);
    if (!OPERATIONS.includes(op) || !isWhole) {
      throw problem("spec-patch-invalid", `The patch for ${quote(path)} lacks a usable op, path or value.`);
    }
    if (op === "test") return void applySpecPatch(this.spec, patch);
    if (op === "remove") return this.#write(op, path);
    // json-render's own copy shares the value, which lets a spec come to contain itself.
    const value = this.#copy(needsValue ? patch.value : getByPath(this.spec, from), keysOf(path).at(-1));
    if (op === "move") this.#write("remove", from);
    this.#write(op === "replace" ? op : "add", path, value);
  }

  getState(path: string): unknown {
    return structuredClone(getByPath(this.state, path));
  }

  setState(path: string, value: unknown): void {
    if (PROTOTYPE_PATH.test(path)) throw refusedPath(path);
    this.spec.state = this.state;
    this.#write("replace", inState(path), this.#copy(value));
  }

  removeState(path: string): void {
    if (PROTOTYPE_PATH.test(path)) throw refusedPath(path);
    this.#write("remove", inState(path));
  }

  /** Measures only what the write adds and takes away. */
  #write(op: "add" | "replace" | "remove", path: string, value?: unknown): void {
    const place = placeOf(this.spec, keysOf(path));
    const { container, key, keys } = place;
    const memberOf = (): unknown => (Object.hasOwn(container, key) ? container[key] : undefined);
    const countOf = (): number => (Array.isArray(container) ? container.length : 0);
    const countBefore = countOf();
    const lost = op === "add" && Array.isArray(container) ? 0 : sizeAt(place, memberOf());
    const growth = sizeAt(place, value) - lost;
    if (growth > 0 && this.#size + growth > this.#limit) throw pastLimit("characters");

    const before = memberOf();
    applySpecPatch(this.spec, { op, path, value });
    const added = countOf() - countBefore;
    this.#size += (added < 0 ? 0 : sizeAt(place, memberOf())) - (added > 0 ? 0 : sizeAt(place, before));
    const movesItems = added !== 0 && Number(key) < Math.min(countBefore, countOf());
    this.#listeners.changed(movesItems ? keys.slice(0, -1) : keys);
  }

  /** `name` is the key that the value will have. */
  #copy(value: unknown, name = ""): unknown {
    if (value === undefined) return undefined;
    const { report } = this.#listeners;
    return JSON.parse(meter(this.#limit)(value), (key, member: unknown) => {
      if (PROTOTYPE_PATH.test(key)) return report(refusedPath(key));
      if (typeof member === "string" && HOLDS_TEMPLATE.test(key || name) && isSlowTemplate(member)) {
        report(
          problem(
            "spec-template-invalid",
            `${quote(member)} opens many \${ and closes none, so it is left out.`,
          ),
        );
        return "";
      }
      // Such a read finds nothing, and setState refuses such a write.
      if (typeof member === "string" && HOLDS_PATH.test(key) && PROTOTYPE_PATH.test(member)) {
        report(refusedPath(member));
      }
      return member;
    });
  }
}
