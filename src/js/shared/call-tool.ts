// A tool call on an official client of either generation, whose questions come back as its result.
import { isOfficial, sendCall } from "./adapter.js";
import { ELICITATION } from "./capabilities.js";
import { isParked, resume } from "./parked.js";
import { type AskedClient, type Caller, inputRequired, openCallsOf } from "./questions.js";
import type { AnsweringCall, PlainClient, RequestOptions, ToolResult } from "./types/mcp.js";

export interface Client extends PlainClient, Partial<AskedClient> {
  getProtocolEra?(): string;
  _capabilities?: object;
}

export interface Asking extends Caller {
  /** The host has told `connect` that it takes questions. */
  isDeclared: boolean;
  /** A server's host sends a call of protocol 2026-07-28 itself, since it takes tasks. */
  sendModern?(client: unknown, params: AnsweringCall, options: RequestOptions): Promise<ToolResult>;
}

const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
/** The error by which a server on protocol 2025-11-25 says that the user must visit a page first. */
const VISIT_FIRST = -32042;
const VISITING = "casement/visiting";

export async function callTool(
  client: Client,
  params: AnsweringCall,
  options: RequestOptions,
  asking: Asking,
): Promise<ToolResult> {
  const { isInPage, isDeclared, sendModern = sendCall } = asking;
  const { requestState, inputResponses, ...call } = params;
  const isServed = options.allowInputRequired;
  if (isParked(requestState)) return resume(requestState, inputResponses?.[0], options);
  if (!isOfficial(client) || (isInPage && !isServed)) return sendCall(client, params, options);

  if (client.getProtocolEra?.() === "modern") {
    // Each request declares its own capabilities, so a server hears of this one exactly where it is served.
    const capabilities = { ...client._capabilities, elicitation: isServed ? ELICITATION : undefined };
    const _meta = { ...params._meta, [CAPABILITIES]: JSON.parse(JSON.stringify(capabilities)) };
    return sendModern(
      client,
      client._capabilities && (isServed || isDeclared) ? { ...params, _meta } : params,
      options,
    );
  }

  if (Object.values(inputResponses ?? {}).some(({ action }) => action !== "accept")) {
    const text = "The user did not visit the page that the tool needs, so it did not run.";
    return { isError: true, content: [{ type: "text", text }] };
  }
  const sendOrAsk = (options: RequestOptions): Promise<ToolResult> =>
    sendCall(client, call, options).catch((error) => {
      const visits = isServed && error?.code === VISIT_FIRST && error.data?.elicitations;
      if (Array.isArray(visits) && visits.length > 0) return inputRequired(visits, VISITING);
      throw error;
    });
  return openCallsOf(client as AskedClient, isInPage).call(asking, sendOrAsk, options);
}
