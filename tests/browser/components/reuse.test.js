// Several calls of a tool in one widget, through the element.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { openBrowser } from "../../support/browser.js";
import { hostSite } from "../../support/servers.js";
import { fixtureScript, seenBy } from "./fixture.js";

const pageScript = `
  import { createHost } from "/dist/index.js";
  import { openai } from "/dist/dialects.js";
  import "/dist/element.js";
  ${fixtureScript}
  window.ended = (n, _meta) => ({ arguments: { n }, result: { ...text("r" + n), _meta } });
  window.add = (call, reuse = "") => {
    const element = Object.assign(document.createElement("casement-widget"), { host, tool: "card", ...call });
    if (reuse !== null) element.setAttribute("reuse", reuse);
    return chat.appendChild(element);
  };
  window.states = () => [...chat.children].map((element) => element.state).join(" ");
  window.host = await createHost({ hostInfo, client: makeClient("a"), dialects: [openai] });
`;

const [browser, site] = await Promise.all([openBrowser(), hostSite({ "/page.js": pageScript })]);
const frame = browser.frame(() => chat.firstChild.widget?.frame);
beforeEach(async () => {
  await browser.goto(site.origin);
  await browser.until(() => window.host !== undefined);
});
after(async () => (await browser.close(), site.close()));

const become = (expected) => browser.until((expected) => states() === expected, expected);
const call = (n) => [
  ["input", { n }],
  ["result", `r${n}`],
];

test("later calls go to the open widget in their order, as they stream", async () => {
  await browser.run(() => void add(ended(1)));
  await become("ready");
  await browser.run(() => void (add({ partialArguments: { n: 0 } }), add({ arguments: { n: 3 } })));
  await become("ready joined joined");
  await browser.run(() => void Object.assign(chat.children[1], ended(2)));
  await browser.run(() => void Object.assign(chat.children[2], ended(3)));
  await browser.run(() => void add(ended(3)));
  assert.deepEqual(await seenBy(frame, 9), [
    ...call(1),
    ["partial", { n: 0 }],
    ...call(2),
    ...call(3),
    ...call(3),
  ]);
  await browser.run(() => chat.lastChild.shadowRoot.querySelector("[part=reveal]").click());
  assert.ok(await browser.run(() => document.activeElement === chat.firstChild));
});

test("a restored conversation gives one widget in its latest state, which outlives the first place", async () => {
  await browser.run(() => void [1, 2, 3].map((n) => add(ended(n))));
  await become("ready joined joined");
  assert.deepEqual(await seenBy(frame, 2), call(3));
  await browser.run(() => chat.firstChild.remove());
  await become("ready joined");
  assert.deepEqual(await seenBy(frame, 2), call(3));
});

test("one element that is given another call keeps its frame", async () => {
  await browser.run(() => void add(ended(1)));
  await become("ready");
  await browser.run(() => void Object.assign(chat.firstChild, ended(2)));
  assert.deepEqual(await seenBy(frame, 4), [...call(1), ...call(2)]);
});

test("calls stay apart without the attribute, under other names, and after the widget has closed", async () => {
  await browser.run(() => void [add(ended(1)), add(ended(2), null), add(ended(3), "other")]);
  await become("ready ready ready");
  await browser.run(async () => void (await chat.firstChild.close(), add(ended(4))));
  await become("closed ready ready ready");
});

test("results with one widgetSessionId share a widget in the openai dialect", async () => {
  await browser.run(() => {
    window.inSession = (n, id) => ended(n, { "openai/widgetSessionId": id });
    add(inSession(1, "cart"), null);
    add({ arguments: { n: 2 } }, null);
    add(inSession(3, "other"), null);
  });
  await become("ready ready ready");
  await browser.run(() => void Object.assign(chat.children[1], inSession(2, "cart")));
  await become("ready joined ready");
  assert.deepEqual(await seenBy(frame, 4), [...call(1), ...call(2)]);
});
