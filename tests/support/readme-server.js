// The README's server, as it is typed there.
import { pathToFileURL } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { build } from "esbuild";
import { root } from "../../scripts/tools.mjs";
import { blocksOf } from "./doc-examples.js";

export const readmeSample = (marker) => blocksOf("README.md").find(({ code }) => code.includes(marker)).code;

/** Gives its Hono app and its host. `more` is source for further options of `streamText`, as a product adds. */
export async function readmeServer(mcp, provider, more = "") {
  Object.assign(process.env, { MCP_URL: mcp.origin, MODEL: "stand-in" });
  globalThis.AI_SDK_DEFAULT_PROVIDER = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin });
  const contents = `${readmeSample("createServerHost").replace("...turn", `...turn, ${more}`)}\nexport { server };`;
  const outfile = `${root}build/readme-server-${process.pid}.js`;
  await build({ stdin: { contents, loader: "ts" }, format: "esm", outfile });
  const { default: app, server } = await import(`${pathToFileURL(outfile)}?${crypto.randomUUID()}`);
  return { app, server };
}
