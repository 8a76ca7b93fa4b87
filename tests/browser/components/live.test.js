// Stored tool parts in a page that reaches `createHosts`: another user's, and one whose capability has gone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { root } from "../../../scripts/tools.mjs";
import { CAPABILITY } from "../../apostra/accounts.js";
import { pageOf, productOn, stored } from "../../node/server/product.js";
import { text } from "../../support/account-server.js";
import { openBrowser } from "../../support/browser.js";
import { hostSite, sendFile } from "../../support/servers.js";
import { puppetScript } from "../../support/stage.js";

const contents = `
  import { StrictMode } from "react";
  import { createRoot } from "react-dom/client";
  import { CasementProvider, CasementToolPart } from "./dist/react.js";
  import { remoteClient } from "./dist/remote.js";
  window.render = (part, user) => createRoot(chat).render(
    <StrictMode>
      <CasementProvider hostInfo={{ name: "test", version: "1" }} client={remoteClient("/api/widgets", { headers: { "x-user": user } })}>
        <CasementToolPart part={part} />
      </CasementProvider>
    </StrictMode>,
  );
`;

test("a stored part gives its capability only to its user's live widget", async (t) => {
  const { instance, accountOf } = await productOn(t);
  const one = instance();
  const [ada, bob] = ["ada", "bob"].map(accountOf);
  ada.html = bob.html = await puppetScript();
  const launched = (capability) => ({ ...text("Opened"), _meta: { [CAPABILITY]: capability } });
  ada.results.card = launched("first");
  const part = stored(await pageOf("ada", one).call("card"));
  const stdin = { contents, loader: "jsx", resolveDir: root };
  const page = await build({
    stdin,
    jsx: "automatic",
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  const listener = getRequestListener(one.hosts.handle, { overrideGlobalObjects: false });
  const site = await hostSite({
    "/page.js": page.outputFiles[0].text,
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
    "/api/": (request, response) => listener(request, response),
  });
  t.after(site.close);
  const browser = await openBrowser();
  t.after(browser.close);
  const widget = browser.frame();
  const metaInWidget = async () => (await widget.until(() => all("toolresult")[0]))._meta;
  const callInWidget = () =>
    widget.run(() =>
      app.callServerTool({ name: "echo" }).then(
        () => "ran",
        () => "refused",
      ),
    );
  async function open(user) {
    await browser.goto(site.origin);
    await browser.until(() => !!window.render);
    await browser.run((...given) => render(...given), part, user);
  }

  await open("ada");
  assert.deepEqual([await metaInWidget(), await callInWidget()], [launched("first")._meta, "ran"]);

  await t.test("another user's widget has none, and calls no tool", async () => {
    await open("bob");
    assert.deepEqual([(await metaInWidget()) ?? {}, await callInWidget(), bob.calls], [{}, "refused", []]);
  });

  await t.test("a restored one offers to launch again, and calls its tool only on the click", async (t) => {
    const { now } = Date;
    t.mock.method(Date, "now", () => now() + 301_000);
    ada.calls.length = 0;
    await open("ada");
    await browser.until(() => chat.querySelector("button")?.innerText === "Open again");
    assert.deepEqual([ada.calls, await browser.run(() => chat.querySelectorAll("iframe").length)], [[], 0]);
    ada.results.card = { ...text("Denied"), isError: true };
    await browser.click("button");
    await browser.until(() => chat.innerText.includes("did not start another"));
    ada.results.card = launched("second");
    await browser.click("button");
    assert.deepEqual([await metaInWidget(), ada.calls], [launched("second")._meta, ["card", "card"]]);
  });
});
