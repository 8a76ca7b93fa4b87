// Stands in for a model, so that the example runs with no key. A real product has no need of this file.
import type { LanguageModel } from "ai";
import { simulateReadableStream } from "ai";

type Model = Extract<LanguageModel, { specificationVersion: "v4" }>;
type Call = Parameters<Model["doStream"]>[0];
type Chunk =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;

const SCENE = `const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, width / height, 0.1, 100);
camera.position.z = 5;
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
renderer.setSize(width, height);
const shape = new THREE.TorusKnotGeometry(1, 0.32, 120, 16);
const knot = new THREE.Mesh(shape, new THREE.MeshNormalMaterial());
scene.add(knot);
const controls = new OrbitControls(camera, canvas);
controls.addEventListener("change", () => renderer.render(scene, camera));
renderer.render(scene, camera);`;

const SCRIPT = [
  { cue: /budget/i, tool: "get-budget-data", input: {} },
  { cue: /handbook|pdf/i, tool: "display_pdf", input: { url: "file://examples/chat/server/handbook.pdf" } },
  { cue: /3d|knot/i, tool: "show_threejs_scene", input: { height: 320, code: SCENE } },
  { cue: /machine|system/i, tool: "get-system-info", input: {} },
  { cue: /retention|cohort/i, tool: "get-cohort-data", input: { cohortCount: 8 } },
  { cue: /\btime\b/i, tool: "get-time", input: {} },
];

/** For the tools of open widgets. `history` is the conversation as JSON. */
const IN_WIDGETS: { cue: RegExp; tool: string; input(found: string[], history: string): object }[] = [
  {
    cue: /(marketing|engineering|operations|sales)\D+(\d+)/i,
    tool: "set-allocation",
    input: ([, name = "", percent]) => ({ categoryId: name.toLowerCase(), percent: Number(percent) }),
  },
  { cue: /split|allocat|read the budget/i, tool: "get-allocations", input: () => ({}) },
  {
    cue: /page (\d+)/i,
    tool: "interact",
    input: ([, page], history) => ({
      action: "navigate",
      page: Number(page),
      viewUUID: history.match(/(?<=viewUUID\W+)[\da-f-]{36}/g)?.at(-1),
    }),
  },
];

const pieces = (text: string): string[] => text.match(/[^]{1,8}/g) ?? [];

function finish(unified: "stop" | "tool-calls"): Chunk {
  const inputTokens = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 };
  const outputTokens = { total: 0, text: 0, reasoning: 0 };
  return { type: "finish", finishReason: { unified, raw: unified }, usage: { inputTokens, outputTokens } };
}

const say = (text: string): Chunk[] => [
  { type: "text-start", id: "text" },
  ...pieces(text).map((delta): Chunk => ({ type: "text-delta", id: "text", delta })),
  { type: "text-end", id: "text" },
  finish("stop"),
];

function call(toolName: string, value: object): Chunk[] {
  const [id, input] = [crypto.randomUUID(), JSON.stringify(value)];
  return [
    { type: "tool-input-start", id, toolName },
    ...pieces(input).map((delta): Chunk => ({ type: "tool-input-delta", id, delta })),
    { type: "tool-input-end", id },
    { type: "tool-call", toolCallId: id, toolName, input },
    finish("tool-calls"),
  ];
}

function reply({ prompt, tools = [] }: Call): Chunk[] {
  const last = prompt.at(-1);
  if (last?.role === "tool" && /"toolName":"widget_/.test(JSON.stringify(last))) return say("That is done.");
  if (last?.role !== "user") return say("Here you are.");
  const said = last.content.findLast((part) => part.type === "text")?.text ?? "";
  const named = tools.find(({ name }) => said.split(/\s+/).includes(name.replace(/^.*?__/, "")));
  if (named) return call(named.name, {});
  for (const { cue, tool, input } of IN_WIDGETS) {
    const [found, own] = [
      cue.exec(said),
      tools.findLast(({ name }) => name.replace(/^widget_\w{8}_\w{16}_/, "") === tool),
    ];
    if (found && own) return call(own.name, input(found, JSON.stringify(prompt)));
  }
  const line = SCRIPT.find(({ cue }) => cue.test(said));
  const tool = line && tools.find(({ name }) => name.endsWith(`__${line.tool}`));
  if (tool) return call(tool.name, line.input);
  return say(
    `You said “${said}”. I only follow a script: ask for a budget, the handbook, a 3D knot, this machine, retention or the time, or name a tool. In an open budget, try “move marketing to 40%” or “what is the split?”, and in the handbook “go to page 3”.`,
  );
}

export const scriptedModel: Model = {
  specificationVersion: "v4",
  provider: "example",
  modelId: "scripted",
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error("The scripted model only streams.")),
  doStream: async (options) => ({
    stream: simulateReadableStream({ chunks: reply(options), chunkDelayInMs: 60 }),
  }),
};
