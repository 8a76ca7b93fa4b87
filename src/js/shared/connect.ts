// The `connect` option: an adapter that stands for whichever connection is the current one.
import type { Adapter, Listener } from "./adapter.js";
import { CasementError } from "./error.js";
import { followLists, type ListeningClient, LISTS } from "./follow-lists.js";
import { failCutRequests, Liveness, unreachable, type WatchedClient } from "./liveness.js";
import { pause } from "./pause.js";
import { retryWait } from "./retry.js";
import { needsSignIn } from "./sign-in.js";
import type { RequestOptions } from "./types/mcp.js";

/** What is used of the official clients, where it is there. */
interface Client extends ListeningClient, WatchedClient {
  close?(): unknown;
  onclose?(): void;
  fallbackNotificationHandler?: Listener;
}

interface Session {
  client: Client;
  adapter: Adapter;
  /** Its requests in flight, and one more while it is the current one. At zero it is closed. */
  holds: number;
  liveness: Liveness;
  /** Aborts when it is no longer the current one. */
  dropped: AbortController;
  unsubscribe?(): void;
}

export type Connection = Adapter & {
  /** The next request gets a new client in place of this one, or of whichever there is. */
  replace(client?: unknown): void;
  close(): void;
};

/** The core's verdict on what a client threw: "unsent", "may-have-run", or nothing if it still serves. */
export type LossOf = (thrown: unknown) => string | undefined;

const FIRST_PAUSE_MS = 50;
const CONNECT_MS = 30_000;
const MOST_UNASKED_ATTEMPTS = 6;
/** How long a request waits for a connection to a server that was last found hanging. */
const HANGING_MS = 1000;

export function reconnecting(
  connect: () => unknown,
  adapt: (client: unknown) => Adapter | undefined,
  lossOf: LossOf,
): Connection {
  const closing = new AbortController();
  let listener: Listener | undefined;
  let current: Session | undefined;
  let attempt: Promise<Session> | undefined;
  let failures = 0;
  let lastAttemptAt = 0;
  let hasConnected = false;
  let isHanging = false;

  async function release(session: Session): Promise<void> {
    if (--session.holds > 0) return;
    try {
      session.unsubscribe?.();
      await session.client.close?.();
    } catch {
      // It is of no more use either way.
    }
  }

  function drop(session: Session | undefined): void {
    if (!session || session !== current) return;
    current = undefined;
    session.dropped.abort();
    void release(session);
  }

  function adopt(client: Client, adapter: Adapter): Session {
    const session: Session = {
      client,
      adapter,
      holds: 1,
      liveness: new Liveness(client),
      dropped: new AbortController(),
    };
    if (current || closing.signal.aborted) {
      void release(session);
      closing.signal.throwIfAborted();
      return current as Session;
    }
    const { onclose, fallbackNotificationHandler: handler } = client;
    const hear: Listener = (notification) => current === session && listener?.(notification);
    client.fallbackNotificationHandler = async (notification) => {
      hear(notification);
      return handler?.(notification);
    };
    client.onclose = () => {
      if (current === session) {
        drop(session);
        comeBack();
      }
      onclose?.();
    };
    session.unsubscribe = adapter.subscribe(hear);
    current = session;
    isHanging = false;
    failCutRequests(client);
    const changeAll = (): void =>
      LISTS.forEach((list) => hear({ method: `notifications/${list}/list_changed` }));
    void followLists(client, session.dropped.signal, changeAll);
    // It may be another version of the server.
    if (hasConnected) changeAll();
    hasConnected = true;
    return session;
  }

  async function open(): Promise<Session> {
    const backOff = failures && retryWait(failures + 1, FIRST_PAUSE_MS);
    await pause(Math.max(0, lastAttemptAt + backOff - Date.now()), closing.signal);
    // It counts as a failure until it has answered something, so a server that keeps crashing is slowed too.
    failures++;
    lastAttemptAt = Date.now();
    const connected = async (): Promise<Session> => {
      const client = await connect();
      const adapter = adapt(client);
      if (adapter) return adopt(client as Client, adapter);
      throw new CasementError(
        "invalid-option",
        "connect gave no MCP client.",
        "Return the client once it has connected.",
      );
    };
    return within(CONNECT_MS, connected()).catch((error) => {
      // The server is up, and the user who signs in must not wait out a pause.
      if (needsSignIn(error)) failures = 0;
      throw error;
    });
  }

  /** The connecting goes on, and its client is used if it comes later. */
  function within(ms: number, connecting: Promise<Session>): Promise<Session> {
    const done = new AbortController();
    const giveUp = async (): Promise<never> => {
      await pause(ms, AbortSignal.any([done.signal, closing.signal]));
      isHanging = true;
      throw unreachable("connect gave no client in time");
    };
    return Promise.race([connecting, giveUp()]).finally(() => done.abort());
  }

  const session = async (): Promise<Session> =>
    current ?? (attempt ??= open().finally(() => (attempt = undefined)));

  /** Notifications come only over a connection, so one that closes is not left until the next request. */
  function comeBack(): void {
    if (failures < MOST_UNASKED_ATTEMPTS && !closing.signal.aborted)
      session().catch((error) => needsSignIn(error) || comeBack());
  }

  async function request(method: string, params: object, options: RequestOptions): Promise<unknown> {
    for (let isLastTry = false; ; isLastTry = true) {
      // An attempt that began before this request says little about the server now.
      const connecting = attempt ? session().catch(session) : session();
      const used = await (isHanging ? within(HANGING_MS, connecting) : connecting);
      used.holds++;
      try {
        if (await used.liveness.hangs()) {
          isHanging ||= used === current;
          drop(used);
          throw unreachable("it does not answer");
        }
        options.signal?.throwIfAborted();
        const answer = await used.liveness.during(
          method === "tools/call",
          used.adapter.request(method, params, options),
        );
        failures = 0;
        return answer;
      } catch (error) {
        const loss = lossOf(error);
        if (loss) drop(used);
        if (!loss || isLastTry || (method === "tools/call" && loss !== "unsent")) throw error;
      } finally {
        void release(used);
      }
    }
  }

  return {
    request,
    // Until a server has said, it may have any of them.
    offers: () => current?.adapter.offers() ?? { tools: {}, resources: {}, prompts: {} },
    subscribe(given) {
      listener = given;
      return () => (listener = undefined);
    },
    replace: (client) => drop(!client || current?.client === client ? current : undefined),
    close() {
      closing.abort();
      drop(current);
    },
  };
}
