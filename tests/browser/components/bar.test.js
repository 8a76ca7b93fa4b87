// The line that says whose widget it is, on the element and on the React component.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { hostSite, sendFile } from "../../support/servers.js";

const page = await bundle(`
  import { createElement as h } from "react";
  import { createRoot } from "react-dom/client";
  import { createHost } from "./dist/index.js";
  import { localStore } from "./dist/consent.js";
  import { CasementProvider, CasementWidget } from "./dist/react.js";
  import "./dist/element.js";
  const options = { hostInfo: { name: "test", version: "1" }, server: { id: "acme", name: "<b>Acme" } };
  const resourceOf = (ui) => ({ uri: "ui://card", mimeType: "text/html;profile=mcp-app", text: "<p>Card", _meta: { ui } });
  window.element = async (ui, policy, strings, isAsked) => {
    const element = Object.assign(document.createElement("casement-widget"), { resource: resourceOf(ui), strings });
    element.host = await createHost({ ...options, policy, consent: isAsked && { ask: () => "always" } });
    element.toggleAttribute("bar");
    chat.replaceChildren(element);
  };
  window.react = (ui, strings) => {
    const consent = { ask: () => "always", store: localStore };
    createRoot(chat).render(h(CasementProvider, { ...options, consent }, h(CasementWidget, { resource: resourceOf(ui), bar: true, strings })));
  };
  window.bar = () => (chat.firstChild.shadowRoot ?? chat).querySelector("[part=owner]");
`);
const site = await hostSite({
  "/page.js": page,
  "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
});
const browser = await openBrowser();
after(() => browser.close().finally(site.close));
beforeEach(async () => {
  await browser.goto(site.origin);
  await browser.until(() => !!window.bar);
});
const barOf = async (...given) => (
  await browser.run((...given) => element(...given), ...given),
  browser.until(() => bar().textContent)
);
const sites = ["a", "b", "c"].map((name) => `https://${name}.example`);

test("the bar names the server and what was granted, not what was asked for", async () => {
  const ui = { csp: { connectDomains: sites }, permissions: { camera: {}, microphone: {} } };
  assert.equal(await barOf(ui, {}), "<b>Acme");
  assert.equal(
    await barOf(ui, { connect: [sites[1]], permissions: ["camera"] }),
    "<b>Acme · Can use your camera · Can connect to b.example",
  );
  assert.equal(
    await barOf(ui, { connect: sites }, { reaches: "Erreicht {sites}" }),
    "<b>Acme · Erreicht a.example, b.example, c.example",
  );
  assert.equal(await browser.run(() => bar().localName), "details");
  await browser.run(() => chat.firstChild.removeAttribute("bar"));
  assert.equal(await browser.run(() => bar()), null);
});

test("the bar follows a revoked grant, though the widget never speaks again", async () => {
  assert.match(
    await barOf({ csp: { connectDomains: [sites[0]] } }, {}, {}, true),
    /Can connect to a.example$/,
  );
  const text = await browser.run(async () => (await chat.firstChild.host.revoke(), bar().textContent));
  assert.equal(text, "<b>Acme");
});

test("the bar tells what a whole CSP of the policy's allows", async () => {
  const inline = "script-src 'unsafe-inline'; style-src 'unsafe-inline'";
  assert.match(
    await barOf({}, { csp: `default-src 'none'; ${inline}; img-src ${sites[0]}` }),
    /Can connect to a.example$/,
  );
  assert.match(await barOf({}, { csp: inline }), /Can connect to any website$/);
});

test("in React the bar shows what the user allowed, and the ready store can be passed as it is", async () => {
  await browser.run((ui) => react(ui, { reaches: "Atteint {sites}" }), {
    csp: { resourceDomains: [sites[0]] },
  });
  assert.equal(await browser.until(() => bar().textContent), "<b>Acme · Atteint a.example");
  assert.match(await browser.run(() => localStorage["casement:casement/consent/acme"]), /a\.example/);
});
