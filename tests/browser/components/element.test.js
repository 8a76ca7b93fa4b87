import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { openBrowser } from "../../support/browser.js";
import { hostSite } from "../../support/servers.js";
import { fixtureScript, say, seenBy } from "./fixture.js";

const pageScript = `
  import { createHost } from "/dist/index.js";
  ${fixtureScript}
  window.events = [];
  for (const type of ["ready", "error", "close", "message"]) {
    document.addEventListener("casement-" + type, ({ detail }) => events.push([type, detail?.code ?? detail?.content?.[0].text]));
  }
  window.add = (properties) => {
    window.element = Object.assign(document.createElement("casement-widget"), { host, ...properties });
    chat.append(element);
  };
  window.shownParts = () => [...element.shadowRoot.querySelectorAll("[part]:has(> slot)")]
    .filter((part) => part.checkVisibility()).map((part) => [part.part.value, part.textContent]);
  window.host = await createHost({ hostInfo, client: makeClient("a"), onMessage() {} });
`;

let browser, site, frame;
before(async () => {
  [browser, site] = [await openBrowser(), await hostSite({ "/page.js": pageScript })];
  frame = browser.frame(() => window.element.widget?.frame);
});
beforeEach(async (t) => {
  await browser.goto(site.origin);
  await browser.until(() => window.host !== undefined);
  if (!t.name.includes("before it is defined"))
    await browser.run(() => import("/dist/element.js").then(() => {}));
});
after(async () => {
  await browser?.close();
  site.close();
});

const reaches = (state) => browser.until((state) => element.matches(`[state=${state}]`), state);

test("it loads, streams a call in, and sends the widget's events out", async () => {
  await browser.run(() => {
    window.gate = new Promise((resolve) => (window.release = resolve));
    add({ tool: "card", partialArguments: { city: "Os" } });
  });
  await reaches("loading");
  assert.deepEqual(await browser.run(() => shownParts()), [["loading", "Loading…"]]);
  await browser.run(() => release());
  await reaches("ready");
  assert.deepEqual(await browser.run(() => shownParts()), []);
  await seenBy(frame, 1);
  await browser.run(() => void (element.arguments = { city: "Oslo" }));
  await browser.run(() => void (element.result = text("Rain")));
  assert.deepEqual(await seenBy(frame, 3), [
    ["partial", { city: "Os" }],
    ["input", { city: "Oslo" }],
    ["result", "Rain"],
  ]);
  await say(frame, "Hello");
  assert.deepEqual(await browser.run(() => [events, calls]), [
    [
      ["ready", null],
      ["message", "Hello"],
    ],
    [],
  ]);
});

test("equal values keep the frame, and another call replaces it", async () => {
  await browser.run(() => add({ tool: "card", arguments: { n: 1 }, result: text("One") }));
  await seenBy(frame, 2);
  await frame.run(() => seen.push("marker"));
  await browser.run(
    () => void Object.assign(element, { tool: "card", arguments: { n: 1 }, result: text("One") }),
  );
  assert.equal((await seenBy(frame, 3))[2], "marker");
  await browser.run(() => void Object.assign(element, { arguments: { n: 2 }, result: text("Two") }));
  await frame.until(() => seen[1][1] === "Two" && seen.length === 2);
  await browser.until(() => element.shadowRoot.querySelectorAll("iframe").length === 1);
});

test("a cancelled call is passed on", async () => {
  await browser.run(() => add({ tool: "card", arguments: {}, cancelled: "Stopped" }));
  assert.deepEqual((await seenBy(frame, 2))[1], ["cancelled", "Stopped"]);
});

test("a tool without a widget shows its text, as text", async () => {
  await browser.run(() => add({ tool: "plain", result: text("<b>Sunny</b>") }));
  await reaches("text");
  assert.deepEqual(await browser.run(() => [shownParts(), events]), [[["fallback", "<b>Sunny</b>"]], []]);
});

test("a widget that fails shows the error and the tool's text, in parts that a page can style", async () => {
  await browser.run(() => {
    document.head.append(
      Object.assign(document.createElement("style"), {
        textContent: "::part(error) { color: rgb(1, 2, 3) }",
      }),
    );
    add({ tool: "broken", result: text("Sunny") });
  });
  await reaches("error");
  const { message, code } = await browser.run(() => ({
    message: element.error.message,
    code: element.error.code,
  }));
  assert.deepEqual(await browser.run(() => [shownParts(), events]), [
    [
      ["error", message],
      ["fallback", "Sunny"],
    ],
    [["error", code]],
  ]);
  const color = await browser.run(
    () => getComputedStyle(element.shadowRoot.querySelector("[part=error]")).color,
  );
  assert.equal(color, "rgb(1, 2, 3)");
});

test("a result that is not JSON fails the widget, and the next call works", async () => {
  await browser.run(() => add({ tool: "card", arguments: {} }));
  await reaches("ready");
  await browser.run(() => {
    const { widget } = element;
    element.result = { count: 1n };
    return widget.closed;
  });
  assert.deepEqual(await browser.run(() => [element.state, element.error.code]), ["error", "invalid-option"]);
  await browser.run(() => void (element.result = text("Sound")));
  assert.deepEqual((await seenBy(frame, 2))[1], ["result", "Sound"]);
});

test("a move keeps the widget, and removal closes it", async () => {
  await browser.run(() => add({ tool: "card", result: text("One") }));
  await seenBy(frame, 2);
  await browser.run(() => {
    window.first = element.widget;
    document.body.append(element);
  });
  await seenBy(frame, 2);
  assert.ok(await browser.run(() => element.widget === first));
  await browser.run(() => (element.remove(), first.closed));
  assert.deepEqual(await browser.run(() => [element.state, element.shadowRoot.querySelector("iframe")]), [
    "idle",
    null,
  ]);
});

