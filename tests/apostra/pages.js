// The widgets' HTML, and the HTTPS origin that serves each as a page.
import { readFile } from "node:fs/promises";
import { bundleFile } from "../support/bundle.js";
import { send, serve } from "../support/servers.js";

export const WIDGETS = {
  "creative-library": "Creative Library",
  "upload-task": "Upload an asset",
  "variant-gallery": "Variant gallery",
};

const ACCEPTED = new Map([
  ["color-scheme", ["light", "dark"]],
  ["product-brand", ["new", "legacy"]],
  ["host-corner", ["reserved", "released"]],
]);

const NOTES = new Map([
  ["/trust", "The certificate is accepted. Close this tab and go back."],
  ["/help", "A widget of the Apostra stand-in asked its host to open this page."],
]);

const hasValidParams = (params) =>
  params.has("color-scheme") &&
  params.has("product-brand") &&
  [...params].every(
    ([name, value]) => ACCEPTED.get(name)?.includes(value) && params.getAll(name).length === 1,
  );

export async function startPages(bucketOrigin) {
  const style = await readFile(new URL("widgets/style.css", import.meta.url), "utf8");
  const scripts = new Map();
  for (const widget of Object.keys(WIDGETS))
    scripts.set(widget, await bundleFile(`tests/apostra/widgets/${widget}.js`));

  const html = (widget, scheme = "light") =>
    `<!doctype html><html lang="en" style="color-scheme: ${scheme}"><title>${WIDGETS[widget]}</title><style>${style}</style>` +
    `<h1>${WIDGETS[widget]}</h1><main></main><p id="status" role="status"></p>` +
    `<script type="module">${scripts.get(widget)}</script>`;

  const headers = {
    "content-security-policy": `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src ${bucketOrigin}`,
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "permissions-policy": "camera=(), microphone=(), geolocation=()",
  };

  const server = await serve(
    (request, response, { pathname, searchParams }) => {
      if (NOTES.has(pathname)) {
        const note = `<!doctype html><html lang="en"><title>Apostra stand-in</title><p>${NOTES.get(pathname)}`;
        return send(response, "text/html", note, { "access-control-allow-origin": "*" });
      }
      const widget = Object.keys(WIDGETS).find((name) => pathname === `/${name}/mcp-app.html`);
      if (!widget || !hasValidParams(searchParams)) return response.writeHead(404).end();
      send(response, "text/html", html(widget, searchParams.get("color-scheme")), headers);
    },
    { tls: true, host: "localhost" },
  );
  return { ...server, html };
}
