import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { build } from "esbuild";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser } from "../../support/browser.js";
import { hostSite, sendFile } from "../../support/servers.js";
import { fixtureScript, say, seenBy } from "./fixture.js";

const source = `
  import { Profiler, StrictMode } from "react";
  import { flushSync } from "react-dom";
  import { createRoot, hydrateRoot } from "react-dom/client";
  import { createHost } from "./dist/index.js";
  import { CasementProvider, CasementWidget, useCasement } from "./dist/react.js";
  ${fixtureScript}
  Object.assign(window, { createHost, client: makeClient("a"), events: [], commits: 0, complaints: [] });
  console.error = (...args) => complaints.push(args.join(" "));
  function Spy() {
    window.casement = useCasement();
  }
  const tree = (provider, widget) => (
    <StrictMode>
      <CasementProvider {...("host" in provider ? {} : { hostInfo: { ...hostInfo }, client })} {...provider}>
        <Spy />
        <Profiler id="widget" onRender={() => commits++}>{widget && <CasementWidget {...widget} />}</Profiler>
      </CasementProvider>
    </StrictMode>
  );
  window.render = (provider, widget) => flushSync(() => (window.root ??= createRoot(chat)).render(tree(provider, widget)));
  window.hydrate = (widget) => hydrateRoot(chat, tree({}, widget), { onRecoverableError: console.error });
`;

