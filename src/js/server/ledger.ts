// Reads and writes the records of one user's calls on one server. The core decides each change.
import { fateOf, nextRecord } from "#server-core";
import { errorOf } from "../shared/error.js";
import { processWide } from "../shared/process-wide.js";
import type { Fate } from "../shared/route.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { shortDigest } from "../shared/bytes.js";
import { sortedJson } from "../shared/sorted-json.js";
import { change, type Seen } from "./store/change.js";
import type { Store } from "./store/types.js";

export type RecordedCall = { tool: string; digest: string };

export type Event =
  | Partial<Record<"make" | "awaitApproval" | "start" | "approve", RecordedCall>>
  | Partial<Record<"ask" | "answer", { call: RecordedCall; key: string }>>
  | { defer: { call: RecordedCall; key: string; id: string } }
  | ("deny" | "succeed" | "fail" | "stop");

interface Stored {
  owner?: { user?: string };
  state?: { asking?: { key: string }; task?: { key: string; id: string } };
}

/** A host with no user and no store keeps its calls to itself, until it closes. */
const ANONYMOUS = "\0host ";
const openHosts = processWide("open hosts", () => new Set<string>());

const keyOf = (id: string): string => `call/${id}`;

export async function recordedCall(name: string, input: unknown, byModel = true): Promise<RecordedCall> {
  return { tool: name, digest: await shortDigest(sortedJson([input ?? {}, byModel])) };
}

function parsed(text: string | undefined): Stored | undefined {
  try {
    return text === undefined ? undefined : (JSON.parse(text) ?? {});
  } catch {
    return {};
  }
}

export class Ledger {
  readonly store: Store;
  #user: string;
  #server: string;
  #cancelTask: (taskId: string) => Promise<void>;

  /** `user` is missing for a host that shares its records with no other. */
  constructor(
    store: Store,
    user: string | undefined,
    server: string,
    cancelTask: (taskId: string) => Promise<void>,
  ) {
    this.store = store;
    this.#cancelTask = cancelTask;
    this.#user = user ?? ANONYMOUS + crypto.randomUUID();
    this.#server = server;
    if (user === undefined) openHosts.add(this.#user);
  }

  close(): void {
    openHosts.delete(this.#user);
  }

  /** A key in the store for something of this user's and server's. */
  async keyFor(kind: string, name: unknown): Promise<string> {
    const user = this.#user.startsWith(ANONYMOUS) ? null : this.#user;
    return `${kind}/${await shortDigest(sortedJson([user, this.#server, name]))}`;
  }

  async read(id: string): Promise<Seen> {
    return { text: await this.store.get(keyOf(id)) };
  }

  /** Rejects with the reason, if the event cannot happen to that call. */
  async apply(id: string, event: Event, known?: Seen): Promise<Seen> {
    const write = (seen: Seen) => {
      const { record, refusal } = this.next(seen, event);
      if (refusal) throw errorOf(refusal, {});
      return { text: JSON.stringify(record), expiresAt: record.expires };
    };
    const { before, after } = await change(this.store, keyOf(id), write, known);
    const task = event === "stop" && parsed(before.text)?.state?.task;
    if (task) await this.#cancelTask(task.id);
    return after;
  }

  /** What the event would give. It writes nothing. */
  next({ text }: Seen, event: Event): { record: { expires: number }; refusal?: Diagnostic } {
    const record = parsed(text);
    return nextRecord(record, this.#ownerFor(record), event, Date.now());
  }

  /** Nothing, unless the call is this user's and is remembered. */
  async fate(id: string): Promise<Fate | undefined> {
    const record = parsed((await this.read(id)).text);
    return fateOf(record, this.#ownerFor(record), Date.now());
  }

  /** The id of the task that the call has become. Nothing, unless it is this user's and is under way. */
  async taskOf(id: string): Promise<string | undefined> {
    const record = parsed((await this.read(id)).text);
    return fateOf(record, this.#ownerFor(record), Date.now()) ? record?.state?.task?.id : undefined;
  }

  #ownerFor(record: Stored | undefined): { user: string; server: string } {
    const earlier = String(record?.owner?.user);
    const inherits =
      this.#user.startsWith(ANONYMOUS) && earlier.startsWith(ANONYMOUS) && !openHosts.has(earlier);
    return { user: inherits ? earlier : this.#user, server: this.#server };
  }
}

export function questionKeyOf({ text }: Seen): string | undefined {
  const state = parsed(text)?.state;
  return (state?.asking ?? state?.task)?.key;
}
