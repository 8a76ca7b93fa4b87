// The downloads beside those of the peers.
import { brotliCompressSync } from "node:zlib";
import { downloads, filesOf, gzipped } from "../../scripts/size.mjs";

const client = 'export { Client } from "@modelcontextprotocol/client";';
const bridge = 'export { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";';
const renderer = 'export { AppRenderer } from "@mcp-ui/client"';
const rows = [
  ...(await downloads()),
  { name: "AppBridge", files: await filesOf(bridge) },
  {
    name: "AppBridge, added to a page with the 2.x client",
    files: await filesOf(client + bridge),
    less: await filesOf(client),
  },
  {
    name: "@mcp-ui/client's AppRenderer, without React",
    files: await filesOf(renderer, ["react", "react-dom"]),
  },
];
const brotli = (files) => files.reduce((sum, bytes) => sum + brotliCompressSync(bytes).length, 0);

console.log("\n| Minified | gzip, kB | Brotli, kB |\n|---|---|---|");
for (const { name, files, less = [] } of rows) {
  const sizes = [gzipped, brotli].map((size) => ((size(files) - size(less)) / 1000).toFixed(1));
  console.log(`| ${[name, ...sizes].join(" | ")} |`);
}
