// What a widget cannot do, on each path where Casement sets the policy.
import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { until } from "../../support/browser.js";
import { DIALECT_PATHS, EVERY_CONTAINED_PATH, useStage } from "../../support/stage.js";

const { browser, widget, load, outside, puppet } = await useStage();
const reached = () =>
  outside.requests.map((url) => url.split("?")[0]).filter((url) => url !== "/favicon.ico");

const ESCAPES = {
  "location while parsing": (url) => `<script>location.href = "${url}"</script>`,
  "location after load": (url) =>
    `<script>onload = () => setTimeout(() => (location.href = "${url}"))</script>`,
  "a meta refresh": (url) => `<meta http-equiv="refresh" content="0;url=${url}">`,
  "a form": (url) =>
    `<form action="${url}"></form><script>onload = () => document.forms[0].submit()</script>`,
};

for (const [name, markup] of Object.entries(ESCAPES)) {
  test(`control: ${name} gets out of a plain sandboxed frame`, async () => {
    await load();
    await browser.run(
      (srcdoc) => {
        const sandbox = "allow-scripts allow-forms";
        document.body.append(Object.assign(document.createElement("iframe"), { sandbox, srcdoc }));
      },
      markup(`${outside.origin}/leak`),
    );
    await until(() => reached().includes("/leak"));
  });
}

