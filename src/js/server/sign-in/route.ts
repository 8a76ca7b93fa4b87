// Signing in, as the route of `createHosts` serves it.
import { decrypt, encrypt } from "../../shared/cipher.js";
import { CasementError, isOurError, makeError } from "../../shared/error.js";
import { isSecureOrLoopback } from "../../shared/origin.js";
import { SERVER_PARAMETER } from "../../shared/route.js";
import { OAUTH_PARAMETER } from "../../shared/sign-in.js";
import { insideOf } from "../inside.js";
import { baseHeaders, refusal } from "../responses.js";
import { sign } from "../secrets.js";
import type { ServerHost } from "../types.js";
import type { Account } from "./account.js";
import { type Applicant, clientMetadataOf } from "./oauth.js";
import { callbackPage } from "./page.js";

const COOKIE_SECONDS = 900;

const stepAt = (route: URL, key: string, step: string): string =>
  `${route.origin}${route.pathname}?${new URLSearchParams({ [SERVER_PARAMETER]: key, [OAUTH_PARAMETER]: step })}`;

/** Where an authorization server on the internet reaches this route. */
function publicAddressOf({ url, headers }: Request): URL {
  const { host, pathname } = new URL(url);
  const address = `https://${headers.get("x-forwarded-host") ?? host}${pathname}`;
  return new URL(URL.canParse(address) ? address : url);
}

/** Each server has a callback of its own, so that one cannot be handed a code that is meant for another. */
function applicantAt(route: URL, key: string, request: Request): Applicant {
  const metadataUrl = stepAt(publicAddressOf(request), key, "client");
  return {
    name: route.hostname,
    redirectUrl: stepAt(route, key, "callback"),
    // The document must name itself, so it is of use only where this server knows its own address.
    metadataUrl: metadataUrl === stepAt(route, key, "client") ? metadataUrl : undefined,
  };
}

/** The Client ID Metadata Document. It holds nothing but what its address says, so it needs no user. */
export function clientDocument(request: Request, key: string): Response {
  const applicant = applicantAt(publicAddressOf(request), key, request);
  const document = { client_id: applicant.metadataUrl, ...clientMetadataOf(applicant) };
  return new Response(JSON.stringify(document), { headers: baseHeaders() });
}

// The way back from an authorization server carries no header of the product's and no strict cookie. So
// the browser that begins gets a cookie that names its user, for that one callback.
const cookieKeyOf = (secret: string, name: string): Promise<string> => sign(secret, `casement 1 ${name}`);
/** With the prefix, no other subdomain can set it. */
const cookieNames = (state: string): [string, string] => [`__Host-casement-${state}`, `casement-${state}`];

async function cookieFor(user: string, state: string, route: URL, secret: string): Promise<string> {
  const isSecure = route.protocol === "https:";
  const name = cookieNames(state)[isSecure ? 0 : 1];
  const sealed = await encrypt(
    { user, ends: Date.now() + COOKIE_SECONDS * 1000 },
    await cookieKeyOf(secret, name),
  );
  const attributes = `Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Lax${isSecure ? "; Secure" : ""}`;
  return `${name}=${sealed.iv}.${sealed.data}; ${attributes}`;
}

/** The user who began this callback's sign-in in this browser. */
export async function userWhoBegan(request: Request, secrets: string[]): Promise<string | undefined> {
  const names = cookieNames(new URL(request.url).searchParams.get("state") ?? "");
  const cookies = request.headers.get("cookie")?.split(/; */) ?? [];
  for (const name of names) {
    const cookie = cookies.find((one) => one.startsWith(`${name}=`));
    const [iv, data] = cookie?.slice(name.length + 1).split(".") ?? [];
    for (const secret of iv && data ? secrets : []) {
      const opening = decrypt({ iv: iv ?? "", data: data ?? "" }, await cookieKeyOf(secret, name));
      const { user, ends } = Object(await opening.catch(() => undefined));
      if (ends > Date.now()) return user;
    }
  }
  return undefined;
}

function failure(cause: unknown): CasementError {
  if (isOurError(cause)) return cause as CasementError;
  const hint = "See this error's cause. If the server lets no client register, give oauth.clientId.";
  return makeError("sign-in-failed", "The sign-in to this server did not work.", hint, cause);
}

async function accountOf(host: ServerHost): Promise<Account> {
  const account = await insideOf(host).account?.();
  if (account) return account;
  const hint = "Only a server with url and no Authorization header has one.";
  throw new CasementError("sign-in-failed", "This server has no sign-in.", hint);
}

export async function finishSignIn(request: Request, host: ServerHost | undefined): Promise<Response> {
  const query = new URL(request.url).searchParams;
  if (!host || request.method !== "GET") return callbackPage("failed");
  try {
    await (await accountOf(host)).finish(query);
    insideOf(host).reconnect();
    return callbackPage("done");
  } catch (cause) {
    if (query.get("error") === "access_denied") return callbackPage("denied");
    host.report(failure(cause));
    return callbackPage("failed");
  }
}

export interface Asker {
  host: ServerHost;
  user: string;
  key: string;
  secret: string;
}

async function start(
  request: Request,
  { host, user, key, secret }: Asker,
  headers: Headers,
): Promise<object> {
  const address = new URL(request.url).searchParams.get("route") ?? "";
  const route = URL.canParse(address) ? new URL(address) : undefined;
  if (!route || !isSecureOrLoopback(route))
    throw new CasementError(
      "sign-in-failed",
      "Signing in needs a route on https.",
      "Use https or localhost.",
    );
  const account = await accountOf(host);
  // A server says how to sign in to it only when it refuses a request.
  if (!(await account.state()).isNeeded) await host.tools().catch(() => {});
  const { page, state } = await account.begin(applicantAt(route, key, request));
  headers.set("set-cookie", await cookieFor(user, state, route, secret));
  return { url: page.href };
}

async function takeStep(request: Request, asker: Asker, headers: Headers): Promise<object> {
  const step = new URL(request.url).searchParams.get(OAUTH_PARAMETER);
  if (step === "start") return start(request, asker, headers);
  if (step === "end") await asker.host.signOut();
  const account = await insideOf(asker.host).account?.();
  return account ? account.state() : { isSignedIn: false, isNeeded: false };
}

/** The page's own requests, which are admitted and bounded as its others are. */
export function answerPage(request: Request, asker: Asker): Promise<Response> {
  return insideOf(asker.host).ifPosted(request, async (usual) => {
    const headers = new Headers(usual);
    try {
      const result = await takeStep(request, asker, headers);
      return new Response(JSON.stringify({ result }), { headers });
    } catch (cause) {
      asker.host.report(failure(cause));
      return refusal(502, failure(cause), usual);
    }
  });
}
