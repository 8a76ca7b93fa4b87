// What is put to the user, and what each answer allows.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { beforeEach, test } from "node:test";
import { consentDialog } from "../../support/consent-dialog.js";
import { listener } from "../../support/servers.js";
import { useStage } from "../../support/stage.js";
import { until } from "../../support/browser.js";

const { browser, widget, outside, site, load } = await useStage();
const { shown, answer, armed, gone } = consentDialog(browser);

/** `ask` keeps each question in `questions`, and answers from `answers` or else waits for `question.reply`. */
async function open(path) {
  await load(path);
  await browser.run(() => {
    Object.assign(window, { questions: [], answers: [], records: [], stored: new Map() });
    const ask = (question) =>
      new Promise((reply) => {
        questions.push({ ...question, reply });
        if (answers.length > 0) reply(answers.shift());
      });
    const store = {
      get: async (key) => stored.get(key),
      set: (key, value) => stored.set(key, value),
      delete: (key) => stored.delete(key),
    };
    window.asking = ({ consent, ...options } = {}) => ({
      server: { id: "acme", name: "Acme" },
      consent: { ask, store, ...consent },
      onAudit: (record) => records.push(record),
      ...options,
    });
  });
}
beforeEach(() => open());

const show = (options, ...answers) =>
  browser.run((options, given) => (answers.push(...given), show(asking(options))), options, answers);
const willAnswer = (...given) => browser.run((given) => answers.push(...given), given);
const asked = () => browser.run(() => questions.length);
const called = () => browser.run(() => server.calls.map(({ name }) => name));
const reaches = (origin) =>
  widget.run(
    (origin) =>
      fetch(origin).then(
        () => true,
        () => false,
      ),
    origin,
  );
const call = (name, input = {}) =>
  widget.run((name, input) => attempt(app.callServerTool({ name, arguments: input })), name, input);
const wants = (...connectDomains) => ({ ui: { csp: { connectDomains } } });

for (const path of ["srcdoc", "site"]) {
  test(`a site gets no request before the user agrees, and none after a denial, on the ${path} path`, async () => {
    await open(path);
    const options = {
      ui: { csp: { resourceDomains: [outside.origin] } },
      body: `<script src="${outside.origin}/app.js"></script>`,
    };
    await browser.run((options) => void (window.showing = show(asking(options))), options);
    const question = await browser.until(() => questions[0]);
    assert.deepEqual(
      [question.kind, question.server.name, question.grant.script],
      ["grant", "Acme", [outside.origin]],
    );
    assert.equal(await browser.run(() => document.querySelector("iframe")), null);
    await browser.run(() => (questions[0].reply("deny"), showing));
    assert.deepEqual(outside.requests, []);

    await show(options, "once");
    assert.deepEqual(outside.requests, ["/app.js"]);
    assert.deepEqual(await browser.run(() => [questions.length, stored.size]), [2, 0]);
  });
}

test("always holds for that server and that grant, until it grows or is revoked", async (t) => {
  const second = await listener();
  t.after(second.close);
  await show(wants(outside.origin), "always");
  await show(wants(outside.origin));
  assert.deepEqual([await asked(), await reaches(outside.origin)], [1, true]);
  await show({ ...wants(outside.origin), server: { id: "other", name: "Acme" } }, "deny");
  assert.deepEqual([await asked(), await reaches(outside.origin)], [2, false]);
  await show(wants(outside.origin, second.origin), "deny");
  assert.deepEqual([await asked(), await reaches(second.origin), second.requests], [3, false, []]);

  await show(wants(outside.origin));
  const [entry, ...others] = await browser.run(() => host.consents());
  assert.deepEqual([entry.kind, entry.grant.connect, others], ["grant", [outside.origin], []]);
  await browser.run((id) => host.revoke(id), entry.id);
  await widget.until(() => !!window.app);
  assert.equal(await reaches(outside.origin), false, "the open widget has lost it");
  assert.deepEqual(await browser.run(() => [widget.granted.connect, stored.size]), [[], 0]);
});