let browser, site, frame;
before(async () => {
  // React's development build, since only there does StrictMode run each effect twice.
  const { outputFiles } = await build({
    stdin: { contents: source, loader: "jsx", resolveDir: root },
    define: { "process.env.NODE_ENV": '"development"' },
    jsx: "automatic",
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  site = await hostSite({
    "/page.js": outputFiles[0].text,
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
  });
  browser = await openBrowser();
  frame = browser.frame();
});
beforeEach(() => browser.goto(site.origin));
after(async () => {
  await browser?.close();
  site.close();
});

const reaches = (state) => browser.until((state) => chat.firstChild.dataset.state === state, state);
const frames = () => browser.run(() => document.querySelectorAll("iframe").length);

test("under StrictMode there is one frame, and renders with new objects and handlers keep it", async () => {
  await browser.run(() => {
    window.pass = (n, theme) =>
      render(
        {
          policy: { features: ["forms"], allowCall: () => n < 20 },
          context: theme && { theme },
          onMessage: () => events.push(`provider ${n}`),
        },
        {
          tool: "card",
          arguments: { city: "Oslo" },
          result: text("Rain"),
          onReady: () => events.push("ready"),
          onMessage: () => events.push(`widget ${n}`),
        },
      );
    pass(0);
  });
  await reaches("ready");
  await seenBy(frame, 2);
  await frame.run(() => seen.push("marker"));
  const call = () =>
    frame.run(() =>
      app.callServerTool({ name: "plain" }).then(
        () => "allowed",
        () => "refused",
      ),
    );
  assert.equal(await call(), "allowed");

  await browser.run(() => Array.from({ length: 20 }, (_, n) => pass(n + 1, "dark")));
  await frame.until(() => app.getHostContext().theme === "dark");
  await say(frame, "Hello");
  assert.equal(await call(), "refused", "the newest allowCall decides");
  await browser.run(() => pass(21));
  await frame.until(() => app.getHostContext().theme === "light");

  assert.deepEqual(await seenBy(frame, 3), [["input", { city: "Oslo" }], ["result", "Rain"], "marker"]);
  assert.deepEqual(await browser.run(() => [events, complaints]), [
    ["ready", "provider 20", "widget 20"],
    [],
  ]);
  assert.equal(await frames(), 1);
});

test("a call streams in through props", async () => {
  await browser.run(() => render({}, { tool: "card", partialArguments: { city: "Os" } }));
  await seenBy(frame, 1);
  await browser.run(() => render({}, { tool: "card", arguments: { city: "Oslo" } }));
  await browser.run(() => render({}, { tool: "card", arguments: { city: "Oslo" }, result: text("Rain") }));
  assert.deepEqual(
    (await seenBy(frame, 3)).map(([kind]) => kind),
    ["partial", "input", "result"],
  );
});

test("another client or policy is another host", async () => {
  await browser.run(() => render({}, { tool: "card", onReady: (widget) => (window.first = widget) }));
  await reaches("ready");
  await browser.run(() => {
    window.client = makeClient("b");
    render({}, { tool: "card" });
    return first.closed;
  });
  await reaches("ready");
  await frame.run(() => app.callServerTool({ name: "plain", arguments: { from: "second" } }));
  const calls = await browser.run(() => window.calls);
  assert.deepEqual(
    calls.filter(({ account }) => account === "b"),
    [{ account: "b", from: "second" }],
  );

  await browser.run(() =>
    render({ policy: { dataImages: false } }, { tool: "card", onReady: ({ csp }) => (window.csp = csp) }),
  );
  assert.match(await browser.until(() => window.csp), /img-src 'none'/);

  for (const dataImages of [true, false]) {
    await browser.run((dataImages) => {
      class Rules {
        dataImages = dataImages;
      }
      render({ policy: new Rules() }, { tool: "card", onReady: ({ csp }) => (window.csp = csp) });
    }, dataImages);
    await browser.until((dataImages) => window.csp.includes("img-src data:") === dataImages, dataImages);
  }
});

test("unmounting closes the widget and the provider's own host, but not one that it was given", async () => {
  const isOpen = () =>
    browser.run(() =>
      kept.modelTools().then(
        () => true,
        () => false,
      ),
    );
  await browser.run(() => render({}, { tool: "card", onReady: (widget) => (window.widget = widget) }));
  await reaches("ready");
  await browser.run(async () => {
    window.kept = casement.host;
    window.given = await createHost({ hostInfo, client });
  });
  assert.equal(await isOpen(), true);
  await browser.run(() => (render({ host: given }), widget.closed));
  assert.deepEqual([await isOpen(), await frames()], [false, 0]);

  await browser.run(() => render({ host: (window.kept = given) }, { tool: "card" }));
  await reaches("ready");
  await browser.run(() => window.root.unmount());
  assert.equal(await isOpen(), true);
});

test("with no widget to show, it falls back to the tool's text", async () => {
  await browser.run(() => render({}, { tool: "plain", result: text("<b>Sunny</b>") }));
  await reaches("text");
  assert.equal(await browser.run(() => chat.textContent), "<b>Sunny</b>");

  await browser.run(() => {
    const fallback = ({ text, error }) => `${text} ${error.code}`;
    render(
      { policy: { typo: true } },
      { tool: "card", result: text("Sunny"), fallback, onError: ({ code }) => events.push(code) },
    );
  });
  await reaches("error");
  assert.deepEqual(await browser.run(() => [chat.textContent, events]), [
    "Sunny invalid-option",
    ["invalid-option"],
  ]);
});

test("it renders on a server, and hydrates into a working widget", async () => {
  const { CasementProvider, CasementWidget } = await import("casement/react");
  const widget = createElement(CasementWidget, { tool: "card" });
  const html = renderToString(
    createElement(CasementProvider, { hostInfo: { name: "test", version: "1" } }, widget),
  );
  assert.match(html, /Loading…/);
  assert.throws(() => renderToString(widget), { code: "provider-missing" });
  await browser.run((html) => {
    chat.innerHTML = html;
    hydrate({ tool: "card" });
  }, html);
  await reaches("ready");
  assert.deepEqual(await browser.run(() => complaints), []);
});

test("a closing host keeps its own handlers when another user signs in", async () => {
  await browser.run(() => {
    window.signIn = (user) => {
      window.client = makeClient(user);
      render({ viewState: { load() {}, save: () => events.push(user) } }, { tool: "card" });
    };
    signIn("first");
  });
  await reaches("ready");
  await browser.run(() => signIn("second"));
  assert.deepEqual(await browser.until(() => events.length && events), ["first"]);
});

test("an unmounted widget gets its teardown where the browser can keep its frame, and leaves nothing", async () => {
  await browser.run(() => render({}, { tool: "card", onReady: (widget) => (window.widget = widget) }));
  await reaches("ready");
  const canKeep = await browser.run(() => "moveBefore" in document.body);
  assert.equal(await browser.run(() => (render({}), widget.frame.offsetHeight)), 0);
  await browser.until(
    () => !document.querySelector("iframe") && document.documentElement.children.length === 2,
  );
  assert.deepEqual(await browser.run(() => [calls, complaints]), [
    canKeep ? [{ account: "a", saved: true }] : [],
    [],
  ]);
});

test("a stalled widget shows its fallback, and a failed one is tried again through its ref", async () => {
  await browser.run(() => render({}, { tool: "blocked", fallback: ({ error }) => error.code }));
  await reaches("stalled");
  assert.equal(await browser.run(() => chat.textContent), "csp-violation");
  await browser.run(() => render({}, { tool: "broken", ref: (window.handle = { current: null }) }));
  await reaches("error");
  await browser.run(() => ((window.isMended = true), handle.current.retry()));
  await reaches("ready");
});

test("a saved model context is the model's again", async () => {
  await browser.run(() => render({}, { tool: "card", modelContext: text("Page 2") }));
  assert.equal(await browser.until(() => casement.host.modelContext()[0].content[0].text), "Page 2");
});

test("a misspelt prop is named once", async () => {
  await browser.run(() => {
    for (const lazzy of [1, 2])
      render({}, { tool: "plain", lazzy, onDiagnostic: (found) => events.push(found) });
  });
  await reaches("text");
  const found = await browser.run(() => events);
  assert.deepEqual(
    found.map(({ code }) => code),
    ["option-unknown"],
  );
  assert.match(found[0].message, /"lazzy"/);
});

test("the default fallback has a button that tries again, and the focus stays at the widget", async () => {
  await browser.run(() => {
    const { readResource } = client;
    client.readResource = (params) => (window.isMended ? readResource(params) : { contents: [] });
    render({}, { tool: "card", result: text("Rain") });
  });
  await browser.until(() => !!chat.querySelector("[data-state=error] button"));
  await browser.run(() => void (window.isMended = true));
  await browser.click("[data-state=error] button");
  await browser.until(
    () => !!chat.querySelector("[data-state=ready]:not(:has(button))")?.contains(document.activeElement),
  );
});

test("a widget with no host, a host that has failed, or no tool comes to rest", async () => {
  const cases = [
    [{ host: null }, { tool: "card" }, "loading"],
    [{ policy: { typo: true } }, { tool: "card" }, "error"],
    [{}, {}, "idle"],
  ];
  for (const [provider, widget, state] of cases) {
    await browser.run((...given) => render(...given), provider, widget);
    await reaches(state);
    await browser.until(async () => {
      const before = commits;
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
      return commits === before;
    });
  }
  assert.deepEqual(await browser.run(() => complaints), []);
});

test("a sign-in that is tried again no longer shows why the last one failed", async () => {
  await browser.run(() => render({ host: hostThatWantsSignIn() }, { tool: "card" }));
  await reaches("error");
  await browser.click("button");
  await browser.until(() => chat.innerText.includes("No new tab"));
  await browser.click("button");
  await browser.until(() => !chat.innerText.includes("No new tab"));
});
