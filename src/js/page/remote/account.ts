// The user's sign-in to one server, as the page sees it. The tokens stay behind the route.
import { CasementError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import { OAUTH_PARAMETER, signInRequest, type SignInState, stageOf } from "../../shared/sign-in.js";
import type { ElicitResult, OnElicit } from "../../shared/types/elicit.js";

const POLL_MS = 700;
const PATIENCE_MS = 900_000;
/** An `onElicit` that accepts everything must not open windows without end. */
const MOST_OFFERS = 10;

export interface Account {
  state(): Promise<SignInState>;
  /** Opens the server's sign-in in a new tab, so call it from a click. `false` if the user does not finish. */
  signIn(): Promise<boolean>;
  signOut(): Promise<void>;
}

export class RouteAccount implements Account {
  #address: string;
  #post: (query: object) => Promise<unknown>;
  #onChange: (isSignedIn: boolean) => void;
  #events = new EventTarget();
  #watching?: Promise<boolean>;

  constructor(
    address: string,
    post: (query: object) => Promise<unknown>,
    onChange: (isSignedIn: boolean) => void,
  ) {
    this.#address = address;
    this.#post = post;
    this.#onChange = onChange;
  }

  state = (): Promise<SignInState> => this.#post({ [OAUTH_PARAMETER]: "state" }) as Promise<SignInState>;

  signIn = async (): Promise<boolean> => {
    await this.#begin();
    return this.#watch();
  };

  signOut = async (): Promise<void> => {
    await this.#post({ [OAUTH_PARAMETER]: "end" });
    this.#onChange(false);
  };

  /** One sign-in lets everything go on that waited for it. */
  whenSignedIn(listener: () => void, signal: AbortSignal): void {
    this.#events.addEventListener("signed-in", listener, { signal, once: true });
  }

  /** The same handler, whose "accept" to a sign-in opens it. The offer stays until the user is back. */
  offeredBy =
    (onElicit: OnElicit): OnElicit =>
    async (first, context) => {
      if (!stageOf(first)) return onElicit(first, context);
      const signedIn = new AbortController();
      const signal = AbortSignal.any([context.signal, signedIn.signal]);
      const accepted = new Promise<ElicitResult>((resolve) =>
        this.whenSignedIn(() => {
          resolve({ action: "accept" });
          signedIn.abort();
        }, signal),
      );
      let request = signInRequest("needed");
      for (let offers = 0; offers < MOST_OFFERS && !signal.aborted; offers++) {
        const answer = await Promise.race([accepted, onElicit(request, { ...context, signal })]);
        if (signal.aborted) break;
        if (answer?.action !== "accept") return answer;
        try {
          await this.#begin();
          void this.#watch();
          request = signInRequest("waiting", "Finish signing in, in the tab that has opened.");
        } catch (error) {
          request = signInRequest("failed", (error as Error).message);
        }
      }
      return signedIn.signal.aborted ? accepted : { action: "cancel" };
    };

  async #begin(): Promise<void> {
    // A browser opens a tab only during the click, which is before its address is known.
    const tab = window.open("");
    if (!tab)
      throw new CasementError("sign-in-failed", "The browser did not open a new tab.", "Allow pop-ups.");
    tab.opener = null;
    try {
      const route = new URL(this.#address, document.baseURI).href;
      const { url } = (await this.#post({ [OAUTH_PARAMETER]: "start", route })) as { url: string };
      tab.location.replace(url);
    } catch (error) {
      tab.close();
      throw error;
    }
  }

  /** The other tab is cut off from this one, so only the route can say when it is done. */
  #watch(): Promise<boolean> {
    const poll = async (): Promise<boolean> => {
      for (const end = Date.now() + PATIENCE_MS; Date.now() < end;) {
        await pause(POLL_MS);
        const state = await this.state().catch(() => undefined);
        if (!state?.isSignedIn || state.isNeeded) continue;
        this.#onChange(true);
        this.#events.dispatchEvent(new Event("signed-in"));
        return true;
      }
      return false;
    };
    return (this.#watching ??= poll().finally(() => (this.#watching = undefined)));
  }
}

/** The account that a failure waits for, if that is its cause. */
export const accountOf = (error: unknown): RouteAccount | undefined => Object(error).account;
