// The tools of one turn: each server's, and those of the widgets in the page.
import { CasementError, makeError } from "../../shared/error.js";
import { SEALED, type ToolOutput, withoutSealed } from "../../shared/tool-output.js";
import { originOf, type ToolPart, widgetPrefixOf } from "../../shared/tool-part.js";
import type { Tool } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { warn } from "../../shared/options.js";
import { needsSignIn } from "../../shared/sign-in.js";
import { insideOf } from "../inside.js";
import { signInToolFor } from "../sign-in/tool.js";
import type { ServerHost } from "../types.js";
import type { Attempt } from "./attempt.js";
import { listInTime, serverWords } from "./listing.js";
import { providerName } from "./names.js";
import { toModelOutput } from "./output.js";
import { unverified } from "./seal.js";
import { ServerTool } from "./server-tool.js";
import { standInsFor, wasOffered } from "./signed-out.js";
import type { Output } from "./types.js";
import { type OfferedTool, widgetToolsOf } from "./widget-tools.js";

/** A server host, or several by the key that starts the names of each one's tools. */
export type Servers = ServerHost | Record<string, ServerHost>;

/** Only Casement's own routes give this option. */
export const STORES_NOTHING: unique symbol = Symbol("storesNothing");

export interface ToolboxOptions {
  [STORES_NOTHING]?: true;
  /** How long a turn waits for a server's tools. Default 5,000. */
  waitMs?: number;
  /** How much of one result's text the model gets. Default 400,000. */
  resultCharacters?: number;
  /** What the page's `host.widgetTools()` gave. It is checked and bounded here. */
  widgetTools?: unknown;
  /** With this, a server whose tools cannot be listed is left out. Without it, that is an error. */
  onError?(error: unknown, server: string | undefined): void;
}

/** What a toolbox knows of its turn, if it has one. */
interface Occasion {
  /** Those of the conversation. */
  calls: ToolPart[];
  attempt?: Attempt;
}

const MOST_NAMES = 32;

const isHost = (value: unknown): value is ServerHost =>
  typeof (value as ServerHost | undefined)?.callFromModel === "function";

export function hostsOf(given: Servers): Map<string | undefined, ServerHost> {
  if (isHost(given)) return new Map([[undefined, given]]);
  const isRecord = typeof given === "object" && given && !("then" in given) && !(given instanceof Map);
  if (isRecord && Object.values(given).every(isHost)) return new Map(Object.entries(given));
  throw new CasementError(
    "invalid-option",
    "A turn takes a server host, or an object of them.",
    "Pass what `await hosts.of(request)` or `await createServerHost(…)` gives.",
  );
}

const unusable = ({ name }: Tool, cause: unknown): CasementError =>
  makeError(
    "tool-unusable",
    `The tool ${JSON.stringify(name.slice(0, 80))} is left out, since its input schema cannot be given to a provider.`,
    "Its server must make the schema smaller, or correct its references.",
    cause,
  );

const leftOut = (count: number): CasementError =>
  new CasementError(
    "tool-unusable",
    `Of the page's widgetTools, ${count} are left out.`,
    "Send only what host.widgetTools() gives: at most 64 tools, of 256 KiB together.",
  );

export const toolNameOf = (part: ToolPart): string => part.toolName ?? part.type.slice("tool-".length);

export class Toolbox {
  readonly hosts: Map<string | undefined, ServerHost>;
  /** By the name that the model knows. */
  readonly tools = new Map<string, OfferedTool>();
  /** What the model must be told of servers that are away. */
  readonly notes: string[] = [];
  /** The starts of the names of tools whose widget has started anew. */
  fresh = new Set<string>();

  readonly resultCharacters?: number;

  #calls: ToolPart[];
  #attempt?: Attempt;

  private constructor(servers: Servers, { resultCharacters }: ToolboxOptions, { calls, attempt }: Occasion) {
    this.#calls = calls;
    this.#attempt = attempt;
    this.resultCharacters = resultCharacters;
    this.hosts = hostsOf(servers);
  }

