// The download of the core beside its peers.
import { bundleSize, coreSize } from "../../scripts/size.mjs";

const client = 'export { Client } from "@modelcontextprotocol/client";';
const bridge = 'export { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";';
const { wasm, js } = await coreSize();
const sizes = {
  "Casement: wasm and JS": wasm + js,
  "Casement: the JS alone": js,
  AppBridge: await bundleSize(bridge),
  "AppBridge, added to a page with the 2.x client":
    (await bundleSize(client + bridge)) - (await bundleSize(client)),
  "@mcp-ui/client's AppRenderer, without React": await bundleSize(
    'export { AppRenderer } from "@mcp-ui/client"',
    ["react", "react-dom"],
  ),
};
console.log("\n| Minified and gzipped | kB |\n|---|---|");
for (const [name, bytes] of Object.entries(sizes)) console.log(`| ${name} | ${(bytes / 1000).toFixed(1)} |`);
