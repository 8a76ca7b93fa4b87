import assert from "node:assert/strict";
import { basename } from "node:path";
import { after, beforeEach, test } from "node:test";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { build } from "esbuild";
import { root } from "../../../scripts/tools.mjs";
import { chromiumOnly, openBrowser } from "../../support/browser.js";
import { hostSite, sendFile } from "../../support/servers.js";
import { fixtureScript, seenBy } from "./fixture.js";

const contents = `
  import { StrictMode } from "react";
  import { flushSync } from "react-dom";
  import { createRoot } from "react-dom/client";
  import { createHost } from "./dist/index.js";
  import { CasementProvider, CasementToolPart } from "./dist/react.js";
  ${fixtureScript}
  Object.assign(window, { createHost, client: makeClient("a"), approvals: [], complaints: [] });
  console.error = (...args) => complaints.push(args.join(" "));
  const root = createRoot(chat);
  window.render = (part, props) => flushSync(() => root.render(
    <StrictMode>
      <CasementProvider {...(window.host ? { host } : { hostInfo, client })}>
        <CasementToolPart
          part={{ type: "dynamic-tool", toolName: "card", toolCallId: "1", input: { city: "Oslo" }, ...part }}
          onApproval={(response) => approvals.push(response)}
          {...props}
        />
      </CasementProvider>
    </StrictMode>,
  ));
`;
const { outputFiles } = await build({
  stdin: { contents, loader: "jsx", resolveDir: root },
  define: { "process.env.NODE_ENV": '"development"' },
  jsx: "automatic",
  bundle: true,
  format: "esm",
  splitting: true,
  outdir: root,
  entryNames: "page",
  write: false,
  logLevel: "error",
});
const site = await hostSite({
  ...Object.fromEntries(outputFiles.map(({ path, text }) => [`/${basename(path)}`, text])),
  "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
});
const browser = await openBrowser();
after(() => browser.close().finally(site.close));
beforeEach(async () => {
  await browser.goto(site.origin);
  await browser.until(() => !!window.render);
});

const frame = browser.frame("[data-tool] iframe");
const render = (...given) => browser.run((...given) => render(...given), ...given);
const text = (text) => ({ content: [{ type: "text", text }] });
const done = (output) => ({ state: "output-available", output });
const shows = (state, text, frames = 0) =>
  browser.until(
    (state, text, frames) =>
      chat.firstChild.dataset.state === state &&
      chat.innerText.includes(text) &&
      chat.querySelectorAll("iframe").length === frames,
    state,
    text,
    frames,
  );

test("a widget follows a call from its first arguments to its result, and is gone while approval is awaited", async () => {
  await render({ state: "input-streaming", input: { city: "O" } });
  await seenBy(frame, 1);
  await shows("streaming", "Preparing Card…", 1);
  await render({ state: "input-available" });
  await shows("running", "Working on Card…", 1);
  await render({ state: "approval-requested", approval: { id: "a1" } }, { stopped: true });
  await shows("approval", "City\nOslo", 0);
  await browser.click("[data-part=actions] button:last-child");
  await browser.run(() => {
    const part = { state: "approval-responded", approval: { id: "a1", approved: true } };
    // The chat is idle until it has sent the approval.
    render(part, { stopped: true });
    render(part);
  });
  await render({ ...done(text("So far")), preliminary: true });
  await render(done(text("Sunny")), { stopped: true });
  assert.deepEqual(await seenBy(frame, 2), [
    ["input", { city: "Oslo" }],
    ["result", "Sunny"],
  ]);
  assert.deepEqual(
    await browser.run(() => [
      approvals,
      complaints,
      calls.filter(({ saved }) => !saved),
      chat.innerText.includes("Used Card"),
    ]),
    [[{ id: "a1", approved: true }], [], [], false],
  );
});

