import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { runPlayground } from "./dev-server.js";
import { readTarget, splitCommand, TARGET_OPTIONS } from "./target.js";

export { runPlayground };
export { commandTarget, urlTarget } from "./target.js";

export function readPort(text = "0"): number {
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new Error("--port must be a number from 0 to 65535.");
}

export async function dev(args: string[]): Promise<void> {
  const [own, command] = splitCommand(args);
  const { values, positionals } = parseArgs({
    args: own,
    allowPositionals: true,
    options: {
      ...TARGET_OPTIONS,
      port: { type: "string" },
      "client-id": { type: "string" },
      watch: { type: "boolean" },
      "watch-path": { type: "string", multiple: true },
    },
  });
  await runPlayground({
    port: readPort(values.port),
    dist: fileURLToPath(new URL(".", import.meta.url)),
    sources: [{ id: "server", ...readTarget(positionals, command, values) }],
    watch: values["watch-path"] ?? (values.watch ? [] : undefined),
  });
}
