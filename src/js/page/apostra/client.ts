import { sendCall } from "../../shared/adapter.js";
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
  const result: ToolResult = await sendCall(client, { name, arguments: input }, { signal }).catch((cause) => {
    signal?.throwIfAborted();
    throw failure("upload-connection", `It was ${name}.`, cause);
  });
  if (result.isError || !result.structuredContent) throw failureOf(result);
  return result.structuredContent as JsonObject;
}