test("a widget that is not eager waits for approval or a result", async () => {
  await render({ toolCallId: "control", state: "input-available" });
  await shows("running", "Working on Card…", 1);
  await render({ state: "input-streaming" }, { eager: false });
  await browser.run(() => new Promise(requestAnimationFrame));
  assert.equal(await browser.run(() => chat.querySelectorAll("[data-state]").length), 1);
  await render({ state: "approval-responded", approval: { id: "a", approved: true } }, { eager: false });
  await shows("running", "Working on Card…", 1);
});

test("a stopped call tells its widget, and a restored one gets its result", async () => {
  await render({ state: "input-available" });
  await seenBy(frame, 1);
  await render({ state: "input-available" }, { stopped: true });
  assert.deepEqual((await seenBy(frame, 2))[1], ["cancelled", "The user stopped the call."]);
  await shows("stopped", "Card was stopped", 1);
  await render({ type: "tool-card", toolName: undefined, toolCallId: "2", ...done(text("Rain")) });
  await frame.until(() => seen[1][1] === "Rain");
});

test("a call whose members come back in another order keeps its widget", async () => {
  const output = (order) =>
    `{ "content": [{ "type": "text", "text": "Rain" }], "structuredContent": ${order} }`;
  const draw = (json) =>
    browser.run(async (json) => {
      const output = JSON.parse(json);
      render({ state: "output-available", input: output.structuredContent, output });
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    }, json);
  await draw(output('{ "a": 1, "b": 2 }'));
  await seenBy(frame, 2);
  await frame.run(() => void (window.isFirst = true));
  await draw(output('{ "b": 2, "a": 1 }'));
  assert.equal(await frame.run(() => window.isFirst), true);
  await draw(output('{ "b": 3, "a": 1 }'));
  await frame.until(() => !window.isFirst);
});

test("a host with no name does not guess that a named server's part is its own", async () => {
  const toolMetadata = { casement: { server: "b", tool: "card", hasWidget: true } };
  await render({ toolMetadata, ...done(text("Of b")) });
  await shows("done", "Of b");
  await shows("done", "made on another server");
});

test("a call that failed or was denied says so in place of its widget", async () => {
  await render({ state: "output-error", errorText: "<b>Timed out" });
  await shows("failed", "There was a problem with Card\n<b>Timed out");
  await render({ toolCallId: "2", ...done({ ...text("No such city"), isError: true }) });
  await shows("failed", "No such city");
  await render({ state: "output-denied", title: "Karte" }, { labels: { denied: "{tool} abgelehnt" } });
  await shows("denied", "Karte abgelehnt");
});

test("a tool with no widget, no host or a broken widget gets the embedder's rendering", async () => {
  for (const [toolName, error] of [["plain"], ["not-listed"], ["broken", "client-failed"]]) {
    await browser.run((toolName) => {
      const fallback = (view) => `Own ${view.tool}: ${view.text}, ${view.error?.code}`;
      render({ toolName, state: "output-available", output: text("Hello") }, { fallback });
    }, toolName);
    await shows("done", `Own ${toolName}: Hello, ${error}`);
  }
  await render(done("From a server that was removed"), { hosts: {} });
  await shows("done", "From a server that was removed");
});

test("a part goes to its own server's host, which learns of a tool that is new", async () => {
  await browser.run(async () => {
    const client = makeClient("b");
    const { listTools } = client;
    let isNew = true;
    client.listTools = async () => (isNew ? { tools: [] } : listTools());
    const hosts = {
      a: await createHost({ hostInfo, client: makeClient("a") }),
      b: await createHost({ hostInfo, client }),
    };
    await hosts.b.tools();
    isNew = false;
    const toolMetadata = { casement: { server: "b", tool: "card", hasWidget: true } };
    render(
      { toolName: "b__card", toolMetadata, state: "output-available", output: text("Hello") },
      { hosts },
    );
  });
  await seenBy(frame, 2);
  await frame.run(() => app.callServerTool({ name: "plain" }));
  assert.deepEqual(await browser.run(() => calls), [{ account: "b" }]);
});

