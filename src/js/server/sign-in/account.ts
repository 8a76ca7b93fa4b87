// One user's sign-in to one server, for a server host and for the playground. It lives in a vault, so every
// instance has the same, and no token is ever given to anything but the server that it is for.
import { CasementError, makeError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import type { SignInState } from "../../shared/sign-in.js";
import type { Fetch } from "../guarded-fetch.js";
import { officialClient } from "../official-client.js";
import { type Applicant, type Attempt, type Challenge, type Grant, OAuth, STEP_MS } from "./oauth.js";
import type { Vault } from "./vault.js";

/** A user finishes one of the latest that they began. */
const KEPT_ATTEMPTS = 5;
const LEASE_MS = STEP_MS + 5000;
const LEASE_POLL_MS = 50;

export interface StoredAccount {
  grant: Grant;
  /** An instance is refreshing the grant, and has until then. */
  leaseEnds: number;
  /** The server has refused a request since the last sign-in. */
  challenge: Challenge;
  attempts: Attempt[];
}

export interface OAuthOptions {
  /** A client that you have registered. Default: the host introduces itself. */
  clientId?: string;
  clientSecret?: string;
  /** Asked for beside what the server names. */
  scope?: string;
}

export const signInNeeded = (): CasementError =>
  new CasementError(
    "sign-in-needed",
    "This needs a sign-in to its server.",
    "Have the user sign in. A wired chat offers that.",
  );

/** A redirect may lead from a server's http to its https. */
export const isOn = (server: URL, address: string | URL): boolean =>
  [server.origin, server.origin.replace(/^http:/, "https:")].includes(new URL(address).origin);

/** The headers are for the server. Its authorization server may be somebody else's. */
export const withHeaders =
  (server: URL, own: Headers, fetch: Fetch): Fetch =>
  (address, init) => {
    const headers = new Headers(init?.headers);
    if (isOn(server, address)) own.forEach((value, name) => headers.set(name, value));
    return fetch(address, { ...init, headers });
  };

export class Account {
  #server: URL;
  #vault: Vault<StoredAccount>;
  #fetch: Fetch;
  #oauth: OAuth;
  #options: OAuthOptions;
  /** Until the server has asked for a token, no request waits for the store. */
  #isProtected = false;

  constructor(server: URL, vault: Vault<StoredAccount>, fetch: Fetch, options: OAuthOptions = {}) {
    this.#server = server;
    this.#vault = vault;
    this.#fetch = fetch;
    this.#oauth = new OAuth(server, fetch);
    this.#options = options;
  }

  /** For the MCP transport. It rejects with `sign-in-needed` where only the user can help. */
  fetch: Fetch = async (address, init) => {
    let token = this.#isProtected ? (await this.#vault.read()).grant?.tokens.access_token : undefined;
    for (let hasRefreshed = false, tries = 0; ; tries++) {
      const headers = new Headers(init?.headers);
      if (token && isOn(this.#server, address)) headers.set("authorization", `Bearer ${token}`);
      const response = await this.#fetch(address, { ...init, headers });
      const challenge = await challengeIn(response);
      if (!challenge) return response;
      await response.body?.cancel();
      this.#isProtected = true;
      const refused = token;
      token = (await this.#vault.read()).grant?.tokens.access_token;
      if (token && token === refused && response.status === 401 && !hasRefreshed) {
        token = await this.#refresh(token);
        hasRefreshed = true;
      }
      if (!token || token === refused || tries > 2) {
        await this.#note(challenge, token);
        throw signInNeeded();
      }
    }
  };

  async state(): Promise<SignInState> {
    const { grant, challenge } = await this.#vault.read();
    return { isSignedIn: !!grant, isNeeded: !!challenge };
  }

  /** Gives the page at which the user signs in, and the `state` that they will come back with. */
  async begin(applicant: Applicant): Promise<{ page: URL; state: string }> {
    const { grant, challenge } = await this.#vault.read();
    const { computeScopeUnion } = await officialClient();
    const scope = computeScopeUnion(this.#options.scope, grant?.scope, challenge?.scope);
    // No earlier registration is used: it may be forgotten, or be for a narrower scope.
    const { clientId, clientSecret } = this.#options;
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const { attempt, page } = await this.#oauth.begin(applicant, { ...challenge, scope }, client);
    await this.#keep(attempt);
    return { page, state: attempt.state };
  }

  /**
   * Threat: someone is sent another's callback, or one is replayed, and a user ends up in an account
   * that is not theirs. So `state` is looked up among this user's own attempts, and is taken out first.
   */
  async finish(query: URLSearchParams): Promise<void> {
    const isThis = ({ state }: Attempt): boolean => state === query.get("state");
    const before = await this.#vault.change(({ attempts = [], ...rest }) =>
      attempts.some(isThis) ? { ...rest, attempts: attempts.filter((other) => !isThis(other)) } : undefined,
    );
    const attempt = before?.attempts?.find(isThis);
    if (!attempt) throw new Error("This sign-in was not started here, or is already over.");
    try {
      const grant = await this.#oauth.finish(attempt, query);
      await this.#vault.change(() => ({ grant }));
    } catch (error) {
      // The user may go back and try again.
      await this.#keep(attempt);
      throw error;
    }
  }

  async signOut(): Promise<void> {
    const before = await this.#vault.change(({ grant, challenge, attempts }) => {
      if (!grant && !attempts) return undefined;
      return { challenge: { resourceMetadataUrl: (challenge ?? grant?.discovery)?.resourceMetadataUrl } };
    });
    // The tokens are gone from here, whatever the authorization server says.
    if (before?.grant) await this.#oauth.revoke(before.grant).catch(() => {});
  }

  async #keep(attempt: Attempt): Promise<void> {
    await this.#vault.change(({ attempts = [], ...rest }) => ({
      ...rest,
      attempts: [...attempts, attempt].slice(-KEPT_ATTEMPTS),
    }));
  }

  async #note(given: Challenge, token: string | undefined): Promise<void> {
    const { computeScopeUnion } = await officialClient();
    await this.#vault.change((stored) => {
      const challenge: Challenge = {
        scope: computeScopeUnion(stored.challenge?.scope, given.scope)?.slice(0, 2000),
        resourceMetadataUrl: given.resourceMetadataUrl ?? stored.challenge?.resourceMetadataUrl,
      };
      const isStale = stored.grant?.tokens.access_token !== token;
      const isKnown = JSON.stringify(challenge) === JSON.stringify(stored.challenge);
      return isStale || isKnown ? undefined : { ...stored, challenge };
    });
  }

  /**
   * An authorization server that sees one refresh token twice ends the grant. So whoever takes the lease
   * refreshes, and every other request, on any instance, waits for its token.
   */
  async #refresh(refused: string): Promise<string | undefined> {
    const isRefused = (grant: Grant | undefined): boolean => grant?.tokens.access_token === refused;
    for (;;) {
      const before = await this.#vault.change((stored) =>
        isRefused(stored.grant) && (stored.leaseEnds ?? 0) < Date.now()
          ? { ...stored, leaseEnds: Date.now() + LEASE_MS }
          : undefined,
      );
      if (before?.grant) await this.#refreshWithLease(before.grant, isRefused);
      else await pause(LEASE_POLL_MS);
      const { grant } = await this.#vault.read();
      if (before || !isRefused(grant)) return grant?.tokens.access_token;
    }
  }

  async #refreshWithLease(old: Grant, isRefused: (grant: Grant | undefined) => boolean): Promise<void> {
    let grant: Grant | undefined = old;
    try {
      grant = await this.#oauth.refresh(old);
    } catch (cause) {
      const message = "The sign-in could not be renewed, since its authorization server gave no answer.";
      throw makeError("sign-in-failed", message, "Try again. The user is still signed in.", cause);
    } finally {
      // The user may have signed out, or in again, meanwhile.
      await this.#vault.change(({ leaseEnds: _over, ...stored }) =>
        isRefused(stored.grant) ? { ...stored, grant } : undefined,
      );
    }
  }
}

async function challengeIn(response: Response): Promise<Challenge | undefined> {
  if (response.status !== 401 && response.status !== 403) return undefined;
  const { scope, error, resourceMetadataUrl } = (await officialClient()).extractWWWAuthenticateParams(
    response,
  );
  if (response.status === 403 && error !== "insufficient_scope") return undefined;
  return { scope, resourceMetadataUrl: resourceMetadataUrl?.href };
}
