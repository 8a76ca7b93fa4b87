// Stands in for signing in: each browser is a user.
import { createHash } from "node:crypto";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";

const NAME = "chat-user";
const COOKIE = { httpOnly: true, sameSite: "Strict", maxAge: 365 * 24 * 3600 } as const;

/** A user's id is stored, and the page learns it, so it must not be the token that signs them in. */
export const idOfToken = (token: string): string => createHash("sha256").update(token).digest("hex");

export function userOf(request: Request): string | undefined {
  const token = parse(request.headers.get("cookie") ?? "", NAME)[NAME];
  return token && idOfToken(token);
}

export function signIn(c: Context): string {
  const token = getCookie(c, NAME) || crypto.randomUUID();
  setCookie(c, NAME, token, COOKIE);
  return idOfToken(token);
}
