import proxyScript from "bundle:../frame/proxy/main.ts";
import { CasementError } from "../shared/error.js";
import { exactOrigin } from "../shared/origin.js";
import { HOST_ORIGINS_META } from "../shared/proxy-query.js";

/** The origin as a browser writes it. `option` is the name under which the user gave it. */
export function readHostOrigin(text: string, option: string): string {
  const origin = exactOrigin(text);
  if (origin && [origin, `${origin}/`].includes(new URL(text).href.toLowerCase())) return origin;
  throw new CasementError(
    "invalid-option",
    `${option} must be one exact origin, such as https://chat.example.com, not ${JSON.stringify(text)}.`,
    "Give a scheme and a host, with no path or wildcard. A page on file: has no origin to give.",
  );
}

/** One file with its script inline, so that a widget's origin has nothing else to load. */
export const proxyPage = (hostOrigins: string[], kind: "served" | "static"): string => `<!doctype html>
<html lang="en" data-casement="${kind}">
<meta charset="utf-8">
<!-- The origins that may use this proxy, separated by spaces. -->
<meta name="${HOST_ORIGINS_META}" content="${hostOrigins.join(" ")}">
<title>Casement sandbox</title>
<body><script>${proxyScript}</script>
`;
