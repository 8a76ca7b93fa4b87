// One instance of a product, as a process of its own. It tells its parent where it listens.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { getRequestListener } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { streamText } from "ai";
import { aiRoute } from "casement/ai";
import { createHosts, sqlStore } from "casement/server";
import pg from "pg";
import { serve } from "../../support/servers.js";

const { database, mcp, provider, secret } = JSON.parse(process.argv[2]);
const hosts = createHosts({
  user: (request) => request.headers.get("x-user"),
  secret,
  store: sqlStore(new pg.Pool({ connectionString: database })),
  onDiagnostic() {},
  servers: (user) => ({
    bank: {
      policy: { needsApproval: ({ name }) => name === "pay" },
      async connect({ capabilities }) {
        const client = new Client(
          { name: "test", version: "1" },
          { capabilities, versionNegotiation: { mode: "auto" } },
        );
        const requestInit = { headers: { "x-user": user } };
        await client.connect(new StreamableHTTPClientTransport(new URL(mcp), { requestInit }));
        return client;
      },
    },
  }),
});
const model = createOpenAICompatible({ name: "stand-in", baseURL: provider })("model");
const chat = aiRoute(hosts, (turn) => streamText({ model, ...turn }));
const handle = (request) => (request.url.endsWith("/chat") ? chat(request) : hosts.handle(request));
process.send((await serve(getRequestListener(handle, { overrideGlobalObjects: false }))).origin);
process.on("disconnect", () => process.exit());
