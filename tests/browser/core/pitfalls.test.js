// Faults that other hosts have shipped.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { chromiumOnly, until } from "../../support/browser.js";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

const { browser, widget, load, puppet, site, outside } = await useStage();
beforeEach(() => load());

/** A widget without an SDK. `greet` sends its `ui/initialize`. */
const handWritten = (script) => `<script>
  var answers = [];
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const params = { appInfo: { name: "plain", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" };
  var greet = () => send({ id: 1, method: "ui/initialize", params });
  var confirm = () => send({ method: "ui/notifications/initialized" });
  addEventListener("message", ({ data, source }) => source === parent && answers.push(data));
  ${script}
</script>`;

test("ui/initialize from the first inline script is answered", async () => {
  await browser.run(
    (html) => show({ html }),
    handWritten("greet(); onmessage = ({ data }) => data.id === 1 && confirm()"),
  );
  assert.equal(await widget.run(() => answers[0].result.protocolVersion), "2026-01-26");
});

test("a misshapen handshake is refused, a stall names its cause, and a retry works", async () => {
  const stall = async (script) => {
    await browser.run(async (html) => {
      seen.diagnostics.length = 0;
      await start({ html, limits: { handshakeMs: 3000 } });
      window.widget = await mount();
    }, handWritten(script));
    return (await browser.until(() => diagnostic("handshake-stalled"))).message;
  };
  assert.match(await stall("greet()"), /never sent ui\/notifications\/initialized/);
  assert.match(
    await stall(`send({ id: 0, method: "ui/initialize", params: { appInfo: "plain" } })`),
    /appInfo must be an object/,
  );
  assert.equal(await widget.run(() => answers[0].error.code), -32602);
  await widget.run(() => greet());
  await widget.until(() => answers[1].result);
  await widget.run(() => confirm());
  await browser.run(() => widget.ready);
});

test(
  "mount, change the theme, close and mount again",
  chromiumOnly("list a window's listeners"),
  async () => {
    const listeners = async () => {
      const send = (...args) => browser.driver.sendAndGetDevToolsCommand(...args);
      const { result } = await send("Runtime.evaluate", { expression: "window" });
      const { listeners } = await send("DOMDebugger.getEventListeners", { objectId: result.objectId });
      return listeners.filter(({ type }) => type === "message").length;
    };
    const early = await browser.run(async () => {
      await start({ context: { theme: "light" } });
      const first = await mount({ arguments: {} });
      host.setContext({ theme: "dark" });
      await first.close();
      window.widget = await mount({ arguments: {} });
      host.setContext({ locale: "nb" });
      const early = seen.traffic.filter(({ direction }) => direction === "out");
      await widget.ready;
      return early;
    });
    assert.deepEqual(early, []);
    assert.deepEqual(await widget.run(() => [app.getHostContext().theme, app.getHostContext().locale]), [
      "dark",
      "nb",
    ]);
    assert.equal(await listeners(), 1);
    await browser.run(() => widget.close());
    assert.equal(await listeners(), 0);
  },
);

test("_meta and structuredContent arrive whole, in both directions", async () => {
  const result = { content: [], structuredContent: { a: 1 }, _meta: { "x/y": 1 } };
  await browser.run(async (result) => {
    await start();
    ({ widget: window.widget } = await host.callFromModel(
      { name: "show", arguments: { result } },
      { container: chat },
    ));
  }, result);
  assert.deepEqual(await widget.until(() => all("toolresult")[0]), result);
  await widget.run(() => ask("tools/call", { name: "echo", _meta: { "x/z": [2] } }));
  assert.deepEqual(await browser.run(() => server.calls[1]._meta), { "x/z": [2] });
});

test("a blob, a BOM, CRLF and a loosely written MIME type render as clean text does", async () => {
  const html = `\uFEFF<HTML><HEAD>\r\n<TITLE>T</TITLE></HEAD>\r\n<P>你好 👋</P>${puppet}`;
  const blob = Buffer.from(html).toString("base64");
  const variants = [
    { text: html },
    { blob, mimeType: 'Text/HTML ; charset=UTF-8; Profile="MCP-App"' },
    { blob: blob.replace(/.{76}/g, "$&\r\n") },
  ];
  for (const content of variants) {
    await browser.run(async (content) => {
      await start();
      server.content = content;
      await (window.widget = await mount()).ready;
    }, content);
    const shown = await widget.run(() => [
      document.body.innerText,
      document.head.querySelector("title").text,
    ]);
    assert.deepEqual(shown, ["你好 👋", "T"]);
  }
});

