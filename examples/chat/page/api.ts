import type { Conversation, Listed, Session, WidgetState } from "../shared.js";

async function request(method: string, path: string, body?: object): Promise<Response> {
  const headers = { "content-type": "application/json" };
  const response = await reach(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok)
    throw new Error((await response.text()) || `The chat’s server answered ${response.status}.`);
  return response;
}

/** `fetch`, with plain words for a network that fails. */
export const reach: typeof fetch = (...given) =>
  fetch(...given).catch((error) => {
    throw error instanceof TypeError ? new Error("The chat’s server cannot be reached.") : error;
  });

const get = async <Value>(path: string): Promise<Value> => (await request("GET", path)).json();

export const loadSession = () => get<Session>("session");
export const addServer = (url: string) => request("POST", "servers", { url });
export const removeServer = (id: string) => request("DELETE", `servers/${id}`);
export const listChats = () => get<Listed[]>("chats");
/** With `isSettled`, it waits for a turn that is under way. */
export const loadChat = (id: string, isSettled = false) =>
  get<Conversation>(`chats/${id}${isSettled ? "?settled=1" : ""}`);
export const importChat = (id: string, conversation: Conversation) =>
  request("PUT", `chats/${id}`, conversation);
export const removeChat = (id: string) => request("DELETE", `chats/${id}`);
export const stopTurn = (id: string, turnId: string) => request("DELETE", `chats/${id}/turns/${turnId}`);
export const saveWidget = (id: string, key: string, state: WidgetState) =>
  request("PUT", `chats/${id}/widgets`, { key, ...state });
