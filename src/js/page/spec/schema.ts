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
      {
        name: "pushState",
        description: "Appends to an array in the state. Params: { statePath, value, clearStatePath? }",
      },
      {
        name: "removeState",
        description: "Removes an item from an array in the state. Params: { statePath, index }",
      },
    ],
    defaultRules: ["Use only the actions under AVAILABLE ACTIONS."],
  },
);
