// The proxy, and what a widget gains from a site of its own: storage, and nothing else.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { get } from "node:http";
import { after, test } from "node:test";
import { until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { send, serve } from "../../support/servers.js";
import { runSandbox, useStage } from "../../support/stage.js";

const routes = {
  "/app-bridge.js": await bundle('export * from "@modelcontextprotocol/ext-apps/app-bridge"'),
};
const { browser, widget, load, outside, site, setups, puppet } = await useStage({ routes });
const reached = () => outside.requests.filter((url) => url !== "/favicon.ico");
const granted = { ui: { csp: { connectDomains: [outside.origin] } }, policy: { connect: [outside.origin] } };

/** Shows a widget through the proxy at `sandboxUrl`. */
async function showThrough(sandboxUrl, options = {}) {
  await load("srcdoc");
  await browser.run((options) => show(options), { sandboxUrl, ...options });
}

async function serveProxy(page) {
  const server = await serve((_, response) => send(response, "text/html", page), { host: "localhost" });
  after(() => server.close());
  return server;
}

test("on a shared origin a widget is opaque", async () => {
  await load("sandbox");
  await browser.run(() => show());
  assert.equal(await widget.run(() => origin), "null");
  await assert.rejects(widget.run(() => top[0].document.title));
  await assert.rejects(widget.run(() => indexedDB.open("a").readyState));
});

test("a widget cannot fetch through its proxy's realm", async () => {
  const fetchThroughProxy = async (options) => {
    await load("site");
    await browser.run((options) => show(options), options);
    await widget.run(async (url) => {
      const proxy = top[0][0];
      proxy.document.querySelector("meta[http-equiv]").remove();
      const blank = proxy.document.body.appendChild(proxy.document.createElement("iframe")).contentWindow;
      await Promise.allSettled([proxy.fetch(`${url}/proxy`), blank.fetch(`${url}/blank`)]);
    }, outside.origin);
    return reached().toSorted();
  };
  assert.deepEqual(await fetchThroughProxy(granted), ["/blank", "/proxy"]);
  assert.deepEqual(await fetchThroughProxy({}), []);
});

// A script in the proxy's own realm may navigate it, where the sandboxed widget may not.
const navigateProxy = (url) => {
  const document = frameElement.ownerDocument;
  const text = `setTimeout(() => (location.href = ${JSON.stringify(url)}), 200)`;
  document.body.append(Object.assign(document.createElement("script"), { text }));
};

test("a widget cannot navigate its proxy to another server", async () => {
  await load("site");
  // One that it may fetch from, so that the connection allowlist does not hide a fault in the wrapper.
  await browser.run((options) => show(options), granted);
  await widget.run(navigateProxy, `${outside.origin}/leak`);
  await browser.until(() => diagnostic("second-document"));
  assert.deepEqual(reached(), []);

  // Control: the same proxy, framed without Casement's wrapper.
  await browser.run(async () => {
    const { src } = await new Promise((resolve) => {
      const look = () => widget.frame.contentDocument?.querySelector("iframe");
      const poll = setInterval(() => look() && (clearInterval(poll), resolve(look())), 20);
    });
    await widget.close();
    const bare = Object.assign(document.createElement("iframe"), { src, id: "bare" });
    addEventListener("message", ({ source }) => {
      const params = { html: "<p id=here>", sandbox: "allow-scripts allow-same-origin" };
      source.postMessage({ method: "ui/notifications/sandbox-resource-ready", params }, "*");
    });
    document.body.append(bare);
  });
  await browser.frame("#bare").until(() => !!document.querySelector("#here"));
  await browser.frame("#bare").run(navigateProxy, `${outside.origin}/leak`);
  await until(() => reached().includes("/leak"));
});

test("a widget cannot reload its proxy with a wider CSP", async () => {
  await load("site");
  await browser.run(() => show());
  const own = new URL(await widget.run(() => top[0][0].location.href));
  const wider = new URL(own);
  wider.searchParams.set("policy", "default-src * 'unsafe-inline'");
  const unsalted = new URL(wider);
  unsalted.searchParams.delete("salt");
  // Node's fetch sets Host itself, and does not resolve *.localhost everywhere.
  const status = ({ host, port, search }) =>
    new Promise((resolve) =>
      get({ host: "127.0.0.1", port, path: `/${search}`, headers: { host } }, (response) =>
        resolve(response.resume().statusCode),
      ),
    );
  assert.deepEqual(await Promise.all([own, wider, unsalted].map(status)), [200, 403, 403]);

  await browser.run(() => void (window.first = widget.frame));
  await widget.run(navigateProxy, wider.href);
  await browser.until(() => widget.frame !== first);
  await widget.until(() => !!window.app);
  await widget.run((url) => attempt(fetch(url)), outside.origin);
  assert.deepEqual(reached(), []);
});

test("widgets on their own sites share neither scripts nor storage, and a stable salt keeps both", async () => {
  const second = async (options) => {
    await load("site");
    await browser.run((options) => show(options), options);
    await widget.run(() => localStorage.setItem("note", "kept"));
    await browser.run(async () => (window.widget = await mount()).ready);
    return widget.run(async () => ({
      note: localStorage.getItem("note"),
      canScript: await (async () => !!top[0][0][0].document)().catch(() => false),
    }));
  };
  assert.deepEqual(await second({}), { note: null, canScript: false });
  assert.deepEqual(await second({ stableSalt: "server-a" }), { note: "kept", canScript: true });

  const noteAfterRemount = async (stableSalt) => {
    await browser.run(async (stableSalt) => (await host.close(), show({ stableSalt })), stableSalt);
    return widget.run(() => localStorage.getItem("note"));
  };
  assert.equal(await noteAfterRemount("server-a"), "kept");
  assert.equal(await noteAfterRemount("server-b"), null);
});

test("the proxy serves only the host origins that it lists", async () => {
  const other = await runSandbox("https://chat.example.com");
  after(() => other.close());
  await load("srcdoc");
  await browser.run(async (sandboxUrl) => {
    await start({ sandboxUrl, limits: { handshakeMs: 1000 } });
    await mount();
  }, `http://localhost:${other.port}/`);
  assert.match(await browser.until(() => diagnostic("sandbox-silent").hint), /--host-origin/);
  assert.deepEqual(await browser.run(() => seen.traffic), []);
});

test("the static proxy enforces the policy with no header", async () => {
  const shipped = await readFile(new URL("../../../dist/sandbox/index.html", import.meta.url), "utf8");
  const { port } = await serveProxy(shipped.replace('content=""', `content="${site.origin}"`));
  for (const sandboxUrl of [`http://localhost:${port}/`, `http://*.localhost:${port}/`]) {
    for (const options of [granted, {}]) {
      await showThrough(sandboxUrl, options);
      await widget.run((url) => attempt(fetch(url).then(() => {})), `${outside.origin}/data`);
      assert.deepEqual(reached(), options.policy ? ["/data"] : []);
    }
  }
});

test("a static proxy is refused a site that mounts would share", async () => {
  const shipped = await readFile(new URL("../../../dist/sandbox/index.html", import.meta.url), "utf8");
  const { port } = await serveProxy(shipped.replace('content=""', `content="${site.origin}"`));
  await load("srcdoc");
  const error = await browser.run(async (sandboxUrl) => {
    await start({ sandboxUrl, stableSalt: "server-a" });
    return failure((await mount()).ready);
  }, `http://*.localhost:${port}/`);
  assert.equal(error?.code, "sandbox-static");
  assert.match(error.hint, /casement sandbox.*stableSalt/);
  assert.deepEqual(await browser.run(() => seen.traffic), []);

  // With no wildcard the widget is opaque, so the salt names nothing.
  await showThrough(`http://localhost:${port}/`, { stableSalt: "server-a" });
  assert.equal(await widget.run(() => origin), "null");
});

/** It follows the spec's handshake, and sets no CSP. */
const foreignProxy = await serveProxy(`<html data-casement><body><script>
  const inner = document.body.appendChild(document.createElement("iframe"));
  onmessage = ({ source, data }) => {
    if (source === inner.contentWindow) return parent.postMessage(data, "*");
    if (data.method !== "ui/notifications/sandbox-resource-ready") return inner.contentWindow.postMessage(data, "*");
    window.given = data.params;
    Object.assign(inner, { sandbox: given.sandbox, srcdoc: given.html });
  };
  parent.postMessage({ jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params: {} }, "*");
</script>`);

test("the policy holds under a proxy that sets none", async () => {
  for (const options of [granted, {}]) {
    await showThrough(foreignProxy.origin, options);
    await widget.run((url) => attempt(fetch(url).then(() => {})), `${outside.origin}/data`);
    assert.deepEqual(reached(), options.policy ? ["/data"] : []);
  }
});

test("under a wildcard, another proxy's widget starts, stays opaque, and says why", async () => {
  await showThrough(`http://*.localhost:${foreignProxy.port}/`);
  assert.deepEqual(await widget.run(async () => [origin, await ask("ping")]), ["null", {}]);
  assert.ok(await browser.run(() => diagnostic("sandbox-foreign")));
});

// Browsers keep a widget's storage under this name. If this fails, users lose what they stored.
test("a site's name under a stable salt never changes", async () => {
  const hash = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
  const cdn = "https://cdn.example.com";
  const policies = new Map([
    [
      "default-src 'none'; script-src 'unsafe-inline' 'report-sample'; style-src 'unsafe-inline'; img-src data:; font-src data:; media-src data:; connect-src 'none'; frame-src 'none'; form-action 'none'; object-src 'none'",
      {},
    ],
    [
      `default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval' blob: ${cdn}; style-src 'unsafe-inline' ${cdn}; img-src data: blob: ${cdn}; font-src data: blob: ${cdn}; media-src data: blob: ${cdn}; connect-src ${cdn}; frame-src ${cdn}; form-action 'none'; object-src 'none'`,
      {
        ui: { csp: { connectDomains: [cdn], resourceDomains: [cdn], frameDomains: [cdn] } },
        policy: {
          connect: [cdn],
          script: [cdn],
          frame: [cdn],
          features: ["blob-media", "wasm", "eval", "blob-scripts"],
        },
      },
    ],
  ]);
  for (const [csp, options] of policies) {
    await showThrough(setups.site.sandboxUrl, { stableSalt: "server-a", product: "Chat", ...options });
    const name = hash("Chat", site.origin, csp, hash("server-a", "ui://test/widget"));
    assert.equal(await widget.run(() => origin), setups.site.sandboxUrl.replace("*", name).slice(0, -1));
  }
});

test("another proxy that follows the spec works, and is given only what may serve scripts", async () => {
  const { origin } = foreignProxy;
  const [images, code] = ["https://images.example", "https://code.example"];
  const ui = { csp: { resourceDomains: [images, code] } };
  await showThrough(origin, { ui, policy: { media: [images], script: [code] } });
  const echo = await widget.run(() => app.callServerTool({ name: "echo", arguments: { a: 1 } }));
  assert.deepEqual(echo.structuredContent, { a: 1 });
  assert.deepEqual(await browser.frame("iframe", 1).run(() => given.csp.resourceDomains), [code]);
});

test("the proxy serves another host: the SDK's own bridge", async () => {
  await load("srcdoc");
  await browser.run(
    async (src, html) => {
      const { AppBridge, PostMessageTransport } = await import("/app-bridge.js");
      await start();
      const { contentWindow } = chat.appendChild(Object.assign(document.createElement("iframe"), { src }));
      const bridge = new AppBridge(server.client, { name: "Other", version: "1" }, { serverTools: {} });
      bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html });
      await bridge.connect(new PostMessageTransport(contentWindow, contentWindow));
    },
    setups.sandbox.sandboxUrl,
    puppet,
  );
  const echo = await browser.frame().until(() => app.callServerTool({ name: "echo", arguments: { a: 1 } }));
  assert.deepEqual(echo.structuredContent, { a: 1 });
});

test("a host page whose frame-src leaves out the sandbox is told so", async () => {
  await load("sandbox", { csp: "frame-src 'none'" });
  const error = await browser.run(async () => (await start(), failure((await mount()).ready)));
  assert.match(error.hint, /frame-src/);
});

test("the proxy refuses a reserved directive, but not a host name that holds its word", async (t) => {
  const proxy = await runSandbox("https://report-tool.example.com");
  t.after(() => proxy.close());
  const statusOf = async (policy) =>
    (await fetch(`http://127.0.0.1:${proxy.port}/?${new URLSearchParams({ policy })}`)).status;
  assert.equal(
    await statusOf("img-src https://report-tool.example.com https://frame-ancestors.example"),
    200,
  );
  for (const policy of ["report-to a", "img-src data:;  Report-URI /a", "img-src data:;frame-ancestors *"])
    assert.equal(await statusOf(policy), 400);
});