test("the wasm feature compiles WebAssembly and does not allow eval", async () => {
  const body = `<script>
    const works = (act) => { try { return !!act() } catch { return false } };
    window.can = [works(() => new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)))), works(() => eval("1"))];
  </script>`;
  const can = async (...features) => {
    await browser.run((options) => show(options), { body, policy: { features } });
    return widget.run(() => can);
  };
  assert.deepEqual(await can(), [false, false]);
  assert.deepEqual(await can("wasm"), [true, false]);
  assert.deepEqual(await can("eval"), [true, true]);
});

test("a strict host page gives a named error, not a blank frame", async () => {
  const cases = {
    "script-src 'self' 'wasm-unsafe-eval'": /sandboxUrl/,
    "require-trusted-types-for 'script'": /sandboxUrl/,
    "script-src 'self'": /wasm-unsafe-eval/,
  };
  for (const [csp, hint] of Object.entries(cases)) {
    await load("srcdoc", { csp });
    const error = await browser.run(() => failure(show()));
    assert.equal(error.code, "host-csp");
    assert.match(error.hint, hint);
    assert.equal(await browser.run(() => chat.childElementCount), 0);
  }
  await load("sandbox", { csp: "frame-src 'none'" });
  assert.match((await browser.run(() => failure(show()))).hint, /frame-src/);
});

test(
  "a secret in _meta or an app-only result reaches no log, diagnostic, error or model",
  chromiumOnly("read the console"),
  async () => {
    await browser.consoleLines();
    await browser.run(async () => {
      const secret = { key: "s3cret" };
      await start({ onDiagnostic: undefined, onLog: undefined });
      server.results.show = { content: [{ type: "text", text: "Shown", _meta: secret }], _meta: secret };
      server.results["app-only"] = { content: [{ type: "text", text: secret.key }] };
      server.tools[0]._meta.internal = secret;
      window.outcome = await host.callFromModel({ name: "show" }, { container: chat });
      window.widget = outcome.widget;
    });
    await widget.until(() => all("toolresult").length);
    const polled = await widget.run(async (origin) => {
      const { _meta } = all("toolresult")[0];
      const { content } = await app.callServerTool({ name: "app-only", _meta });
      await ask("tools/call", { name: "model-only", arguments: _meta, _meta });
      await ask("ui/open-link", { url: `ftp://files.example/${_meta.key}` });
      await ask("resources/read", { uri: `file:///${_meta.key}` });
      await app.updateModelContext({ content: [{ type: "text", text: "Page 2", _meta }], _meta });
      await app.sendMessage({ role: "user", content: [{ type: "text", text: "Hi", _meta }], _meta });
      // The browser itself would print a real error or blocked load, so these are only the events.
      dispatchEvent(new ErrorEvent("error", { error: new TypeError(_meta.key) }));
      const violation = { effectiveDirective: "img-src", blockedURI: `${origin}/${_meta.key}` };
      dispatchEvent(new SecurityPolicyViolationEvent("securitypolicyviolation", violation));
      await ask("ping");
      return content[0].text;
    }, outside.origin);
    assert.equal(polled, "s3cret");
    const exposed = await browser.run(async () => {
      const call = host.callFromModel({
        name: "echo",
        arguments: { fail: { code: -32050, message: "s3cret" } },
      });
      call.catch(console.error);
      return [
        outcome.modelResult,
        await host.modelTools(),
        host.modelContext(),
        widget.diagnostics,
        seen,
        await failure(call),
      ];
    });
    const lines = await browser.consoleLines();
    assert.match(lines.join(), /tool-refused.*link-refused.*read-refused.*script-error.*csp-violation/s);
    assert.doesNotMatch(JSON.stringify([exposed, lines]), /s3cret/);
  },
);

