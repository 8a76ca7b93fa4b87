import { type CasementError, makeError } from "../../shared/error.js";

const FAILURES = {
  "gateway-apps-disabled": [
    "The gateway does not offer MCP Apps to this user on this server.",
    "Set MCPGATEWAY_MCP_APPS_ENABLED=true on the gateway. If it is set, check serverId and the user's access to it.",
  ],
  "gateway-token": [
    "There is no token that the gateway accepts.",
    "The token option must give a current bearer token for the gateway. If a proxy needs the page's cookies too, set credentials.",
  ],
  "gateway-token-scoped": [
    "The gateway denies this token access.",
    "The AppBridge refuses a token whose scope has a server_id or permissions. Use one without a scope, for a user with resources.read and tools.execute.",
  ],
  "gateway-permission": [
    "The gateway denies this user a permission.",
    "Give the user a role that has it. If the token's scope lists permissions, it must be there too.",
  ],
  "gateway-cors": [
    "The gateway is up, and the browser is not allowed to read its answer.",
    "Add this page's origin to ALLOWED_ORIGINS on the gateway, or set url to a same-origin proxy.",
  ],
  "gateway-unreachable": [
    "The gateway gave no answer. A tool that was called may have run.",
    "Check that the gateway is up at url, and that this page's connect-src allows it.",
  ],
  "gateway-rate-limited": [
    "The gateway's rate limit is reached, so calls are held back for a time.",
    "Lower callsPerMinute, or raise RATE_LIMIT_HIGH_RPM on the gateway.",
  ],
  "gateway-failed": [
    "The answer is not one that the gateway's API describes.",
    "Check that url is the gateway's root, and that a proxy passes /rpc and /appbridge/.",
  ],
  "resource-invalid": [
    "The gateway has no such resource on this server. It leaves out one that lacks csp or sandbox.",
    "Give the resource's _meta.ui a non-empty csp and sandbox, and associate it with the virtual server.",
  ],
} as const;

export function failure(code: keyof typeof FAILURES, detail = "", cause?: unknown): CasementError {
  const [message, hint] = FAILURES[code];
  return makeError(code, `${message} ${detail}`.trim(), hint, cause);
}

const PERMISSIONS = new Map([
  ["tools/call", "tools.execute"],
  ["tools/list", "tools.read"],
  ["resources/read", "resources.read"],
]);

export function missingPermission(method: string): CasementError {
  const permission = PERMISSIONS.get(method);
  return failure("gateway-permission", permission && `${method} needs ${permission}.`);
}

/** Its numeric code makes the host pass it to a widget as that JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

/**
 * The gateway gives these before it runs a tool, so only they make a call safe to repeat. A plugin
 * can raise the same codes after the tool has run, so the words count too.
 */
const LOST = new Set([
  "-32002 Session not found",
  "-32003 Access denied",
  "-32003 Session owner metadata unavailable",
]);

export const isSessionLost = (error: unknown): boolean =>
  error instanceof RpcError && LOST.has(`${error.code} ${error.message}`);
