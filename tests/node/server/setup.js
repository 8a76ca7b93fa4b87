import { getRequestListener } from "@hono/node-server";
import { createServerHost } from "casement/server";
import { account, connect } from "../../support/account-server.js";
import { serve } from "../../support/servers.js";

/** A server host on its own connection to `state`, closed after the test. */
export async function hostOn(t, state = account(), options = {}) {
  const { sdk, client } = await connect(state);
  const diagnostics = [];
  const host = await createServerHost({
    client,
    onDiagnostic: (found) => diagnostics.push(found),
    ...options,
  });
  client.fallbackNotificationHandler = async (notification) => host.notify(notification);
  t.after(() => host.close().then(() => client.close()));
  return { host, state, sdk, client, diagnostics };
}

/** Serves `handle` under node:http, and gives its URL. */
export async function listen(t, handle) {
  const server = await serve(getRequestListener(handle, { overrideGlobalObjects: false }));
  t.after(server.close);
  return `${server.origin}/api/widgets`;
}

export async function routeOn(t, ...given) {
  const made = await hostOn(t, ...given);
  return { ...made, url: await listen(t, made.host.handle) };
}

export const rpc = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
export const post = (url, body, headers, init) =>
  fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers }, ...init });
export const ask = async (url, method, params, headers) =>
  (await post(url, rpc(method, params), headers)).json();
export const names = (tools) => tools.map(({ name }) => name);
