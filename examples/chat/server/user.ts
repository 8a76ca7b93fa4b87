// Stands in for signing in: each browser is a user, and a cookie holds the servers that it has added.
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";

const COOKIE = { httpOnly: true, sameSite: "Strict", maxAge: 365 * 24 * 3600 } as const;

export const userOf = (c: Context): string | undefined => getCookie(c, "chat-user");
export const signIn = (c: Context): void =>
  setCookie(c, "chat-user", userOf(c) ?? crypto.randomUUID(), COOKIE);

export const isWebUrl = (url: unknown): url is string =>
  typeof url === "string" && url.length <= 300 && /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);

export const addedUrls = (c: Context): string[] =>
  (getCookie(c, "chat-servers") ?? "").split(" ").filter(isWebUrl);
export const saveAddedUrls = (c: Context, urls: string[]): void =>
  setCookie(c, "chat-servers", [...new Set(urls)].join(" "), COOKIE);
