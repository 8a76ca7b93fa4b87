// A turn's tools in the AI SDK's form.
import * as ai from "ai";
import { unknownOptions } from "../../shared/options.js";
import { QUESTION } from "../../shared/tool-output.js";
import { newCallId } from "../call-record.js";
import type { Seen } from "../store/change.js";
import { newStep, recordIdOf, ServerTool } from "../turn/server-tool.js";
import { type Servers, Toolbox, type ToolboxOptions } from "../turn/toolbox.js";
import type { OfferedTool } from "../turn/widget-tools.js";
import { approvalOf, rememberStep, stepOf } from "./approvals.js";
import { checkVersion } from "./version.js";

export type AiToolsOptions = ToolboxOptions;
type AiTool = ai.ToolSet[string];

/** On a tool set, for `aiMessages`. The SDK ignores a symbol, and a spread keeps it. */
export const TOOLBOX = Symbol.for("casement.1.toolbox");
export type BoxedTools = ai.ToolSet & { [TOOLBOX]?: Toolbox };

/** What the tools of `aiTurn` need to know of it, and tell it. */
export interface TurnListener {
  takesQuestionsOf(tool: ServerTool): boolean;
  onStart(toolCallId: string): void;
  onAsked(): void;
}

function describe(tool: OfferedTool) {
  return {
    title: tool.title,
    description: tool.description,
    inputSchema: ai.jsonSchema(tool.schema, {
      validate: (value) => ({ success: true, value: tool.restore(value) }),
    }),
    metadata: { casement: tool.origin },
    toModelOutput: ({ input, output }: { input: unknown; output: unknown }) => tool.forModel(input, output),
  };
}

function runnable(tool: ServerTool, turn: TurnListener | undefined): AiTool {
  /** The calls that the model has made and that have yet to run. */
  const made = new Map<string, { id: string; seen?: Seen }>();
  let step = newStep();
  const aiTool = ai.dynamicTool({
    ...describe(tool),
    metadata: { casement: { ...tool.origin, step } },
    ...(tool.inside.needsApproval && { needsApproval: (input: unknown) => tool.needsApproval(input) }),
    async onInputAvailable({ toolCallId, input }) {
      const id = await recordIdOf(toolCallId, step);
      // A turn sees which calls need approval. Without one, any call may come back as approved.
      const [seen] = turn
        ? []
        : await Promise.all([tool.record(id, "make", input), rememberStep(tool, toolCallId, input, step)]);
      made.set(toolCallId, { id, seen });
    },
    async execute(input, { abortSignal: signal, toolCallId, messages }) {
      // Calls run once their step is complete, so any later one belongs to the next.
      step = newStep();
      Object.assign(aiTool, { metadata: { casement: { ...tool.origin, step } } });
      turn?.onStart(toolCallId);
      const approval = approvalOf(toolCallId, messages);
      const names = approval
        ? {
            id: await recordIdOf(toolCallId, approval.step ?? (await stepOf(tool, toolCallId, input))),
            isApproved: true,
          }
        : (made.get(toolCallId) ?? { id: newCallId() });
      made.delete(toolCallId);
      const output = await tool.run({
        input,
        signal,
        takesQuestions: turn?.takesQuestionsOf(tool),
        ...names,
        ...(approval
          ? { keyFrom: "approval", secret: approval.id }
          : { keyFrom: "metadata", secret: tool.origin.key }),
      });
      if (output[QUESTION]) turn?.onAsked();
      return output;
    },
  });
  return aiTool;
}

export function toolSetOf(toolbox: Toolbox, turn?: TurnListener): BoxedTools {
  const tools = [...toolbox.tools].map(([name, tool]) => [
    name,
    // A widget's tool has no `execute`, so the turn pauses and the page runs it.
    tool instanceof ServerTool ? runnable(tool, turn) : ai.dynamicTool(describe(tool) as never),
  ]);
  return { ...Object.fromEntries(tools), [TOOLBOX]: toolbox };
}

/** The model's tools, for `streamText` or `generateText`. With several hosts, each name starts with its host's key. */
export async function aiTools(servers: Servers, options: AiToolsOptions = {}): Promise<ai.ToolSet> {
  checkVersion();
  const toolbox = await Toolbox.open(servers, options);
  const known = ["waitMs", "resultCharacters", "widgetTools", "onError"] as const;
  for (const unknown of unknownOptions("aiTools", options, known)) reportOnce(unknown, toolbox);
  return toolSetOf(toolbox);
}

const reported = new Set<string>();

/** These functions are called for every turn. */
export function reportOnce(diagnostic: Parameters<Toolbox["report"]>[0], toolbox: Toolbox): void {
  if (!reported.has(diagnostic.message)) toolbox.report(diagnostic);
  reported.add(diagnostic.message);
}
