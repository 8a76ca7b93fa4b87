// What a sandbox takes from an ordinary page either works, or gives one diagnostic with the fix.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Key } from "selenium-webdriver";
import { chromiumOnly, engine, until } from "../../support/browser.js";
import { serve } from "../../support/servers.js";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

// With no camera, a request for one fails before any permission is looked at.
const { browser, widget, load, outside } = await useStage({
  browser: { flags: ["--use-fake-device-for-media-stream"] },
});
const said = (code) => browser.until((code) => diagnostic(code), code);
const heightBecomes = (least, most = least) =>
  browser.until(
    (least, most) => widget.frame.offsetHeight >= least && widget.frame.offsetHeight <= most,
    least,
    most,
  );
/** The codes so far, once the host has heard all that the widget sent. */
async function codes() {
  await widget.run(() => ask("ping"));
  return browser.run(() => seen.diagnostics.map(({ code }) => code));
}

for (const path of CONTAINED_PATHS) {
  describe(path, () => {
    async function show(body, options) {
      await load(path);
      await browser.run(
        (options) => show({ onDownload: (file) => void (window.files ??= []).push(file), ...options }),
        { body, ...options },
      );
    }

    test("a form fires submit once, by click, Enter or script, and never navigates", async () => {
      await show(`<script>var sent = []; onsubmit = (event) => void sent.push(event.submitter?.id ?? "enter")</script>
        <form id="a"><input name="method" required><button id="go">Go</button></form>
        <form id="b"><input name="elements"></form>
        <dialog open style="position:static"><form method="dialog"><button id="ok" value="yes">OK</button></form></dialog>
        <form id="c" action="${outside.origin}/leak"><button id="away">Away</button></form>`);
      assert.doesNotMatch(await browser.run(() => widget.frame.sandbox.value), /forms/);
      await widget.run(() => a.requestSubmit(go));
      await widget.click("#b input");
      await widget.type("#b input", Key.ENTER);
      await widget.until(() => sent.length);
      await widget.type("#a input", `x${Key.ENTER}`);
      await widget.click("#go");
      await widget.run(() => a.requestSubmit(go));
      await widget.click("#ok");
      assert.deepEqual(await widget.run(() => [sent, document.querySelector("dialog").returnValue]), [
        ["enter", "go", "go", "go", "ok"],
        "yes",
      ]);
      assert.deepEqual(await codes(), []);
      await widget.click("#away");
      assert.deepEqual([await codes(), outside.requests], [["form-blocked"], []]);
    });

    test("storage works, is shared with no one, and says if it will not last", async () => {
      await show("");
      const stored = await widget.run(() => {
        localStorage.setItem("a", 1);
        localStorage.b = 2;
        sessionStorage.c = 3;
        const { length, a, missing = "none" } = localStorage;
        return [
          length,
          a,
          missing,
          Object.keys(localStorage).sort(),
          sessionStorage.getItem("c"),
          localStorage instanceof Storage,
        ];
      });
      assert.deepEqual(stored, [2, "1", "none", ["a", "b"], "3", true]);
      if (path !== "site") {
        assert.equal(await widget.run(() => ((document.cookie = "d=4; path=/"), document.cookie)), "d=4");
        assert.match((await said("storage-temporary")).hint, /wildcard sandboxUrl.*stableSalt/);
      }
      assert.deepEqual(await codes(), path === "site" ? [] : ["storage-temporary"]);
      await browser.run(async () => (window.widget = await mount()).ready);
      assert.equal(await widget.run(() => localStorage.length), 0);
    });

    test("history works with a site of the widget's own, and elsewhere names routing", async () => {
      await show("");
      const before = await browser.run(() => history.length);
      const visited = await widget.run(async () => {
        const visited = [location.pathname];
        history.pushState({ n: 1 }, "", "/a?b");
        visited.push(location.pathname, history.state.n);
        await new Promise((resolve) => ((onpopstate = resolve), history.back()));
        return [...visited, location.pathname];
      });
      assert.deepEqual(visited, path === "site" ? ["/", "/a", 1, "/"] : ["srcdoc", "srcdoc", 1, "srcdoc"]);
      assert.deepEqual(await codes(), path === "site" ? [] : ["routing-unavailable"]);
      assert.equal(await browser.run(() => history.length), before);
    });

    test("a router's failure to resolve a link is not reported apart from its cause", async () => {
      await show(`<script type="module">history.replaceState({}, ""); new URL("/a", location.href)</script>`);
      assert.deepEqual(await codes(), path === "site" ? [] : ["routing-unavailable"]);
    });

    test("a positioned root stays visible, even one that is drawn late, and an empty widget collapses", async () => {
      await show(`<div id="root"></div><script>puppet = { autoResize: true }</script>`);
      await heightBecomes(0, 16);
      await widget.run(() => void (root.innerHTML = `<main style="position:absolute;inset:0">Map</main>`));
      await heightBecomes(150);
      await widget.run(() => root.replaceChildren());
      await heightBecomes(0, 16);
    });

    test("a page with no handshake, and a widget that reports no height, are shown whole", async () => {
      const tall = `<body style="margin:0"><div style="height:700px">Tall</div>`;
      await show(tall);
      await heightBecomes(700);
      await browser.run(async (text) => {
        window.widget = await host.mount(chat, { resource: { uri: URI, mimeType: MIME, text } });
        widget.frame.scrollIntoView();
      }, tall);
      await heightBecomes(700);
      await widget.run(() => void (document.querySelector("div").style.height = "40px"));
      await heightBecomes(40);
    });

    test("a download link becomes a request to save its file", async () => {
      await show(`<a download="a b.csv" href="data:text/csv,%C3%A9,1">Data</a>`);
      await widget.click("a");
      await widget.run(() => {
        for (const fire of [(link) => link.click(), (link) => link.dispatchEvent(new MouseEvent("click"))]) {
          const href = URL.createObjectURL(new Blob(["é,2"], { type: "text/csv" }));
          fire(Object.assign(document.createElement("a"), { href, download: "b.csv" }));
          URL.revokeObjectURL(href);
        }
      });
      await browser.until(() => files.length === 3);
      const saved = await browser.run(() =>
        Promise.all(files.map(async (file) => `${file.name} ${file.type} ${await file.text()}`)),
      );
      assert.deepEqual(saved, ["a b.csv text/csv é,1", "b.csv text/csv é,2", "b.csv text/csv é,2"]);
      assert.deepEqual(await codes(), []);
    });

    test("a load that fails is named once: a relative address, a server that is down, a blocked origin", async () => {
      const down = await serve(() => {});
      down.close();
      const grant = { ui: { csp: { resourceDomains: [down.origin] } }, policy: { script: [down.origin] } };
      await show(
        `<img src="${outside.origin}/a.png"><script src="/assets/app.js?s3cret"></script><script src="${down.origin}/app.js?s3cret"></script>`,
        grant,
      );
      const found = await browser.until(() => seen.diagnostics.length >= 3 && seen.diagnostics);
      assert.deepEqual(found.map(({ code, message }) => `${code}: ${message}`).sort(), [
        `csp-violation: img-src blocked ${outside.origin} in the widget.`,
        `load-failed: A script from ${down.origin} did not load in the widget.`,
        "load-failed: A script with a relative address did not load in the widget.",
      ]);
    });

    test("Escape closes only the innermost thing", async () => {
      await show(`<dialog><input></dialog><button>Out</button>`, {
        context: { availableDisplayModes: ["inline", "fullscreen"] },
      });
      await browser.run(() => widget.setDisplayMode("fullscreen"));
      await widget.click("button");
      await widget.run(() => document.querySelector("dialog").showModal());
      await widget.type("input", Key.ESCAPE);
      await widget.until(() => !document.querySelector("dialog").open && ask("ping"));
      assert.equal(await browser.run(() => widget.displayMode), "fullscreen");
      await widget.type("button", Key.ESCAPE);
      await browser.until(() => widget.displayMode === "inline");
    });

    test("a dialog, the clipboard, the camera and a relative link each name their switch", async () => {
      await show(
        `<button onclick="confirm('Delete?'); navigator.clipboard.writeText('a')">Copy</button><a href="/next">Next</a>`,
      );
      await widget.click("button");
      await widget.click("a");
      assert.match((await said("modal-blocked")).hint, /"modals" to policy\.features/);
      assert.match((await said("link-refused")).message, /relative/);
      // Only Chromium asks for a permission to write to the clipboard after a click.
      if (engine === "chromium") {
        assert.match((await said("permission-refused")).hint, /clipboardWrite.*policy\.permissions/);
        await widget.run(() => void navigator.mediaDevices.getUserMedia({ video: true }));
        await browser.until(() => seen.diagnostics.some(({ hint }) => hint.includes("camera")));
      }
      assert.ok(!(await codes()).includes("script-error"));
    });

    test("a request to a relative address is named, even if the widget catches the error", async () => {
      for (const request of [
        `fetch("/api").catch(() => {})`,
        `const x = new XMLHttpRequest(); x.open("GET", "api"); x.send()`,
      ]) {
        await show(`<script>try { ${request} } catch {}</script>`);
        assert.match((await said("load-failed")).message, /relative address/);
        assert.deepEqual(await codes(), ["load-failed"]);
      }
    });

    test("a call that no widget may make points to what works in its place", async () => {
      await show(`<script type="module">
        document.body.requestFullscreen();
        document.body.requestPointerLock();
        navigator.mediaDevices?.getDisplayMedia?.();
        window.showSaveFilePicker?.();
      </script>`);
      const hints = [/display-mode/, /setPointerCapture/];
      if (engine === "chromium") {
        await widget.run(() => navigator.clipboard.readText().catch(() => {}));
        await widget.run(() => new Promise((done) => navigator.geolocation.getCurrentPosition(done, done)));
        await widget.run(() => navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {}));
        hints.push(/screenshot/, /<a download>/, /paste event/, /Declare geolocation/, /Declare microphone/);
      }
      assert.ok(!(await codes()).includes("script-error"));
      const given = await browser.run(() => seen.diagnostics.map(({ hint }) => hint).join());
      for (const hint of hints) assert.match(given, hint);
    });

    test("IndexedDB works with a site of the widget's own, and elsewhere says so", async () => {
      await show(
        `<script type="module">indexedDB.open("a").onsuccess = () => (window.isOpen = true)</script>`,
      );
      if (path === "site") await widget.until(() => window.isOpen);
      else assert.match((await said("script-error")).hint, /IndexedDB.*wildcard sandboxUrl/);
    });

    test("code that the policy blocks names its feature, even if the widget catches the error", async () => {
      await show(`<script>
        try { new Function("return 1") } catch {}
        WebAssembly.instantiate(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)).catch(() => {});
      </script>`);
      await browser.until(() => /"eval".*"wasm"/.test(seen.diagnostics.map(({ hint }) => hint)));
    });
  });
}

