import type { JsonObject, PlainClient, SdkClient, ToolResult } from "../../shared/types/mcp.js";
import { failure, failureOf } from "./errors.js";

export type Client = Pick<PlainClient, "callTool"> | SdkClient;

/** Gives a tool's structured result, or throws the failure that its error result stands for. */
export async function callTool(
  client: Client,
  name: string,
  input: JsonObject,
  signal?: AbortSignal,
): Promise<JsonObject> {
  signal?.throwIfAborted();
  let result: ToolResult | undefined;
  // The 1.x SDK takes a schema before the options. It holds even an error result to the tool's
  // outputSchema and throws, so this schema keeps what arrived.
  const takesSchema = "assertCapabilityForMethod" in client && !("getProtocolEra" in client);
  const parse = (arrived: ToolResult) => (result = arrived);
  const schema = { parse, safeParse: (arrived: ToolResult) => ({ success: true, data: parse(arrived) }) };
  try {
    const call = client.callTool.bind(client) as (...input: unknown[]) => Promise<ToolResult>;
    result = await call({ name, arguments: input }, ...(takesSchema ? [schema] : []), { signal });
  } catch (cause) {
    signal?.throwIfAborted();
    if (!result?.isError) throw failure("upload-connection", `It was ${name}.`, cause);
  }
  if (result.isError || !result.structuredContent) throw failureOf(result);
  return result.structuredContent as JsonObject;
}
