import { type ReactElement, type SyntheticEvent, useState } from "react";

interface Props {
  isBusy: boolean;
  onSend(text: string): void;
  onStop(): void;
}

export function Composer({ isBusy, onSend, onStop }: Props): ReactElement {
  const [draft, setDraft] = useState("");

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (isBusy || !draft.trim()) return;
    onSend(draft.trim());
    setDraft("");
    document.querySelector("main")?.scrollTo({ top: 0 });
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
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
          }}
        />
        {isBusy ? (
          <button key="stop" id="stop" type="button" onClick={onStop}>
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
