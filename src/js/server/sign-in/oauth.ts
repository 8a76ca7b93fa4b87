// The steps of OAuth. The official client takes each, and what it learns comes back as a plain value.
import type {
  OAuthClientInformationMixed,
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthDiscoveryState,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { isSecureOrLoopback } from "../../shared/origin.js";
import type { Fetch } from "../guarded-fetch.js";
import { officialClient } from "../official-client.js";

export const STEP_MS = 20_000;
const MOST_ANSWER_BYTES = 64 * 1024;
/** With these an authorization server refuses a refresh token for good. Some refuse with 200 and an error. */
const REFUSALS = [200, 400, 401, 403];
/** The client's warnings quote what the authorization server sent. */
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** What a server's refusal says about signing in to it. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: string;
}

/** Who asks the user for access. */
export interface Applicant {
  name: string;
  redirectUrl: string;
  /** The address of its Client ID Metadata Document, if it has one. */
  metadataUrl?: string;
}

interface Terms {
  applicant: Applicant;
  client: OAuthClientInformationMixed;
  discovery: OAuthDiscoveryState;
  resource?: string;
  scope?: string;
}

export type Attempt = Terms & { state: string; verifier: string };
export type Grant = Terms & { tokens: OAuthTokens };

export const clientMetadataOf = ({ name, redirectUrl }: Applicant): OAuthClientMetadata => ({
  client_name: name,
  redirect_uris: [redirectUrl],
  grant_types: ["authorization_code", "refresh_token"],
  response_types: ["code"],
  token_endpoint_auth_method: "none",
});

/** Threat: one authorization server passes for another, and is given that one's code. */
function checked(discovery: OAuthDiscoveryState): OAuthDiscoveryState {
  const { authorizationServerUrl: asked, authorizationServerMetadata: { issuer = asked } = {} } = discovery;
  if (new URL(issuer).href === new URL(asked).href) return discovery;
  throw new Error(`The authorization server at ${asked} names another issuer, ${issuer}.`);
}

/** The MCP server chooses where these requests go, so none may hang or fill the store. */
const bounded =
  (fetch: Fetch): Fetch =>
  async (address, init) => {
    const response = await fetch(address, { ...init, signal: AbortSignal.timeout(STEP_MS) });
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        bytes += chunk.length;
        if (bytes > MOST_ANSWER_BYTES) throw new Error("The authorization server's answer is too large.");
        output.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(counter), response);
  };

/** It has no tokens, so the client never refreshes through it, and it fills in `known` as it goes. */
function providerFor(known: Partial<Attempt & Grant> & Pick<Attempt, "applicant" | "state">) {
  const provider: OAuthClientProvider & { page?: URL } = {
    redirectUrl: known.applicant.redirectUrl,
    clientMetadataUrl: known.applicant.metadataUrl,
    clientMetadata: clientMetadataOf(known.applicant),
    sdkLogger: SILENT,
    state: () => known.state,
    codeVerifier: () => known.verifier ?? "",
    saveCodeVerifier: (verifier) => void (known.verifier = verifier),
    clientInformation: () => known.client,
    saveClientInformation: (client) => void (known.client = client),
    discoveryState: () => known.discovery,
    saveDiscoveryState: (discovery) => void (known.discovery = checked(discovery)),
    saveResourceUrl: (resource) => void (known.resource = resource),
    tokens: () => undefined,
    saveTokens: (tokens) => void (known.tokens = tokens),
    redirectToAuthorization: (page) => void (provider.page = page),
  };
  return provider;
}

export class OAuth {
  #server: URL;
  #fetch: Fetch;

  constructor(server: URL, fetch: Fetch) {
    this.#server = server;
    this.#fetch = bounded(fetch);
  }

  /** Finds the authorization server, registers there if there is no `client`, and gives the page to sign in at. */
  async begin(
    applicant: Applicant,
    { scope, resourceMetadataUrl }: Challenge,
    client: OAuthClientInformationMixed | undefined,
  ): Promise<{ attempt: Attempt; page: URL }> {
    if (!isSecureOrLoopback(this.#server)) throw new Error("A token would reach this server unencrypted.");
    const attempt = { applicant, client, state: crypto.randomUUID().replaceAll("-", "") } as Attempt;
    const provider = providerFor(attempt);
    await (
      await officialClient()
    ).auth(provider, {
      serverUrl: this.#server,
      scope,
      resourceMetadataUrl: resourceMetadataUrl === undefined ? undefined : new URL(resourceMetadataUrl),
      fetchFn: this.#fetch,
      // The client's own test refuses a final slash, which many servers add. `checked` takes its place.
      skipIssuerMetadataValidation: true,
    });
    const { page } = provider;
    // The server chose this address, and a window of the product's origin will go to it.
    if (!page || !isSecureOrLoopback(page))
      throw new Error("The sign-in page is neither https nor on this machine.");
    return { attempt: { ...attempt, scope: page.searchParams.get("scope") ?? undefined }, page };
  }

  /** `query` is what the authorization server sent the user back with. */
  async finish(attempt: Attempt, query: URLSearchParams): Promise<Grant> {
    const sdk = await officialClient();
    const known = { ...attempt } as Attempt & Grant;
    const options = { authProvider: providerFor(known), fetch: this.#fetch };
    await new sdk.StreamableHTTPClientTransport(this.#server, options).finishAuth(query);
    const { state: _state, verifier: _verifier, ...grant } = known;
    return { ...grant, scope: grant.tokens.scope ?? grant.scope };
  }

  /** Gives nothing if the grant is over. It rejects if the authorization server cannot say. */
  async refresh(grant: Grant): Promise<Grant | undefined> {
    const { tokens, client, discovery, resource } = grant;
    if (!tokens.refresh_token) return undefined;
    const sdk = await officialClient();
    let status = 0;
    const fetchFn: Fetch = async (address, init) => {
      const response = await this.#fetch(address, init);
      ({ status } = response);
      return response;
    };
    try {
      const renewed = await sdk.refreshAuthorization(discovery.authorizationServerUrl, {
        metadata: discovery.authorizationServerMetadata,
        clientInformation: client,
        refreshToken: tokens.refresh_token,
        resource,
        fetchFn,
      });
      return { ...grant, tokens: renewed };
    } catch (error) {
      if (error instanceof sdk.OAuthError && REFUSALS.includes(status)) return undefined;
      throw error;
    }
  }

  /** RFC 7009, for which the client has no function. */
  async revoke({ tokens, client, discovery }: Grant): Promise<void> {
    const metadata = discovery.authorizationServerMetadata;
    const endpoint: unknown = Object(metadata).revocation_endpoint;
    if (typeof endpoint !== "string" || !isSecureOrLoopback(new URL(endpoint))) return;
    const { client_id: id, client_secret: secret } = client;
    const { selectClientAuthMethod } = await officialClient();
    const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
    const headers = new Headers({ "content-type": "application/x-www-form-urlencoded" });
    const body = new URLSearchParams({ token: tokens.refresh_token ?? tokens.access_token, client_id: id });
    if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${id}:${secret}`)}`);
    if (method === "client_secret_post") body.set("client_secret", secret ?? "");
    const response = await this.#fetch(endpoint, { method: "POST", headers, body, redirect: "manual" });
    await response.body?.cancel();
  }
}
