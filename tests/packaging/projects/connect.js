import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** Connects to the server that the page's `?mcp=` names. */
export async function connect(capabilities) {
  const client = new Client({ name: "consumer", version: "1.0.0" }, { capabilities });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(new URLSearchParams(location.search).get("mcp"))),
  );
  return client;
}
