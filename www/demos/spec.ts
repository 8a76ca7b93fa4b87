// A launch checklist, streamed as patches and drawn with the components below.
import { z } from "zod";
import { createSpecRenderer, schema } from "../../src/js/page/spec/index.js";
import { playScript, type Playing, type PlayOptions } from "./scripted.js";

const catalog = schema.createCatalog({
  components: {
    Card: { props: z.object({ title: z.string() }), slots: ["default"] },
    Stack: { props: z.object({ direction: z.enum(["row", "column"]) }), slots: ["default"] },
    Metric: { props: z.object({ label: z.string(), value: z.string() }) },
    Check: { props: z.object({ label: z.string(), checked: z.boolean() }) },
    Field: { props: z.object({ label: z.string(), value: z.string() }), events: ["submit"] },
    Button: { props: z.object({ label: z.string() }), events: ["press"] },
  },
  actions: { ask: { params: z.object({ text: z.string() }), description: "Sends a chat message" } },
});

const add = (path: string, value: unknown): string => JSON.stringify({ op: "add", path, value });
const element = (key: string, type: string, props: object, more?: object): string =>
  add(`/elements/${key}`, { type, props, ...more });
const task = (title: string, done: boolean): string => add("/state/tasks/-", { title, done });

const draft = { $state: "/draft" };
const trimmed = { $computed: "trim", args: { text: draft } };
const addTask = [
  { action: "setState", params: { statePath: "/tasks/-", value: { title: trimmed, done: false } } },
  { action: "setState", params: { statePath: "/draft", value: "" } },
];

const patches = [
  add("/root", "card"),
  element("card", "Card", { title: "Spring launch" }, { children: ["metrics", "tasks", "new", "ask"] }),
  element("metrics", "Stack", { direction: "row" }, { children: ["date", "waiting", "progress"] }),
  element("date", "Metric", { label: "Launch day", value: "14 April" }),
  element("waiting", "Metric", { label: "Waiting list", value: "2,480" }),
  add("/state/tasks", []),
  element("progress", "Metric", {
    label: "Done",
    value: { $computed: "progress", args: { tasks: { $state: "/tasks" } } },
  }),
  element("tasks", "Stack", { direction: "column" }, { repeat: { statePath: "/tasks" }, children: ["task"] }),
  element("task", "Check", { label: { $item: "title" }, checked: { $bindItem: "done" } }),
  task("Freeze the feature list", true),
  task("Record the walkthrough", true),
  task("Brief the support team", false),
  task("Schedule the announcement", false),
  add("/state/draft", ""),
  element("new", "Stack", { direction: "row" }, { children: ["draft"] }),
  element(
    "draft",
    "Field",
    { label: "Another task", value: { $bindState: "/draft" } },
    { on: { submit: addTask } },
  ),
  element(
    "ask",
    "Button",
    { label: "Ask what to do next" },
    { on: { press: { action: "ask", params: { text: "What should we do next for the spring launch?" } } } },
  ),
].join("\n");

const CSS = `
  :host { display: block; font-size: 14px; color: light-dark(#1a211f, #e7ecea); overflow-wrap: anywhere;
    --line: light-dark(#dfe2de, #2d3634); --accent: light-dark(#0f6b63, #6bd6c5) }
  section { display: grid; gap: 16px; padding: 20px; border: 1px solid var(--line); border-radius: 12px }
  strong { font-size: 18px; font-weight: 600 }
  .row, .column { display: flex; gap: 8px }
  .row { flex-wrap: wrap }
  .column { flex-direction: column }
  .metric { flex: 1 1 90px; display: grid; padding: 10px 14px; border-radius: 8px; background: light-dark(#eceeeb, #252c2b) }
  form { display: flex; flex: 1; gap: 8px; min-width: 0 }
  label { display: flex; gap: 8px; align-items: center }
  input, button { font: inherit; accent-color: var(--accent) }
  .field { flex: 1; min-width: 0; padding: 8px 10px; border: 1px solid var(--line); border-radius: 8px; background: none }
  button { flex: none; justify-self: start; padding: 8px 14px; border: 0; border-radius: 8px; cursor: pointer;
    background: var(--accent); color: light-dark(#ffffff, #06211d) }`;

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  members: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), members);
  made.append(...children);
  return made;
}

export async function play(container: HTMLElement, options: PlayOptions): Promise<Playing> {
  const holder = container.appendChild(make("div", {}));
  const root = holder.attachShadow({ mode: "open" });
  root.append(make("style", {}, CSS));
  const view = createSpecRenderer({
    container: root,
    catalog,
    components: {
      Card: ({ props }) => make("section", {}, make("strong", {}, props.title)),
      Stack: ({ props }) => make("div", { className: props.direction }),
      Metric: ({ props }) =>
        make("div", { className: "metric" }, props.label, make("strong", {}, props.value)),
      Button: ({ props, emit }) => make("button", { onclick: () => emit("press") }, props.label),
      Check({ setProp }) {
        const box = make("input", { type: "checkbox", onchange: () => setProp("checked", box.checked) });
        const text = new Text();
        return {
          element: make("label", {}, box, text),
          update: ({ label, checked }) => void ([text.data, box.checked] = [label, checked]),
        };
      },
      Field({ setProp, emit }) {
        const input = make("input", {
          className: "field",
          required: true,
          pattern: ".*\\S.*",
          title: "A task needs some text.",
          oninput: () => setProp("value", input.value),
        });
        const onsubmit = (event: Event): void => (event.preventDefault(), void emit("submit"));
        return {
          element: make("form", { onsubmit }, input, make("button", {}, "Add")),
          update: ({ label, value }) => Object.assign(input, { ariaLabel: label, placeholder: label, value }),
        };
      },
    },
    functions: {
      trim: ({ text }) => String(text).trim(),
      progress({ tasks }) {
        const list = tasks as { done: boolean }[];
        return `${list.filter(({ done }) => done).length} of ${list.length}`;
      },
    },
    actions: { ask: ({ text }) => options.onMessage(text) },
    onDiagnostic: options.onDiagnostic,
  });
  const setTheme = (theme: string): void => holder.style.setProperty("color-scheme", theme);
  setTheme(options.theme);
  const script = playScript(container, patches, view);
  return {
    setTheme,
    async close() {
      script.stop();
      view.close();
      holder.remove();
    },
  };
}
