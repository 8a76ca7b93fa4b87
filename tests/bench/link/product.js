// A product's server and its proxy, at the far end of the slow link.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { DefaultChatTransport, streamText } from "ai";
import { aiRoute } from "../../../dist/ai.js";
import { PlainChat } from "../../../dist/chat.js";
import { sandboxHandler } from "../../../dist/sandbox.js";
import { createHosts, headTags } from "../../../dist/server.js";
import { standInProvider } from "../../support/provider.js";
import { serve } from "../../support/servers.js";

const THINKING_MS = 800;
const theirPage = await readFile("tests/bench/hosts/proxy.html");

/** Serves a function from requests to responses. A body is compressed once, as a CDN would have it. */
const zipped = new Map();
const listen = (handle) =>
  serve(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? await buffer(request) : undefined;
    const answer = await handle(
      new Request(`http://${headers.host}${request.url}`, { method, headers, body }),
    );
    const bytes = Buffer.from(await answer.arrayBuffer());
    const key = bytes.toString("latin1");
    if (!zipped.has(key)) zipped.set(key, gzipSync(bytes, { level: 9 }));
    response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), "content-encoding": "gzip" });
    response.end(zipped.get(key));
  });

const reply = (body, type, cache, more) =>
  new Response(body, { headers: { "content-type": type, "cache-control": cache, ...more } });

const theirProxy = () =>
  reply(theirPage, "text/html", "no-store", {
    "content-security-policy": "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'",
  });

/** `server` is one of `SERVERS`, and `built` is from `buildPages`. */
export async function openProduct({ client, connect, tool, policy, close }, { files, tags }, link) {
  const provider = await standInProvider();
  const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("stand-in");
  const hosts = createHosts({
    user: () => "ada",
    servers: { shop: connect ? { connect } : { client } },
    secret: crypto.randomUUID(),
  });
  const turn = aiRoute(hosts, (options) => streamText({ model, ...options }));
  const { tools } = await client.listTools();
  const uriOf = ({ _meta }) => _meta?.ui.resourceUri;
  const uri = uriOf(tools.find(({ name }) => name === tool));
  const call = { tool, uri, result: await client.callTool({ name: tool, arguments: {} }) };

  function takeTurn(request, isScripted) {
    if (!isScripted) provider.replies.push({ tool: `shop__${tool}` });
    return turn(request);
  }

  const fetch = (_, init) => takeTurn(new Request("http://chat/", init));
  const stored = new PlainChat({ transport: new DefaultChatTransport({ fetch }) });
  await stored.sendMessage({ text: "Show it" });
  if (stored.error) throw stored.error;
  const { messages } = stored;

  async function html({ page, isSaved, hasHead, more }, sandboxUrl, request) {
    const shown = page === "wired" ? { messages } : { calls: [{ tool }] };
    const starts = { route: "/api/widgets", wasm: "/casement.wasm", sandboxUrl, ...shown };
    const head = hasHead ? await headTags(hosts, request, starts) : "";
    const setup = JSON.stringify({ sandboxUrl, policy, saved: isSaved && { call, messages }, ...more });
    return `<!doctype html><link rel="icon" href="data:,">${head}${tags[page]}<body><input><main id="chat"></main><script id="setup" type="application/json">${setup}</script>`;
  }

  /** A build's files are kept for good. The peer's route revalidates a widget by its tag. */
  async function respond(request, variant, sandboxUrl) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/api/widgets") return hosts.handle(request);
    if (pathname === "/api/chat") return pause(THINKING_MS).then(() => takeTurn(request, variant.isScripted));
    if (pathname === "/api/call") return pause(THINKING_MS, Response.json(call));
    if (pathname === "/resources") return Response.json(tools.map(uriOf));
    if (pathname === "/resource") {
      if (request.headers.get("if-none-match") === '"1"') return new Response(null, { status: 304 });
      const resource = await client.readResource({ uri: searchParams.get("uri") });
      return reply(JSON.stringify(resource), "application/json", "private, no-cache", { etag: '"1"' });
    }
    const type = pathname.endsWith(".js") ? "text/javascript" : "application/wasm";
    if (files.has(pathname)) return reply(files.get(pathname), type, "max-age=31536000, immutable");
    return reply(await html(variant, sandboxUrl, request), "text/html", "no-store");
  }

  return {
    /** A stored turn with one widget. */
    messages,
    /** What the model does next, on a page that `isScripted`. */
    replies: provider.replies,
    /** Serves one page on new ports. They are new origins, of which the browser has kept nothing. */
    async deploy(variant) {
      const [sitePort, proxyPort] = [await link.open(() => site.port), await link.open(() => proxy.port)];
      const origin = `http://127.0.0.1:${sitePort}`;
      const site = await listen((request) => respond(request, variant, `http://localhost:${proxyPort}/`));
      const proxy = await listen(variant.isPeer ? theirProxy : sandboxHandler({ hostOrigins: [origin] }));
      return { origin, close: () => [site, proxy].forEach((server) => server.close()) };
    },
    async close() {
      provider.close();
      await hosts.close();
      await close?.();
    },
  };
}
