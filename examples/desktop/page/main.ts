import { Client } from "@modelcontextprotocol/client";
import { clientCapabilities, createHost, type Host } from "casement";
import "casement/element";
import { IpcTransport } from "./ipc-transport.js";

const hostInfo = { name: "Casement desktop example", version: "1.0.0" };
const find = (selector: string): HTMLElement => document.querySelector(selector) as HTMLElement;

function complain(error: unknown): void {
  find("[role=alert]").textContent = error instanceof Error ? error.message : String(error);
}

/** The user stands in for a model here. */
async function call(host: Host, tool: string): Promise<void> {
  const element = Object.assign(document.createElement("casement-widget"), { host, tool, arguments: {} });
  element.setAttribute("bar", "");
  find("main").prepend(element);
  try {
    element.result = (await host.callFromModel({ name: tool, arguments: {} })).result;
  } catch (error) {
    element.cancelled = "The call failed.";
    complain(error);
  }
}

async function start(): Promise<void> {
  const client = new Client(hostInfo, { capabilities: clientCapabilities });
  await client.connect(new IpcTransport());
  const host = await createHost({
    hostInfo,
    client,
    sandboxUrl: "widgets://localhost/",
    context: { platform: "desktop", theme: "light" },
  });
  for (const { name } of await host.modelTools()) {
    const button = Object.assign(document.createElement("button"), { textContent: `Call ${name}` });
    button.addEventListener("click", () => void call(host, name));
    find("nav").append(button);
  }
}

start().catch(complain);
