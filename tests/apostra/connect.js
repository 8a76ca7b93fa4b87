import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** A client of the stand-in, signed in as `account`. It runs in Node and in a browser. */
export async function connect(mcpUrl, account, options) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${account}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  return client;
}
