import type { ConsentStore } from "../../shared/types/consent.js";

export interface LocalStoreOptions {
  /** Starts each key. Default "casement:". */
  prefix?: string;
  /** Default `localStorage`. */
  storage?: Pick<Storage, "getItem" | "setItem" | "removeItem">;
}

function makeStore({ prefix = "casement:", storage }: LocalStoreOptions = {}): ConsentStore {
  // Not before it is needed: a server has none, and a browser that blocks it throws.
  const area = () => storage ?? localStorage;
  return {
    get: (key) => area().getItem(prefix + key),
    set: (key, value) => area().setItem(prefix + key, value),
    delete: (key) => area().removeItem(prefix + key),
  };
}

/** Keeps "always" answers in this browser. Call it to give options, or pass it as it is. */
export const localStore: typeof makeStore & ConsentStore = /* @__PURE__ */ Object.assign(
  (options?: LocalStoreOptions) => makeStore(options),
  /* @__PURE__ */ makeStore(),
);
