import runtime from "bundle:../../frame/generative/runtime.ts";
import type { ResourceContent } from "../../shared/types/mcp.js";
import { themeCss, type ResolvedTheme } from "./theme.js";
import type { WidgetOptions } from "./types.js";

/** `:where` has no specificity, so any rule of the widget's wins. */
const BASE_CSS = `
:where(*,::before,::after){box-sizing:border-box}
html{height:auto!important}
:where(body){display:flow-root;margin:0;font:1rem/1.5 var(--font-sans);color:var(--color-text-primary)}
:where(button,input,select,textarea){font:inherit}
:where(img,video,body>svg){max-width:100%}
:where(body>svg[viewBox]){display:block;height:auto}`;

/** The one document that every widget starts as. The core adds the CSP and its guard. */
export function bootstrap(
  theme: ResolvedTheme,
  frameDomains: string[],
  { css, minHeight }: WidgetOptions,
): ResourceContent {
  // Escaped in a way that CSS reads back, so that it cannot end its element.
  const ownCss = `html{min-height:${Number(minHeight ?? 0)}px}${css?.replaceAll("</", "<\\/") ?? ""}`;
  return {
    uri: "ui://casement/generative",
    mimeType: "text/html;profile=mcp-app",
    text: `<!doctype html><style>${BASE_CSS}</style><style data-theme>${themeCss(theme)}</style><style>${ownCss}</style><script>${runtime}</script>`,
    _meta: { ui: { csp: { frameDomains } } },
  };
}
