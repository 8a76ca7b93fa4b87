// A Next.js chat that had no widgets, with the guide's diff applied and the tarball installed.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { request as forward } from "node:http";
import { after, before, describe, test } from "node:test";
import { Key } from "selenium-webdriver";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { account, overHttp, SECRETS } from "../support/account-server.js";
import { askingServer } from "../support/asking-server.js";
import { until } from "../support/browser.js";
import { blocksOf } from "../support/doc-examples.js";
import { startPostgres } from "../support/postgres.js";
import { questionForm } from "../support/questions.js";
import { serve } from "../support/servers.js";
import { puppetScript, runSandbox } from "../support/stage.js";
import { strictProvider } from "../support/strict-provider.js";
import { browser, packed, project, run } from "./consumer.js";

const NEXT = "node_modules/next/dist/bin/next";
const PACKAGES =
  "@modelcontextprotocol/client@2 next@16 react@19 react-dom@19 ai@7 @ai-sdk/react@4 @ai-sdk/anthropic@4 pg zod";
const diff = blocksOf("docs/existing-app.md")
  .map(({ code }) => code)
  .join("");
const state = { ...account(), html: await puppetScript() };
const [cards, asking, provider, postgres] = await Promise.all([
  overHttp(state),
  askingServer(undefined, "stateless"),
  strictProvider(),
  startPostgres(),
]);
const pool = postgres.pool();
let folder;

before(async () => {
  folder = await project("existing-app", [await packed(), ...PACKAGES.split(" ")]);
  execFileSync("git", ["apply"], { cwd: folder, input: diff });
  await pool.query(
    "CREATE TABLE chats (id text PRIMARY KEY, owner text, messages jsonb); CREATE TABLE notes (text text)",
  );
});
after(async () => {
  for (const server of [cards, asking, provider]) server.close();
  await postgres.close();
});

test("the guide changes at most 60 lines", () => {
  assert.ok(diff.match(/^(?!\+\+\+|---)[+-]/gm).length <= 60);
});

