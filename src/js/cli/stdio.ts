import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import spawn from "cross-spawn";
import { type Ending, MESSAGE_BYTES, MESSAGE_MIB } from "./dev-config.js";
import { splitLines } from "./lines.js";
import { describe, excerpt, noAnswer, parseOrNothing, printable, type Upstream } from "./upstream.js";

/** How long a server has to end by itself once its input is closed, and then once it is told to. */
const [TERMINATE_MS, KILL_MS] = [500, 2500];

/** Servers write a message's id before its payload or after it. */
const ID_AT_START = /^\s*\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,)?\s*"id"\s*:\s*(\d+|"[\w-]*")/;
const ID_AT_END = /"id"\s*:\s*(\d+|"[\w-]*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

function messageIn(value: unknown): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(value);
  } catch {
    return undefined;
  }
}

/** Runs a command as it was given, with no shell, in the user's environment. */
export class StdioUpstream implements Upstream {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  ending?: Ending;
  #child?: ChildProcess;
  #exited?: Promise<unknown>;
  #hasWarned = false;

  constructor(
    private readonly command: string,
    private readonly args: string[],
  ) {}

  async start(): Promise<void> {
    const child = (this.#child = spawn(this.command, this.args, { stdio: ["pipe", "pipe", "inherit"] }));
    const onTooLong = (start: string, end: string): void => this.#refuse(start, end);
    child.stdout?.on(
      "data",
      splitLines(MESSAGE_BYTES, (line) => this.#read(line.trim()), onTooLong),
    );
    // A write fails only when the server has gone, which `close` reports.
    child.stdin?.on("error", () => {});
    this.#exited = once(child, "exit").catch((error) => {
      this.ending ??= { reason: `The server could not be started: ${describe(error)}` };
    });
    child.once("close", (code, signal) => {
      const how = signal ?? `exit code ${code}`;
      this.ending ??= { reason: `The server stopped (${how}). Anything that it printed is in the terminal.` };
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    const child = this.#child;
    child?.stdin?.end();
    const timers = [
      setTimeout(() => child?.kill(), TERMINATE_MS),
      setTimeout(() => child?.kill("SIGKILL"), KILL_MS),
    ];
    await this.#exited;
    timers.forEach(clearTimeout);
    // A process that the server started may still hold the pipe.
    child?.stdout?.destroy();
  }

  #read(line: string): void {
    if (!line) return;
    const value = parseOrNothing(line);
    const message = messageIn(value);
    if (message) return this.onmessage?.(message);
    // Python writes NaN, which leaves an answer that is no JSON at all.
    const { id, method } = Object(value ?? { id: parseOrNothing(ID_AT_START.exec(line)?.[1] ?? "") });
    if (method === undefined && (typeof id === "number" || typeof id === "string")) {
      return this.onmessage?.(noAnswer(id, `The server's answer is not valid in MCP: ${excerpt(line)}`));
    }
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    console.error(
      "The server wrote a line to stdout that is no MCP message. A stdio server must log to stderr. " +
        `Further such lines are dropped. The first was: ${printable(excerpt(line, 120))}`,
    );
  }

  #refuse(start: string, end: string): void {
    const reason = `The server sent a message of more than ${MESSAGE_MIB} MiB, which is the limit of casement dev and casement check.`;
    const id = parseOrNothing((ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1] ?? "");
    if (id !== undefined) return this.onmessage?.(noAnswer(id as number | string, reason));
    // Any of the open requests may be the one that it answered.
    this.ending = { reason };
    void this.close();
  }
}
