import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { runPlayground } from "./dev-server.js";
import { readPort, readTarget, splitCommand, TARGET_OPTIONS } from "./target.js";

export { runPlayground };
export { commandTarget, readPort, urlTarget } from "./target.js";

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
