import http from "node:http";
import { json, text } from "node:stream/consumers";
import { hostSite } from "../support/servers.js";

const PAGE = `
  import { createHost } from "/dist/index.js";
  import { connectContextForge } from "/dist/contextforge.js";

  window.connectContextForge = connectContextForge;
  window.diagnostics = [];
  window.widgets = [];
  window.openHost = async (options, { denied, ...grants } = {}) => {
    const { client, policy } = await connectContextForge({ ...options, token: async () => options.token });
    const onDiagnostic = (diagnostic) => diagnostics.push(diagnostic);
    if (denied) grants.allowCall = ({ name }) => !denied.includes(name);
    window.client = client;
    window.host = await createHost({ hostInfo: { name: "Test", version: "1" }, client, policy: { ...policy, ...grants }, onDiagnostic });
  };
  window.show = async (name, input = { n: 1 }) => {
    const { widget, modelResult } = await host.callFromModel({ name, arguments: input }, { container: chat });
    await widget.ready;
    widget.frame.id = "widget-" + widgets.push(widget);
    return modelResult;
  };`;

const withoutBodyHeaders = (headers) =>
  Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/^(content-length|accept-encoding)$/.test(name)),
  );

/**
 * A host page with a same-origin proxy for the gateway under `/gateway/`. `exchanges` holds what
 * passed. `tamper` may change a request, give it a `rewrite` for the answer, or return "drop".
 */
export async function startSite() {
  const site = { target: "", exchanges: [], tamper: undefined };

  async function proxy(request, response) {
    const body = await json(request);
    const exchange = {
      path: request.url.slice("/gateway".length),
      headers: { ...request.headers },
      body,
      at: Date.now(),
    };
    site.exchanges.push(exchange);
    const verdict = site.tamper?.(exchange);
    const headers = withoutBodyHeaders(exchange.headers);
    const onward = http.request(
      site.target + exchange.path,
      { method: "POST", headers, agent: false },
      async (answer) => {
        Object.assign(exchange, { answer: await text(answer).catch(String), status: answer.statusCode });
        response.writeHead(answer.statusCode, withoutBodyHeaders(answer.headers));
        if (verdict === "drop") response.write("{", () => response.destroy());
        else response.end(exchange.rewrite?.(exchange.answer) ?? exchange.answer);
      },
    );
    onward.on("error", () => response.writeHead(502).end("Bad gateway")).end(JSON.stringify(body));
  }

  const routes = new Proxy(
    { "/page.js": PAGE },
    { get: (fixed, path) => (path.startsWith("/gateway/") ? proxy : fixed[path]) },
  );
  return Object.assign(site, await hostSite(routes));
}