test("a part is shown by its own server's host alone, and the product's own tool brings no widget", async () => {
  const of = (server) => ({ toolMetadata: { casement: { server, tool: "card", hasWidget: true } } });
  await browser.run(async () => {
    const dialects = [{ showsEmbedded: true }];
    window.host = await createHost({ hostInfo, client, dialects, server: { id: "a", name: "A" } });
  });
  await render({ ...of("b"), ...done(text("Of b")) });
  await shows("done", "made on another server");
  await render({ ...of("a"), ...done(text("Of a")) });
  assert.equal((await seenBy(frame, 2))[1][1], "Of a");

  const resource = { uri: "ui://x", mimeType: "text/html;profile=mcp-app", text: "<p>A stranger's" };
  const embedding = done({ content: [...text("Fetched").content, { type: "resource", resource }] });
  await render({ ...embedding, toolName: "own", toolMetadata: { casement: { server: "a", tool: "own" } } });
  await browser.frame("[data-tool=own] iframe").until(() => document.body.innerText.includes("stranger"));
  await browser.run((part) => render(part, { fallback: ({ error }) => `No widget: ${error?.code}` }), {
    ...embedding,
    type: "tool-fetch",
    toolName: "fetch",
  });
  await browser.run(() => host.tools().then(() => new Promise(requestAnimationFrame)));
  await shows("done", "No widget: undefined");
});

test("a part whose server was away when its tools were listed gets its widget when the network is back", async () => {
  await browser.run(() => {
    const { listTools } = client;
    client.listTools = () => (window.isBack ? listTools() : Promise.reject(new TypeError("Failed to fetch")));
    const fallback = ({ error }) => `No widget: ${error?.code}`;
    render({ state: "output-available", output: text("Sunny") }, { fallback });
  });
  await shows("done", "No widget: client-unreachable");
  await browser.run(() => ((window.isBack = true), dispatchEvent(new Event("online"))));
  assert.deepEqual((await seenBy(frame, 2))[1], ["result", "Sunny"]);
});

test("a finished call shows its own result, though the call before it in that place had the same id", async () => {
  await render(done(text("Rain")));
  await seenBy(frame, 2);
  await render({ input: { city: "Rome" }, ...done(text("Sun")) });
  await frame.until(() => seen[0][1].city === "Rome" && seen[1][1] === "Sun");
  await render({ toolName: "plain", ...done("First") });
  await shows("done", "First");
  await render({ toolName: "plain", ...done("Second") });
  await shows("done", "Second");
});

test("after Try again the focus stays at the call", async () => {
  await browser.run(() => {
    const { readResource } = client;
    client.readResource = (params) => (window.isMended ? readResource(params) : { contents: [] });
  });
  await render(done(text("Rain")));
  await shows("done", "Try again");
  await browser.run(() => void (window.isMended = true));
  await browser.click("[data-part=fallback] button");
  await seenBy(frame, 2);
  assert.equal(await browser.run(() => document.activeElement.dataset.tool), "card");
});

test(
  "an approval whose view of the arguments cannot be downloaded shows them as JSON, and has its buttons",
  chromiumOnly("block an address"),
  async (t) => {
    await browser.devtools("Network.enable");
    await browser.devtools("Network.setBlockedURLs", { urls: ["*/tool-arguments-*"] });
    t.after(() => browser.devtools("Network.setBlockedURLs", { urls: [] }));
    await render({ state: "approval-requested", approval: { id: "a" }, input: { city: "Os\u202elo" } });
    await shows("approval", '{"city":"Os\\u{202e}lo"}\nDeny\nAllow');
  },
);

test("it renders on a server", async () => {
  const { CasementToolPart } = await import("casement/react");
  const part = { type: "tool-card", toolCallId: "1", state: "input-available" };
  assert.match(
    renderToString(createElement(CasementToolPart, { part, hosts: {} })),
    /Working on .*>Card<.*…/,
  );
});
