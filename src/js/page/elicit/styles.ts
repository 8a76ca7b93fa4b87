import { STYLES as SHARED } from "../consent/styles.js";

export const STYLES = `${SHARED}
[hidden] { display: none }
[part~=inline] {
  outline: none; overflow-wrap: anywhere; color: var(--casement-text, CanvasText);
  font: var(--casement-font, 0.9375rem/1.45 system-ui, sans-serif);
}
[part~=inline] h2 { padding-block-start: 0.5rem; font-size: 1em }
[part=body] { grid-template-columns: minmax(0, 1fr); overflow: visible }
[part=intro], [part=hint] { font-size: 0.85em }
[part=message] { white-space: pre-wrap }
[part=field] { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.25rem; min-width: 0; margin: 0; padding: 0; border: 0 }
[part=field] [part=label] { margin: 0; padding: 0; font-size: 0.9em }
[part=optional] { font-weight: 400 }
[part=choice] { display: flex; align-items: center; gap: 0.5rem; min-height: 1.75rem }
input, select, textarea {
  box-sizing: border-box; min-height: 2.5rem; margin: 0; padding: 0.4rem 0.6rem; font: inherit; color: inherit;
  background: var(--casement-background, Canvas); border: 1px solid #888; border-radius: calc(var(--casement-radius, 12px) / 2);
  accent-color: var(--casement-accent, light-dark(#1a56c4, #a8c7fa));
}
[type=checkbox] { flex: none; width: 1.15rem; height: 1.15rem; min-height: 0 }
:is(input, select, textarea):focus-visible { outline: 2px solid var(--casement-accent, light-dark(#1a56c4, #a8c7fa)); outline-offset: 1px }
:is(input, select, textarea):user-invalid { border-color: var(--casement-danger, light-dark(#b3261e, #ffb4ab)) }
[part=address] { max-height: none }
[part~=cancel] { margin-inline-end: auto }
`;
