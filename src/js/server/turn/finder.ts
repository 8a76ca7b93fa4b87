// OpenAI takes 128 tools. Past that the model gets one more, which finds any of the others and has it offered.
import type { PromptMessage, ToolDefinition } from "./types.js";

const MOST_TOOLS = 128;
const MOST_FOUND_AT_ONCE = 8;
const MOST_FOUND = 64;
const MOST_NAMES_CHARACTERS = 4000;

const FINDER = "find__tools";

/** Nothing, if all of these can be offered. */
export function finderFor(tools: ToolDefinition[]): ToolDefinition | undefined {
  if (tools.length <= MOST_TOOLS) return undefined;
  const names = tools.slice(MOST_TOOLS - 1).map(({ name }) => name);
  let name = FINDER;
  while (tools.some((tool) => tool.name === name)) name += "_";
  return {
    name,
    description: `There are more tools than you were given. This finds them, and you can then call them. Among them: ${names.join(", ").slice(0, MOST_NAMES_CHARACTERS)}`,
    schema: {
      type: "object",
      properties: { query: { type: "string", description: "A tool's name, or words for what it does" } },
      required: ["query"],
    },
  };
}

/** The finder's result: a line for each tool, which starts with its name. */
export function find(tools: ToolDefinition[], input: unknown): string {
  const query = String(Object(input).query ?? "").slice(0, 500);
  const words = query
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const scoreOf = ({ name, description = "" }: ToolDefinition): number =>
    words.reduce((score, word) => {
      const inName = name.toLowerCase().endsWith(word) ? 10 : 3 * Number(name.toLowerCase().includes(word));
      return score + inName + Number(description.toLowerCase().includes(word));
    }, 0);
  const found = tools
    .map((tool) => ({ tool, score: scoreOf(tool) }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, MOST_FOUND_AT_ONCE);
  const lines = found.map(
    ({ tool }) => `${tool.name}: ${(tool.description ?? "").slice(0, 150).replace(/\s+/g, " ")}`,
  );
  return lines.join("\n") || "No tool matches.";
}

/** The tools to offer after these messages: those found last, and then the first of the rest. */
export function offered(
  tools: ToolDefinition[],
  finder: ToolDefinition | undefined,
  messages: PromptMessage[],
): ToolDefinition[] {
  if (!finder) return tools;
  const known = new Set(tools.map(({ name }) => name));
  const found = messages
    .flatMap(({ content }) => content)
    .flatMap((part) =>
      part.type === "tool-result" && part.toolName === finder.name
        ? String(part.output.value).split("\n")
        : [],
    )
    .map((line) => line.split(":")[0] ?? "")
    .filter((name) => known.has(name));
  const chosen = new Set([...new Set([...found.slice(-MOST_FOUND), ...known])].slice(0, MOST_TOOLS - 1));
  return [...tools.filter(({ name }) => chosen.has(name)), finder];
}
