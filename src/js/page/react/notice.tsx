// A line of text with its buttons. `look/notice.ts` draws the same markup for the element.
import { type ReactElement, type ReactNode, useState } from "react";
import { signInWords, type WidgetStrings } from "../element/bar.js";
import { adoptLook } from "../look/sheet.js";
import { type Account, accountOf } from "../remote/account.js";
import { useProvided } from "./provider.js";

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

/** The widget is tried again by itself once the user has signed in. */
function SignInOffer({
  account,
  strings,
}: {
  account: Account;
  strings?: Partial<WidgetStrings>;
}): ReactElement {
  const { summary, label } = signInWords(useProvided().host?.server?.name, strings);
  const [problem, setProblem] = useState("");
  function onClick(): void {
    setProblem("");
    account.signIn().catch((error) => setProblem(error.message));
  }
  return (
    <Notice actions={[{ label, onClick, isPrimary: true }]}>
      <div data-part="summary">{summary}</div>
      <div className="casement-detail" role="alert">
        {problem}
      </div>
    </Notice>
  );
}

interface FailureProps {
  summary: string;
  error: Error;
  actions?: NoticeAction[];
  strings?: Partial<WidgetStrings>;
}

/** Plain words first, since an error's own message is written for a developer. */
export function Failure(props: FailureProps): ReactElement {
  const account = accountOf(props.error);
  if (account) return <SignInOffer account={account} strings={props.strings} />;
  return (
    <Notice actions={props.actions}>
      <div data-part="summary">{props.summary}</div>
      <div className="casement-detail" role="alert">
        {props.error.message}
      </div>
    </Notice>
  );
}
