// A server host while it is awake: its core, its connection and the work under way.
import { lossOf, ServerCore } from "#server-core";
import type { Adapter } from "../shared/adapter.js";
import { adapterFor } from "../shared/client-options.js";
import type { Connection } from "../shared/connect.js";
import { CasementError } from "../shared/error.js";
import type { RouteUser } from "../shared/route.js";
import { callOrAsk } from "../shared/sign-in.js";
import type { AnsweringCall } from "../shared/types/mcp.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { admit, refusalOf } from "./admission.js";
import { fromAiSdk, isAiSdkClient } from "./ai-sdk-client.js";
import type { Ledger } from "./ledger.js";
import { LIST_OF_NOTIFICATION, Lists } from "./lists.js";
import { baseHeaders, refusal } from "./responses.js";
import { exchange, rpc, serveRecorded } from "./route.js";
import { sendTakingTasks } from "./tasks/client.js";
import { Tasks } from "./tasks/watch.js";
import { Transfers } from "./transfers.js";
import type { ServerHostOptions } from "./types.js";

const convert = (client: unknown): unknown => (isAiSdkClient(client) ? fromAiSdk(client) : client);

const uncertain = (): CasementError =>
  new CasementError(
    "elicit-uncertain",
    "A server's question was put to nobody, since it could be about several users' calls and does not say which.",
    "Give each user a host, with createHosts or the option user, or have the server and the client speak protocol 2026-07-28.",
  );

const askingToSignIn = (adapter: Adapter): Adapter => ({
  ...adapter,
  request(method, params, options) {
    const send = (given: object): Promise<never> => adapter.request(method, given, options) as Promise<never>;
    return method === "tools/call" ? callOrAsk(params as AnsweringCall, options, send) : send(params);
  },
});

/** What a host keeps while it rests. */
export interface Lasting {
  options: ServerHostOptions;
  ledger: Ledger;
  hasSignIn: boolean;
  caller(): Promise<RouteUser>;
  report(diagnostic: Diagnostic): void;
}

export class Running {
  readonly core: ServerCore;
  readonly lists: Lists;
  readonly tasks: Tasks;
  readonly transfers = new Transfers();
  readonly ledger: Ledger;
  readonly caller: Lasting["caller"];
  #connection?: Connection;
  #requests = new Set<AbortController>();
  /** The core is freed only after all of these. */
  #work = new Set<Promise<unknown>>();
  #isClosed = false;
  /** When the last work began or ended. */
  usedAt = Date.now();

  constructor({ options, ledger, hasSignIn, caller, report }: Lasting) {
    const onUncertain = (client: unknown): void => {
      report(uncertain());
      // A call that was cancelled on this client would leave every later question in doubt.
      this.#connection?.replace(client);
    };
    const isDeclared = !!(options?.elicitation || options?.onElicit);
    const asking = {
      isInPage: false,
      isDeclared,
      user: options?.user,
      onUncertain,
      sendModern: sendTakingTasks,
    };
    const [adapter, connection] = adapterFor(options, asking, lossOf, convert);
    this.core = new ServerCore(options, adapter && hasSignIn ? askingToSignIn(adapter) : adapter);
    this.tasks = new Tasks(adapter);
    this.ledger = ledger;
    this.caller = caller;
    this.lists = new Lists(() => this.track(serveRecorded(this, rpc("tools/list"), {})));
    this.#connection = connection;
    connection?.subscribe((notification) => this.notify(notification));
  }

  get isBusy(): boolean {
    return this.#work.size > 0;
  }

  track<Value>(work: Promise<Value>): Promise<Value> {
    const end = (): void => {
      this.#work.delete(settled);
      this.usedAt = Date.now();
    };
    const settled: Promise<unknown> = work.then(end, end);
    this.#work.add(settled);
    return work;
  }

  async handle(request: Request): Promise<Response> {
    const cancel = new AbortController();
    const hangUp = (): void => cancel.abort();
    request.signal.addEventListener("abort", hangUp);
    if (request.signal.aborted) hangUp();
    this.#requests.add(cancel);
    const started = exchange(this, request, cancel);
    const finished = started.then(({ finished }) => finished);
    // This also keeps `request` alive. Node stops passing on aborts once it is collected.
    const forget = (): void => {
      this.#requests.delete(cancel);
      request.signal.removeEventListener("abort", hangUp);
    };
    void this.track(finished.finally(forget));
    return (await started).response;
  }

  async ifPosted(
    request: Request,
    answer: (headers: Record<string, string>) => Promise<Response>,
  ): Promise<Response> {
    const admission = admit(this.core, request);
    const headers = baseHeaders(admission.corsOrigin);
    const refused = "refusal" in admission ? admission.refusal : await refusalOf(request);
    const why = refused ?? this.core.takePlace(false);
    if (why) return refusal(why.status, why, headers);
    return answer(headers).finally(() => this.core.release(false));
  }

  reconnect(): void {
    this.#connection?.replace();
    this.dropCache();
  }

  notify(notification: { method: string }): void {
    if (this.#isClosed) return;
    this.core.notify(notification);
    const list = LIST_OF_NOTIFICATION.get(notification?.method);
    if (list) this.lists.changed(list);
  }

  dropCache(uri?: string): void {
    this.core.dropCache(uri);
    this.lists.changed("tools");
    this.lists.changed("resources");
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // Cancelling runs the embedder's code, which must find the host closed.
    await undefined;
    this.core.close();
    for (const request of this.#requests) request.abort();
    while (this.#work.size > 0) await Promise.all(this.#work);
    this.core.free();
    this.#connection?.close();
  }
}
