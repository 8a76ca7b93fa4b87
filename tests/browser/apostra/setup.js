// A host page, the stand-in and a browser, for each file of Apostra tests.
import { after, beforeEach } from "node:test";
import { startStandIn } from "../../apostra/stand-in.js";
import { engine, openBrowser } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { hostSite } from "../../support/servers.js";

const PAGE = `
  import { clientCapabilities, createHost } from "/dist/index.js";
  import { apostraPolicy, uploadAsset } from "/dist/apostra.js";
  import { connect } from "./tests/apostra/connect.js";

  const seen = { messages: [], logs: [], diagnostics: [], traffic: [] };
  const keep = (list) => (value) => void list.push(value);
  Object.assign(window, { seen, connect, uploadAsset, hosts: [], widgets: [] });

  window.openHost = async ({ mcpUrl, account = "acme", name = "Test chat", preset, policy, ...options }) => {
    window.client = await connect(mcpUrl, account, { capabilities: clientCapabilities });
    window.host = await createHost({
      hostInfo: { name, version: "1" },
      client,
      policy: { ...apostraPolicy(preset), ...policy },
      context: { theme: "light" },
      onMessage: keep(seen.messages),
      onLog: keep(seen.logs),
      onDiagnostic: keep(seen.diagnostics),
      onTraffic: keep(seen.traffic),
      ...options,
    });
    hosts.push(host);
  };

  window.show = async (call) => {
    const { widget, ...outcome } = await host.callFromModel(call, { container: chat });
    if (!widget) return outcome;
    await widget.ready;
    widgets.push((window.widget = widget));
    return { ...outcome, path: widget.path, src: widget.frame.getAttribute("src"), sandbox: widget.frame.getAttribute("sandbox") };
  };`;

/**
 * Chromium sends every name that is not loopback to the stand-in's pages, so the preset runs as it
 * ships and no request can leave the machine. Other engines trust the stand-in's own origin.
 */
export async function setUp(name = engine) {
  const isMapped = name === "chromium";
  const standIn = await startStandIn({
    tlsBucket: true,
    pageOrigin: isMapped ? "https://widgets.apostra.com" : undefined,
  });
  const site = await hostSite({ "/page.js": await bundle(PAGE) });
  const rules = `MAP * 127.0.0.1:${standIn.pagePort}, EXCLUDE 127.0.0.1, EXCLUDE localhost`;
  const browser = await openBrowser({ name, flags: ["--no-proxy-server", `--host-resolver-rules=${rules}`] });

  beforeEach(async () => {
    await browser.goto(site.origin);
    await browser.until(() => !!window.openHost);
    standIn.reset();
  });
  after(async () => {
    await browser.close();
    site.close();
    standIn.close();
  });

  const policy = isMapped ? {} : { pageOrigins: [standIn.pageOrigin] };
  const [library, uploadTask, gallery] = standIn.examples;
  return {
    standIn,
    site,
    browser,
    calls: { library, uploadTask, gallery },
    /** The document of the widget that was shown last. */
    widget: browser.frame(() => window.widget.frame),
    openHost: (options) =>
      browser.run((all) => openHost(all), { mcpUrl: standIn.mcpUrl, policy, ...options }),
    show: (call) => browser.run((given) => show(given), call),
  };
}

/** Waits for a stand-in widget's status line. */
export const status = (frame, text) =>
  frame.until((wanted) => document.querySelector("#status").textContent.startsWith(wanted), text);

/** For `standIn.before`: keeps a call in flight until it is cancelled. */
export const hang = (_, signal) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve()));
