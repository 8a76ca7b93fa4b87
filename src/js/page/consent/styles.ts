export const STYLES = `
dialog {
  box-sizing: border-box; width: min(30rem, 100% - 1.5rem); max-width: none; max-height: calc(100% - 1.5rem);
  padding: 0; overflow: hidden; outline: none; overflow-wrap: anywhere; text-align: start;
  font: var(--casement-font, 0.9375rem/1.45 system-ui, sans-serif);
  color: var(--casement-text, CanvasText); background: var(--casement-background, Canvas);
  border: 1px solid var(--casement-border, #8886); border-radius: var(--casement-radius, 12px);
  box-shadow: 0 12px 48px #0006;
}
dialog[open] { display: flex; flex-direction: column }
/* It scrolls as one, so that on a low screen its buttons are in view only after what they agree to. */
dialog[open][part~=whole] { display: block; overflow-y: auto }
[part~=whole] [part=body] { overflow: visible }
dialog::backdrop { background: var(--casement-backdrop, #0008) }
h2, p, ul, pre { margin: 0 }
/* Words that are not translated keep their own order on a right-to-left page. */
h2, p, li, [part=site] { unicode-bidi: plaintext }
dialog:dir(rtl) :is(h2, p, li) { text-align: right }
h2 { padding: 1.25rem 1.25rem 0.5rem; font-size: 1.15em; line-height: 1.3 }
[part=body] { display: grid; gap: 0.75rem; padding: 0 1.25rem 0.25rem; overflow: auto }
ul { display: grid; gap: 0.5rem; padding-inline-start: 1.25rem }
[part=site] { display: block; font-weight: 600 }
[part=label] { margin-block-end: 0.25rem; font-size: 0.85em; font-weight: 600 }
[part=note] { font-size: 0.85em }
[part~=warning] { font-weight: 600; color: var(--casement-danger, light-dark(#b3261e, #ffb4ab)) }
pre {
  max-height: 11rem; overflow: auto; padding: 0.6rem 0.75rem; border-radius: 8px;
  background: #8882; font: inherit; white-space: pre-wrap;
}
pre[dir=ltr] { font: 0.85em/1.45 ui-monospace, monospace }
[part=actions] { display: flex; flex-wrap: wrap; justify-content: end; gap: 0.5rem; padding: 1rem 1.25rem 1.25rem }
button {
  min-height: 2.5rem; padding: 0.4rem 1rem; font: inherit; font-weight: 500; color: inherit; background: none;
  border: 1px solid var(--casement-border, #8886); border-radius: calc(var(--casement-radius, 12px) * 2 / 3);
  cursor: pointer;
}
[part~=deny] { margin-inline-end: auto }
[part~=widget] { width: 100% }
[part~=block] { width: 100%; border-color: transparent; font-size: 0.85em; text-decoration: underline }
[part~=once] {
  color: var(--casement-on-accent, light-dark(#fff, #0b1b36));
  background: var(--casement-accent, light-dark(#1a56c4, #a8c7fa)); border-color: transparent;
}
[aria-disabled=true] { opacity: 0.5; cursor: default }
:is(button, pre):focus-visible { outline: 2px solid var(--casement-accent, light-dark(#1a56c4, #a8c7fa)); outline-offset: 2px }
@media (max-width: 26rem) { button { width: 100% } }
`;