  static async open(
    servers: Servers,
    options: ToolboxOptions,
    occasion: Occasion = { calls: [] },
  ): Promise<Toolbox> {
    const box = new Toolbox(servers, options, occasion);
    const lists = await Promise.all([...box.hosts].map(([key, host]) => box.#toolsOf(key, host, options)));
    for (const tool of lists.flat()) box.tools.set(tool.name, tool);
    box.notes.sort();
    const keys = [...box.hosts.keys()];
    const isTaken = (name: string): boolean =>
      box.tools.has(name) || keys.some((key) => name.startsWith(`${key}__`));
    const [anyHost] = box.hosts.values();
    const ofWidgets = widgetToolsOf(options.widgetTools, isTaken, anyHost, options.resultCharacters);
    for (const tool of ofWidgets.tools) box.tools.set(tool.name, tool);
    box.fresh = ofWidgets.fresh;
    if (ofWidgets.leftOut > 0) box.report(leftOut(ofWidgets.leftOut));
    return box;
  }

  async #toolsOf(key: string | undefined, host: ServerHost, options: ToolboxOptions): Promise<ServerTool[]> {
    const { onError, waitMs = 5000, resultCharacters } = options;
    const inside = insideOf(host);
    inside.names = [...inside.names.filter((name) => name !== (key ?? "")), key ?? ""].slice(-MOST_NAMES);
    const { tools: listed, error } = await listInTime(host, key, waitMs);
    const isSignedOut = needsSignIn(error);
    const hasOffer = isSignedOut || (!!inside.account && wasOffered(key, this.#calls));
    const offer = hasOffer ? [signInToolFor(host.server?.name ?? "the server")] : [];
    const tools = [...offer, ...(isSignedOut ? standInsFor(key, this.#calls) : listed)];
    if (isSignedOut) {
      this.notes.push(
        `${serverWords(host, key)} needs the user to sign in, so its tools are missing from this turn.`,
      );
    } else if (error) {
      if (onError) onError(error, key);
      else if (error.code === "list-late") host.report(error);
      else throw error;
      const effect =
        tools.length > 0 ? "calls of its tools may fail" : "its tools are missing from this turn";
      this.notes.push(`${serverWords(host, key)} is not available now, so ${effect}.`);
    }
    const names = await Promise.all(tools.map((tool) => providerName(key, tool.name)));
    return tools.flatMap((tool, at) => {
      try {
        const offered = new ServerTool(names[at] as string, tool, key, host, {
          resultCharacters,
          attempt: this.#attempt,
        });
        if (options[STORES_NOTHING]) offered.origin.routeStoresNothing = true;
        return [offered];
      } catch (cause) {
        host.report(unusable(tool, cause));
        return [];
      }
    });
  }

  report(diagnostic: Diagnostic): void {
    const [anyHost] = this.hosts.values();
    if (anyHost) anyHost.report(diagnostic);
    else warn(diagnostic);
  }

  serverToolOf(part: ToolPart): ServerTool | undefined {
    const tool = this.tools.get(toolNameOf(part));
    return tool instanceof ServerTool ? tool : undefined;
  }

  /** The part's tool may have gone, and its host stayed. */
  hostOf(part: ToolPart): ServerHost | undefined {
    const origin = this.serverToolOf(part)?.origin ?? originOf(part);
    return origin && !origin.isWidgetTool ? this.hosts.get(origin.server) : undefined;
  }

  get hasSecret(): boolean {
    return [...this.hosts.values()].some((host) => insideOf(host).keys.length > 0);
  }
}

/** What the model gets of a call whose tool is not offered now. Nothing can check a server's result then. */
export function outputOfGone(name: string, output: unknown, toolbox: Toolbox | undefined): Output {
  const stored = Object(output) as ToolOutput;
  if (!stored[SEALED]) return { type: "text", value: "The tool is no longer available." };
  const isUnverified = toolbox?.hasSecret && !widgetPrefixOf(name);
  return toModelOutput(isUnverified ? unverified(withoutSealed(stored)) : withoutSealed(stored));
}
