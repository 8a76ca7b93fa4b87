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
  /** One that `isTaken` has had its callback, whose code is being exchanged. */
  attempts: (Attempt & { isTaken?: boolean })[];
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

const notRenewed = (cause: unknown): CasementError =>
  makeError(
    "sign-in-failed",
    "The sign-in could not be renewed, since its authorization server gave no answer.",
    "Try again. The user is still signed in.",
    cause,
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
  /** The last that this instance met, for when the vault could not take it. */
  #challenge?: Challenge;

  constructor(server: URL, vault: Vault<StoredAccount>, fetch: Fetch, options: OAuthOptions = {}) {
    this.#server = server;
    this.#vault = vault;
    this.#fetch = fetch;
    this.#oauth = new OAuth(server, fetch);
    this.#options = options;
  }

  /** For the MCP transport. It rejects with `sign-in-needed` where only the user can help. */
  fetch: Fetch = async (address, init) => {
    // Each time, since another instance may have signed the user in or out.
    let token = (await this.#vault.read()).grant?.tokens.access_token;
    for (let hasRefreshed = false, tries = 0; ; tries++) {
      const headers = new Headers(init?.headers);
      if (token && isOn(this.#server, address)) headers.set("authorization", `Bearer ${token}`);
      const response = await this.#fetch(address, { ...init, headers });
      const challenge = await challengeIn(response);
      if (!challenge) return response;
      await response.body?.cancel();
      const refused = token;
      token = (await this.#vault.read()).grant?.tokens.access_token;
      if (token && token === refused && response.status === 401 && !hasRefreshed) {
        token = await this.#refresh(token, init?.signal ?? undefined);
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
    const { grant, challenge = this.#challenge } = await this.#vault.read();
    const { computeScopeUnion } = await officialClient();
    const scope = computeScopeUnion(this.#options.scope, grant?.scope, challenge?.scope);
    // No earlier registration is used: it may be forgotten, or be for a narrower scope.
    const { clientId, clientSecret } = this.#options;
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const { attempt, page } = await this.#oauth.begin(applicant, { ...challenge, scope }, client);
    await this.#vault.change(({ attempts = [], ...rest }) => ({
      ...rest,
      attempts: [...attempts, attempt].slice(-KEPT_ATTEMPTS),
    }));
    return { page, state: attempt.state };
  }

  /**
   * Threat: someone is sent another's callback, or one is replayed, and a user ends up in an account
   * that is not theirs. So `state` is looked up among this user's own attempts, and is marked first.
   */
  async finish(query: URLSearchParams): Promise<void> {
    const isThis = ({ state }: Attempt): boolean => state === query.get("state");
    const mark = (isTaken: boolean): Promise<Partial<StoredAccount> | undefined> =>
      this.#vault.change(({ attempts = [], ...rest }) => {
        if (!attempts.some((one) => isThis(one) && !!one.isTaken !== isTaken)) return undefined;
        return { ...rest, attempts: attempts.map((one) => (isThis(one) ? { ...one, isTaken } : one)) };
      });
    const attempt = (await mark(true))?.attempts?.find(isThis);
    if (!attempt) throw new Error("This sign-in was not started here, or is already over.");
    const grant = await this.#oauth.finish(attempt, query).catch(async (error) => {
      // The user may go back and try again.
      await mark(false);
      throw error;
    });
    if (await this.#vault.change(({ attempts }) => (attempts?.some(isThis) ? { grant } : undefined))) return;
    await this.#oauth.revoke(grant).catch(() => {});
    throw new Error("The user has signed out, or in another way, since this sign-in began.");
  }

  async signOut(): Promise<void> {
    const before = await this.#vault.change(({ grant, challenge }) => {
      if (!grant && !challenge) return {};
      return { challenge: { resourceMetadataUrl: (challenge ?? grant?.discovery)?.resourceMetadataUrl } };
    });
    // The tokens are gone from here, whatever the authorization server says.
    if (before?.grant) await this.#oauth.revoke(before.grant).catch(() => {});
  }

  async #note(challenge: Challenge, token: string | undefined): Promise<void> {
    this.#challenge = challenge;
    await this.#vault.change((stored, isLocked) => {
      const isStale = stored.grant?.tokens.access_token !== token;
      const isKnown = JSON.stringify(challenge) === JSON.stringify(stored.challenge);
      // While a secret is rotated, another instance may still open it.
      return isLocked || isStale || isKnown ? undefined : { ...stored, challenge };
    });
  }

  /**
   * An authorization server that sees one refresh token twice ends the grant. So whoever takes the lease
   * refreshes, and every other request, on any instance, waits for its token.
   */
  async #refresh(refused: string, signal: AbortSignal | undefined): Promise<string | undefined> {
    const isRefused = (grant: Grant | undefined): boolean => grant?.tokens.access_token === refused;
    // Enough to outwait an instance that died with the lease.
    const end = Date.now() + LEASE_MS + 2000;
    for (let polls = 0; Date.now() < end;) {
      const before = await this.#vault.change((stored) =>
        isRefused(stored.grant) && (stored.leaseEnds ?? 0) < Date.now()
          ? { ...stored, leaseEnds: Date.now() + LEASE_MS }
          : undefined,
      );
      if (before?.grant) await this.#refreshWithLease(before.grant, isRefused);
      else await pause(Math.min(++polls * LEASE_POLL_MS, 1000), signal);
      const { grant } = await this.#vault.read();
      if (before || !isRefused(grant)) return grant?.tokens.access_token;
    }
    throw notRenewed(undefined);
  }

  async #refreshWithLease(old: Grant, isRefused: (grant: Grant | undefined) => boolean): Promise<void> {
    let grant: Grant | undefined = old;
    try {
      grant = await this.#oauth.refresh(old);
    } catch (cause) {
      throw notRenewed(cause);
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
