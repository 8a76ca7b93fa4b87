// The official example servers, offered to a browser at /mcp/<name>.
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { root } from "../../scripts/tools.mjs";
import { createRelay } from "./relay.js";

/** `extraArgs` maps a server's name to more arguments for it. `others` maps a name to a command. */
export function realServers(extraArgs = {}, others = {}) {
  const relays = new Map();
  const start = (name) => {
    if (others[name]) return new StdioClientTransport({ stderr: "ignore", ...others[name] });
    const script = join(root, "node_modules", `@modelcontextprotocol/server-${name}`, "dist/index.js");
    // Without --stdio these servers listen on every interface.
    const args = [script, "--stdio", ...(extraArgs[name] ?? [])];
    return new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
  };
  return {
    route(request, response, url) {
      const name = url.pathname.split("/").pop();
      if (!relays.has(name))
        relays.set(
          name,
          createRelay(() => start(name)),
        );
      return relays.get(name).handle(request, response);
    },
    close: () => Promise.all([...relays.values()].map((relay) => relay.close())),
  };
}
