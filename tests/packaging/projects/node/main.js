// Prints the model's tools, and the time that a call through the route gave.
import { createServer } from "node:http";
import { once } from "node:events";
import { getRequestListener } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { aiTools } from "casement/ai";
import { remoteClient } from "casement/remote";
import { clientCapabilities, createServerHost } from "casement/server";

const client = new Client({ name: "consumer", version: "1.0.0" }, { capabilities: clientCapabilities });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
const host = await createServerHost({ client });
const server = createServer(getRequestListener(host.handle)).listen(0, "127.0.0.1");
await once(server, "listening");

const { content } = await remoteClient(`http://127.0.0.1:${server.address().port}`).callTool({
  name: "get-time",
});
console.log(...Object.keys(await aiTools(host)), content[0].text);
server.close();
await host.close();
await client.close();
