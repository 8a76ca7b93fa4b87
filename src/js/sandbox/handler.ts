import { CasementError } from "../shared/error.js";
import { isSiteFor, policyOf } from "../shared/proxy-query.js";
import { connectionAllowlist } from "./allowlist.js";
import { proxyPage, readHostOrigin } from "./page.js";

export interface SandboxHandlerOptions {
  /** The exact origins of the pages that may use the proxy. A desktop shell's scheme can be among them. */
  hostOrigins: string[];
  /** The path of `sandboxUrl`. Default "/". */
  path?: string;
}

/** Reports would leave the widget, and the ancestors are ours to name. A host name may hold these words. */
const RESERVED_DIRECTIVE = /(^|;) *(report-uri|report-to|frame-ancestors)( |;|$)/i;

const HEADERS = {
  "cache-control": "no-store",
  "origin-agent-cluster": "?1",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

const KEPT = { "cache-control": "private, max-age=86400", vary: "referer" };

const refusal = (status: number, reason: string): Response =>
  new Response(reason, {
    status,
    headers: {
      ...HEADERS,
      "content-type": "text/plain; charset=utf-8",
      "content-security-policy": "default-src 'none'; sandbox",
      // A widget on its own site shares an origin with this answer.
      "connection-allowlist": "()",
    },
  });

function readOptions(options: SandboxHandlerOptions): Required<SandboxHandlerOptions> {
  const { hostOrigins, path = "/", ...others } = options ?? {};
  const wrong = (message: string): CasementError =>
    new CasementError("invalid-option", message, 'Give { hostOrigins: ["https://chat.example.com"] }.');
  const [unknown] = Object.keys(others);
  if (unknown) throw wrong(`sandboxHandler has no option ${JSON.stringify(unknown)}.`);
  if (!Array.isArray(hostOrigins) || hostOrigins.length === 0)
    throw wrong("hostOrigins must list the pages that may use this proxy.");
  if (typeof path !== "string" || !/^\/[^?#]*$/.test(path)) throw wrong('path must be a path, such as "/".');
  return { hostOrigins: hostOrigins.map((text) => readHostOrigin(text, "Each of hostOrigins")), path };
}

/** Serves the sandbox proxy, on any host name, with each widget's policy in its headers. */
export function sandboxHandler(options: SandboxHandlerOptions): (request: Request) => Promise<Response> {
  const { hostOrigins, path } = readOptions(options);
  const page = proxyPage(hostOrigins, "served");
  return async (request) => {
    const url = new URL(request.url);
    if ((url.pathname || "/") !== path) return refusal(404, "Not found");
    if (request.method !== "GET" && request.method !== "HEAD") return refusal(405, "Method not allowed");
    const policy = policyOf(url);
    // A line break or a comma would start another header or policy.
    if (!/^[ -+\--~]+$/.test(policy) || RESERVED_DIRECTIVE.test(policy)) return refusal(400, "Bad policy");
    // Some frameworks put their own address in the URL, and the browser's only in `Host`.
    const [named = ""] = request.headers.get("host")?.toLowerCase().split(":") ?? [];
    if (named) url.hostname = named;
    // Threat: a widget reloads its own site under a wider policy. So a site's name fixes its policy.
    if (/^[\da-f]{32}\./.test(url.hostname) || url.searchParams.has("salt")) {
      const matches = await Promise.all(hostOrigins.map((origin) => isSiteFor(url, origin)));
      if (!matches.includes(true))
        return refusal(403, "This name is not the hash of this policy and a listed host");
    }
    // Only a listed page keeps it, so that adding an origin that was refused takes effect at once.
    const isListed = hostOrigins.some((origin) => request.headers.get("referer") === `${origin}/`);
    return new Response(request.method === "HEAD" ? null : page, {
      headers: {
        ...HEADERS,
        ...(isListed && KEPT),
        "content-type": "text/html; charset=utf-8",
        "content-security-policy": `${policy}; frame-ancestors ${hostOrigins.join(" ")}`,
        "connection-allowlist": connectionAllowlist(policy),
      },
    });
  };
}
