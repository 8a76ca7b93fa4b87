import type { Session } from "../shared.js";

async function request(method: string, path: string, body?: object): Promise<Response> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const loadSession = async (): Promise<Session> => (await request("GET", "session")).json();
export const addServer = (url: string) => request("POST", "servers", { url });
export const removeServer = (id: string) => request("DELETE", `servers/${id}`);
