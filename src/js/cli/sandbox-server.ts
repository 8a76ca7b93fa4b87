import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { sandboxHandler } from "../sandbox/index.js";

export interface SandboxOptions {
  port: number;
  /** The address to listen on. Default: loopback. */
  host?: string;
  hostOrigins: string[];
}

/** Serves the proxy with Node's own HTTP server. */
export async function startSandbox(options: SandboxOptions): Promise<{ port: number; close(): void }> {
  const handle = sandboxHandler({ hostOrigins: options.hostOrigins });
  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  await once(server.listen(options.port, options.host ?? "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
