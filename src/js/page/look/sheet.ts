// The look of what lies in a conversation: the bar, the statuses and the notices.
// A notice has a fill and no border, so a product's own card never holds a second border.
import { FILL, FONT, MUTED, PAGE_TEXT, RADIUS } from "../glue/tokens.js";
import { BUTTON, CONTROL_RADIUS, FOCUS_RING, PRIMARY } from "./controls.js";

/**
 * An adopted sheet comes after the page's own, so it wins a tie. Each rule weighs as little as beats a
 * CSS reset: one tag name, or for a button one class, since resets select `[type=button]`.
 * An approval's text takes a whole row, so that the buttons come after all that they agree to.
 */
const STYLES = `
div:where(.casement-notice:not(.casement-status *, .casement-result *), .casement-status, .casement-line, .casement-progress, .casement-result), :is(div, details):where(.casement-bar) {
  font: ${FONT}; color: ${PAGE_TEXT}; overflow-wrap: anywhere;
}
div:where(.casement-notice:not([hidden])) {
  display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px;
  padding: 10px 14px; background: ${FILL}; border-radius: ${RADIUS};
}
div:where(.casement-text) { flex: 1 1 12em; min-width: 0 }
div:where(.casement-text:has([data-part=arguments])) { flex-basis: 100% }
div:where(.casement-actions) { display: flex; flex-wrap: wrap; gap: 8px; margin-inline-start: auto }
div:where(.casement-detail) { color: ${MUTED}; font-size: 0.93em; white-space: pre-wrap }
div:where(.casement-line) { padding-block: 4px; color: ${MUTED} }
div:where(.casement-progress) { color: ${MUTED}; font-style: italic }
div:where(.casement-result) { white-space: pre-wrap }
div:where(.casement-notice:not([hidden]) ~ .casement-result:not(:empty)) { margin-block-start: 8px }
:is(img, audio):where(.casement-result > *) { display: block; max-width: 100%; border-radius: ${CONTROL_RADIUS} }
div:where(.casement-result > .casement-notice) { margin-block-end: 8px }
bdi:where(.casement-name) { font-weight: 600 }

:is(div, details):where(.casement-bar) { padding-block: 4px 6px }
bdi:where(.casement-bar [part=access]) { color: ${MUTED} }
summary:where(.casement-bar > *) { display: list-item; cursor: pointer }
summary:where(.casement-bar:not([open]) > *) { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }

.casement-button { ${BUTTON} }
.casement-primary { ${PRIMARY} }
.casement-link {
  margin: 0; padding: 4px 0; border: 0; font: ${FONT}; color: ${MUTED}; background: none;
  text-decoration: underline; cursor: pointer;
}
:is(.casement-button, .casement-link):focus-visible { ${FOCUS_RING} }
`;

/** A constructed sheet belongs to one document, and React may draw in a frame's or a pop-up's. */
const sheets = new WeakMap<Document, Record<string, CSSStyleSheet>>();

/** Gives the look to the document or shadow tree that `node` is in. It adds no markup, so a strict CSP allows it. */
export function adoptLook(node: Element | ShadowRoot | null, styles = STYLES): void {
  const root = node?.getRootNode() as Partial<DocumentOrShadowRoot> | undefined;
  const view = node?.ownerDocument.defaultView;
  // A tree that is in no document takes no sheet.
  if (!view || !root?.adoptedStyleSheets) return;
  const known = sheets.get(view.document);
  let sheet = known?.[styles];
  if (!sheet) {
    sheet = new view.CSSStyleSheet();
    sheet.replaceSync(styles);
    sheets.set(view.document, { ...known, [styles]: sheet });
  }
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [sheet, ...root.adoptedStyleSheets];
}
