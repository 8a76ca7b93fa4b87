import type { ReactElement } from "react";

export function Problem({ text, onRetry }: { text: string; onRetry(): unknown }): ReactElement {
  return (
    <div className="row notice">
      <p className="problem" role="alert">
        {text}
      </p>
      <button id="retry" onClick={onRetry}>
        Try again
      </button>
    </div>
  );
}
