import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { proxyPage, readHostOrigin } from "../sandbox/page.js";
import { startSandbox } from "./sandbox-server.js";
import { readPort } from "./target.js";

/** `casement sandbox`: serves the proxy, or writes it for a static host. */
export async function sandbox(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: "string", default: "8081" },
      host: { type: "string", default: "127.0.0.1" },
      "host-origin": { type: "string", multiple: true, default: [] },
      out: { type: "string" },
    },
  });
  const hostOrigins = values["host-origin"].map((text) => readHostOrigin(text, "--host-origin"));
  if (values.out !== undefined) {
    const page = proxyPage(hostOrigins, "static");
    await mkdir(values.out, { recursive: true });
    return writeFile(join(values.out, "index.html"), page);
  }
  if (hostOrigins.length === 0)
    throw new Error("Name the page that may use this proxy: --host-origin https://chat.example.com");
  const { port } = await startSandbox({ port: readPort(values.port), host: values.host, hostOrigins });
  console.log(`Casement sandbox on http://${values.host}:${port}/ for ${hostOrigins.join(", ")}`);
}