test("removal while it loads leaves no frame", async () => {
  await browser.run(async () => {
    let open;
    window.gate = new Promise((resolve) => (open = resolve));
    add({ tool: "card" });
    await Promise.resolve();
    window.removed = element;
    removed.remove();
    await Promise.resolve();
    open();
    add({ tool: "card" });
  });
  await reaches("ready");
  assert.deepEqual(await browser.run(() => [removed.state, removed.shadowRoot.querySelector("iframe")]), [
    "idle",
    null,
  ]);
});

test("close lets the widget save, and leaves the tool's text", async () => {
  await browser.run(() => add({ tool: "card", result: text("One") }));
  await reaches("ready");
  await browser.run(() => element.close());
  await reaches("closed");
  assert.deepEqual(await browser.run(() => [calls, shownParts()]), [
    [{ account: "a", saved: true }],
    [["fallback", "One"]],
  ]);
});

test("an element that is closed before its widget is there stays closed, until a retry or another call", async () => {
  const closeEarly = () =>
    browser.run(async () => {
      add({ tool: "card", arguments: { n: 1 } });
      await element.close();
      element.result = text("One");
      await new Promise(requestAnimationFrame);
      return [element.state, shownParts()];
    });
  assert.deepEqual(await closeEarly(), ["closed", [["fallback", "One"]]]);
  await browser.run(() => element.retry());
  await reaches("ready");
  await closeEarly();
  await browser.run(() => void (element.arguments = { n: 2 }));
  await reaches("ready");
});

test("a sign-in that is tried again no longer shows why the last one failed", async () => {
  await browser.run(() => add({ tool: "card", host: hostThatWantsSignIn() }));
  await reaches("error");
  const signIn = () => browser.run(() => element.shadowRoot.querySelector("[part=retry]").click());
  await signIn();
  await browser.until(() => element.shadowRoot.textContent.includes("No new tab"));
  await signIn();
  await browser.until(() => !element.shadowRoot.textContent.includes("No new tab"));
});

test("properties that are set before it is defined count, here by the script tag", async () => {
  await browser.run(() => {
    add({ result: text("Early") });
    element.setAttribute("tool", "card");
    element.setAttribute("label", "Forecast");
    document.head.append(Object.assign(document.createElement("script"), { src: "/dist/casement.js" }));
  });
  assert.deepEqual((await seenBy(frame, 2))[1], ["result", "Early"]);
  assert.equal(await browser.run(() => element.widget.frame.title), "Forecast");
});

test("a widget whose script is blocked shows the reason and the fallback, until it starts after all", async () => {
  await browser.run(() => add({ tool: "blocked", result: text("Sunny") }));
  await reaches("stalled");
  const [[, reason], fallback] = await browser.run(() => shownParts());
  assert.match(reason, /script-src blocked/);
  assert.deepEqual(fallback, ["fallback", "Sunny"]);
  await frame.run(() => startLate());
  await reaches("ready");
  assert.deepEqual(await browser.run(() => [shownParts(), events]), [[], [["ready", null]]]);
});

test("a widget that stays silent has stalled when the wait for its handshake ends", async () => {
  await browser.run(async () => {
    const { createHost } = await import("/dist/index.js");
    const resource = { uri: "ui://silent", mimeType: "text/html;profile=mcp-app", text: "<div></div>" };
    add({ host: await createHost({ hostInfo, limits: { handshakeMs: 1500 } }), resource });
  });
  await reaches("stalled");
});

test("a saved model context is the model's again, under the widget's key", async () => {
  await browser.run(() => {
    add({ tool: "card", modelContext: text("Page 2") });
    element.setAttribute("widget-key", "turn-1");
  });
  const { key, content } = await browser.until(() => host.modelContext()[0]);
  assert.deepEqual([key, content[0].text], ["turn-1", "Page 2"]);
});

test("a plain page is shown with no word of loading, even one that fits the frame", async () => {
  await browser.run(() => {
    const page = `<body style="margin:0;min-height:100vh">Plain`;
    add({ resource: { uri: "ui://plain", mimeType: "text/html;profile=mcp-app", text: page } });
  });
  await reaches("shown");
  assert.deepEqual(await browser.run(() => shownParts()), []);
});

test("a widget that comes inside a later result takes the place of the text", async () => {
  await browser.run(async () => {
    const [{ createHost }, { mcpUi }] = [await import("/dist/index.js"), await import("/dist/dialects.js")];
    add({ host: await createHost({ hostInfo, client: makeClient("a"), dialects: [mcpUi] }), tool: "plain" });
  });
  await reaches("text");
  const resource = { uri: "ui://a", mimeType: "text/html", text: "<p>Embedded" };
  await browser.run(
    (resource) => void (element.result = { content: [{ type: "resource", resource }] }),
    resource,
  );
  await frame.until(() => document.body.innerText.trim() === "Embedded");
});

test("retry mounts a failed call anew", async () => {
  await browser.run(() => add({ tool: "broken", result: text("Sunny") }));
  await reaches("error");
  await browser.run(() => ((window.isMended = true), element.retry()));
  assert.deepEqual((await seenBy(frame, 2))[1], ["result", "Sunny"]);
});

test("a resourceUri stands in for a tool, and only a ui:// one is read", async () => {
  await browser.run(() =>
    add({ resourceUri: "ui://card", arguments: { city: "Oslo" }, result: text("Rain") }),
  );
  await reaches("ready");
  assert.deepEqual((await seenBy(frame, 2)).at(-1), ["result", "Rain"]);
  await browser.run(() => void (element.resourceUri = "file:///notes"));
  await reaches("error");
  assert.equal(await browser.run(() => element.error.code), "invalid-option");
});
