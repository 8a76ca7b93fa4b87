// Both dialects in the example: through the server half, under consent, and after a reload.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { account, overHttp, SECRETS, text, tool, WIDGET } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { listener } from "../../support/servers.js";
import { openExample } from "./example.js";

const outside = await listener();
const LEGACY = `<p>planted-in-html</p><script>
  var call = (toolName) => new Promise((resolve) => {
    onmessage = ({ data }) => data.type === "ui-message-response" && resolve(data.payload);
    parent.postMessage({ type: "tool", messageId: toolName, payload: { toolName } }, "*");
  });
</script>`;
const embedding = (mimeType, body) => ({
  content: [
    ...text("Shown").content,
    { type: "resource", resource: { uri: "ui://a", mimeType, text: body } },
  ],
});
const declared = (name, _meta) => tool(name, undefined, { _meta });
const state = {
  ...account(),
  tools: [
    declared("card", { "openai/outputTemplate": WIDGET }),
    declared("private", { "openai/visibility": "private", "openai/widgetAccessible": true }),
    tool("legacy"),
    tool("model-only", { visibility: ["model"] }),
  ],
  content: {
    mimeType: "text/html+skybridge",
    text: `<button onclick="openai.sendFollowUpMessage({ prompt: 'What do I see?' })">Ask</button>
      <script>var first = { ...openai }</script>`,
    _meta: { "openai/widgetCSP": { connect_domains: [outside.origin] } },
  },
  results: {
    legacy: embedding("text/html", LEGACY),
    "model-only": embedding("text/uri-list", `${outside.origin}/page`),
  },
};
const mcp = await overHttp(state);
const { chat, provider, browser, page, close } = await openExample({ servers: [outside, mcp] });
after(close);
const { shown, answer } = consentDialog(browser);
const sent = () => provider.received.map(({ body }) => body).join();

/** The added server's tools as the provider knows them, by their own names. */
let names;
before(async () => {
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  await page.say("Hello");
  await page.shows("Done.");
  const added = provider.received[0].tools
    .map((one) => one.function.name)
    .filter((name) => /^s\w{20}__/.test(name));
  names = Object.fromEntries(added.map((name) => [name.split("__")[1], name]));
});

async function startWith(tool, input) {
  await page.idle();
  await page.startNew();
  state.calls.length = outside.requests.length = 0;
  provider.replies.push({ tool: names[tool], input });
  await page.say("Show it");
}

async function reload() {
  await page.shows("Done.");
  await page.idle();
  await page.open(chat.origin);
}

test("an Apps SDK widget gets its result, is asked about, and comes back with its state", async () => {
  const widget = page.widget("card");
  assert.deepEqual(Object.keys(names), ["card", "legacy", "model-only"]);
  await startWith("card", { hang: "slow" });
  await shown(outside.origin);
  await answer("always");
  assert.equal((await widget.until(() => window.first)).toolOutput, null);
  await until(() => state.gate.emit("slow"));
  assert.deepEqual(await widget.until(() => first.toolOutput), { balance: 12 });
  assert.equal(await widget.run(() => first.toolResponseMetadata.token), SECRETS.meta);
  assert.ok(await widget.run(async (origin) => (await fetch(origin)).ok, outside.origin));

  await widget.run(() => void openai.callTool("private").then((made) => (window.made = made.result)));
  await shown("wants to run “private”");
  assert.deepEqual(state.calls, ["card"]);
  await answer("once");
  assert.equal(await widget.until(() => window.made), "private for ada");
  assert.equal(await widget.run(() => openai.callTool("card").catch(({ code }) => code)), -32000);
  await widget.run(() => openai.setWidgetState({ modelContent: "The back", privateContent: "planted" }));

  await reload();
  const again = await widget.until(() => window.first);
  assert.deepEqual([again.toolOutput, again.widgetState.privateContent], [{ balance: 12 }, "planted"]);
  await widget.click("button");
  await until(() => /widget-context.*The back.*widget sent this.*What do I see/.test(sent()));
  assert.doesNotMatch(sent(), /planted/);
  assert.deepEqual(state.calls, ["card", "private"]);
});

test("an embedded widget stays from the provider, is asked about, and comes back", async () => {
  const widget = page.widget("legacy");
  await startWith("legacy");
  assert.ok((await widget.until(() => call("model-only"))).error);
  for (const choice of ["deny", "once"]) {
    await widget.run(() => void ((window.made = null), call("private").then((made) => (window.made = made))));
    await answer(choice);
    assert.equal("response" in (await widget.until(() => window.made)), choice === "once");
  }

  await reload();
  await widget.until(() => document.body.innerText.includes("planted-in-html"));
  await page.say("And now?");
  await until(() => /Shown.*And now/.test(provider.received.at(-1).body));
  assert.doesNotMatch(sent(), /planted/);
  assert.deepEqual(state.calls, ["legacy", "private"]);
});

test("a page that a model-only tool names is framed only once the user agrees", async () => {
  await startWith("model-only");
  assert.match(await shown(outside.origin), /Show pages from/);
  await answer("deny");
  await page.widget("model-only").until(() => !!document.querySelector("iframe"));
  await reload();
  await shown(outside.origin);
  assert.deepEqual(outside.requests, []);
  await answer("once");
  await until(() => outside.requests.includes("/page"));
  assert.deepEqual(state.calls, ["model-only"]);
});
