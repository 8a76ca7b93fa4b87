import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Key } from "selenium-webdriver";
import { account, SECRETS, withSessions } from "../../support/account-server.js";
import { openBrowser, until } from "../../support/browser.js";
import { standInProvider } from "../../support/provider.js";
import {
  readmePage,
  readmeServer,
  readmeSite,
  releasedSample,
  releasedServer,
  sampleOf,
} from "../../support/readme-server.js";
import { puppetScript } from "../../support/stage.js";

const README = {
  prefix: "shop__",
  page: sampleOf("README.md", "useChat"),
  async serve(mcp, provider) {
    const models = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin });
    const { app, hosts } = await readmeServer(mcp, models, {
      model: { toolApproval: { shop__echo: "user-approval" } },
    });
    return { app, server: hosts };
  },
};
const RELEASED = {
  prefix: "",
  page: releasedSample("useChat"),
  serve: (mcp, provider) => releasedServer(mcp, provider, `toolApproval: { echo: "user-approval" }`),
};

test("the README's server and page make a working chat", (t) => chatWorks(t, README));
test("so do those of the last release", (t) => chatWorks(t, RELEASED));

async function chatWorks(t, { prefix, page: sample, serve }) {
  const state = { ...account(), html: await puppetScript() };
  const [mcp, provider] = [await withSessions(state), await standInProvider()];
  for (const server of [mcp, provider]) t.after(server.close);
  const { app, server } = await serve(mcp, provider);
  t.after(server.close);
  const site = await readmeSite(await readmePage(sample, `document.cookie = "user=ada"`), app.fetch);
  t.after(site.close);
  const browser = await openBrowser();
  t.after(browser.close);

  await browser.goto(site.origin);
  await browser.until(() => !!document.querySelector("input"));
  const warmed = () => site.requests.filter((url) => /wasm|widgets\?/.test(url));
  assert.deepEqual(warmed(), [], "nobody has written yet");
  provider.replies.push({ tool: `${prefix}model-only` });
  await browser.type("input", `Show my card${Key.ENTER}`);
  await browser.until(() => chat.innerText.includes("Done.") && chat.innerText.includes("model-only for"));
  await until(() => warmed().includes("/casement.wasm"));
  provider.replies.push({ tool: `${prefix}card` });
  await browser.type("input", `More${Key.ENTER}`);
  const widget = browser.frame();
  assert.equal(await widget.until(() => all("toolresult")[0]._meta.token), SECRETS.meta);
  assert.match(
    await widget.run(async () => (await app.callServerTool({ name: "app-only" })).content[0].text),
    /planted/,
  );
  await browser.until(() => chat.innerText.match(/Done\./g).length === 2);
  const last = () => provider.received.at(-1).body;
  const shows = (state) =>
    browser.until(
      (state) => [...document.querySelectorAll("[data-tool=echo]")].at(-1).dataset.state === state,
      state,
    );

  await t.test("a widget's messages are turns, one after the other, and bring its context", async () => {
    await widget.run(async () => {
      const content = (text) => [{ type: "text", text }];
      await app.updateModelContext({ content: content("The back") });
      await Promise.all(
        ["First", "Second"].map((text) => app.sendMessage({ role: "user", content: content(text) })),
      );
    });
    await until(() => /The back.*First.*Done.*widget sent this.*Second/.test(last()));
  });

  await t.test("Allow runs the tool, also on a server that has restarted", async () => {
    provider.replies.push({ tool: `${prefix}echo` });
    await browser.type("input", `More${Key.ENTER}`);
    await shows("approval");
    await browser.until(() => !!document.querySelector("[data-part=actions]"));
    mcp.restart();
    await browser.click("[data-part=actions] button:last-child");
    await shows("done");
    assert.equal(await browser.run(() => document.activeElement.dataset.tool), "echo");
    await until(() => last().includes("echo for ada"));
  });

  await t.test("a question that was typed past has no buttons", async () => {
    provider.replies.push({ tool: `${prefix}echo` });
    await browser.type("input", `More${Key.ENTER}`);
    await shows("approval");
    await browser.type("input", `Not now${Key.ENTER}`);
    await shows("stopped");
    await until(() => last().includes("Not now"));
    assert.equal(await browser.run(() => document.querySelectorAll("button").length), 0);
  });

  await t.test("another site's form starts no turn", async () => {
    const init = { method: "POST", body: '{"messages":[]}', headers: { "content-type": "text/plain" } };
    assert.equal((await app.request("/api/chat", init)).status, 415);
  });
  assert.deepEqual(state.calls, ["model-only", "card", "app-only", "echo"]);
  assert.doesNotMatch(provider.received.map(({ body }) => body).join(), /planted/);
}
