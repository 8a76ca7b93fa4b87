// Since protocol 2026-07-28 a tool can ask for arguments to be repeated as HTTP headers. The official
// client leaves them out in a browser, which is where the playground's runs.

function encode(value: unknown): string {
  const text = String(value);
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

export function paramHeaders(schema: unknown, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  const { properties = {}, "x-mcp-header": name } = Object(schema);
  if (typeof value !== "object")
    return /^[\w!#$%&'*+.^`|~-]+$/.test(name ?? "") ? [[`mcp-param-${name}`, encode(value)]] : [];
  return Object.entries(value).flatMap(([key, member]) => paramHeaders(Object(properties)[key], member));
}
