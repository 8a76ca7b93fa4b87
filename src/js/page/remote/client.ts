import { CasementError, makeError } from "../../shared/error.js";
import {
  AHEAD,
  CALL_HEADER,
  EXPECT,
  FATE,
  type Fate,
  HOST_HEADER,
  type HostNames,
  type KnowsRoute,
  type RouteMessage,
  LINES,
  LIVE_KEY,
  MADE_FROM,
  OFFERING_SIGN_IN,
  ROUTE_NAMES,
  ROUTE_USER,
  type RouteUser,
  TASK,
  type TaskStatus,
  WITH_WARMING,
  WITHDRAW,
  withQuery,
} from "../../shared/route.js";
import { callOrAsk, needsSignIn } from "../../shared/sign-in.js";
import { isTask } from "../../shared/tool-part.js";
import type { SealedQuestion } from "../../shared/types/elicit.js";
import type { PlainClient, RequestOptions, ToolCall, ToolResult } from "../../shared/types/mcp.js";
import { gently } from "../warm/allowance.js";
import { withWarming } from "../warm/warming.js";
import { getWidget, listFromHead } from "./head.js";
import { Prefetcher, SHOW } from "./prefetcher.js";
import { type Account, RouteAccount } from "./account.js";
import { readAnswer } from "./answer.js";
import { Changes } from "./changes.js";
import { LastTools } from "./last-tools.js";
import { inPlace } from "./places.js";
import { whileWorking } from "./task.js";

type Listener = (notification: { method: string }) => void;

export interface RemoteClientOptions {
  /** A function is called for each request, so a token is always the current one. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Set "include" to send cookies to a route on another origin. */
  credentials?: RequestCredentials;
}

export interface RemoteClient extends Required<PlainClient> {
  /** The user's sign-in to this server, at the route of `createHosts`. */
  readonly account: Account;
  /** Reports changes to the server's lists. `createHost` calls this. Returns the way to stop. */
  subscribe(listener: Listener): () => void;
  /** Ends this question for good, and tells a server that still waits for it. */
  withdraw(question: SealedQuestion): void;
  /** Whether the question is known to have been answered or stopped. */
  isOver(question: SealedQuestion): Promise<boolean>;
  /** Resolves once the task that this stands for has ended or has a question. Aborting leaves it running. */
  waitForTask(task: SealedQuestion, options?: Pick<RequestOptions, "signal" | "onprogress">): Promise<void>;
}

/** The start of a question's seal names its call. */
const nameOf = ({ requestState }: SealedQuestion): object => ({
  requestState: String(requestState).slice(0, 32),
});

/** The route names its user even where the server lists nothing. One of the product's own names none. */
const callerIn = (listed: RouteMessage | undefined): RouteUser | undefined =>
  listed?.caller ?? (listed?.result && {});

export const headersOf = async ({ headers }: RemoteClientOptions): Promise<Headers> =>
  new Headers(typeof headers === "function" ? await headers() : headers);

function checkOptions(url: unknown, options: RemoteClientOptions): void {
  if (typeof url !== "string" && !(url instanceof URL)) {
    throw new CasementError("invalid-option", "remoteClient needs a URL.", "Give the widgets' route.");
  }
  const unknown = Object.keys(options).find((key) => !["headers", "fetch", "credentials"].includes(key));
  if (unknown === undefined) return;
  const hint = "Its options are headers, fetch and credentials.";
  throw new CasementError("invalid-option", `remoteClient has no option ${JSON.stringify(unknown)}.`, hint);
}

