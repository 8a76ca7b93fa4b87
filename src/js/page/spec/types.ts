import type {
  ActionConfirm,
  Catalog,
  ComputedFunction,
  InferActionParams,
  InferCatalogActions,
  InferCatalogComponents,
  InferComponentProps,
  JsonPatch,
  Spec,
} from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";

export interface ComponentContext<Props = JsonObject> {
  /** Resolved, and accepted by the catalog's schema. */
  props: Props;
  /** Runs the actions that the spec binds to this event. */
  emit(event: string): Promise<void>;
  /** Writes to the state that a prop is bound to. Does nothing if the prop is not bound. */
  setProp<Name extends keyof Props & string>(name: Name, value: Props[Name]): void;
  /** The messages of the `checks` prop that the bound value fails. */
  check(): string[];
}

export interface ComponentView<Props = JsonObject> {
  element: Element;
  /** Where children go, by slot name. `default` is `element` unless it is given. */
  slots?: Record<string, Element>;
  /** Called with the first props and on each change. Without it, a change builds the component anew. */
  update?(props: Props): void;
  dispose?(): void;
}

export type Component<Props = JsonObject> = (
  context: ComponentContext<Props>,
) => Element | ComponentView<Props>;

export interface ActionContext {
  getState(path: string): unknown;
  setState(path: string, value: unknown): void;
}

export type Action<Params = JsonObject> = (params: Params, context: ActionContext) => unknown;

type Params<C extends Catalog, Name extends keyof InferCatalogActions<C>> = [
  InferActionParams<C, Name>,
] extends [never]
  ? JsonObject
  : InferActionParams<C, Name>;

export interface SpecLimits {
  /** Characters of JSON in the spec as it stands, and in the props that are shown. */
  characters: number;
  /** Elements that are shown, counting each repetition. */
  elements: number;
  depth: number;
  /** Actions that one event may set off, through `watch` and `onSuccess` too. */
  actions: number;
}

export interface SpecOptions<C extends Catalog = Catalog> {
  container: Element | ShadowRoot;
  catalog: C;
  components: { [Name in keyof InferCatalogComponents<C>]: Component<InferComponentProps<C, Name>> };
  actions?: { [Name in keyof InferCatalogActions<C>]?: Action<Params<C, Name>> };
  /** What `$computed` may call. */
  functions?: Record<string, ComputedFunction>;
  /** The state before the first patch. It is copied. */
  state?: JsonObject;
  limits?: Partial<SpecLimits>;
  /** Asks about an action that has `confirm`. Default: `window.confirm`. */
  onConfirm?(question: ActionConfirm): boolean | Promise<boolean>;
  /** After a write by the user or an action. */
  onStateChange?(path: string, value: unknown): unknown;
  /** Default: `console.warn`. */
  onDiagnostic?(diagnostic: Diagnostic): unknown;
}

/** The options, once the catalog's own types have done their job. */
export interface Settings extends Omit<SpecOptions, "catalog" | "components" | "actions" | "limits"> {
  catalog: {
    components: Record<string, { props?: Validator }>;
    actions?: Record<string, { params?: Validator }>;
  };
  components: Record<string, Component>;
  actions?: Record<string, Action>;
  limits: SpecLimits;
}

/** The part of a Zod schema that is used. */
export interface Validator {
  safeParse(
    value: unknown,
  ): { success: true; data: JsonObject } | { success: false; error: { issues: Issue[] } };
}

export interface Issue {
  path: PropertyKey[];
  message: string;
}

export interface SpecRenderer {
  /** A copy of the spec so far, with its present state. */
  readonly spec: Spec;
  readonly diagnostics: readonly Diagnostic[];
  /** Takes JSON Lines of patches, cut anywhere. Prose and code fences between them are skipped. */
  write(chunk: string): void;
  patch(patch: JsonPatch): void;
  /** Renders now, and reports what is still missing. A later `write` starts an edit. */
  end(): readonly Diagnostic[];
  /** Shows a whole spec in place of the present one. */
  replace(spec: Spec): readonly Diagnostic[];
  setState(path: string, value: unknown): void;
  close(): void;
}
