// Signing in to a remote server. The official client runs the flow; this keeps what it learns.
import { randomBytes } from "node:crypto";
import {
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
} from "@modelcontextprotocol/client";
import { isSecureOrLoopback } from "../shared/origin.js";

/** Each connection that is turned away starts an attempt, and a user finishes one of the latest. */
const KEPT_ATTEMPTS = 20;

/** One connection's part in the flow. */
export interface SignInAttempt extends OAuthClientProvider {
  /** The authorization server's page, once the user must go there. */
  url?: string;
}

/** The SDK's own test of the issuer refuses a final slash, which many servers add. `checked` takes its place. */
export const authOptions = (authProvider?: SignInAttempt): StreamableHTTPClientTransportOptions => ({
  authProvider,
  skipIssuerMetadataValidation: true,
});

/** Threat: one authorization server passes for another, and is given that one's code. */
function checked(discovery: OAuthDiscoveryState): OAuthDiscoveryState {
  const { authorizationServerUrl: asked, authorizationServerMetadata: { issuer = asked } = {} } = discovery;
  if (new URL(issuer).href === new URL(asked).href) return discovery;
  throw new Error(`The authorization server at ${asked} names another issuer, ${issuer}.`);
}

/** The user's sign-in to one server. It is held in this process only, and ends with it. */
export class SignIn {
  #client?: OAuthClientInformationMixed;
  #tokens?: OAuthTokens;
  #discovery?: OAuthDiscoveryState;
  /** By their `state`. */
  readonly #attempts = new Map<string, SignInAttempt>();

  /** Without a `clientId`, the playground registers itself with the authorization server. */
  constructor(
    private readonly serverUrl: URL,
    private readonly clientId?: string,
  ) {}

  attempt(redirectUrl: string): SignInAttempt {
    const state = randomBytes(24).toString("base64url");
    let verifier = "";
    const attempt: SignInAttempt = {
      redirectUrl,
      clientMetadata: {
        client_name: "Casement playground",
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      state: () => state,
      codeVerifier: () => verifier,
      saveCodeVerifier: (made) => void (verifier = made),
      clientInformation: () => this.#client ?? (this.clientId ? { client_id: this.clientId } : undefined),
      saveClientInformation: (client) => void (this.#client = client),
      tokens: () => this.#tokens,
      saveTokens: (tokens) => void (this.#tokens = tokens),
      discoveryState: () => this.#discovery,
      saveDiscoveryState: (discovery) => void (this.#discovery = checked(discovery)),
      invalidateCredentials: (scope) => {
        if (scope === "all" || scope === "client") this.#client = undefined;
        if (scope === "all" || scope === "tokens") this.#tokens = undefined;
        if (scope === "all" || scope === "discovery") this.#discovery = undefined;
      },
      redirectToAuthorization: (url) => {
        // The server chose this address, and the page will link to it.
        if (!isSecureOrLoopback(url))
          throw new Error("The sign-in page is neither https nor on this machine.");
        attempt.url = url.href;
        this.#attempts.set(state, attempt);
        for (const old of [...this.#attempts.keys()].slice(0, -KEPT_ATTEMPTS)) this.#attempts.delete(old);
      },
    };
    return attempt;
  }

  /** Takes the query that the authorization server sent the user back with. Each `state` works once. */
  async finish(query: URLSearchParams): Promise<void> {
    const state = query.get("state") ?? "";
    const attempt = this.#attempts.get(state);
    if (!attempt) throw new Error("This sign-in was not started here, or is already over.");
    this.#attempts.delete(state);
    try {
      await new StreamableHTTPClientTransport(this.serverUrl, authOptions(attempt)).finishAuth(query);
    } catch (error) {
      // The page still shows this attempt's link.
      this.#attempts.set(state, attempt);
      throw error;
    }
  }
}