/** A client for `createHost` whose requests go to a server host's `handle`. */
export function remoteClient(url: string | URL, options: RemoteClientOptions = {}): RemoteClient {
  checkOptions(url, options);
  const address = String(url).replace(/#.*/, "");
  const listeners = new Set<Listener>();
  const changes = new Changes();
  const prefetcher = new Prefetcher((method, params, isAhead) => exchange(method, params, {}, isAhead));
  const lastTools = new LastTools();
  const account = new RouteAccount(address, post, onAccountChange);
  let names: HostNames | undefined;
  let caller: RouteUser | undefined;
  let asking: Promise<unknown> | undefined;
  const askAnew = (): Promise<unknown> => (asking ??= client.listTools().finally(() => (asking = undefined)));

  async function post(query: object): Promise<unknown> {
    const { fetch: transmit = fetch, credentials } = options;
    const headers = await headersOf(options);
    headers.set("content-type", "application/json");
    const init = { method: "POST", body: "{}", headers, credentials };
    const { result, problem } = await readAnswer(await transmit(withQuery(address, query), init));
    if (problem) throw new CasementError(problem.code, problem.message, problem.hint);
    return result;
  }

  function onAccountChange(isSignedIn: boolean): void {
    // A new token can be refused before the next list has come.
    if (!isSignedIn) lastTools.forget();
    for (const list of ["tools", "resources", "prompts"]) tellChanged(list);
  }

  function tellChanged(list: string): void {
    prefetcher.forget();
    for (const listener of listeners) listener({ method: `notifications/${list}/list_changed` });
  }

  async function send(
    method: string,
    params: object,
    { signal, caller: sender, onprogress, allowInputRequired }: RequestOptions,
    more?: RequestInit,
  ): Promise<Response> {
    const given = method === "tools/list" && listFromHead("tools", address);
    if (given) return given;
    const headers = await headersOf(options);
    const { fetch: transmit = fetch, credentials } = options;
    // Stop is often followed by a reload, which must not cancel the word of it.
    const init = { headers, signal, credentials, ...(method === WITHDRAW && { keepalive: true }), ...more };
    const widget = typeof sender === "object" ? sender : undefined;
    const { uri } = params as { uri?: string };
    const get = (query: object): Promise<Response> =>
      getWidget(withQuery(address, query), (named) => transmit(named, init));
    // A widget's HTML comes by GET, which the browser can revalidate.
    if (method === SHOW) return get(params);
    if (method === "resources/read" && !widget && uri?.startsWith("ui://") && uri.length < 1000)
      return get({ uri });
    headers.set("content-type", "application/json");
    headers.set("accept", method === "tools/call" ? LINES : "application/json");
    // A route of the product's own, which gives no names, may not allow this header.
    if (method === "tools/call" && names)
      headers.set(CALL_HEADER, crypto.getRandomValues(new Uint32Array(4)).join());
    // The token only asks for progress: each call has a response of its own to carry it.
    const asked = onprogress && { _meta: { progressToken: 0, ...(params as ToolCall)._meta } };
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 0,
      method,
      params: { ...params, ...asked },
      caller: widget,
      takesQuestions: allowInputRequired,
    });
    return transmit(address, { ...init, method: "POST", body });
  }

  async function exchange(
    method: string,
    params: object,
    requestOptions: RequestOptions,
    isAhead = false,
  ): Promise<RouteMessage> {
    const start = (more?: RequestInit): Promise<Response> => send(method, params, requestOptions, more);
    const response = await (isAhead ? gently(start) : start());
    // What was read for a user who has since signed out is not shown.
    if (response.status === 401) prefetcher.forget();
    const named = response.headers.get(HOST_HEADER);
    if (named) names = JSON.parse(decodeURIComponent(named));
    return readAnswer(response, requestOptions.onprogress);
  }

  const request =
    (method: string) =>
    async (params: object = {}, requestOptions: RequestOptions = {}): Promise<never> => {
      let answer: RouteMessage;
      try {
        const ask = () => exchange(method, params, requestOptions);
        answer = await (method === "tools/call"
          ? inPlace(address, requestOptions.signal, ask)
          : prefetcher.answer(method, params, ask));
      } catch (cause) {
        requestOptions.signal?.throwIfAborted();
        if (cause instanceof CasementError) throw cause;
        const hint = "Check the network. A route on another origin must have this page's in allowedOrigins.";
        throw makeError("route-failed", "The request to the widgets' route did not complete.", hint, cause);
      }
      const { result, error, problem, lists } = answer;
      if (method === "tools/list") caller = callerIn(answer) ?? caller;
      for (const list of lists ? changes.in(lists, method === "tools/list") : []) tellChanged(list);
      // The host reports the problem to the embedder, and gives the widget the reply.
      if (problem)
        throw Object.assign(
          new CasementError(problem.code, problem.message, problem.hint),
          { reply: error },
          needsSignIn(problem) && { account },
        );
      if (error) throw Object.assign(new Error(error.message), error, { name: "McpError" });
      if ((result as ToolResult).resultType !== "input_required") return result as never;
      const round = result as SealedQuestion;
      const withdraw = (): void => client.withdraw(round);
      if (isTask(round)) {
        await client.waitForTask(round, requestOptions).catch((error) => {
          withdraw();
          throw error;
        });
      }
      return { ...round, withdraw } as never;
    };

  async function liveKeyOf(id: string): Promise<string | undefined> {
    const { key }: { key?: string } = await request(LIVE_KEY)({ id });
    return key;
  }

  const client: RemoteClient & KnowsRoute = {
    async [ROUTE_NAMES](isFresh) {
      if (isFresh) await askAnew();
      return names;
    },
    async [ROUTE_USER]() {
      // A list that no host has taken counts only while it is kept, since the user may change.
      const known = caller ?? callerIn(await prefetcher.listing);
      if (!known) await askAnew().catch((error) => caller ?? Promise.reject(error));
      return { ...(known ?? caller), liveKeyOf };
    },
    [EXPECT]: (tool) => prefetcher.expect(tool),
    [MADE_FROM]: [address, options.headers, options.fetch, options.credentials],
    [AHEAD]: prefetcher,
    [WITH_WARMING]: withWarming,
    [OFFERING_SIGN_IN]: account.offeredBy,
    account,
    listTools: (params = {}, given) => lastTools.list(params, () => request("tools/list")(params, given)),
    callTool: (call, given = {}) => callOrAsk(call, given, (sent) => request("tools/call")(sent, given)),
    readResource: request("resources/read"),
    listResources: request("resources/list"),
    listResourceTemplates: request("resources/templates/list"),
    listPrompts: request("prompts/list"),
    withdraw: (question) => void send(WITHDRAW, nameOf(question), {}).catch(() => {}),
    async isOver(question) {
      const { result } = await exchange(FATE, nameOf(question), {}).catch((): RouteMessage => ({}));
      const { fate = "waiting" } = (result ?? {}) as { fate?: Fate };
      return fate !== "waiting";
    },
    waitForTask: (task, { signal, onprogress } = {}) =>
      whileWorking(async () => (await exchange(TASK, nameOf(task), { signal })).result as TaskStatus, {
        signal,
        onprogress,
      }),
    subscribe(listener) {
      listeners.add(listener);
      // What was fetched for a host that has closed may be another user's.
      return () => {
        prefetcher.forget();
        lastTools.forget();
        caller = undefined;
        listeners.delete(listener);
      };
    },
  };
  return client;
}
