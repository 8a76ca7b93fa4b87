// The bridge, the same on every render path.
import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { PATHS, perChannel, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
const RESULT = { content: [], structuredContent: { n: [1, null, "你好"] }, _meta: { "x/y": 1 } };

for (const path of PATHS) {
  describe(path, () => {
    beforeEach(() => load(path));

    test("the handshake names the host and only what it serves", async () => {
      await browser.run(() => show({ context: { theme: "dark", locale: "fr-CA", timeZone: "Asia/Tokyo" } }));
      assert.equal(await browser.run(() => widget.path), path === "site" ? "sandbox" : path);
      const [info, capabilities, context] = await widget.run(() => [
        app.getHostVersion(),
        app.getHostCapabilities(),
        app.getHostContext(),
      ]);
      assert.deepEqual(info, { name: "Test host", version: "1" });
      const served = "logging message openLinks sandbox serverResources serverTools updateModelContext";
      assert.equal(Object.keys(capabilities).toSorted().join(" "), served);
      assert.deepEqual([context.theme, context.locale, context.timeZone], ["dark", "fr-CA", "Asia/Tokyo"]);
      assert.equal(context.toolInfo.tool.name, "show");
      const refusal = await widget.run(() => attempt(app.downloadFile({ contents: [] })));
      assert.equal(refusal.code, -32601);
    });

    test("the launch waits for initialized, and arrives whole and in order", async () => {
      const sent = await browser.run(async (result) => {
        await start();
        window.widget = await mount();
        widget.sendPartialInput({ city: "Os" });
        await widget.ready;
        widget.sendInput({ city: "Oslo" });
        widget.sendPartialInput({ city: "too late" });
        widget.sendInput({ city: "twice" });
        widget.sendResult(result);
        return seen.traffic
          .filter(({ method }) => !method?.startsWith("casement/"))
          .map((t) => t.method ?? t.kind);
      }, RESULT);
      assert.deepEqual(sent.slice(0, 3), ["ui/initialize", "result", "ui/notifications/initialized"]);
      await widget.until(() => all("toolresult").length);
      assert.deepEqual(await widget.run(() => heard.filter(([name]) => name.startsWith("tool"))), [
        ["toolinputpartial", { arguments: { city: "Os" } }],
        ["toolinput", { arguments: { city: "Oslo" } }],
        ["toolresult", RESULT],
      ]);
    });

    perChannel(path).test("an error result stays a result, and a cancelled call is announced", async () => {
      const result = { content: [{ type: "text", text: "No" }], isError: true };
      await browser.run((result) => show({}, { result }), result);
      assert.deepEqual(await widget.until(() => all("toolresult")[0]), result);
      await browser.run(async () => (window.widget = await mount()).cancel("user"));
      assert.deepEqual(await widget.until(() => all("toolcancelled")[0]), { reason: "user" });
    });

    test("a tool call passes unchanged both ways, with its progress and its errors", async () => {
      await browser.run(() => show());
      const call = {
        name: "app-only",
        arguments: { result: RESULT, steps: 2 },
        _meta: { "a/b": { c: [1] } },
      };
      const [result, steps] = await widget.run(async (call) => {
        const steps = [];
        // The SDK drops progress that arrives in the same turn as the result.
        const stop = new AbortController();
        const slow = { ...call, arguments: { steps: 2, hang: "a" } };
        const onprogress = (step) => steps.push(step) === 2 && stop.abort();
        const result = await app.callServerTool(call);
        await attempt(app.callServerTool(slow, { onprogress, signal: stop.signal }));
        return [result, steps];
      }, call);
      assert.deepEqual(result, RESULT);
      assert.deepEqual(
        steps,
        [1, 2].map((progress) => ({ progress, total: 2 })),
      );
      const { progressToken: _, ...meta } = await browser.run(() => server.calls[0]._meta);
      assert.deepEqual(
        [await browser.run(() => server.calls[0].arguments), meta],
        [call.arguments, call._meta],
      );
      await browser.until(() => server.aborted.includes("a"));

      const fail = { code: -32050, message: "Out of stock" };
      const error = await widget.run(
        (fail) => attempt(app.callServerTool({ name: "echo", arguments: { fail } })),
        fail,
      );
      assert.equal(error.code, -32050);
      assert.match(error.message, /Out of stock/);
    });

    perChannel(path).test(
      "a widget reaches only listed tools that are open to it and that allowCall passes",
      async () => {
        await browser.run(() => show({ policy: { allowCall: async (call) => !call.arguments?.veto } }));
        const calls = [
          { name: "model-only" },
          { name: "unlisted" },
          { name: "echo", arguments: { veto: true } },
          { name: "echo" },
        ];
        const codes = await widget.run(
          (calls) =>
            Promise.all(calls.map(async (call) => (await attempt(app.callServerTool(call))).code ?? "ok")),
          calls,
        );
        assert.deepEqual(codes, [-32000, -32000, -32000, "ok"]);
        assert.deepEqual(await browser.run(() => server.calls.map((call) => call.name)), ["echo"]);
        const listed = await widget.run(() => ask("tools/list"));
        assert.deepEqual(
          listed.tools.map((tool) => tool.name),
          ["show", "echo", "app-only"],
        );
      },
    );

    perChannel(path).test("a call is aborted at its deadline and when its widget closes", async () => {
      await browser.run(() => show({ limits: { callMs: 1500 } }));
      const late = await widget.run(() =>
        attempt(app.callServerTool({ name: "echo", arguments: { hang: "late" } })),
      );
      assert.equal(late.code, -32001);
      await browser.until(() => server.aborted.includes("late") && diagnostic("call-timeout"));

      await browser.run(() => show());
      await widget.run(() => void attempt(app.callServerTool({ name: "echo", arguments: { hang: "open" } })));
      await browser.until(() => server.calls.length);
      await browser.run(() => widget.close());
      await browser.until(() => server.aborted.includes("open"));
    });

    perChannel(path).test(
      "resources are read and listed under allowRead, and prompts only if offered",
      async () => {
        const survey = async (isOpen) => {
          await browser.run(async (isOpen) => {
            await show({ policy: isOpen ? { allowRead: () => true, prompts: true } : {} });
            server.listing = ["ui://test/other", "file:///secret"].map((uri) => ({ uri, name: uri }));
            server.templates = ["ui://{a}", "file:///{a}"].map((uriTemplate) => ({ uriTemplate, name: "t" }));
          }, isOpen);
          return widget.run(async () => [
            (await app.readServerResource({ uri: "ui://test/other" })).contents[0].text,
            (await attempt(app.readServerResource({ uri: "file:///secret" }))).code ?? "read",
            (await app.listServerResources()).resources.length,
            (await ask("resources/templates/list")).resourceTemplates.length,
            (await ask("prompts/list")).prompts?.length ?? "no prompts",
            await ask("ping"),
          ]);
        };
        assert.deepEqual(await survey(false), ["other", -32000, 1, 1, "no prompts", {}]);
        assert.deepEqual(await survey(true), ["other", "read", 2, 2, 1, {}]);
      },
    );

    perChannel(path).test("messages, links, logs and model context reach the host", async () => {
      await browser.run(() => show());
      const answers = await widget.run(async () => [
        await app.sendMessage({ role: "user", content: [{ type: "text", text: "<b>Hi</b>" }] }),
        await app.sendLog({ level: "info", data: "line" }),
        await app.updateModelContext({ content: [{ type: "text", text: "old" }] }),
        await app.updateModelContext({ structuredContent: { page: 2 } }),
        ...(await Promise.all(
          ["https://example.com/a?b", "javascript:alert(1)", "https://user:pw@example.com/", "/relative"].map(
            (url) => app.openLink({ url }),
          ),
        )),
      ]);
      assert.deepEqual(answers, [
        {},
        null,
        {},
        {},
        {},
        ...Array.from({ length: 3 }, () => ({ isError: true })),
      ]);
      const [{ messages, links, logs }, context, id] = await browser.run(() => [
        seen,
        host.modelContext(),
        widget.id,
      ]);
      assert.deepEqual(messages, [{ role: "user", content: [{ type: "text", text: "<b>Hi</b>" }] }]);
      assert.deepEqual(links, ["https://example.com/a?b"]);
      assert.deepEqual(logs, [{ level: "info", data: "line" }]);
      assert.deepEqual(context, [{ widgetId: id, tool: "show", structuredContent: { page: 2 } }]);
      assert.deepEqual(await browser.run(async () => (await widget.close(), host.modelContext())), []);
    });

    test("context changes and the server's list changes are passed on", async () => {
      await browser.run(() => show({ context: { theme: "light" } }));
      await browser.run(() => {
        host.setContext({ theme: "dark", styles: Casement.defaultStyles });
        for (const list of ["tools", "resources"])
          host.notify({ method: `notifications/${list}/list_changed` });
      });
      await widget.until(() => all("notifications/resources/list_changed").length);
      const change = await widget.run(() => all("hostcontextchanged").find((change) => change.theme));
      assert.deepEqual(Object.keys(change).toSorted(), ["styles", "theme"]);
      assert.match(change.styles.variables["--color-text-primary"], /^light-dark\(/);
      assert.equal(await widget.run(() => all("notifications/tools/list_changed").length), 1);
    });

    test("the frame follows the widget's height, and the widget hears the container's width", async () => {
      await browser.run(() => show({ ui: { prefersBorder: false } }, { title: "Weather" }));
      await widget.run(() => app.sendSizeChanged({ width: 10, height: 321 }));
      await browser.until(() => widget.frame.offsetHeight === 321 && widget.frame.title === "Weather");
      await browser.run(() => void (document.querySelector("#chat").style.width = "333px"));
      await widget.until(() => app.getHostContext().containerDimensions.width === 333);
      await widget.run(() => app.sendSizeChanged({ height: 1e9 }));
      await browser.until(() => widget.frame.offsetHeight === 10_000);
    });

    test("teardown is awaited, bounded, and can be asked for by the widget", async () => {
      await browser.run(() => show({ limits: { teardownMs: 20_000 } }));
      await widget.run(() => {
        window.onTeardown = () => app.callServerTool({ name: "echo", arguments: { last: "word" } });
        setTimeout(() => app.requestTeardown(), 200);
      });
      const closed = await browser.run(
        async () => (await widget.closed, [widget.frame.isConnected, server.calls[0].arguments]),
      );
      assert.deepEqual(closed, [false, { last: "word" }]);

      await browser.run(() => show());
      await widget.run(() => void (window.onTeardown = () => new Promise(() => {})));
      assert.equal(
        await browser.run(async () => (await host.close(), document.querySelector("#chat").innerHTML)),
        "",
      );
    });

    perChannel(path).test("malformed messages get the right error, and the widget goes on", async () => {
      await browser.run(() => show({ limits: { messageBytes: 100_000 } }));
      const codes = await widget.run(async () => {
        const cycle = {};
        cycle.self = cycle;
        const deep = Array.from({ length: 300 }).reduce((inner) => [inner], []);
        const call = (args) => ({ method: "tools/call", params: { name: "echo", arguments: args } });
        const messages = [
          { jsonrpc: "1.0", method: "ping" },
          { method: 7 },
          { method: "no/such" },
          { method: "tools/call", params: [] },
          { method: "tools/call", params: { name: 1 } },
          call(cycle),
          call({ deep }),
          call({ large: "x".repeat(100_000) }),
        ];
        const answers = await Promise.all(messages.map((message) => post(message)));
        void post({ id: "twin", ...call({ hang: "twin" }) });
        return [...answers, await post({ id: "twin", method: "ping" }), await post({ method: "ping" })].map(
          (answer) => answer.error?.code ?? "ok",
        );
      });
      assert.deepEqual(codes, [-32600, -32600, -32601, -32602, -32602, -32600, -32600, -32600, -32600, "ok"]);
      assert.equal(await browser.until(() => server.calls.length), 1);
    });
  });
}