test("two users of one browser share no answer, and a revocation reaches that user's other hosts alone", async () => {
  await show(wants(outside.origin), "always");
  await show({ ...wants(outside.origin), user: "ada" });
  assert.equal(await asked(), 1, "an answer from before there were users passes to the first");
  await show({ ...wants(outside.origin), user: "bob" }, "always");
  assert.equal(await asked(), 2);

  // Another host of the page hears it by the same channel as another tab's.
  const revokeAs = (user) =>
    browser.run(async (user) => {
      const shown = host;
      const channel = new BroadcastChannel("casement/revocations/1");
      const heard = new Promise((resolve) => (channel.onmessage = resolve));
      const other = await start(asking({ user }));
      await other.revoke((await other.consents())[0].id);
      await heard.finally(() => channel.close());
      window.host = shown;
    }, user);
  await revokeAs("ada");
  assert.equal(await reaches(outside.origin), true);
  await revokeAs("bob");
  await browser.until(() => widget.granted.connect.length === 0);
  await widget.until(() => !!window.app);
  assert.equal(await reaches(outside.origin), false);
});

test("revoking everything also takes back the answers from before there were users", async () => {
  await show(wants(outside.origin), "always");
  const left = await browser.run(async () => {
    const ada = await start(asking({ user: "ada" }));
    await ada.revoke();
    return [await ada.consents(), stored.size];
  });
  assert.deepEqual(left, [[], 0]);
});

test("a widget whose grant is revoked while it waits for its tool starts without it", async () => {
  const options = {
    dialect: "openai",
    html: `<script src="${outside.origin}/app.js"></script><p>Started</p>`,
    ui: { csp: { resourceDomains: [outside.origin] } },
  };
  for (const isRevoked of [false, true]) {
    await open();
    await willAnswer("always");
    await browser.run(async (options) => {
      await start(asking(options));
      window.calling = host.callFromModel({ name: "show", arguments: { hang: "tool" } }, { container: chat });
    }, options);
    await browser.until(() => !!server.release.tool && records.some(({ action }) => action === "mount"));
    const granted = await browser.run(async (isRevoked) => {
      if (document.querySelector("iframe")) throw new Error("It has started already.");
      if (isRevoked) await host.revoke((await host.consents())[0].id);
      server.release.tool();
      return (window.widget = await (await calling).shown).granted.script;
    }, isRevoked);
    await widget.until(() => !!document.querySelector("p"));
    assert.deepEqual([granted, outside.requests], isRevoked ? [[], []] : [[outside.origin], ["/app.js"]]);
  }
});

test("nothing is asked that the policy approves, that is past the ceiling or that is never granted", async () => {
  const [approved, askable, beyond] = ["approved", "askable", "beyond"].map(
    (name) => `https://${name}.example`,
  );
  const ui = {
    csp: { connectDomains: [approved, askable, beyond, site.origin, "*"] },
    permissions: { camera: {} },
  };
  await show(
    { ui, policy: { connect: [approved] }, consent: { ceiling: { connect: [askable, site.origin] } } },
    "once",
  );
  const [{ grant }, granted] = await browser.run(() => [questions[0], widget.granted]);
  assert.deepEqual([grant.connect, grant.permissions], [[askable], []]);
  assert.deepEqual([granted.connect.toSorted(), granted.permissions], [[approved, askable], []]);

  await browser.run((ui) => show(asking({ ui })) && answers.push("once"), ui);
  assert.deepEqual((await browser.until(() => questions[1])).grant.connect, [approved, askable, beyond]);
});

test("approveDeclared grants what a resource declares, with no question", async () => {
  await browser.run(
    (options) => show(asking({ ...options, policy: Casement.approveDeclared })),
    wants(outside.origin),
  );
  assert.deepEqual(
    [await asked(), await reaches(outside.origin), await reaches(site.origin)],
    [0, true, false],
  );
});

test("calls can be set to ask about all or none", async () => {
  await show({ consent: { calls: "none" } });
  await call("echo");
  assert.deepEqual([await asked(), await called()], [0, ["echo"]]);
  await show({ consent: { calls: "all" } }, "deny");
  await browser.run(() => ((server.tools[1].annotations = { readOnlyHint: true }), host.dropCache()));
  await call("echo");
  assert.deepEqual([await asked(), await called()], [1, []]);
});

test("a message is asked unless the user has just acted in the widget", async () => {
  await show({ body: `<button onclick="send('Clicked')">Send</button>` }, "deny", "once");
  await widget.run(
    () => void (window.send = (text) => app.sendMessage({ role: "user", content: [{ type: "text", text }] })),
  );
  assert.equal((await widget.run(() => send("Refused"))).isError, true);
  await widget.run(() => send("Allowed"));
  await widget.click("button");
  const texts = await browser.until(
    () => seen.messages.length === 2 && seen.messages.map(({ content }) => content[0].text),
  );
  assert.deepEqual([texts, await asked()], [["Allowed", "Clicked"], 2]);
});

