// The README's programs as they are typed there, and those of the last release.
import { pathToFileURL } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { root } from "../../scripts/tools.mjs";
import { blocksOf } from "./doc-examples.js";
import { hostSite, sendFile } from "./servers.js";

const RELEASED = "tests/support/released-readme.md";

export const sampleOf = (page, marker) => blocksOf(page).find(({ code }) => code.includes(marker)).code;
export const releasedSample = (marker) => sampleOf(RELEASED, marker);

export async function importSample(contents) {
  const outfile = `${root}build/sample-${process.pid}.js`;
  await build({ stdin: { contents, loader: "ts" }, format: "esm", outfile });
  return import(`${pathToFileURL(outfile)}?${crypto.randomUUID()}`);
}

/** The released server's Hono app and its host. `more` is source for further options of `streamText`, as a product adds. */
export async function releasedServer(mcp, provider, more = "") {
  Object.assign(process.env, { MCP_URL: mcp.origin, MODEL: "stand-in" });
  globalThis.AI_SDK_DEFAULT_PROVIDER = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin });
  const sample = releasedSample("createServerHost").replace("...turn", `...turn, ${more}`);
  const { default: app, server } = await importSample(`${sample}\nexport { server };`);
  return { app, server };
}

/** Today's server, on an AI SDK `provider`. The cookie `user` signs in. `more` is further options of `streamText` and `aiRoute`. */
export async function readmeServer(mcp, provider, more = {}) {
  Object.assign(process.env, { MCP_URL: mcp.origin, MODEL: "claude-stand-in", SECRET: crypto.randomUUID() });
  const userIdOf = (request) => /user=(\w+)/.exec(request.headers.get("cookie"))?.[1];
  Object.assign(globalThis, { AI_SDK_DEFAULT_PROVIDER: provider, userIdOf, more });
  const sample = sampleOf("README.md", "createHosts").replace(
    "...turn })",
    "...turn, ...more.model }), more.route",
  );
  const { default: app, hosts } = await importSample(
    `const { more } = globalThis;\n${sample}\nexport { hosts };`,
  );
  return { app, hosts };
}

/** The script of a page that draws a sample's `Chat`. `first` is source to run before that. */
export async function readmePage(sample = sampleOf("README.md", "useChat"), first = "") {
  const render = `import { createRoot } from "react-dom/client"; ${first}; createRoot(chat).render(<Chat />);`;
  const { outputFiles } = await build({
    stdin: { contents: sample + render, loader: "tsx", resolveDir: root },
    bundle: true,
    format: "esm",
    jsx: "automatic",
    write: false,
    logLevel: "error",
  });
  return outputFiles[0].text;
}

/** Serves a page's script and the wasm, and gives what is under `/api/` to `handle`. */
export function readmeSite(script, handle) {
  const listener = getRequestListener(handle, { overrideGlobalObjects: false });
  return hostSite({
    "/page.js": script,
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
    "/api/": (request, response) => listener(request, response),
  });
}
