// The optional parts of the protocol, the same on every render path.
import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { Key } from "selenium-webdriver";
import { PATHS, perChannel, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

for (const path of PATHS) {
  describe(path, () => {
    beforeEach(() => load(path));

    test("fullscreen and back keeps the count, the height and the focus", async () => {
      await browser.run(async () => {
        document.querySelector("#chat").style = "width:300px;overflow:hidden;transform:scale(1)";
        await show({ context: { availableDisplayModes: ["inline", "fullscreen"] } });
        document.body.appendChild(document.createElement("input")).focus();
      });
      await widget.run(() => ((window.count = 3), app.sendSizeChanged({ height: 222 })));
      await browser.until(() => widget.frame.offsetHeight === 222);
      await browser.run(() => (document.querySelector("input").focus(), widget.setDisplayMode("fullscreen")));
      assert.ok(await browser.run(() => widget.frame.getBoundingClientRect().width >= innerWidth - 20));
      await widget.until(() => app.getHostContext().displayMode === "fullscreen");
      await widget.run(() => app.sendSizeChanged({ height: 700 }));
      assert.deepEqual(await widget.run(() => app.requestDisplayMode({ mode: "pip" })), {
        mode: "fullscreen",
      });

      // WebKit's driver leaves the keyboard in the last frame, and a page has no guard to pass Escape on.
      await browser.run(() => focus());
      await browser.type("[role=dialog] button", Key.ESCAPE);
      await widget.until(() => app.getHostContext().displayMode === "inline");
      assert.equal(await widget.run(() => count), 3);
      assert.deepEqual(
        await browser.run(() => [widget.frame.offsetHeight, document.activeElement.localName]),
        [222, "input"],
      );
    });

    perChannel(path).test(
      "a widget gets only the modes that it and the host declare, with a way out",
      async () => {
        await browser.run(() =>
          show({
            ui: { availableDisplayModes: ["inline", "pip"], preferredDisplayMode: "pip" },
            context: { availableDisplayModes: ["inline", "fullscreen", "pip"] },
          }),
        );
        assert.equal(await widget.run(() => app.getHostContext().displayMode), "pip");
        assert.equal(await browser.run(() => widget.setDisplayMode("fullscreen")), "pip");
        await browser.click("[role=dialog] button");
        await widget.until(() => app.getHostContext().displayMode === "inline");
        // The user has sent it back, so it needs a click of theirs to come forward again.
        await widget.click("html");
        assert.deepEqual(await widget.run(() => app.requestDisplayMode({ mode: "pip" })), { mode: "pip" });
      },
    );

    perChannel(path).test("a download reaches the host under a safe name", async () => {
      await browser.run(() => show({ onDownload: (file) => (window.file = file).size < 10 }));
      const download = (resource) =>
        widget.run((resource) => app.downloadFile({ contents: [{ type: "resource", resource }] }), resource);
      assert.deepEqual(await download({ uri: "file:///a/..%2F.re%E2%80%AEport.csv", blob: btoa("a,b") }), {});
      assert.deepEqual(await browser.run(async () => [file.name, await file.text()]), ["report.csv", "a,b"]);
      assert.deepEqual(await download({ uri: "file:///big.txt", text: "more than ten bytes" }), {
        isError: true,
      });
    });

    perChannel(path).test(
      "view state is saved to the host's store and comes back with the next mount",
      async () => {
        await browser.run(() => {
          window.store = new Map();
          const viewState = {
            load: ({ key }) => store.get(key),
            save: (state, { key }) => void store.set(key, state),
          };
          return show({ viewState, limits: { viewStateBytes: 100 } }, { key: "turn-1" });
        });
        assert.equal(await widget.run(() => app.getHostContext().viewState), null);
        assert.deepEqual(await widget.run(() => ask("ui/set-view-state", { state: { page: 4 } })), {});
        const tooLarge = await widget.run(() =>
          ask("ui/set-view-state", { state: { text: "x".repeat(100) } }),
        );
        assert.equal(tooLarge.code, -32602);
        await browser.run(async () => {
          await widget.close();
          await (window.widget = await mount({ key: "turn-1" })).ready;
        });
        assert.deepEqual(await widget.run(() => app.getHostContext().viewState), { page: 4 });
      },
    );

    perChannel(path).test("sampling goes to the host's handler", async () => {
      await browser.run(() =>
        show({
          onSampling: ({ messages }) => ({ role: "assistant", model: "m", content: messages[0].content }),
        }),
      );
      const content = { type: "text", text: "Hello" };
      const answer = await widget.run(
        (content) => app.createSamplingMessage({ messages: [{ role: "user", content }], maxTokens: 9 }),
        content,
      );
      assert.deepEqual(answer, { role: "assistant", model: "m", content });
    });

    perChannel(path).test(
      "a widget's own tools are listed and called by the host, and go with the widget",
      async () => {
        const body = `<script>
        puppet = { capabilities: { tools: {} } };
        beforeConnect = (app) => app.registerTool("count", {}, () => ({ content: [{ type: "text", text: "3" }] }));
      </script>`;
        await browser.run((body) => show({ body }), body);
        assert.deepEqual(await browser.run(async () => (await widget.listTools()).map((tool) => tool.name)), [
          "count",
        ]);
        assert.equal((await browser.run(() => widget.callTool({ name: "count" }))).content[0].text, "3");
        const gone = await browser.run(
          async () => (await widget.close(), failure(widget.callTool({ name: "count" }))),
        );
        assert.equal(gone.code, "widget-closed");
      },
    );

    test("a moved container starts the widget again, with its launch", async () => {
      await browser.run(() =>
        show({ limits: { remounts: 0 } }, { arguments: { a: 1 }, result: { content: [] } }),
      );
      for (let move = 0; move < 2; move++) {
        await widget.run(() => void (window.isOld = true));
        await browser.run(() => {
          const again = new Promise((resolve) => widget.addEventListener("ready", resolve));
          document.body.appendChild(document.createElement("div")).append(document.querySelector("#chat"));
          return again.then(() => {});
        });
        await widget.until(() => !window.isOld && all("toolresult").length);
        assert.deepEqual(await widget.run(() => all("toolinput")), [{ arguments: { a: 1 } }]);
      }
    });

    test("an approved permission is allowed on every layer, and no other", async () => {
      const permissions = { camera: {}, microphone: {} };
      await browser.run(
        (permissions) => show({ ui: { permissions }, policy: { permissions: ["camera"] } }),
        permissions,
      );
      const allowed = [await browser.run(() => widget.frame.allow)];
      for (let depth = 1; depth < { page: 1, srcdoc: 2, sandbox: 2, site: 3 }[path]; depth++) {
        allowed.push(await browser.frame("iframe", depth).run(() => document.querySelector("iframe").allow));
      }
      assert.deepEqual(new Set(allowed), new Set(["camera"]));
      assert.deepEqual(await widget.run(() => app.getHostCapabilities().sandbox.permissions), { camera: {} });
      assert.match(await browser.run(() => diagnostic("permission-refused").hint), /microphone/);
      // Only Chromium lets a document ask what it may use, and only a real origin can use a camera.
      const may = await widget.run(() =>
        ["camera", "microphone"].map((name) => document.featurePolicy?.allowsFeature(name)),
      );
      if (may[0] !== null && ["site", "page"].includes(path)) assert.deepEqual(may, [true, false]);
    });
  });
}
