// One page with every piece of interface that a user sees.
import { root } from "../../../scripts/tools.mjs";
import { bundle } from "../../support/bundle.js";
import { hostSite, send, sendFile } from "../../support/servers.js";
import { fixtureScript } from "./fixture.js";

const page = await bundle(`
  import { createElement as h } from "react";
  import { createRoot } from "react-dom/client";
  import { createHost } from "./dist/index.js";
  import { dialog } from "./dist/consent.js";
  import { elicitForm } from "./dist/elicit.js";
  import { CasementProvider, CasementToolPart, CasementWidget } from "./dist/react.js";
  import "./dist/element.js";
  ${fixtureScript}
  window.violations = [];
  addEventListener("securitypolicyviolation", (event) => violations.push(event.violatedDirective));
  const server = { id: "notes", name: "Notes" };
  const sites = ["notes", "images.notes", "maps", "fonts"].map((name) => "https://" + name + ".example");
  const host = await createHost({
    hostInfo, server, client: makeClient("a"), policy: { connect: sites, permissions: ["camera"] },
    sandboxUrl: new URLSearchParams(location.search).get("sandbox") ?? undefined,
    context: { availableDisplayModes: ["inline", "fullscreen", "pip"], theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light" },
  });
  const place = (id) => chat.appendChild(Object.assign(document.createElement("section"), { id }));
  const draw = (id, child, within = place(id)) => createRoot(within).render(h(CasementProvider, { host }, child));
  const input = { title: "Trip to Oslo", tags: ["travel"], link: "https://notes.example/" + "long".repeat(20) };
  const part = (more) => ({ type: "dynamic-tool", toolName: "create_note", toolCallId: "1", input, ...more });
  const call = (id, more, props, within) => draw(id, h(CasementToolPart, { part: part(more), hosts: {}, ...props }), within);
  const asking = [{ state: "approval-requested", approval: { id: "a" } }, { onApproval() {} }];
  const element = (id, members) => place(id).appendChild(Object.assign(document.createElement("casement-widget"), { host, ...members }));
  const resource = (ui) => ({ uri: "ui://note", mimeType: "text/html;profile=mcp-app", text: html, _meta: { ui } });

  call("running", { state: "input-available" });
  const progress = Object.assign(document.createElement("div"), { textContent: "Saving the pictures, 2 of 5" });
  const wired = { subscribe: () => () => {}, hostOf: () => ({}), stateOf: () => "running", isRestored: () => false, placeOf: () => progress };
  call("task", { state: "output-available", output: { content: [], "casement/question": { requestState: "task" } }, toolMetadata: { casement: { tool: "create_note", key: "k" } } }, { chat: wired });
  call("stopped", { state: "input-available" }, { stopped: true });
  call("failed", { state: "output-error", errorText: "The notebook is full." });
  call("approval", ...asking);
  call("shadow", ...asking, place("shadow").attachShadow({ mode: "open" }).appendChild(document.createElement("div")));
  draw("react-failure", h(CasementWidget, { tool: "broken", result: text("Saved “Trip to Oslo”.") }));
  element("element-failure", { tool: "broken", result: text("Saved “Trip to Oslo”.") });
  const ui = { csp: { connectDomains: sites }, permissions: { camera: {} }, prefersBorder: true };
  draw("bar", h(CasementWidget, { resource: resource(ui), title: "Trip", height: 56, bar: true, onReady: (widget) => (window.widget = widget) }));
  const box = Object.assign(document.createElement("aside"), { id: "box" });
  box.style.height = "56px";
  draw("card", h(CasementWidget, { resource: resource({}), title: "Trip", bar: true, onReady: (widget) => widget.present(box) }));
  place("panel").append(box);

  const adding = { name: "create_note", title: "Create note", description: "Adds a note to your notebook." };
  const widget = { title: "Trip", resourceUri: "ui://note" };
  const properties = {
    notebook: { type: "string", title: "Notebook", enum: ["Work", "Home"] },
    body: { type: "string", title: "Text", description: "You can change it later.", default: "Pack boots.\\nBook the train." },
    pinned: { type: "boolean", title: "Pin it" },
  };
  const form = { mode: "form", message: "Where should this note go?", requestedSchema: { type: "object", properties, required: ["notebook"] } };
  const grant = { script: [], connect: sites.slice(0, 2), media: [], frame: [], baseUri: [], permissions: ["camera"], sandbox: [] };
  elicitForm(form, { server, tool: adding, container: place("form") });
  window.dialogs = {
    grant: (signal) => dialog({ kind: "grant", server, widget, grant, signal }),
    call: (signal) => dialog({ kind: "call", action: "tool", server, widget, tool: adding, arguments: { title: input.title }, signal }),
    form: (signal) => elicitForm(form, { server, tool: adding, signal }),
    visit: (signal) => elicitForm({ mode: "url", message: "Connect your calendar.", url: "https://notes.example/connect" }, { server, tool: adding, signal }),
  };
  window.isDrawn = () => !!window.widget && ["#approval button", "#task [data-part=progress]", "#card [part=card]", "#react-failure button", "#element-failure [state=error]", "#form casement-elicit"].every((one) => document.querySelector(one));
`);

/** `?css=` is the page's own stylesheet. With `?strict`, only what has the page's nonce may style it. */
export const gallerySite = () =>
  hostSite({
    "/page.js": page,
    "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
    "/gallery": (_, response, { searchParams }) =>
      send(
        response,
        "text/html",
        `<!doctype html><html lang="en"><title>Gallery</title><meta name="viewport" content="width=device-width">
        <style nonce="own">${searchParams.get("css") ?? ""}</style>
        <script type="module" src="/page.js"></script><main id="chat"></main>`,
        searchParams.has("strict") ? { "content-security-policy": "style-src 'nonce-own'" } : {},
      ),
  });