test("the modals feature lets a widget ask the user, though its resource does not ask for it", async () => {
  await load();
  await browser.run(() => show({ policy: { features: ["modals"] } }));
  const sandboxes = [
    await browser.run(() => widget.frame.sandbox.value),
    await browser.frame("iframe", 1).run(() => document.querySelector("iframe").sandbox.value),
  ];
  assert.deepEqual(sandboxes, Array(2).fill("allow-scripts allow-modals"));
  await widget.run(() => void setTimeout(() => (window.answer = confirm("Delete?")), 200));
  await until(async () => (await browser.driver.switchTo().alert().accept(), true));
  assert.equal(await widget.until(() => window.answer), true);
  assert.deepEqual(await codes(), []);
});

test(
  "a permission that is declared and not approved is not said to be undeclared",
  chromiumOnly("be refused the clipboard"),
  async () => {
    await load();
    await browser.run(() => show({ ui: { permissions: { clipboardWrite: {} } } }));
    await widget.run(() => navigator.clipboard.writeText("a").catch(() => {}));
    const { hint } = await browser.until(() =>
      seen.diagnostics.find(({ message }) => message.includes("browser refused")),
    );
    assert.match(hint, /asks for clipboardWrite, but it is not approved/);
  },
);

test("a script error has its type and its line in the resource, where the engine gives them", async () => {
  for (const type of ["module", "text/javascript"]) {
    await load();
    const html = `<!doctype html>\n<html>\n<head>\n<script type="${type}">\nnull.x</script>`;
    await browser.run(async (html) => void (await start({ html }), await mount()), html);
    const isWithheld = engine === "webkit" && type !== "module";
    const { message, hint } = await said("script-error");
    assert.equal(
      message,
      isWithheld ? "An uncaught error in the widget." : "An uncaught TypeError in the widget at line 5.",
    );
    if (isWithheld) assert.match(hint, /type="module"/);
  }
});

