// What a page that is rendered on a server can start before its script runs. Each answer is one that the
// route gives to this very request, so the head holds nothing that the page could not have asked for.
import { CasementError } from "../shared/error.js";
import { unknownOptions } from "../shared/options.js";
import {
  HEAD_ATTRIBUTE,
  type HeadAnswer,
  type HeadData,
  HOST_HEADER,
  LISTS_HEADER,
  MOST_EXPECTED,
  SERVER_PARAMETER,
  VERSION_PARAMETER,
  withQuery,
} from "../shared/route.js";
import { NO_STANDBY_VENDOR, STANDBY_ATTRIBUTE, STANDBY_MS, standbyFrame } from "../shared/standby.js";
import { STARTED } from "../shared/started.js";
import { type CalledTool, lastWidgetCalls } from "../shared/tool-part.js";
import { rpc } from "./route.js";

export interface HeadOptions {
  /** The widgets' route, spelt as the page spells it. */
  route: string;
  /** The saved conversation, as the AI SDK's UI messages. */
  messages?: readonly { parts: readonly { type: string }[] }[];
  /** In place of `messages`: the calls that the page shows first. `server` is the route's parameter of that name. */
  calls?: readonly CalledTool[];
  /** The address at which the page gets `casement.wasm`. */
  wasm?: string;
  sandboxUrl?: string;
  /** For the inline script, where the page has a CSP. */
  nonce?: string;
  /** How long the page may be held up by an MCP server. Default 200. */
  timeoutMs?: number;
}

type Handler = { handle(request: Request): Promise<Response> };

const OPTIONS = ["route", "messages", "calls", "wasm", "sandboxUrl", "nonce", "timeoutMs"] as const;
/** A longer list would hold up the page's first paint. */
const MOST_LIST_CHARACTERS = 200_000;
/** These describe the navigation, which may come from another site. That site cannot read the page. */
const OF_NAVIGATION = /^(sec-fetch-.*|origin|accept|if-.*|range|content-.*)$/;

const attribute = (text: string): string => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const inScript = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");

/** As `standBy` in the page. An `<iframe>` tag would end the head. */
const standbyCode = (frame: object): string =>
  `if(navigator.vendor!==${inScript(NO_STANDBY_VENDOR)}){` +
  'const holder=document.documentElement.appendChild(document.createElement("div"));' +
  `holder.style.setProperty("display","none","important");holder.setAttribute("${STANDBY_ATTRIBUTE}","");` +
  `holder.attachShadow({mode:"closed"}).append(Object.assign(document.createElement("iframe"),${inScript(frame)}));` +
  `setTimeout(()=>holder.remove(),${STANDBY_MS})}`;

function startScript({ wasm, sandboxUrl, nonce }: HeadOptions, widgets: string[]): string {
  const downloads = [...(wasm ? [["wasm", wasm]] : []), ...widgets.map((address) => [address, address])];
  const frame = standbyFrame(sandboxUrl);
  return (
    `<script${nonce ? ` nonce="${attribute(nonce)}"` : ""}>{` +
    `const started=self[Symbol.for("${STARTED}")]??=new Map;` +
    `for(const[key,address]of ${inScript(downloads)})` +
    "if(!started.has(key))started.set(key,fetch(address)).get(key).catch(()=>{});" +
    `${frame ? standbyCode(frame) : ""}}</script>`
  );
}

function checkOptions(handler: Handler, request: Request, options: HeadOptions): void {
  if (typeof handler?.handle !== "function" || !request?.headers || typeof options?.route !== "string") {
    const hint = 'Call headTags(hosts, request, { route: "/api/widgets", messages }).';
    throw new CasementError(
      "invalid-option",
      "headTags needs the hosts, the page's request and a route.",
      hint,
    );
  }
  const [unknown] = unknownOptions("headTags", options, OPTIONS);
  if (unknown)
    throw new CasementError(
      "invalid-option",
      unknown.message.replace(", so it is ignored", ""),
      unknown.hint,
    );
}

async function answerOf(response: Response): Promise<HeadAnswer | undefined> {
  const body = await response.text();
  if (!response.ok || body.length > MOST_LIST_CHARACTERS || JSON.parse(body).error) return undefined;
  const headers = [...response.headers].filter(([name]) => name === HOST_HEADER || name === LISTS_HEADER);
  return { body, headers };
}

/**
 * HTML for the head of a page that shows a saved conversation. It holds this user's lists and keys, so
 * the page must be `private, no-store`. It is empty if there is no widget to show, or nobody is signed in.
 */
export async function headTags(handler: Handler, request: Request, options: HeadOptions): Promise<string> {
  checkOptions(handler, request, options);
  const { route, messages = [], calls = lastWidgetCalls(messages), timeoutMs = 200 } = options;
  if (calls.length === 0) return "";
  const shown = calls.slice(0, MOST_EXPECTED).map(({ tool, server }) => {
    const list = server === undefined ? route : withQuery(route, { [SERVER_PARAMETER]: server });
    return { list, widget: withQuery(list, { tool }) };
  });
  const data: HeadData = { version: 1, servers: {}, tools: {}, widgets: {} };
  const own = [...request.headers].filter(([name]) => !OF_NAVIGATION.test(name));
  let isSignedOut = false;

  async function ask(address: string, method: string, body?: string): Promise<Response> {
    const headers = new Headers([...own, ["content-type", "application/json"]]);
    const response = await handler.handle(
      new Request(new URL(address, request.url), { method, headers, body }),
    );
    isSignedOut ||= response.status === 401;
    return response;
  }
  async function addList(kind: "servers" | "tools", address: string): Promise<void> {
    const answer = await answerOf(
      await (kind === "tools" ? ask(address, "POST", rpc("tools/list")) : ask(address, "GET")),
    );
    if (answer) data[kind][address] = answer;
  }
  async function addWidget(address: string): Promise<void> {
    const tag = (await ask(address, "HEAD")).headers.get("etag");
    if (tag) data.widgets[address] = withQuery(address, { [VERSION_PARAMETER]: tag.replaceAll('"', "") });
  }

  const widgets = [...new Set(shown.map(({ widget }) => widget))];
  for (const address of widgets) data.widgets[address] = address;
  const answers = Promise.allSettled([
    calls.some(({ server }) => server !== undefined) && addList("servers", route),
    ...[...new Set(shown.map(({ list }) => list))].map((address) => addList("tools", address)),
    ...widgets.map(addWidget),
  ]);
  // What comes too late is left to the page, whose own request then finds the connection made.
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, timeoutMs);
    void answers.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
  if (isSignedOut) return "";
  const savesData = request.headers.get("save-data") === "on";
  return [
    savesData ? "" : startScript(options, Object.values(data.widgets)),
    `<script type="application/json" ${HEAD_ATTRIBUTE}>${inScript(data)}</script>`,
  ].join("");
}