/** No two requests in a row for one address reach the same instance. */
function inTurn(ports) {
  const counts = {};
  return serve((request, response) => {
    const { method, headers, url: path } = request;
    counts[path] = (counts[path] ?? 0) + 1;
    const onward = forward(
      { host: "127.0.0.1", port: ports()[counts[path] % 2], method, headers, path },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  });
}

/** The app has one MCP server, so a restart gives it another. */
async function startApp(mode, mcpUrl, sandboxUrl, ports) {
  Object.assign(process.env, {
    NEXT_TELEMETRY_DISABLED: "1",
    DATABASE_URL: postgres.url,
    ANTHROPIC_BASE_URL: provider.origin,
    ANTHROPIC_API_KEY: "none",
    SECRET: "a test's secret, 0123456789abcdefghij",
    MCP_URL: mcpUrl,
    ...(sandboxUrl && { NEXT_PUBLIC_SANDBOX_URL: sandboxUrl }),
  });
  const children = ports.map((port) =>
    spawn(process.execPath, [NEXT, mode, "--hostname", "127.0.0.1", "--port", port], {
      cwd: folder,
      stdio: "ignore",
    }),
  );
  for (const port of ports)
    for (const path of ["chat/one", "api/widgets", "api/chat"])
      await until(async () => (await fetch(`http://127.0.0.1:${port}/${path}`)).status < 500, path, 180_000);
  return () => Promise.all(children.map((child) => child.kill() && once(child, "exit")));
}

for (const mode of ["dev", "start"]) {
  describe(mode === "dev" ? "next dev" : "two instances of next start, with a nonce", () => {
    let [origin, ports, sandboxUrl, stop] = [];
    const closers = [];
    const main = (id) => `main[data-chat=${id}]`;
    const shows = (text) => browser.until((text) => document.body.innerText.includes(text), text);
    const isReady = (id) =>
      browser.until(
        (main) =>
          document.querySelector(main).checkVisibility() &&
          document.querySelector(main).dataset.status === "ready",
        main(id),
      );
    const widget = () =>
      browser.frame(() =>
        [...document.querySelectorAll("[data-tool=card] iframe")].findLast((frame) =>
          frame.checkVisibility(),
        ),
      );
    const stored = async (id) =>
      JSON.stringify((await pool.query("SELECT messages FROM chats WHERE id = $1", [id])).rows);

    async function open(id, user = "ada") {
      await browser.goto(`${origin}/none`);
      await browser.run((user) => void (document.cookie = `user=${user}; path=/`), user);
      await browser.goto(`${origin}/chat/${id}`);
      await isReady(id);
    }
    async function say(id, text, ...calls) {
      provider.replies.push(...calls.map(([name, input]) => ({ name, input })));
      await isReady(id);
      await browser.type(`${main(id)} input[name=text]`, text + Key.ENTER);
      await until(async () => provider.replies.length === 0 && (await stored(id)).includes(text));
    }
    async function done(id, count) {
      await until(async () => (await stored(id)).match(/"Done\."/g)?.length === count);
      await isReady(id);
      assert.deepEqual(provider.refused, []);
    }

    before(async () => {
      await pool.query("TRUNCATE chats, notes");
      state.calls.length = asking.outcomes.length = 0;
      ports = [await findFreePort("127.0.0.1")];
      origin = `http://127.0.0.1:${ports[0]}`;
      if (mode === "start") {
        const balancer = await inTurn(() => ports);
        const sandbox = await runSandbox((origin = balancer.origin));
        closers.push(balancer.close, sandbox.close);
        process.env.NEXT_PUBLIC_SANDBOX_URL = sandboxUrl = `http://localhost:${sandbox.port}/`;
        await run(folder, [process.execPath, NEXT, "build"]);
        ports = [await findFreePort("127.0.0.1"), await findFreePort("127.0.0.1")];
      }
      stop = await startApp(mode, cards.origin, sandboxUrl, ports);
    });
    after(() => Promise.all([stop?.(), ...closers.map((close) => close())]));

    test("a widget draws and calls its server, and its context reaches a model that binds its reasoning", async () => {
      await open("one");
      await say("one", "Show my card", ["files__card"]);
      assert.equal(await widget().until(() => all("toolresult")[0]._meta.token), SECRETS.meta);
      await done("one", 1);
      await widget().run(async () => {
        await app.callServerTool({ name: "app-only" });
        await app.updateModelContext({ content: [{ type: "text", text: "The back" }] });
      });
      for (const count of [2, 3]) {
        await say("one", `Question ${count}`);
        await done("one", count);
      }
      assert.match(provider.received.at(-1).body, /The card of ada.*The back/);
      assert.deepEqual(state.calls, ["card", "app-only"]);
    });

    test("the product's own tools keep their approval, their private output and their output from the page", async () => {
      await say("one", "Note this", ["saveNote", { text: "Milk" }]);
      provider.replies.push({ name: "getLocale" });
      await browser.until(() => !!document.querySelector(".save"));
      await browser.click(".save");
      await done("one", 4);
      assert.deepEqual((await pool.query("SELECT text FROM notes")).rows, [{ text: "Milk" }]);
      assert.match(provider.received.at(-1).body, /The note is saved.*en-GB/);
      assert.doesNotMatch(provider.received.map(({ body }) => body).join(), /planted/);
    });

    test("widgets come back after a change of chats and after a reload, and in an overlay", async () => {
      const answers = async () => {
        await widget().until(() => all("toolresult")[0]._meta.token);
        assert.ok(await widget().run(() => app.callServerTool({ name: "echo" })));
      };
      for (const id of ["two", "one"]) {
        await browser.click(`#to-${id}`);
        await isReady(id);
      }
      await answers();
      await open("one");
      await answers();
      await browser.click(".toggle");
      await browser.until(() => !!document.querySelector(".overlay iframe"));
      await answers();
      assert.deepEqual(
        state.calls.filter((name) => name === "card"),
        ["card"],
      );
    });

    test("another user sees the widget with no _meta, and it calls nothing", async () => {
      const before = state.calls.length;
      await open("one", "bob");
      const result = await widget().until(() => all("toolresult")[0]);
      assert.deepEqual([result.structuredContent, result._meta?.token], [{ balance: 12 }, undefined]);
      const call = () =>
        app.callServerTool({ name: "echo" }).then(
          () => "ran",
          () => "refused",
        );
      assert.deepEqual([await widget().run(call), state.calls.length], ["refused", before]);
    });

    test("a question is asked once after a reload that was rendered on the server, and its tool runs once", async () => {
      await stop();
      stop = await startApp(mode, asking.origin, sandboxUrl, ports);
      await open("two");
      await say("two", "Clean up", ["files__delete", { folder: "logs" }]);
      await until(async () => (await stored("two")).includes("requestState"));
      await open("two");
      const forms = () => browser.run(() => document.querySelectorAll("casement-elicit").length);
      await until(forms);
      assert.equal(await forms(), 1);
      await questionForm(browser).answer("accept", "Old");
      await done("two", 1);
      assert.match(provider.received.at(-1).body, /Deleted logs/, mode);
      await shows("Deleted logs");
      assert.deepEqual(asking.outcomes, ["logs accept Old"]);
    });
  });
}