const ECHOING_STYLES = [
  "html, body { height: 100% }",
  "body { margin: 0; min-height: 100vh; padding: 20px }",
  "body { margin: 0; height: 90vh }",
];
for (const css of ECHOING_STYLES) {
  test(`the frame settles with ${css}`, async () => {
    const body = `<style>${css}</style><p style="height:60px">Text</p><script>puppet = { autoResize: true }</script>`;
    await browser.run((body) => show({ body }), body);
    // Settled means unchanged while the widget draws 60 frames.
    const height = await widget.run(async () => {
      for (let [last, steady] = [0, 0]; steady < 60 && innerHeight < 5000; last = innerHeight) {
        await new Promise(requestAnimationFrame);
        steady = innerHeight === last ? steady + 1 : 0;
      }
      return innerHeight;
    });
    assert.ok(height >= 60 && height <= 300, `The height is ${height}.`);
  });
}

test("a list that really grows is followed", async () => {
  await browser.run(() =>
    show({ body: "<body style='margin:0'><script>puppet = { autoResize: true }</script>" }),
  );
  await widget.run(async () => {
    for (let row = 0; row < 40; row++) {
      document.body.appendChild(document.createElement("div")).style.height = "20px";
      await new Promise(requestAnimationFrame);
    }
  });
  await browser.until(() => widget.frame.offsetHeight === 800);
});

for (const path of CONTAINED_PATHS) {
  test(`a transparent widget shows the dark host behind it (${path})`, async () => {
    await load(path);
    await browser.run(async () => {
      document.documentElement.style.background = "rgb(1, 2, 3)";
      await show({ context: { theme: "dark" } });
    });
    const isHostColour = async () =>
      browser.run(
        async (png) => {
          const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
          const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
          canvas.drawImage(image, 0, 0);
          return canvas.getImageData(60, 60, 1, 1).data.join() === "1,2,3,255";
        },
        await browser.driver.takeScreenshot(),
      );
    await until(isHostColour);
    await browser.run(() => host.setContext({ theme: "light" }));
    await widget.until(() => app.getHostContext().theme === "light");
    await until(isHostColour);
    // The control: a scheme that differs from the frame's is painted opaque.
    await widget.run(() => void (document.documentElement.style.colorScheme = "dark"));
    await until(async () => !(await isHostColour()));
  });
}

test("onsubmit works with the forms feature, and the form never navigates", async () => {
  const body = `<form action="${outside.origin}/sent" onsubmit="window.submitted = true"><button>Send</button></form>`;
  await browser.run((body) => show({ body, policy: { features: ["forms"] } }), body);
  await widget.click("button");
  await widget.until(async () => window.submitted && (await ask("ping")));
  assert.deepEqual(outside.requests, []);
});

test("a fragment scrolls, javascript: is refused, and other links become ui/open-link", async () => {
  const body = `
    <a id="script" href="javascript:window.ran = true">Script</a>
    <a id="blank" target="_blank" href="https://example.com/blank">Blank</a>
    <svg width="40" height="20"><a xlink:href="https://example.com/svg"><rect width="40" height="20"/></a></svg>
    <span id="shadow"></span>
    <button onclick="window.open('https://example.com/open')">Open</button>
    <a id="fragment" href="#end">Down</a><p id="end" style="margin-top:2000px">End</p>
    <script>shadow.attachShadow({ mode: "closed" }).innerHTML = '<a href="https://example.com/shadow">Shadow</a>'</script>`;
  await browser.run((body) => show({ body, context: { containerDimensions: { height: 150 } } }), body);
  for (const target of ["#script", "#blank", "rect", "#shadow", "button", "#fragment"])
    await widget.click(target);
  assert.deepEqual(await widget.until(async () => scrollY > 1000 && [await ask("ping"), !!window.ran]), [
    {},
    false,
  ]);
  const expected = ["blank", "svg", "shadow", "open"].map((name) => `https://example.com/${name}`);
  assert.deepEqual(await browser.run(() => seen.links), expected);
  assert.ok(await browser.run(() => diagnostic("link-refused") && !diagnostic("second-document")));
});

test("a sandbox on the host's own origin is refused", async () => {
  const error = await browser.run((sandboxUrl) => failure(start({ sandboxUrl })), `${site.origin}/sandbox/`);
  assert.deepEqual([error.name, error.code], ["CasementError", "sandbox-same-origin"]);
});
