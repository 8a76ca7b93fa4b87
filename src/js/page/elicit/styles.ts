import { STYLES as SHARED } from "../consent/styles.js";
import { ACCENT, BACKGROUND, DANGER, FILL, FONT, MUTED, PAGE_TEXT, RADIUS, TEXT } from "../glue/tokens.js";
import { CONTROL_RADIUS, FOCUS_RING } from "../look/controls.js";

export const STYLES = `${SHARED}
[hidden] { display: none }
[part~=inline] {
  outline: none; overflow-wrap: anywhere; font: ${FONT}; color: ${PAGE_TEXT};
  background: ${FILL}; border-radius: ${RADIUS};
}
[part~=inline] h2 { padding: 12px 14px 2px; font-size: 1em }
[part~=inline] [part=body] { padding-inline: 14px }
[part~=inline] [part=actions] { padding: 10px 14px 12px }
[part~=inline] button { min-height: 0; padding-inline: 12px }
[part=body] { grid-template-columns: minmax(0, 1fr); overflow: visible }
[part=intro], [part=hint] { font-size: 0.93em; color: ${MUTED} }
[part=message] { white-space: pre-wrap }
[part=field] { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.25rem; min-width: 0; margin: 0; padding: 0; border: 0 }
[part=field] [part=label] { margin: 0; padding: 0 }
[part=optional] { font-weight: 400; color: ${MUTED} }
[part=choice] { display: flex; align-items: center; gap: 0.5rem; min-height: 1.75rem }
input, select, textarea {
  box-sizing: border-box; min-height: 36px; margin: 0; padding: 6px 10px; font: inherit; color: ${TEXT};
  background: ${BACKGROUND}; border-radius: ${CONTROL_RADIUS}; accent-color: ${ACCENT};
  /* A field's edge must stand out more than a button's, which has a label. */
  border: 1px solid #888;
}
textarea { resize: vertical }
/* A phone zooms the page for a field with smaller text. */
@media (pointer: coarse) { input, select, textarea { font-size: max(1em, 16px) } }
[type=checkbox] { flex: none; width: 1.15rem; height: 1.15rem; min-height: 0 }
:is(input, select, textarea):focus-visible { ${FOCUS_RING}; outline-offset: 1px }
:is(input, select, textarea):user-invalid { border-color: ${DANGER} }
[part=address] { max-height: none }
[part~=cancel] { margin-inline-end: auto }
`;
