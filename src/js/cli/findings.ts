// Has the Rust core judge a server's declarations, once for each host that the report speaks of.
import { checkTools } from "#server-core";
import { mcpUi, openai } from "../page/dialects/index.js";
import type { HostOptions } from "../shared/types/host.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { explain } from "./explain.js";
import { PRESETS } from "./presets.js";

export const CHECKED_PRESETS = ["strict", "inspector", "claude"] as const;
type CheckedPreset = (typeof CHECKED_PRESETS)[number];

export interface ToolReport {
  name: string;
  /** The URI of its widget, if that could be read. */
  widget?: string;
  errors: Diagnostic[];
  warnings: Diagnostic[];
  refusals: Record<CheckedPreset, Diagnostic[]>;
}

interface Checked {
  name: string;
  uri?: string;
  findings: { severity: "error" | "warning" | "refusal"; error: unknown }[];
}

const having = (severity: string, tool: Checked | undefined): Diagnostic[] =>
  (tool?.findings ?? [])
    .filter((finding) => finding.severity === severity)
    .map(({ error }) => explain(error));

const onlyInDialect = (dialect: string): Diagnostic => ({
  code: "dialect-only",
  message: `Only a host with the ${dialect} dialect shows this widget.`,
  hint: "For other hosts, set _meta.ui.resourceUri, type the resource text/html;profile=mcp-app, and speak MCP Apps in it.",
});

export async function findProblems(base: Pick<HostOptions, "hostInfo" | "client">): Promise<ToolReport[]> {
  async function judge(options: Partial<HostOptions>): Promise<Map<string, Checked>> {
    const tools: Checked[] = await checkTools({ ...base, ...options });
    return new Map(tools.map((tool) => [tool.name, tool]));
  }
  const plain = await judge({});
  const withOpenai = await judge({ dialects: [openai] });
  const dialects = [openai, mcpUi];
  const strict = await judge({ dialects });
  const inspector = await judge({ dialects, policy: PRESETS.inspector.policy });
  const claude = await judge({ dialects, policy: PRESETS.claude.policy });

  return [...strict].map(([name, tool]) => {
    const needsDialect = tool.uri !== undefined && plain.get(name)?.uri === undefined;
    // A tool that claims to be an MCP App must be one, even if a dialect would rescue it.
    const errors = [...having("error", plain.get(name)), ...having("error", tool)];
    const dialect = withOpenai.get(name)?.uri ? "openai" : "mcpUi";
    return {
      name,
      widget: tool.uri,
      errors: [...new Map(errors.map((error) => [error.message, error])).values()],
      warnings: [...having("warning", tool), ...(needsDialect ? [onlyInDialect(dialect)] : [])],
      refusals: {
        strict: having("refusal", tool),
        inspector: having("refusal", inspector.get(name)),
        claude: having("refusal", claude.get(name)),
      },
    };
  });
}