test("the deadline stops while the user decides, and a question goes with its call or its widget", async () => {
  await show({ limits: { callMs: 1500 }, policy: {} });
  await browser.run(() => ((server.tools[2].annotations = { readOnlyHint: true }), host.dropCache()));
  await widget.run(
    () => void (window.waiting = attempt(app.callServerTool({ name: "echo", arguments: { n: 1 } }))),
  );
  await browser.until(() => questions.length === 1);
  assert.equal(
    (await call("app-only", { hang: "clock" })).code,
    -32001,
    "a later call has timed out meanwhile",
  );
  await browser.run(() => questions[0].reply("once"));
  assert.deepEqual((await widget.run(() => waiting)).structuredContent, { n: 1 });

  await widget.run(() => {
    window.stop = new AbortController();
    attempt(app.callServerTool({ name: "echo", arguments: { n: 2 } }, { signal: stop.signal }));
  });
  await browser.until(() => questions.length === 2);
  await widget.run(
    () => (stop.abort(), void attempt(app.callServerTool({ name: "echo", arguments: { n: 3 } }))),
  );
  await browser.until(() => questions[1].signal.aborted && !questions[2].signal.aborted);
  await browser.run(() => widget.close());
  await browser.until(() => questions[2].signal.aborted);
  await browser.run(() => (questions.forEach(({ reply }) => reply("always")), host.consents()));
  assert.deepEqual([await called(), await browser.run(() => stored.size)], [["app-only", "echo"], 0]);
});

test("a broken ask or store never allows", async () => {
  await show(wants(outside.origin), "always");
  const outcomes = await browser.run(async (options) => {
    const [[key, good]] = stored;
    const fail = () => Promise.reject(new Error("Broken"));
    const holding = (value) => ({ ask: () => "deny", store: { get: () => value, set() {}, delete() {} } });
    const consents = [
      holding(good),
      ...[
        "{",
        "always",
        true,
        good.replace('"version":1', '"version":2'),
        good.replace(/"version":1,|,"version":1/, ""),
      ].map(holding),
      { ask: () => "deny", store: { get: fail, set: fail, delete: fail } },
      ...[fail, () => true, () => "yes", () => {}].map((ask) => ({ ask, store: undefined })),
    ];
    const granted = [];
    for (const consent of consents) {
      await start(asking({ ...options, html: "<p>Plain", consent }));
      granted.push((await mount()).granted.connect.length);
    }
    return { key, granted, code: diagnostic("consent-failed")?.code };
  }, wants(outside.origin));
  assert.deepEqual(outcomes, {
    key: "casement/consent/acme",
    granted: [1, ...Array(10).fill(0)],
    code: "consent-failed",
  });
});

test("the embedder's own checks get the tool, the gesture, a signal and the HTML's hash", async () => {
  const html = await browser.run(async () => {
    window.given = [];
    const allowCall = (call, _, circumstances) => (
      given.push(circumstances),
      call.name === "echo" || new Promise(() => {})
    );
    await start({
      body: `<button onclick="attempt(app.callServerTool({ name: 'app-only' }))">Run</button>`,
      policy: (resource) => (given.push(resource), { allowCall }),
      onMessage: (_, __, circumstances) => void given.push(circumstances),
    });
    server.tools[1].annotations = { destructiveHint: true };
    await (window.widget = await mount()).ready;
    return server.content.text;
  });
  await call("echo");
  await widget.run(() => app.sendMessage({ role: "user", content: [{ type: "text", text: "Hi" }] }));
  await widget.click("button");
  const [resource, ...others] = await browser.until(() => given.length === 4 && given);
  assert.deepEqual(
    [resource.tool.name, resource.htmlHash],
    ["show", createHash("sha256").update(html).digest("hex")],
  );
  assert.deepEqual(
    others.map(({ tool, userActed }) => [tool.name, tool.annotations, userActed]),
    [
      ["echo", { destructiveHint: true }, false],
      ["show", undefined, false],
      ["app-only", undefined, true],
    ],
  );
  assert.equal(await browser.run(() => given[3].signal.aborted), false);
  await browser.run(() => widget.close());
  await browser.until(() => given[3].signal.aborted);
});

