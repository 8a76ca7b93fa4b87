// The server that a command line names.
import { basename } from "node:path";
import { Account, withHeaders } from "../server/sign-in/account.js";
import { Vault } from "../server/sign-in/vault.js";
import { memoryStore } from "../server/store/memory.js";
import { HttpUpstream } from "./http.js";
import { StdioUpstream } from "./stdio.js";
import type { Upstream } from "./upstream.js";

export interface Target {
  title: string;
  about: string;
  isRemote?: boolean;
  signIn?: Account;
  /** OAuth is offered only where there is a `redirectUrl` to come back to. */
  connect(redirectUrl?: string): Upstream;
}

/** A mistake in the command line, which is answered with the usage. */
export class Misuse extends Error {}

export const TARGET_OPTIONS = { header: { type: "string", short: "H", multiple: true } } as const;

/** Our own arguments, and the command after `--` if there is one. */
export function splitCommand(args: string[]): [string[], string[] | undefined] {
  const at = args.indexOf("--");
  return at < 0 ? [args, undefined] : [args.slice(0, at), args.slice(at + 1)];
}

// Arguments, headers and a URL's path may hold keys, so neither the page nor an error shows them.
export function commandTarget([command, ...args]: string[]): Target {
  if (!command) throw new Misuse("Put the server's command after --.");
  return {
    title: basename(command),
    about: "Over stdio. Reconnect restarts it.",
    connect: () => new StdioUpstream(command, args),
  };
}

export function readPort(text = "0"): number {
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new Error("--port must be a number from 0 to 65535.");
}

export function readHeaders(lines: string[]): Headers {
  try {
    return new Headers(
      lines.map((line) => /^([^:]+):(.*)$/s.exec(line.trim())?.slice(1) as [string, string]),
    );
  } catch {
    throw new Misuse('--header must have the form "Name: value".');
  }
}

export function readUrl(address: string): URL {
  const whole = /^(localhost|127\.0\.0\.1)[:/]/i.test(address) ? `http://${address}` : address;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Misuse("The server's URL must start with http:// or https://. A command goes after --.");
  }
  if (url.username || url.password) throw new Misuse("Pass credentials with --header, not in the URL.");
  return url;
}

export function urlTarget(address: string, headerLines: string[] = [], clientId?: string): Target {
  const [url, headers] = [readUrl(address), readHeaders(headerLines)];
  const transmit = withHeaders(url, headers, fetch);
  // The sign-in ends with this process.
  const vault = new Vault(memoryStore(), "sign-in", url.href, [{ id: "run", signs: crypto.randomUUID() }]);
  const signIn = headers.has("authorization") ? undefined : new Account(url, vault, transmit, { clientId });
  return {
    title: url.host,
    about: "Over Streamable HTTP.",
    isRemote: true,
    signIn,
    connect(redirectUrl) {
      if (!signIn || !redirectUrl) return new HttpUpstream(url, transmit);
      const begin = async (): Promise<URL> =>
        (await signIn.begin({ name: "Casement playground", redirectUrl })).page;
      return new HttpUpstream(url, signIn.fetch, begin);
    },
  };
}

export function readTarget(
  positionals: string[],
  command: string[] | undefined,
  options: { header?: string[]; "client-id"?: string },
): Target {
  if (positionals.length !== (command ? 0 : 1)) throw new Misuse("Give one URL, or a command after --.");
  if (!command) return urlTarget(positionals[0] ?? "", options.header, options["client-id"]);
  if (options.header) throw new Misuse("--header is for a URL. A command gets your environment.");
  if (options["client-id"]) throw new Misuse("--client-id is for a URL.");
  return commandTarget(command);
}
