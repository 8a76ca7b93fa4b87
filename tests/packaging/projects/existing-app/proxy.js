import { NextResponse } from "next/server";

export function proxy(request) {
  if (process.env.NODE_ENV === "development") return NextResponse.next();
  const policy = `default-src 'self'; script-src 'nonce-${crypto.randomUUID()}' 'strict-dynamic'`;
  const headers = new Headers(request.headers);
  headers.set("content-security-policy", policy);
  return NextResponse.next({ request: { headers }, headers: { "content-security-policy": policy } });
}
