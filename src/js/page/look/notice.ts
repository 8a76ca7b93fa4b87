// A line of text with its buttons, for the element. `react/notice.tsx` draws the same markup.

function box(className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement("div"), { className });
  made.append(...children);
  return made;
}

export function noticeButton(part: string, onclick: () => void, isPrimary = false): HTMLButtonElement {
  const className = isPrimary ? "casement-button casement-primary" : "casement-button";
  const button = Object.assign(document.createElement("button"), { type: "button", className, onclick });
  button.part.add(part);
  return button;
}

/** The tree that it goes in needs `adoptLook`. */
export function notice(text: (Node | string)[], buttons: HTMLElement[]): HTMLElement {
  const made = box("casement-notice", box("casement-text", ...text), box("casement-actions", ...buttons));
  made.part.add("notice");
  return made;
}
