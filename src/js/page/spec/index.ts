// Spec mode: the model writes data that picks from the host's components. No frame, no wasm.
import type { Catalog, JsonPatch, Spec } from "@json-render/core";
import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { misuse, tell } from "../embedder.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { ActionRun } from "./actions.js";
import { SpecDocument } from "./document.js";
import { isObject, own, pastLimit, problem, quote, type Report } from "./problems.js";
import { Tree } from "./tree.js";
import type { Settings, SpecLimits, SpecOptions, SpecRenderer } from "./types.js";

export { schema } from "./schema.js";
export type {
  Action,
  ActionContext,
  Component,
  ComponentContext,
  ComponentView,
  SpecLimits,
  SpecOptions,
  SpecRenderer,
} from "./types.js";

const DEFAULT_LIMITS: SpecLimits = { characters: 4_000_000, elements: 10_000, depth: 100, actions: 100 };
const OPTIONS = [
  "container",
  "catalog",
  "components",
  "actions",
  "functions",
  "state",
  "limits",
  "onConfirm",
  "onStateChange",
  "onDiagnostic",
] as const;
const MOST_DIAGNOSTICS = 100;

function readOptions(options: SpecOptions): Settings {
  const catalog = options?.catalog?.data as Settings["catalog"] | undefined;
  if (!options?.container?.appendChild) throw misuse("container", "an element or a shadow root");
  if (!isObject(catalog?.components)) throw misuse("catalog", "a json-render catalog with components");
  const settings = { ...options, catalog, limits: { ...DEFAULT_LIMITS, ...options.limits } } as Settings;
  for (const name of Object.keys(catalog.components)) {
    if (typeof own(settings.components, name) !== "function")
      throw misuse(`components.${name}`, "a function");
  }
  for (const [name, limit] of Object.entries(settings.limits)) {
    if (!(name in DEFAULT_LIMITS && limit >= 0)) throw misuse(`limits.${name}`, "a known limit, from 0 up");
  }
  return settings;
}

export function createSpecRenderer<C extends Catalog>(options: SpecOptions<C>): SpecRenderer {
  const settings = readOptions(options as unknown as SpecOptions);
  const { limits, onStateChange, onDiagnostic = warn } = settings;
  const diagnostics = new Map<string, Diagnostic>();
  let unfinishedLine = "";
  let isComplete = false;
  let isClosed = false;
  let isStale = false;
  let frame = 0;

  const report: Report = (thrown, otherwise) => {
    const { code, message, hint } = thrown instanceof CasementError ? thrown : (otherwise as CasementError);
    if (isClosed || diagnostics.has(message) || diagnostics.size >= MOST_DIAGNOSTICS) return;
    diagnostics.set(message, { code, message, hint });
    tell(() => onDiagnostic({ code, message, hint }));
  };
  const listeners = { report, changed: (keys: string[]) => tree.changed(keys) };
  let document = new SpecDocument({ state: settings.state }, limits.characters, listeners);
  for (const found of unknownOptions("createSpecRenderer", options, OPTIONS)) tell(() => onDiagnostic(found));

  const startRun = (): ActionRun =>
    new ActionRun(settings, {
      document: () => document,
      watchers: () => tree.watchers,
      changed(path) {
        if (isClosed) return;
        isStale = true;
        queueMicrotask(() => isStale && render());
        tell(() => onStateChange?.(path, document.getState(path)));
      },
      report,
    });

  function setState(path: string, value: unknown): void {
    try {
      startRun().setState(path, value);
    } catch (error) {
      report(error, problem("spec-patch-invalid", `The state at ${quote(path)} cannot be written.`));
    }
  }

  const tree = new Tree(settings, {
    run: (bindings, scope) => startRun().run(bindings, scope),
    setState,
    report,
  });

  function render(): void {
    cancelAnimationFrame(frame);
    frame = 0;
    isStale = false;
    if (!isClosed) tree.render(document, isComplete);
  }

  function apply(read: () => JsonPatch, text: unknown): void {
    try {
      document.apply(read());
    } catch (error) {
      report(error, problem("spec-patch-invalid", `The patch ${quote(text)} cannot be applied.`));
    }
    frame ||= requestAnimationFrame(render);
  }

  function takeLine(line: string): void {
    const text = line.trim();
    if (text.startsWith("{")) apply(() => JSON.parse(text), text);
  }

  /** Problems of the spec before an edit would only mislead whoever repairs the edit. */
  function beginEdit(): void {
    if (isComplete) diagnostics.clear();
    isComplete = false;
  }

  function end(): Diagnostic[] {
    takeLine(unfinishedLine);
    unfinishedLine = "";
    isComplete = true;
    tree.changed([]);
    render();
    return [...diagnostics.values()];
  }

  return {
    get spec() {
      return structuredClone(document.spec);
    },
    get diagnostics() {
      return [...diagnostics.values()];
    },
    write(chunk) {
      if (typeof chunk !== "string") throw misuse("A chunk", "a string");
      beginEdit();
      const lines = chunk.split("\n");
      lines[0] = unfinishedLine + lines[0];
      unfinishedLine = lines.pop() ?? "";
      lines.forEach(takeLine);
      if (unfinishedLine.length > limits.characters) {
        report(pastLimit("characters"));
        // Stands for the start of the line, so that its rest is skipped as prose.
        unfinishedLine = "…";
      }
    },
    patch(patch) {
      beginEdit();
      apply(() => patch, patch?.path);
    },
    end,
    replace(spec: Spec) {
      if (!isObject(spec)) throw misuse("A spec", "an object");
      diagnostics.clear();
      unfinishedLine = "";
      try {
        document = new SpecDocument(
          { ...spec, state: { ...settings.state, ...spec.state } },
          limits.characters,
          listeners,
        );
      } catch (error) {
        report(error, problem("spec-patch-invalid", "The spec is not JSON, so the last one stays."));
      }
      return end();
    },
    setState,
    close() {
      isClosed = true;
      cancelAnimationFrame(frame);
      tree.clear();
    },
  };
}
