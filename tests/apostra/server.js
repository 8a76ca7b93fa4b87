// One signed-in account's MCP server: its tools and widget resources.
import { Server } from "@modelcontextprotocol/server";
import { z } from "zod";
import {
  CAPABILITY,
  Refusal,
  checkAdvertiser,
  checkCapability,
  issueCapability,
  refusal,
} from "./accounts.js";
import { WIDGETS } from "./pages.js";
import { uploadTools } from "./uploads.js";

const uriOf = (widget) => `ui://agentic-api/${widget}/mcp-app.html`;
const mimeType = "text/html;profile=mcp-app";
const _scope3PageCapability = z.string().optional();

/** A tool `opens` a widget, is `for` the one whose capability it needs, or is just `appOnly`. */
const TOOLS = {
  open_creative_library: {
    description: "Opens Creative Library for an advertiser.",
    opens: "creative-library",
    input: { advertiserId: z.string() },
    run({ advertiserId }, { account, pageOrigin }) {
      checkAdvertiser(account, advertiserId);
      return { advertiserId, items: account.items, help_url: `${pageOrigin}/help` };
    },
  },
  creative_library_page_search: {
    description: "Searches Creative Library.",
    for: "creative-library",
    input: { query: z.string(), lens: z.enum(["all", "image", "video"]), _scope3PageCapability },
    run: ({ query, lens }, { account }) => ({
      items: account.items.filter(
        ({ name, kind }) => name.toLowerCase().includes(query.toLowerCase()) && [kind, "all"].includes(lens),
      ),
    }),
  },
  open_variant_gallery: {
    description: "Opens the variants of a saved Creative Session.",
    opens: "variant-gallery",
    input: { sessionId: z.string() },
    run({ sessionId }, { account }) {
      if (!account.engines)
        throw new Refusal("ACCESS_DENIED", "This account does not have Creative Engines.");
      if (sessionId !== account.sessionId) throw new Refusal("NOT_FOUND", "No such Creative Session.");
      return {
        sessionId,
        variants: ["Bold", "Calm", "Warm"].map((name, i) => ({ name, hue: 260 + i * 60 })),
      };
    },
  },
  variant_gallery_page_select: {
    description: "Marks a variant as the chosen one.",
    for: "variant-gallery",
    input: { name: z.string(), _scope3PageCapability },
    run: ({ name }) => ({ selected: name }),
  },
  ...uploadTools,
};

function describe([name, tool]) {
  const resourceUri = tool.opens && uriOf(tool.opens);
  return {
    name,
    description: tool.description,
    inputSchema: z.toJSONSchema(z.strictObject(tool.input)),
    _meta: resourceUri
      ? { ui: { resourceUri }, "ui/resourceUri": resourceUri }
      : { ui: { visibility: ["app"] } },
  };
}

async function runTool({ name, arguments: input = {}, _meta = {} }, context) {
  const { account, settings } = context;
  const tool = Object.hasOwn(TOOLS, name) && TOOLS[name];
  if (!tool) return refusal("NOT_FOUND", "No such tool.");
  const issue = z.strictObject(tool.input).safeParse(input).error?.issues[0];
  if (issue) return refusal("VALIDATION_FAILED", `${issue.keys ?? issue.path.join(".")}: ${issue.message}`);
  try {
    // Both copies are demanded, so that a host that drops either is found out.
    const copies = tool.for ? [_meta[CAPABILITY], input._scope3PageCapability] : [];
    for (const copy of copies) checkCapability(copy, account, tool.for);
    const structuredContent = await tool.run(input, { ...context, _meta });
    const capability = tool.opens && issueCapability(account, tool.opens, settings.capabilityMs);
    const text = tool.opens ? `Opened ${WIDGETS[tool.opens]}.` : "Done.";
    return {
      content: [{ type: "text", text }],
      structuredContent,
      ...(capability && { _meta: { [CAPABILITY]: capability } }),
    };
  } catch (error) {
    if (error instanceof Refusal) return error.result;
    throw error;
  }
}

export function createServer(accountName, state) {
  const server = new Server(
    { name: "Apostra stand-in", version: "1" },
    { capabilities: { tools: {}, resources: {} } },
  );

  server.setRequestHandler("tools/list", () => ({ tools: Object.entries(TOOLS).map(describe) }));

  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { signal, notify } }) => {
    const call = { account: accountName, ...params, cancelled: false };
    state.calls.push(call);
    signal.addEventListener("abort", () => (call.cancelled = !call.result));
    const progressToken = params._meta?.progressToken;
    const progress =
      progressToken !== undefined &&
      ((report) => notify({ method: "notifications/progress", params: { progressToken, ...report } }));
    call.result =
      (await state.before.get(params.name)?.shift()?.(call, signal)) ??
      (await runTool(params, { ...state, account: state.accounts.get(accountName), progress, signal }));
    return call.result;
  });

  server.setRequestHandler("resources/list", () => ({
    resources: Object.entries(WIDGETS).map(([widget, name]) => ({ uri: uriOf(widget), name, mimeType })),
  }));

  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    const widget = Object.keys(WIDGETS).find((name) => uriOf(name) === uri);
    if (!widget) throw new Error("No such resource.");
    const { pageUrl: url = `${state.pageOrigin}/${widget}/mcp-app.html` } = state.settings;
    const page = { url, appearanceParams: ["color-scheme", "product-brand", "host-corner"] };
    const _meta = {
      ui: { csp: { connectDomains: [state.bucket.origin] } },
      ...(url && { "scope3/widget-page": page }),
    };
    return { contents: [{ uri, mimeType, text: state.pages.html(widget), _meta }] };
  });

  return server;
}
