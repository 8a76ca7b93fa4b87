import type { StoredConsent, Host } from "casement";
import type { Account } from "casement/remote";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { useFormStatus } from "react-dom";
import type { Session } from "../shared.js";
import { addServer, removeServer } from "./api.js";

/** The button that had the focus is about to go. */
const keepFocus = (): void => document.querySelector<HTMLElement>("#servers")?.focus();

function describe(entry: StoredConsent): string {
  if (entry.kind === "grant") return `May use ${[...new Set(Object.values(entry.grant).flat())].join(", ")}`;
  return entry.kind === "tool" ? `May run “${entry.tool}”` : "May send messages for you";
}

/** What the user has always allowed one server, each with a way to take it back. */
function Allowed({ host }: { host: Host }): ReactElement {
  const [entries, setEntries] = useState<StoredConsent[]>([]);
  useEffect(() => void host.consents().then(setEntries), [host]);
  async function revoke(id: string): Promise<void> {
    keepFocus();
    await host.revoke(id);
    setEntries(await host.consents());
  }
  return (
    <ul className="allowed">
      {entries.map((entry) => (
        <li key={entry.id} className="row">
          <span>{describe(entry)}</span>
          <button aria-label={`Revoke: ${describe(entry)}`} onClick={() => revoke(entry.id)}>
            Revoke
          </button>
        </li>
      ))}
    </ul>
  );
}

/** Nothing, for a server that has never asked for a sign-in. */
function SignIn({ account, onProblem }: { account: Account; onProblem(text: string): void }): ReactNode {
  const [state, setState] = useState({ isSignedIn: false, isNeeded: false });
  useEffect(() => void account.state().then(setState, () => {}), [account]);
  if (!state.isSignedIn && !state.isNeeded) return null;
  const toggle = () =>
    (state.isSignedIn ? account.signOut() : account.signIn())
      .then(account.state)
      .then(setState, (error) => onProblem(error.message));
  return (
    <div className="row account">
      <small>{state.isSignedIn ? "You are signed in" : "You are not signed in"}</small>
      <button className={state.isSignedIn ? undefined : "primary"} onClick={toggle}>
        {state.isSignedIn ? "Sign out" : "Sign in"}
      </button>
    </div>
  );
}

function AddButton(): ReactElement {
  const { pending } = useFormStatus();
  return (
    <button className="primary" aria-live="polite" onClick={(event) => pending && event.preventDefault()}>
      {pending ? "Connecting…" : "Add"}
    </button>
  );
}

interface Props {
  session: Session;
  hostOf(id: string): Host | undefined;
  accountOf(id: string): Account | undefined;
  onChange(): Promise<void>;
}

export function Servers({ session, hostOf, accountOf, onChange }: Props): ReactElement {
  const [isOpen, setIsOpen] = useState(false);
  const [url, setUrl] = useState("");
  const [problem, setProblem] = useState("");

  async function change(action: () => Promise<unknown>): Promise<void> {
    try {
      await action();
      await onChange();
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  }

  async function remove(id: string): Promise<void> {
    keepFocus();
    await hostOf(id)?.revoke();
    await removeServer(id);
  }

  return (
    <>
      <button id="show-servers" popoverTarget="servers">
        Servers
      </button>
      <section
        id="servers"
        className="menu"
        tabIndex={-1}
        popover="auto"
        aria-label="Servers"
        onToggle={(event) => setIsOpen(event.newState === "open")}
      >
        <ul>
          {session.servers.map(({ id, name, isAdded }) => (
            <li key={id}>
              <div className="row">
                <strong>{name}</strong>
                {isAdded ? (
                  <button aria-label={`Remove ${name}`} onClick={() => change(() => remove(id))}>
                    Remove
                  </button>
                ) : (
                  <small>Built in</small>
                )}
              </div>
              {isAdded && isOpen && accountOf(id) && (
                <SignIn account={accountOf(id)!} onProblem={setProblem} />
              )}
              {isAdded && isOpen && hostOf(id) && <Allowed host={hostOf(id)!} />}
            </li>
          ))}
        </ul>
        {session.canAddServers && (
          <form className="row" action={() => change(() => addServer(url.trim()).then(() => setUrl("")))}>
            <input
              type="url"
              required
              aria-label="An MCP server’s address"
              placeholder="https://example.com/mcp"
              value={url}
              onChange={(event) => setUrl(event.target.value)}
            />
            <AddButton />
          </form>
        )}
        {problem && (
          <p className="problem" role="alert">
            {problem}
          </p>
        )}
      </section>
    </>
  );
}
