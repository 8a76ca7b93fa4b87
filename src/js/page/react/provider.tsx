import {
  createContext,
  type ReactElement,
  type ReactNode,
  useContext,
  useEffect,
  useInsertionEffect,
  useMemo,
  useState,
} from "react";
import { CasementError } from "../../shared/error.js";
import { fingerprint, withLatestFunctions } from "../../shared/live-options.js";
import { warn } from "../../shared/options.js";
import type { Host, HostContext, HostOptions } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { createLazyHost, type LazyHost } from "../lazy/host.js";
import { useLatest } from "./latest.js";
import { useUnknownProps } from "./unknown-props.js";

/** No member is set on a server, or while the host is starting. */
export interface Casement {
  host?: Host;
  error?: Error & Diagnostic;
  /** Comes with `error`, and tries again to make the host. */
  retry?(): void;
}

/** The options of `createHost`, or a host that the application made and will close. */
export type CasementProviderProps = (HostOptions | { host: Host | undefined }) & { children?: ReactNode };

/** `unloaded` is the host again, until it has its core. */
type Provided = Casement & { unloaded?: LazyHost };

export const CasementContext = createContext<Provided | undefined>(undefined);
const STARTING: Casement = {};

/** Using it loads the core, which otherwise waits for the first widget. */
export function useCasement(): Casement {
  const provided = useProvided();
  const { unloaded } = provided;
  // The provider reports a failure.
  useEffect(() => void unloaded?.load().catch(() => {}), [unloaded]);
  return unloaded ? STARTING : provided;
}

export function useProvided(): Provided {
  const casement = useContext(CasementContext);
  if (casement) return casement;
  throw new CasementError(
    "provider-missing",
    "useCasement and CasementWidget need a CasementProvider above them.",
    "Wrap this part of the tree in <CasementProvider>.",
  );
}

export function useHostContext(host: Pick<Host, "setContext"> | undefined, context: HostContext = {}): void {
  const latest = useLatest(context);
  const sent = useMemo(() => new Set<string>(), []);
  const content = JSON.stringify(context);
  useEffect(() => {
    const dropped = Object.fromEntries([...sent].map((key) => [key, null]));
    const members = Object.entries(latest.current).filter(([, value]) => value !== undefined);
    for (const [key] of members) sent.add(key);
    host?.setContext({ ...dropped, ...Object.fromEntries(members) });
  }, [host, content, latest, sent]);
}

function OwnHost({
  children,
  client,
  context,
  ...options
}: HostOptions & { children?: ReactNode }): ReactElement {
  const settings = fingerprint(options);
  const [attempt, setAttempt] = useState(0);
  // `connect` counts as a function like any other, so another user needs another `user`.
  // A client is a principal, so another client is another host, however alike the two look.
  const wanted = useMemo(
    () => ({ client, settings, attempt, latest: { options, context } }),
    [client, settings, attempt],
  );
  // Each host has its own latest, so that a closing one never reaches the next user's handlers.
  useInsertionEffect(() => void Object.assign(wanted.latest, { options, context }));
  const [made, setMade] = useState<{ wanted: object; casement: Provided }>();

  useEffect(() => {
    let isCurrent = true;
    const live = withLatestFunctions(() => wanted.latest.options);
    const retry = (): void => setAttempt((count) => count + 1);
    const host = createLazyHost(
      { ...live, client: wanted.client, context: wanted.latest.context },
      (error) => isCurrent && setMade({ wanted, casement: error ? { error, retry } : { host } }),
    );
    setMade({ wanted, casement: { host, unloaded: host } });
    return () => {
      isCurrent = false;
      setMade(undefined);
      void host.close();
    };
  }, [wanted]);

  const casement = made?.wanted === wanted ? made.casement : STARTING;
  useHostContext(casement.host, context);
  return <CasementContext.Provider value={casement}>{children}</CasementContext.Provider>;
}

function GivenHost(props: { host: Host | undefined; children?: ReactNode }): ReactElement {
  const { host, children } = props;
  useUnknownProps("CasementProvider with a host", props, ["host", "children"], warn);
  const casement = useMemo(() => ({ host }), [host]);
  return <CasementContext.Provider value={casement}>{children}</CasementContext.Provider>;
}

export function CasementProvider(props: CasementProviderProps): ReactElement {
  return "host" in props ? <GivenHost {...props} /> : <OwnHost {...props} />;
}