test("a prompt and the fullscreen bar name the server, in the embedder's words", async () => {
  await browser.run(async () => {
    const strings = {
      widgetFromServer: "{widget} von {server}",
      open: "Öffnen",
      exitFullscreen: "Schließen",
    };
    const context = { availableDisplayModes: ["inline", "fullscreen"] };
    await show(asking({ strings, context, onOpenLink: undefined }));
    widget.setDisplayMode("fullscreen");
  });
  await widget.run(() => void app.openLink({ url: "https://docs.example/" }));
  const textOf = (part) =>
    browser.until((part) => document.querySelector(`[part=${part}]`).textContent, part);
  assert.match(await textOf("bar"), /^show von Acme.*Schließen$/);
  assert.match(await textOf("prompt"), /^show von Acme asks to open:.*docs\.example.*Öffnen$/);
});

test("the audit has every verdict, and neither it nor the store holds a secret", async () => {
  const secret = "planted-secret";
  await willAnswer("always", "always", "always");
  await browser.run(
    (options, secret) =>
      show(asking({ ...options, meta: { secret } }), {
        arguments: { secret },
        result: { content: [], _meta: { secret } },
      }),
    wants(outside.origin),
    secret,
  );
  await widget.run(async (secret) => {
    await app.callServerTool({ name: "echo", arguments: { secret }, _meta: { secret } });
    await app.sendMessage({ role: "user", content: [{ type: "text", text: secret }] });
    await ask("tools/call", { name: "model-only", arguments: { secret } });
    await ask("resources/read", { uri: `ui://test/other?${secret}` });
    await ask("resources/read", { uri: `https://files.example/${secret}` });
    await app.openLink({ url: `https://docs.example/${secret}?${secret}#${secret}` });
  }, secret);
  const [records, stored, questions, csp] = await browser.run(() => [
    records,
    [...stored],
    questions,
    widget.csp,
  ]);
  assert.deepEqual(
    records.map(({ action, verdict, rule }) => `${action} ${verdict} ${rule}`),
    [
      "grant allow user",
      "mount allow policy",
      "call allow user",
      "message allow user",
      "call deny visibility",
      "read allow scheme",
      "read deny scheme",
      "link allow handler",
    ],
  );
  assert.ok(records.every(({ time, server, widget }) => time && server.id === "acme" && widget.id));
  assert.equal(records[1].csp, csp);
  assert.equal(JSON.parse(stored[0][1]).allowed.length, 3);
  assert.match(JSON.stringify(questions), /planted/, "the user is shown it");
  assert.doesNotMatch(JSON.stringify([records, stored]), /planted/);
});

test("the dialog stays above a widget that goes fullscreen, and only a page that imports it loads it", async () => {
  const loadsDialog = () =>
    browser.run(async () => {
      const urls = performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .filter((url) => url.endsWith(".js"));
      const scripts = await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
      return scripts.some((script) => script.includes("Always allow"));
    });
  await browser.run(() =>
    Promise.all([import("/dist/element.js"), import("/dist/remote.js"), show(asking())]).then(() =>
      widget.close(),
    ),
  );
  assert.equal(await loadsDialog(), false);
  await browser.run(async () => {
    const { dialog, localStore } = await import("/dist/consent.js");
    const context = { availableDisplayModes: ["inline", "fullscreen"] };
    document.documentElement.style.setProperty("--casement-backdrop", "rgb(255, 0, 255)");
    await show(asking({ consent: { ask: dialog, store: localStore }, context }));
  });
  assert.equal(await loadsDialog(), true);

  await widget.run(() => void (window.waiting = app.callServerTool({ name: "echo" })));
  await armed();
  await browser.run(() => widget.setDisplayMode("fullscreen"));
  await browser.until(() => widget.displayMode === "fullscreen");
  // Hit testing passes through what is inert, so only the picture says what is on top.
  const corner = await browser.run(
    async (png) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
      await image.decode();
      const canvas = document.createElement("canvas").getContext("2d");
      canvas.drawImage(image, 0, 0);
      return [...canvas.getImageData(20, 140, 1, 1).data];
    },
    await browser.driver.takeScreenshot(),
  );
  assert.deepEqual(corner, [255, 0, 255, 255]);
  assert.match(await shown(), /Acme wants to run “echo”/);
  await answer("always");
  await gone();
  await until(async () => (await called()).length === 1);
  assert.deepEqual(await browser.run(() => [widget.displayMode, Object.keys(localStorage)]), [
    "fullscreen",
    ["casement:casement/consent/acme"],
  ]);
});
