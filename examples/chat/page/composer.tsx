import { type ReactElement, type MouseEvent, type SyntheticEvent, useState } from "react";
import type { Tab } from "./tab.js";

interface Props {
  isBusy: boolean;
  tab: Tab;
  onSend(text: string): void;
  onStop(): void;
}

export const focusComposer = (): void => document.querySelector("textarea")?.focus({ preventScroll: true });

export function Composer({ isBusy, tab, onSend, onStop }: Props): ReactElement {
  const [draft, setDraft] = useState(tab.kept.draft);

  function write(text: string): void {
    setDraft(text);
    tab.keep({ draft: text });
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!draft.trim()) return;
    onSend(draft.trim());
    write("");
    document.querySelector("main")?.scrollTo({ top: 0 });
  }

  function stop(event: MouseEvent): void {
    // The second click of a double click on Send lands here.
    if (event.detail <= 1) onStop();
    focusComposer();
  }

  return (
    <footer>
      <form className="composer" onSubmit={submit}>
        <textarea
          aria-label="Message"
          placeholder="Ask anything"
          dir="auto"
          rows={1}
          value={draft}
          onChange={({ target }) => write(target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
          }}
        />
        {isBusy ? (
          <button key="stop" id="stop" type="button" onClick={stop}>
            Stop
          </button>
        ) : (
          <button key="send" id="send" className="primary" disabled={!draft.trim()}>
            Send
          </button>
        )}
      </form>
    </footer>
  );
}
