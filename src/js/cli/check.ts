import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import instantiate from "#server-core";
import type { Client, StandardSchemaV1 } from "@modelcontextprotocol/client";
import type { PlainClient } from "../shared/types/mcp.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { connectInEitherEra } from "./era.js";
import { explain } from "./explain.js";
import { CHECKED_PRESETS, findProblems, type ToolReport } from "./findings.js";
import { PRESETS } from "./presets.js";
import { count, entry } from "./report-text.js";
import { examineRoute, routeText } from "./route/check.js";
import { Probe } from "./route/probe.js";
import {
  Misuse,
  readHeaders,
  readTarget,
  readUrl,
  splitCommand,
  type Target,
  TARGET_OPTIONS,
} from "./target.js";
import { printable, type Upstream } from "./upstream.js";

/** The package's version, which the build fills in. */
declare const VERSION: string;
const hostInfo = { name: "Casement check", version: VERSION };

/** What `--json` prints. */
interface Report {
  version: 1;
  ok: boolean;
  /** Those that belong to no tool. */
  errors: Diagnostic[];
  tools: ToolReport[];
}

const AS_IT_CAME: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "casement", validate: (value) => ({ value }) },
};

/** Asks each question once, and leaves the answers as they came, so that the core sees their faults. */
function readOnly(client: Client): PlainClient {
  const answers = new Map<string, Promise<unknown>>();
  const asking = (method: string) => (params?: Record<string, unknown>) => {
    const key = JSON.stringify([method, params]);
    if (!answers.has(key)) answers.set(key, client.request({ method, params }, AS_IT_CAME));
    return answers.get(key);
  };
  return {
    listTools: asking("tools/list"),
    listResources: asking("resources/list"),
    readResource: asking("resources/read"),
    callTool: () => Promise.reject(new Error("A check calls no tool.")),
  } as PlainClient;
}

async function examine(target: Target): Promise<Report> {
  const dialled: Upstream[] = [];
  try {
    const client = await connectInEitherEra(
      hostInfo,
      () => dialled[dialled.push(target.connect()) - 1] as Upstream,
    );
    const tools = await findProblems({ hostInfo, client: readOnly(client) });
    return { version: 1, ok: tools.every(({ errors }) => errors.length === 0), errors: [], tools };
  } catch (error) {
    const message = dialled.at(-1)?.ending?.reason ?? explain(error).message;
    return { version: 1, ok: false, errors: [{ code: "server-failed", message, hint: "" }], tools: [] };
  } finally {
    await Promise.all(dialled.map((server) => server.close()));
  }
}

function toolLines({ name, widget, errors, warnings, refusals }: ToolReport): string[] {
  const found = [
    ...errors.flatMap(entry("error")),
    ...warnings.flatMap(entry("warning")),
    ...CHECKED_PRESETS.flatMap((preset) =>
      refusals[preset].flatMap(entry(`refused by "${PRESETS[preset].label}"`)),
    ),
  ];
  if (!widget && found.length === 0) return [];
  return [widget ? `${name} (${widget})` : name, ...(found.length > 0 ? found : ["  no problems"]), ""];
}

function toText({ errors, tools }: Report): string {
  const total = (kind: "errors" | "warnings"): number => tools.flatMap((tool) => tool[kind]).length;
  const summary =
    `${count(tools.length, "tool")}, ${tools.filter(({ widget }) => widget).length} with a widget that can be read: ` +
    `${count(total("errors"), "error")}, ${count(total("warnings"), "warning")}.`;
  const lines = errors.length > 0 ? errors.flatMap(entry("error")) : [...tools.flatMap(toolLines), summary];
  return lines.map(printable).join("\n");
}

/** `casement check`: what is wrong with a server's widget declarations, with no browser. */
export async function check(args: string[]): Promise<void> {
  const [own, command] = splitCommand(args);
  const { values, positionals } = parseArgs({
    args: own,
    allowPositionals: true,
    options: {
      ...TARGET_OPTIONS,
      json: { type: "boolean" },
      route: { type: "string" },
      "safe-tool": { type: "string", multiple: true, default: [] },
      "private-resource": { type: "string", multiple: true, default: [] },
    },
  });
  function print<Found extends { ok: boolean }>(report: Found, asText: (report: Found) => string): void {
    console.log(values.json ? JSON.stringify(report, null, 2) : asText(report));
    process.exitCode = report.ok ? 0 : 1;
  }
  const { route, "safe-tool": safeTools, "private-resource": privateResources } = values;
  if (route !== undefined) {
    if (command || positionals.length > 0) throw new Misuse("--route takes the place of a server.");
    const probe = new Probe(readUrl(route), readHeaders(values.header ?? []));
    return print(await examineRoute({ probe, safeTools, privateResources }), routeText);
  }
  if (safeTools.length + privateResources.length > 0)
    throw new Misuse("--safe-tool and --private-resource are for --route.");
  const target = readTarget(positionals, command, values);
  await instantiate({ module_or_path: await readFile(new URL("server.wasm", import.meta.url)) });
  print(await examine(target), toText);
}