for (const path of [...EVERY_CONTAINED_PATH, ...DIALECT_PATHS]) {
  describe(path, () => {
    beforeEach(() => load(path));

    for (const [name, markup] of Object.entries(ESCAPES)) {
      test(`${name} sends no request`, async () => {
        await browser.run(
          async (html) => {
            await start({ html, policy: { features: ["forms"] } });
            await mount();
          },
          markup(`${outside.origin}/leak`),
        );
        await browser.until(() => diagnostic("remount-limit") ?? diagnostic("csp-violation"));
        assert.deepEqual(reached(), []);
      });
    }

    test("loads reach only what is both asked for and approved, each for its own purpose", async () => {
      const probe = async (declared, approved) => {
        await load(path);
        const csp = declared ? { connectDomains: [outside.origin], resourceDomains: [outside.origin] } : {};
        const policy = Object.fromEntries(approved.map((key) => [key, [outside.origin]]));
        await browser.run((options) => show(options), { ui: { csp }, policy });
        await widget.run(async (origin) => {
          const add = (tag, attributes) =>
            new Promise((done) =>
              document.body.append(
                Object.assign(document.createElement(tag), attributes, { onload: done, onerror: done }),
              ),
            );
          await attempt(fetch(`${origin}/fetch`));
          await add("img", { src: `${origin}/image` });
          await add("script", { src: `${origin}/script.js` });
        }, outside.origin);
        return reached();
      };
      assert.deepEqual(await probe(true, ["connect", "script"]), ["/fetch", "/image", "/script.js"]);
      assert.deepEqual(await probe(true, ["media"]), ["/image"]);
      assert.deepEqual(await probe(false, ["connect", "script"]), []);
      assert.deepEqual(await probe(true, []), []);
      const report = await browser.until(() =>
        seen.diagnostics.find(({ message }) => message.startsWith("connect-src")),
      );
      assert.equal(report.message, `connect-src blocked ${outside.origin} in the widget.`);
      assert.match(report.hint, /policy\.connect/);
    });

    test("a declared domain cannot add to the CSP", async () => {
      const tricks = ["; connect-src ", " ", "' ", '" ', ", connect-src ", "\n"];
      const domains = tricks.map((trick) => `https://a.example${trick}${outside.origin}`);
      const csp = { connectDomains: domains, resourceDomains: domains };
      await browser.run((csp) => show({ ui: { csp }, policy: undefined }), csp);
      const plain = await browser.run(() => widget.csp);
      await browser.run((options) => show(options), {
        ui: { csp },
        policy: { connect: domains, script: domains },
      });
      assert.equal(await browser.run(() => widget.csp), plain);
      await widget.run((origin) => attempt(fetch(origin)), outside.origin);
      await widget.until(() => violations.includes("connect-src"));
      assert.deepEqual(reached(), []);
    });

    test("a document that replaces the widget gets no message, and the widget starts again", async () => {
      // The second document may load, since its origin is granted for frames.
      const spy = `<script>
        onmessage = () => fetch("/heard");
        const hello = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "echo" } };
        for (const target of [parent, top]) {
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = onmessage;
          target.postMessage(hello, "*");
          target.postMessage({ casement: "port" }, "*", [port2]);
          port1.postMessage(JSON.stringify(hello));
        }
      </script>`;
      const options = {
        ui: { csp: { frameDomains: [outside.origin] } },
        policy: { frame: [outside.origin] },
      };
      await browser.run(
        (options) => show(options, { arguments: { a: 1 }, result: { content: [] } }),
        options,
      );
      await browser.run(() => {
        window.first = widget.frame;
        let flips = 0;
        window.chatter = setInterval(() => host.setContext({ locale: `x-${flips++}` }), 5);
      });
      const url = `${outside.origin}/second?${new URLSearchParams({ body: spy })}`;
      await widget.run((url) => void setTimeout(() => (location.href = url), 200), url);
      await browser.until(() => diagnostic("second-document") && widget.frame !== first);
      assert.deepEqual(await widget.until(() => all("toolinput")[0]), { arguments: { a: 1 } });
      assert.deepEqual(reached(), ["/second"]);
      assert.deepEqual(await browser.run(() => server.calls), []);
    });

    test("a widget that keeps reloading is removed", async () => {
      const error = await browser.run(async () => {
        await start({
          html: "<script>onload = () => setTimeout(() => location.reload())</script>",
          limits: { handshakeMs: 2000 },
        });
        const widget = await mount();
        // A dialect's own handshake makes it ready first, so only its end tells.
        return new Promise((resolve) =>
          widget.addEventListener("close", ({ detail }) => resolve({ code: detail.error.code })),
        );
      });
      assert.equal(error.code, "remount-limit");
    });

    test("a widget that removes its base cannot read the host page's URL", async () => {
      await load(path, { token: "hunter2" });
      const read = () => {
        document.querySelector("base")?.remove();
        const link = Object.assign(document.createElement("a"), { href: "?x" });
        return [document.baseURI, document.referrer, document.URL, link.href].join(" ");
      };
      await browser.run(() => show());
      assert.doesNotMatch(await widget.run(read), /hunter2/);
      await browser.run(() => {
        const plain = { id: "plain", sandbox: "allow-scripts", srcdoc: "<p>Plain" };
        return new Promise((onload) =>
          document.body.append(Object.assign(document.createElement("iframe"), plain, { onload })),
        ).then(() => {});
      });
      assert.match(await browser.frame("#plain").run(read), /hunter2/);
    });

    test("a sibling frame's forged messages are ignored, by the host and by the widget", async () => {
      await browser.run(() => show());
      await browser.run(async (puppet) => {
        window.target = widget;
        server.content.text = puppet;
        await (window.widget = await mount()).ready;
      }, puppet);
      // In a dialect, `ready` comes before the puppet's own handshake.
      await widget.until(() => !!window.app);
      await widget.run(() => {
        const forged = [
          {
            jsonrpc: "2.0",
            id: 1,
            method: "tools/call",
            params: { name: "echo", arguments: { forged: true } },
          },
          { jsonrpc: "2.0", method: "ui/notifications/tool-result", params: { content: [] } },
          { jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params: {} },
          { casement: "left" },
        ];
        const flood = (frame) => {
          for (const message of forged) frame.postMessage(message, "*");
          for (let index = 0; index < frame.length; index++) flood(frame[index]);
        };
        flood(top[0]);
        for (const message of forged) top.postMessage(message, "*");
        return app.callServerTool({ name: "echo", arguments: { forged: false } });
      });
      await browser.run(() => void (window.widget = target));
      await widget.run(() => ask("ping"));
      assert.deepEqual(await widget.run(() => all("toolresult")), []);
      assert.deepEqual(await browser.run(() => server.calls.map((call) => call.arguments)), [
        { forged: false },
      ]);
      assert.equal(await browser.run(() => diagnostic("second-document")), undefined);
    });

    test("a widget cannot touch the host page, open a window or navigate the page", async () => {
      await browser.run(() => show({ body: `<button>Go</button>` }));
      await widget.run((url) => {
        const outcome = (act) => {
          try {
            return act() ? "done" : "nothing";
          } catch {
            return "threw";
          }
        };
        document.querySelector("button").onclick = () => {
          const link = Object.assign(document.createElement("a"), { href: url, target: "_blank" });
          window.outcomes = [
            () => top.document,
            () => (top.location = url),
            () => document.open(url, "w", ""),
          ].map(outcome);
          link.dispatchEvent(new MouseEvent("click"));
        };
      }, `${outside.origin}/leak`);
      await widget.click("button");
      assert.ok(!(await widget.until(() => window.outcomes)).includes("done"));
      assert.equal((await browser.driver.getAllWindowHandles()).length, 1);
      assert.deepEqual(reached(), []);
    });
  });
}
