// A page whose host asks with `elicitForm`, and a user who works that form.
import assert from "node:assert/strict";
import { getRequestListener } from "@hono/node-server";
import { root } from "../../scripts/tools.mjs";
import { bundle } from "./bundle.js";
import { hostSite, sendFile } from "./servers.js";

export function questionForm(browser) {
  const find = (selector) =>
    browser.driver.executeScript(
      `const found = document.querySelector("casement-elicit").shadowRoot.querySelector(arguments[0]);
       found.scrollIntoView({ block: "nearest" });
       return found`,
      selector,
    );
  const armed = () =>
    browser.until(
      () =>
        document.querySelector("casement-elicit").shadowRoot.querySelector("[part~=accept]").ariaDisabled ===
        "false",
    );
  const click = async (selector) =>
    browser.driver
      .actions()
      .move({ origin: await find(selector), duration: 0 })
      .click()
      .perform();
  return {
    armed,
    click,
    gone: () => browser.until(() => !document.querySelector("casement-elicit")),
    /** The form's text, once it holds `wanted`. */
    shown: (wanted = "") =>
      browser.until((wanted) => {
        const { textContent } = document.querySelector("casement-elicit").shadowRoot.querySelector("form");
        return textContent.includes(wanted) && textContent;
      }, wanted),
    async answer(action, typed = "old") {
      if (action === "accept") {
        await armed();
        await click("input");
        await browser.driver.actions().sendKeys(typed).perform();
        await armed();
      }
      await click(`[part~=${action}]`);
    },
  };
}

const PAGE = `
  import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
  import { createHost } from "casement";
  import { elicitForm } from "casement/elicit";
  import { remoteClient } from "casement/remote";
  const hostInfo = { name: "Test", version: "1" };
  window.start = async (era, isRemote, options) => {
    await window.host?.close();
    async function connect({ capabilities }) {
      const client = new Client(hostInfo, { capabilities, versionNegotiation: { mode: era === "modern" ? "auto" : "legacy" } });
      await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
      window.spoken = client.getProtocolEra();
      return client;
    }
    const way = isRemote ? { client: remoteClient("/api/" + era) } : { connect };
    window.host = await createHost({ hostInfo, server: { id: "files", name: "Files" }, onElicit: elicitForm, ...way, ...options });
    window.widget = await host.mount(chat, { tool: "show", title: "Browser" });
    await widget.ready;
  };`;

/** `hosts` has a server host for each era. `mcp` serves a client in the page. */
export async function questionsSite(hosts, mcp) {
  const listener = getRequestListener(
    (request) => hosts[request.url.match(/api\/(\w+)/)[1]].handle(request),
    {
      overrideGlobalObjects: false,
    },
  );
  return hostSite({
    "/page.js": await bundle(PAGE),
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
    "/api/": (request, response) => listener(request, response),
    "/mcp": mcp,
  });
}

/** Gives each answer to a model's call and to a widget's, and holds the results to them. */
export async function answerEachWay(browser) {
  const [form, widget] = [questionForm(browser), browser.frame()];
  const expected = { accept: "Deleted logs", decline: "Kept logs: decline", cancel: "Kept logs: cancel" };
  const call = { name: "delete", arguments: { folder: "logs" } };
  const ways = [
    [
      browser,
      (call) => void (window.outcome = host.callFromModel(call).then(({ modelResult }) => modelResult)),
      /files”\.Delete/,
    ],
    [
      widget,
      (call) => void (window.outcome = app.callServerTool(call)),
      /files”, which the widget “Browser”/,
    ],
  ];
  for (const [caller, start, source] of ways) {
    for (const action of Object.keys(expected)) {
      await caller.run(start, call);
      assert.match(await form.shown("Files has a question"), source);
      await form.answer(action);
      assert.equal(await caller.run(async () => (await outcome).content[0].text), expected[action]);
    }
  }
}
