import { defineSchema } from "@json-render/core";

/** json-render's flat format. `schema.createCatalog` makes a catalog, and its `prompt()` teaches it. */
export const schema = defineSchema(
  (s) => ({
    spec: s.object({
      root: s.string(),
      elements: s.record(
        s.object({
          type: s.ref("catalog.components"),
          props: s.propsOf("catalog.components"),
          children: { ...s.array(s.string()), ...s.optional() },
          slots: { ...s.record(s.array(s.string())), ...s.optional() },
          visible: { ...s.any(), ...s.optional() },
          repeat: { ...s.any(), ...s.optional() },
          on: { ...s.any(), ...s.optional() },
          watch: { ...s.any(), ...s.optional() },
        }),
      ),
      state: { ...s.any(), ...s.optional() },
    }),
    catalog: s.object({
      components: s.map({
        props: s.zod(),
        slots: s.array(s.string()),
        events: s.array(s.string()),
        description: s.string(),
        example: s.any(),
      }),
      actions: s.map({ params: s.zod(), description: s.string() }),
    }),
  }),
  {
    builtInActions: [
      { name: "setState", description: "Writes a value into the state. Params: { statePath, value }" },
    ],
    // The stock prompt describes actions that are built into json-render's own renderers.
    defaultRules: [
      'Use only the actions under AVAILABLE ACTIONS. pushState and removeState do not exist unless they are listed there, and "$id" has no special meaning. To append to an array, call setState with a statePath that ends in "/-".',
    ],
  },
);
