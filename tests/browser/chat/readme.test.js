import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { account, overHttp, SECRETS } from "../../support/account-server.js";
import { openBrowser } from "../../support/browser.js";
import { blocksOf } from "../../support/doc-examples.js";
import { standInProvider } from "../../support/provider.js";
import { hostSite, sendFile } from "../../support/servers.js";
import { puppetScript } from "../../support/stage.js";

const stdin = (marker, more = "") => ({
  contents: blocksOf("README.md").find(({ code }) => code.includes(marker)).code + more,
  loader: "tsx",
  resolveDir: root,
});

test("the README's server and page make a working chat", async (t) => {
  const state = { ...account(), html: await puppetScript() };
  const [mcp, provider] = [await overHttp(state), await standInProvider()];
  for (const server of [mcp, provider]) t.after(server.close);
  Object.assign(process.env, { MCP_URL: mcp.origin, MODEL: "stand-in" });
  globalThis.AI_SDK_DEFAULT_PROVIDER = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin });

  const outfile = `${root}build/readme-server.js`;
  await build({ stdin: stdin("createServerHost"), format: "esm", outfile });
  const { default: app } = await import(pathToFileURL(outfile));
  const render = `import { createRoot } from "react-dom/client"; createRoot(chat).render(<Chat />);`;
  const page = await build({
    stdin: stdin("useChat", render),
    bundle: true,
    format: "esm",
    jsx: "automatic",
    write: false,
    logLevel: "error",
  });
  const listener = getRequestListener(app.fetch);
  const site = await hostSite({
    "/page.js": page.outputFiles[0].text,
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
    "/api/": (request, response) => listener(request, response),
  });
  t.after(site.close);
  const browser = await openBrowser();
  t.after(browser.close);

  await browser.goto(site.origin);
  await browser.until(() => !!document.querySelector("input"));
  provider.replies.push({ tool: "card" });
  await browser.type("input", `Show my card${Key.ENTER}`);
  const widget = browser.frame();
  assert.equal(await widget.until(() => all("toolresult")[0]._meta.token), SECRETS.meta);
  assert.match(
    await widget.run(async () => (await app.callServerTool({ name: "app-only" })).content[0].text),
    /planted/,
  );
  await browser.type("input", Key.ENTER);
  await browser.until(() => chat.innerText.includes("Done."));
  assert.match(provider.received[1].body, /The card of ada/);
  assert.doesNotMatch(provider.received[1].body, /planted/);
});
