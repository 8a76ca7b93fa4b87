import { once } from "node:events";
import { type IncomingMessage, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import proxyScript from "bundle:../frame/proxy/main.ts";
import { HOST_ORIGINS_META, isSiteFor, policyOf } from "../shared/proxy-query.js";

export interface SandboxOptions {
  port: number;
  /** The address to listen on. Default: loopback. */
  host?: string;
  hostOrigins: string[];
}

/** The origin as a browser writes it. What it returns is safe in a header and in an attribute. */
export function readHostOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && url.href === `${url.origin}/` && /^https?:\/\/[a-z\d.:[\]-]+$/.test(url.origin))
    return url.origin;
  throw new Error(
    `--host-origin must be one exact origin, such as https://chat.example.com, not ${JSON.stringify(text)}.`,
  );
}

/** One file with its script inline, so that a widget's origin has nothing else to load. */
export function proxyPage(hostOrigins: string[]): string {
  return `<!doctype html>
<html lang="en" data-casement>
<meta charset="utf-8">
<!-- The origins that may use this proxy, separated by spaces. -->
<meta name="${HOST_ORIGINS_META}" content="${hostOrigins.map(readHostOrigin).join(" ")}">
<title>Casement sandbox</title>
<body><script>${proxyScript}</script>
`;
}

/** Reports would leave the widget, and the ancestors are ours to name. A host name may hold these words. */
const RESERVED_DIRECTIVE = /(^|;) *(report-uri|report-to|frame-ancestors)( |;|$)/i;

/** The policy to serve the proxy under, or the status and reason of a refusal. */
async function judge(request: IncomingMessage, hostOrigins: string[]): Promise<string | [number, string]> {
  const address = `http://${request.headers.host}${request.url}`;
  if (!URL.canParse(address)) return [400, "Bad request"];
  const url = new URL(address);
  if (url.pathname !== "/") return [404, "Not found"];
  if (request.method !== "GET" && request.method !== "HEAD") return [405, "Method not allowed"];
  const policy = policyOf(url);
  // A line break or a comma would start another header or policy.
  if (!/^[ -+\--~]+$/.test(policy) || RESERVED_DIRECTIVE.test(policy)) return [400, "Bad policy"];
  // Threat: a widget reloads its own site under a wider policy. So a site's name fixes its policy.
  if (/^[\da-f]{32}\./.test(url.hostname) || url.searchParams.has("salt")) {
    const matches = await Promise.all(hostOrigins.map((origin) => isSiteFor(url, origin)));
    if (!matches.includes(true)) return [403, "This name is not the hash of this policy and a listed host"];
  }
  return policy;
}

/** Serves the proxy at `/`, on any host name, with the widget's CSP as a header. */
export async function startSandbox(options: SandboxOptions): Promise<{ port: number; close(): void }> {
  const hostOrigins = options.hostOrigins.map(readHostOrigin);
  const page = proxyPage(hostOrigins);
  const server = createServer(async (request, response) => {
    const verdict = await judge(request, hostOrigins);
    const isServed = typeof verdict === "string";
    response.writeHead(isServed ? 200 : verdict[0], {
      "content-type": `text/${isServed ? "html" : "plain"}; charset=utf-8`,
      "content-security-policy": isServed
        ? `${verdict}; frame-ancestors ${hostOrigins.join(" ")}`
        : "default-src 'none'; sandbox",
      "cache-control": "no-store",
      "origin-agent-cluster": "?1",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    });
    response.end(isServed ? page : verdict[1]);
  });
  await once(server.listen(options.port, options.host ?? "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
