import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { runPlayground } from "./dev-server.js";
import { MESSAGE_BYTES } from "./relay.js";

export { runPlayground };

export const DEV_USAGE = `  casement dev [--port N] [--header "Name: value"] URL                open the playground on an HTTP server
  casement dev [--port N] -- COMMAND [ARGUMENT]...                    or on a stdio server, which it starts`;

interface Target {
  title: string;
  about: string;
  connect(): Transport;
}

const misuse = (problem: string): Error => new Error(`${problem}\n\nUsage:\n${DEV_USAGE}`);

/** Runs the command as it was given, with no shell, in the user's environment. */
export function overStdio(command: string, args: string[]): Transport {
  const env = process.env as Record<string, string>;
  return new StdioClientTransport({ command, args, env, maxBufferSize: MESSAGE_BYTES });
}

export function readPort(text = "0"): number {
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new Error("--port must be a number from 0 to 65535.");
}

// Arguments, headers and a URL's path may hold keys, so neither the page nor an error shows them.
function commandTarget([command, ...args]: string[]): Target {
  if (!command) throw misuse("Put the server's command after --.");
  return {
    title: basename(command),
    about: "Over stdio. Reconnect restarts it.",
    connect: () => overStdio(command, args),
  };
}

function readHeaders(lines: string[]): Headers {
  try {
    return new Headers(
      lines.map((line) => /^([^:]+):(.*)$/s.exec(line.trim())?.slice(1) as [string, string]),
    );
  } catch {
    throw misuse('--header must have the form "Name: value".');
  }
}

function urlTarget(address: string, headerLines: string[]): Target {
  const whole = /^(localhost|127\.0\.0\.1)[:/]/i.test(address) ? `http://${address}` : address;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw misuse("The server's URL must start with http:// or https://. A command goes after --.");
  }
  if (url.username || url.password) throw misuse("Pass credentials with --header, not in the URL.");
  const headers = readHeaders(headerLines);
  return {
    title: url.host,
    about: "Over Streamable HTTP.",
    connect: () => new StreamableHTTPClientTransport(url, { requestInit: { headers } }),
  };
}

export async function dev(args: string[]): Promise<void> {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const { values, positionals } = parseArgs({
    args: args.slice(0, split),
    allowPositionals: true,
    options: {
      port: { type: "string" },
      header: { type: "string", short: "H", multiple: true },
    },
  });
  const hasCommand = split < args.length;
  if (positionals.length !== (hasCommand ? 0 : 1)) throw misuse("Give one URL, or a command after --.");
  if (hasCommand && values.header) throw misuse("--header is for a URL. A command gets your environment.");
  const target = hasCommand
    ? commandTarget(args.slice(split + 1))
    : urlTarget(positionals[0] ?? "", values.header ?? []);
  await runPlayground({
    port: readPort(values.port),
    dist: fileURLToPath(new URL(".", import.meta.url)),
    sources: [{ id: "server", ...target }],
  });
}
