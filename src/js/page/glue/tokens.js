// The design's variables, each with its default. `docs/components.md` lists them for those who set them.
export const FONT = "var(--casement-font,14px/1.45 system-ui,sans-serif)";
/** With no default, what lies in the page inherits the page's colour. */
export const PAGE_TEXT = "var(--casement-text)";
export const TEXT = "var(--casement-text,CanvasText)";
export const MUTED = "var(--casement-muted,color-mix(in srgb,currentColor 72%,transparent))";
export const BACKGROUND = "var(--casement-background,Canvas)";
/** These two greys are translucent, so each suits a light page and a dark one. */
export const FILL = "var(--casement-fill,#8882)";
export const BORDER = "var(--casement-border,#8886)";
export const RADIUS = "var(--casement-radius,12px)";
export const ACCENT = "var(--casement-accent,light-dark(#1a56c4,#a8c7fa))";
export const ON_ACCENT = "var(--casement-on-accent,light-dark(#fff,#0b1b36))";
export const DANGER = "var(--casement-danger,light-dark(#b3261e,#ffb4ab))";
export const BACKDROP = "var(--casement-backdrop,#0008)";