test("a page whose CSP forbids WebAssembly is told what to add", async () => {
  await load("srcdoc", { csp: "script-src 'self'" });
  const { code, hint } = await browser.run(() => failure(start()));
  assert.deepEqual([code, /'wasm-unsafe-eval'/.test(hint)], ["host-csp", true]);
});

test("a widget that reads the page around it is not told to get storage", async () => {
  await load();
  await browser.run(() => show({ body: "<script type=module>top.location.href</script>" }));
  assert.match(await browser.until(() => diagnostic("script-error").hint), /the page around it/);
});

test("a granted origin that redirects is not blamed on its grant", async (t) => {
  const hop = await serve((request, response) =>
    response.writeHead(302, { location: `${outside.origin}/a.png` }).end(),
  );
  t.after(hop.close);
  await load();
  await browser.run(
    (origin) =>
      show({
        body: `<img src="${origin}/a.png">`,
        ui: { csp: { resourceDomains: [origin] } },
        policy: { media: [origin] },
      }),
    hop.origin,
  );
  const { message, hint, fixes } = await said("csp-violation");
  assert.match(hint, message.includes(hop.origin) ? /redirect/ : /^Declare/);
  assert.deepEqual([fixes, outside.requests], [undefined, []]);
});

test("a page that fills its frame and scrolls inside gets a usable height, and a fixed one keeps its own", async () => {
  const page = (height, content) =>
    `<style>html, body, main { height: ${height}; margin: 0 } main { overflow: auto }</style><main><p style="margin:0; height:${content}px">Rows</main>`;
  const echo = `<script>new ResizeObserver(() => parent.postMessage({ jsonrpc: "2.0", method: "ui/notifications/size-changed", params: { height: document.body.scrollHeight } }, "*")).observe(document.body)</script>`;
  for (const [body, height] of [
    [page("100%", 420) + echo, 420],
    [page("100vh", 2000), 600],
    [page("200px", 2000) + echo, 200],
  ]) {
    await load();
    await browser.run((body) => show({ body }), body);
    await heightBecomes(height);
    await widget.until((height) => innerHeight === height, height);
  }
});

test("a URL that is resolved against an opaque frame's address names that address", async () => {
  await load();
  await browser.run(() => show({ body: `<script type="module">new URL("/two", location.href)</script>` }));
  assert.match((await said("script-error")).hint, /about:srcdoc.*sandboxUrl/);
});
