// A line of text with its buttons. `look/notice.ts` draws the same markup for the element.
import type { ReactElement, ReactNode } from "react";
import { adoptLook } from "../look/sheet.js";

export interface NoticeAction {
  label: string;
  onClick(): void;
  /** The one that the notice invites. Put it last. */
  isPrimary?: boolean;
}

interface Props {
  children: ReactNode;
  actions?: NoticeAction[];
  /** A line with no fill, for what needs no answer. */
  isPlain?: boolean;
}

export function Notice({ children, actions = [], isPlain }: Props): ReactElement {
  return (
    <div className={isPlain ? undefined : "casement-notice"} data-part="notice" ref={adoptLook}>
      <div className="casement-text">{children}</div>
      {actions.length > 0 && (
        <div className="casement-actions" data-part="actions">
          {actions.map(({ label, onClick, isPrimary }, at) => (
            <button
              key={at}
              type="button"
              className={isPrimary ? "casement-button casement-primary" : "casement-button"}
              onClick={onClick}
            >
              {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

/** Plain words first, since an error's own message is written for a developer. */
export function Failure(props: { summary: string; error: Error; actions?: NoticeAction[] }): ReactElement {
  return (
    <Notice actions={props.actions}>
      <div data-part="summary">{props.summary}</div>
      <div className="casement-detail" role="alert">
        {props.error.message}
      </div>
    </Notice>
  );
}
