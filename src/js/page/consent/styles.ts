import { BACKDROP, BACKGROUND, BORDER, DANGER, FILL, FONT, MUTED, RADIUS, TEXT } from "../glue/tokens.js";
import { BUTTON, CONTROL_RADIUS, FOCUS_RING, PRIMARY } from "../look/controls.js";
import { VALUE_STYLES } from "../look/values.js";

export const STYLES = `
dialog {
  box-sizing: border-box; width: min(30rem, 100% - 1.5rem); max-width: none; max-height: calc(100% - 1.5rem);
  padding: 0; overflow: hidden; outline: none; overflow-wrap: anywhere; text-align: start;
  font: ${FONT}; color: ${TEXT}; background: ${BACKGROUND};
  border: 1px solid ${BORDER}; border-radius: ${RADIUS}; box-shadow: 0 8px 32px #0005;
}
dialog[open] { display: flex; flex-direction: column }
/* It scrolls as one, so that on a low screen its buttons are in view only after what they agree to. */
dialog[open][part~=whole] { display: block; overflow-y: auto }
[part~=whole] [part=body] { overflow: visible }
dialog::backdrop { background: ${BACKDROP} }
h2, p, ul, pre { margin: 0 }
/* Words that are not translated keep their own order on a right-to-left page. */
h2, p, li, [part=site] { unicode-bidi: plaintext }
dialog:dir(rtl) :is(h2, p, li) { text-align: right }
h2 { padding: 1.25rem 1.25rem 0.5rem; font-size: 1.2em; font-weight: 600; line-height: 1.3 }
[part=body] { display: grid; gap: 0.75rem; padding: 0 1.25rem 0.25rem; overflow: auto }
ul { display: grid; gap: 0.5rem; padding-inline-start: 1.25rem }
[part=site] { display: block; font-weight: 600 }
[part=label] { margin-block-end: 0.25rem; font-weight: 600 }
[part=note] { font-size: 0.93em; color: ${MUTED} }
[part~=warning] { font-weight: 600; color: ${DANGER} }
pre, [part~=arguments] {
  padding: 0.6rem 0.75rem; border-radius: ${CONTROL_RADIUS};
  background: ${FILL}; font: inherit; white-space: pre-wrap;
}
pre { max-height: 11rem; overflow: auto }
${VALUE_STYLES}
pre[dir=ltr] { font: 0.93em/1.45 ui-monospace, monospace }
[part=actions] { display: flex; flex-wrap: wrap; justify-content: end; gap: 0.5rem; padding: 1rem 1.25rem 1.25rem }
button { ${BUTTON}; min-height: 36px; padding-inline: 14px }
[part~=deny] { margin-inline-end: auto }
[part~=widget] { width: 100% }
[part~=block] { width: 100%; border-color: transparent; font-size: 0.93em; text-decoration: underline }
[part~=once] { ${PRIMARY} }
[aria-disabled=true] { opacity: 0.5; cursor: default }
:is(button, pre):focus-visible { ${FOCUS_RING} }
@media (max-width: 26rem) { dialog button { width: 100%; min-height: 40px } }
`;
