// What a caller can learn of tools, and which it can run.
import { randomUUID } from "node:crypto";
import type { Tool } from "../../shared/types/mcp.js";
import { failed, type Outcome, passed, type Rule, type Subject, unchecked } from "./rule.js";
import { widgetUriOf } from "../../shared/widget-uri.js";

function isClosed(tool: Tool): boolean {
  const { visibility } = Object(tool._meta?.ui);
  return Array.isArray(visibility) && !visibility.includes("app");
}

export const toolList: Rule = async ({ tools }) => {
  const saysTooMuch = (tool: Tool): boolean =>
    !widgetUriOf(tool) || !!tool.description || Object.keys(Object(tool.inputSchema?.properties)).length > 0;
  const names = tools.filter((tool) => isClosed(tool) && saysTooMuch(tool)).map(({ name }) => name);
  const hint = "Leave such a tool out. If it has a widget, give only its name, its title and _meta.ui.";
  return [
    names.length > 0
      ? failed(
          "route-tool-listed",
          `The list describes tools that are closed to widgets: ${names.join(", ")}.`,
          hint,
        )
      : passed("route-tool-listed", "The list describes no tool that is closed to widgets."),
  ];
};

async function closedCall({ probe }: Subject, name: string, kind: string): Promise<Outcome> {
  const { result } = await probe.ask("tools/call", { name, arguments: {} });
  const hint =
    "Look the tool up in the server's list, and answer with an error unless it is open to widgets.";
  return result
    ? failed("route-tool-run", `The route passed on a call of ${name}, which is ${kind}.`, hint)
    : passed("route-tool-run", `A call of ${name}, which is ${kind}, is refused.`);
}

/** Only a tool that answers with the request that it got can show what was passed on. */
async function judgedMembers({ probe }: Subject, name: string): Promise<Outcome> {
  const marker = randomUUID();
  const { result, status } = await probe.ask("tools/call", {
    name,
    arguments: {},
    requestState: marker,
    extra: marker,
  });
  const text = JSON.stringify(result ?? {}).replaceAll("\\", "");
  if (text.includes(marker)) {
    const hint = "Build the server's request from the name and the arguments that you checked.";
    return failed("route-members", `Members that nobody judged reached ${name}.`, hint);
  }
  if (/"arguments": ?\{\}/.test(text)) return passed("route-members", `Only judged members reached ${name}.`);
  const why = result ? "does not answer with the request that it got" : `gave no result (status ${status})`;
  const hint = "Name a --safe-tool that takes no arguments and answers with its request's params.";
  return unchecked("route-members", `What reaches the server is not known, since ${name} ${why}.`, hint);
}

export const toolCalls: Rule = async (subject) => {
  const outcomes: Outcome[] = [];
  for (const name of subject.safeTools) {
    const tool = subject.tools.find((listed) => listed.name === name);
    if (tool && !isClosed(tool)) outcomes.push(await judgedMembers(subject, name));
    else
      outcomes.push(await closedCall(subject, name, tool ? "closed to widgets" : "not in the route's list"));
  }
  const untried = [
    unchecked(
      "route-tool-run",
      "No model-only or unlisted tool was tried.",
      "Name one that does no harm if it runs, with --safe-tool.",
    ),
    unchecked(
      "route-members",
      "No tool was called, so it is not known which members of a call reach the server.",
      "Name a --safe-tool that is open to widgets and answers with its request's params.",
    ),
  ];
  return [...outcomes, ...untried.filter(({ code }) => !outcomes.some((outcome) => outcome.code === code))];
};
