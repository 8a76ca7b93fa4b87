import { applySpecPatch, getByPath, setByPath, type JsonPatch, type Spec } from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import { isObject, pastLimit, problem, quote, type Report } from "./problems.js";

const OPERATIONS = ["add", "remove", "replace", "move", "copy", "test"];
const SPEC_PATH = /^\/(root$|(elements|state)(\/|$))/;
const PROTOTYPE_PATH = /(^|[/{])(__proto__|constructor\/prototype)($|[/}])/;
const HOLDS_PATH = /^(\$(state|item|bindState|bindItem|template)|statePath)$/;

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

/** The spec and its state. Everything that enters is copied, so it is plain JSON that nobody shares. */
export class SpecDocument {
  readonly spec: Spec;
  readonly #limit: number;
  readonly #report: Report;
  readonly #serialize: (value: unknown) => string;

  constructor(start: Partial<Spec>, limit: number, report: Report) {
    this.#limit = limit;
    this.#report = report;
    this.#serialize = meter(limit);
    this.spec = { root: "", elements: {}, ...(this.#copy(start) as Partial<Spec>) };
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
    // json-render's own copy shares the value, which lets a spec come to contain itself.
    const value = this.#copy(op === "copy" ? getByPath(this.spec, from) : patch.value);
    applySpecPatch(this.spec, { op: op === "copy" ? "add" : op, path, from, value });
  }

  getState(path: string): unknown {
    return structuredClone(getByPath(this.state, path));
  }

  setState(path: string, value: unknown): void {
    if (PROTOTYPE_PATH.test(path)) throw refusedPath(path);
    // Typing rewrites one value without end, so a write is measured with the state, not added up.
    const serialize = meter(this.#limit);
    if (typeof value === "object") serialize(this.state);
    setByPath(this.state, path, this.#copy(value, serialize));
  }

  #copy(value: unknown, serialize = this.#serialize): unknown {
    if (value === undefined) return undefined;
    return JSON.parse(serialize(value), (key, member: unknown) => {
      if (PROTOTYPE_PATH.test(key)) return this.#report(refusedPath(key));
      // Such a read finds nothing, and setState refuses such a write.
      if (typeof member === "string" && HOLDS_PATH.test(key) && PROTOTYPE_PATH.test(member)) {
        this.#report(refusedPath(member));
      }
      return member;
    });
  }
}
