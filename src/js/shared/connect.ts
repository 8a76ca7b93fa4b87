// The `connect` option: a plain client that stands for whichever connection is the current one.
import { lossOf } from "#core";
import { type Asking, type Client as CallingClient, callTool } from "./call-tool.js";
import { CasementError } from "./error.js";
import { pause } from "./pause.js";
import type { PlainClient, RequestOptions, ToolCall } from "./types/mcp.js";

type Listener = Parameters<NonNullable<PlainClient["subscribe"]>>[0];

/** What is used of the official clients, where it is there. */
interface Client extends CallingClient {
  close?(): unknown;
  onclose?(): void;
  fallbackNotificationHandler?: Listener;
  getServerCapabilities?(): Record<string, { listChanged?: boolean } | undefined> | undefined;
  listen?(filter: object): Promise<unknown>;
}

interface Session {
  client: Client;
  /** Its requests in flight, and one more while it is the current one. At zero it is closed. */
  holds: number;
  unsubscribe?(): void;
}

export type Connection = PlainClient & { getServerCapabilities(): unknown; close(): void };

const MOST_PAUSE_MS = 1600;
const CONNECT_MS = 30_000;
const MOST_UNASKED_ATTEMPTS = 6;
const LISTS = ["tools", "resources", "prompts"];

export function reconnecting(connect: () => unknown, asking: Asking): Connection {
  const closing = new AbortController();
  let listener: Listener | undefined;
  let current: Session | undefined;
  let attempt: Promise<Session> | undefined;
  let [failures, lastAttemptAt, hasConnected] = [0, 0, false];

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
    void release(session);
  }

  function adopt(client: Client): Session {
    const session: Session = { client, holds: 1 };
    if (current || closing.signal.aborted) {
      void release(session);
      closing.signal.throwIfAborted();
      return current as Session;
    }
    const { onclose, fallbackNotificationHandler: handler } = client;
    const hear: Listener = (notification) => current === session && listener?.(notification);
    client.fallbackNotificationHandler = async (notification) => (
      hear(notification),
      handler?.(notification)
    );
    client.onclose = () => {
      if (current === session) {
        drop(session);
        comeBack();
      }
      onclose?.();
    };
    session.unsubscribe = client.subscribe?.(hear);
    current = session;
    if (client.getProtocolEra?.() === "modern") {
      const offers = client.getServerCapabilities?.();
      const filter = LISTS.map((list) => [`${list}ListChanged`, !!offers?.[list]?.listChanged]);
      if (filter.some(([, isOn]) => isOn)) client.listen?.(Object.fromEntries(filter)).catch(() => {});
    }
    // It may be another version of the server.
    if (hasConnected) for (const list of LISTS) hear({ method: `notifications/${list}/list_changed` });
    hasConnected = true;
    return session;
  }

  async function open(): Promise<Session> {
    const backOff = failures && Math.min(100 * 2 ** failures, MOST_PAUSE_MS);
    await pause(Math.max(0, lastAttemptAt + backOff - Date.now()), closing.signal);
    // It counts as a failure until it has answered something, so a server that keeps crashing is slowed too.
    [failures, lastAttemptAt] = [failures + 1, Date.now()];
    const done = new AbortController();
    const giveUp = async (): Promise<never> => {
      await pause(CONNECT_MS, AbortSignal.any([done.signal, closing.signal]));
      throw new CasementError(
        "client-unreachable",
        "connect gave no client in time.",
        "Check that the server is up.",
      );
    };
    const connected = async (): Promise<Session> => {
      const client = (await connect()) as Client | undefined;
      if (client?.callTool) return adopt(client);
      throw new CasementError(
        "invalid-option",
        "connect gave no MCP client.",
        "Return the client once it has connected.",
      );
    };
    return Promise.race([connected(), giveUp()]).finally(() => done.abort());
  }

  const session = async (): Promise<Session> =>
    current ?? (attempt ??= open().finally(() => (attempt = undefined)));

  /** Notifications come only over a connection, so one that closes is not left until the next request. */
  function comeBack(): void {
    if (failures < MOST_UNASKED_ATTEMPTS && !closing.signal.aborted) session().catch(comeBack);
  }

  const request =
    (method: Exclude<keyof PlainClient, "subscribe">) =>
    async (params?: object, options?: RequestOptions): Promise<never> => {
      for (let isLastTry = false; ; isLastTry = true) {
        const [isJoining, opening] = [!!attempt, session()];
        // An attempt that began before this request says little about the server now.
        const used = await (isJoining ? opening.catch(session) : opening);
        const { client } = used;
        options?.signal?.throwIfAborted();
        const send = client[method];
        if (!send) throw { code: -32601, message: "Method not found" };
        used.holds++;
        try {
          const answer = await (method === "callTool"
            ? callTool(client, params as ToolCall, options, asking)
            : Reflect.apply(send, client, [params, options]));
          failures = 0;
          return answer as never;
        } catch (error) {
          const loss = lossOf(error);
          if (loss) drop(used);
          if (!loss || isLastTry || (method === "callTool" && loss !== "unsent")) throw error;
        } finally {
          void release(used);
        }
      }
    };

  return {
    listTools: request("listTools"),
    callTool: request("callTool"),
    readResource: request("readResource"),
    listResources: request("listResources"),
    listResourceTemplates: request("listResourceTemplates"),
    listPrompts: request("listPrompts"),
    getServerCapabilities: () => current?.client.getServerCapabilities?.(),
    subscribe: (given) => ((listener = given), () => (listener = undefined)),
    close: () => (closing.abort(), drop(current)),
  };
}
