// A host with a small catalog. `start` makes a renderer and records what it tells the host.
import { z } from "zod";
import { createSpecRenderer, schema } from "../../../dist/spec.js";

export const catalog = schema.createCatalog({
  components: {
    Box: { props: z.object({}), slots: ["default", "footer"] },
    Text: { props: z.object({ text: z.string() }) },
    Field: { props: z.object({ value: z.string().max(5), checks: z.any().optional() }) },
    Note: { props: z.object({ value: z.string(), checks: z.any() }) },
    Button: { props: z.object({ id: z.string() }), events: ["press"] },
    Broken: { props: z.object({}) },
  },
  actions: {
    save: { params: z.object({ name: z.string() }) },
    fail: {},
    unhandled: {},
  },
});

const make = (tag, members) => Object.assign(document.createElement(tag), members);

const components = {
  Box() {
    const [element, body, footer] = [make("section"), make("div"), make("footer")];
    element.append(body, footer);
    return { element, slots: { default: body, footer }, dispose: () => window.disposed++ };
  },
  Text: ({ props }) => make("p", { textContent: props.text }),
  Field({ setProp, check }) {
    const element = make("input", { oninput: () => setProp("value", element.value) });
    return { element, update: ({ value }) => Object.assign(element, { value, title: check().join() }) };
  },
  Note: ({ check }) => make("p", { textContent: check().join() }),
  Button: ({ props, emit }) =>
    make("button", { id: props.id, textContent: "go", onclick: () => emit("press") }),
  Broken() {
    throw new Error("secret");
  },
};

Object.assign(window, {
  catalog,
  texts: () => [...document.querySelectorAll("#chat p")].map((p) => p.textContent),
  start(options) {
    window.view?.close();
    Object.assign(window, { codes: [], saved: [], disposed: 0 });
    window.view = createSpecRenderer({
      container: document.querySelector("#chat"),
      catalog,
      components,
      actions: {
        save: (params) => window.saved.push(params),
        fail: () => Promise.reject(new Error("out of stock")),
      },
      functions: { shout: ({ text }) => text.toUpperCase() },
      onDiagnostic: ({ code }) => window.codes.push(code),
      ...options,
    });
    return window.view;
  },
});
