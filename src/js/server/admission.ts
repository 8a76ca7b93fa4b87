// What is asked of a request before its body is read. The core has the rules, in `host/route.rs`.
import { refusalOfPost, type ServerCore } from "#server-core";
import type { Refusal } from "./body.js";
import { loadCore } from "./wasm.js";

export type Admission = { corsOrigin?: string } & ({ refusal: Refusal } | { bodyBytes: number });

const headOf = ({ method, url, headers }: Request) => ({
  method: method === "HEAD" ? "GET" : method,
  url,
  host: headers.get("host"),
  origin: headers.get("origin"),
  fetchSite: headers.get("sec-fetch-site"),
  contentType: headers.get("content-type"),
  contentLength: headers.get("content-length"),
});

/** For the widgets' route. A preflight is judged as the request that it announces. */
export function admit(core: ServerCore, request: Request): Admission {
  const announced = request.method === "OPTIONS" && request.headers.get("access-control-request-method");
  if (!announced) return core.admit(headOf(request));
  const method = announced === "HEAD" ? "GET" : announced;
  return core.admit({ ...headOf(request), method, contentType: "application/json" });
}

/** For a route that takes only JSON by POST, which another site can send only after a preflight. */
export async function refusalOf(request: Request): Promise<Refusal | undefined> {
  await loadCore();
  return refusalOfPost(headOf(request));
}
