// What each dialect's script does first. To the host it is an ordinary MCP App.
import type { HostContext } from "../../shared/types/host.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { WRITTEN_SOURCE } from "../../shared/written-source.js";
import { listen, listenAgain, notify, request } from "../client.js";

export interface Launch {
  capabilities: JsonObject;
  context: HostContext;
  input?: JsonObject;
  result?: ToolResult;
}

/** What the dialect's `content` put beside this script. Call it as the script first runs. */
export const carried = <Data>(): Data =>
  JSON.parse(document.currentScript?.previousElementSibling?.textContent ?? "");

/** Resolves when the launch has all that the host had. `onNews` hears of each later change to it. */
export async function connect(name: string, onNews: (launch: Launch) => void): Promise<Launch> {
  const launch: Launch = { capabilities: {}, context: {} };
  let isConnected = false;
  listen((method, params) => {
    if (method === "ui/notifications/host-context-changed") Object.assign(launch.context, params);
    else if (method === "ui/notifications/tool-input") launch.input = params.arguments as JsonObject;
    else if (method === "ui/notifications/tool-result") launch.result = params;
    else return;
    if (isConnected) onNews(launch);
  });
  // A document that is still loading cannot be opened anew.
  await new Promise((loaded) => addEventListener("load", loaded, { once: true }));
  const { hostContext, hostCapabilities } = await request("ui/initialize", {
    appInfo: { name, version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  Object.assign(launch, { context: hostContext, capabilities: hostCapabilities });
  notify("ui/notifications/initialized");
  // The host answers in order, so this comes after the tool's input and result.
  await request("ping", {});
  isConnected = true;
  return launch;
}

/** Loads the widget's own page in place of this one. The window, the port and the policy stay. */
export function showPage([start, rest]: [string, string], afterOpen?: () => void): void {
  const colorScheme = document.querySelectorAll("meta[name=color-scheme]");
  document.open();
  Reflect.set(window, WRITTEN_SOURCE, start + rest);
  listenAgain();
  afterOpen?.();
  document.write(start);
  document.head.append(...colorScheme);
  document.write(rest);
  Document.prototype.close.call(document);
  // Such widgets expect the host to measure them.
  dispatchEvent(new Event("casement-fit"));
}

/** Sends a request whose refusal comes as a result. */
export async function ask(method: string, params: JsonObject): Promise<void> {
  if ((await request(method, params)).isError) throw new Error(`The host refused ${method}.`);
}

export const say = (text: unknown): Promise<void> =>
  ask("ui/message", { role: "user", content: [{ type: "text", text: String(text) }] });
