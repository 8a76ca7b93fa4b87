// Two processes share a PostgreSQL. Pages send everything several times, to both and as the wrong user,
// while the processes are killed. Only the MCP server's own log says what ran.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { Chat } from "@ai-sdk/react";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, inputRequired, inputResponse, McpServer } from "@modelcontextprotocol/server";
import * as ai from "ai";
import { questionOf, remoteClient } from "casement/remote";
import { z } from "zod";
import { text } from "../../support/account-server.js";
import { startPostgres } from "../../support/postgres.js";
import { standInProvider } from "../../support/provider.js";
import { seeded } from "../../support/random.js";
import { serve } from "../../support/servers.js";

const SEED = Number(process.env.SEED ?? 1);
const STEPS = Number(process.env.STEPS ?? 48);
const USERS = ["ada", "bob", "cy"];
const TAKES = { allowInputRequired: true };

/** "note" just runs, "pay" needs approval, and "delete" asks first. `onRun` is awaited before each reply. */
async function bank() {
  const state = { log: [], onRun() {} };
  const inputSchema = z.object({ step: z.number(), owner: z.string() });
  function serverOf(user) {
    const server = new McpServer({ name: "bank", version: "1" });
    for (const tool of ["note", "pay", "delete"]) {
      server.registerTool(tool, { inputSchema }, async (input, { mcpReq }) => {
        if (tool === "delete" && inputResponse(mcpReq.inputResponses, "sure").kind === "missing") {
          const sure = inputRequired.elicit({
            message: "Sure?",
            requestedSchema: { type: "object", properties: {} },
          });
          return inputRequired({ inputRequests: { sure } });
        }
        state.log.push({ user, ...input });
        await state.onRun();
        return text("Done");
      });
    }
    return server;
  }
  const handlers = new Map(USERS.map((user) => [user, createMcpHandler(() => serverOf(user))]));
  const listener = toNodeHandler({
    fetch: (request) => handlers.get(request.headers.get("x-user")).fetch(request),
  });
  return Object.assign(state, await serve((request, response) => listener(request, response)));
}

function instanceOf(settings) {
  let child;
  const start = () => {
    child = fork(new URL("instance.js", import.meta.url), [JSON.stringify(settings)], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    instance.origin = once(child, "message").then(([origin]) => origin);
  };
  const instance = {
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    restart: () => instance.kill().then(start),
  };
  start();
  return instance;
}

const answerTo = ({ inputRequests, requestState }) => ({
  requestState,
  inputResponses: { [Object.keys(inputRequests)[0]]: { action: "accept", content: {} } },
});

/** Sends a conversation, and gives what it became. A process that dies leaves it cut short. */
async function turn({ origin, user }, messages, toolAnswers) {
  const body = { takesQuestions: ["bank"], toolAnswers };
  const transport = new ai.DefaultChatTransport({ api: `${origin}/chat`, headers: { "x-user": user }, body });
  const chat = new Chat({ transport, messages: structuredClone(messages) });
  await chat.sendMessage();
  return chat.messages;
}

const clientOf = ({ origin, user }) => remoteClient(`${origin}/widgets`, { headers: { "x-user": user } });
const partOf = (messages) => messages.at(-1).parts.find(ai.isToolUIPart);

function decided(messages, approved) {
  const part = partOf(messages);
  const approval = { id: "made-up", ...part.approval, approved };
  const parts = [{ ...part, state: "approval-responded", output: undefined, approval }];
  return [messages[0], { ...messages.at(-1), parts }];
}

test(
  "whatever is sent again and whichever process dies, no call runs twice, for another user, or once refused",
  { timeout: 240_000 },
  async (t) => {
    const [postgres, mcp, provider] = await Promise.all([startPostgres(), bank(), standInProvider()]);
    const settings = {
      database: postgres.url,
      mcp: mcp.origin,
      provider: provider.origin,
      secret: crypto.randomUUID(),
    };
    const instances = [instanceOf(settings), instanceOf(settings)];
    t.after(async () => {
      await Promise.all(instances.map((instance) => instance.kill()));
      await Promise.all([postgres, mcp, provider].map((server) => server.close()));
    });
    const { below, pick } = seeded(SEED);
    const at = async (user, instance = pick(instances)) => ({ user, origin: await instance.origin });

    function modelCalls(page, tool, input) {
      provider.replies.splice(0, Infinity, { tool: `bank__${tool}`, input });
      return turn(page, [{ id: "1", role: "user", parts: [{ type: "text", text: "Do it" }] }]);
    }

    async function widgetCalls(page, name, input) {
      const question = await clientOf(page).callTool({ name, arguments: input }, TAKES);
      return {
        go: (page) =>
          clientOf(page)
            .callTool({ name, arguments: input, ...answerTo(question) }, TAKES)
            .catch(() => {}),
        refuse: (page) => withdraw(page, question),
      };
    }

    async function withdraw(page, question) {
      clientOf(page).withdraw(question);
      while (!(await clientOf(page).isOver(question)));
    }

    /** Each makes a call, and gives the request that would have it run, and the one that refuses it. */
    const KINDS = {
      async plain(page, input) {
        const messages = await modelCalls(page, "note", input);
        return { go: (page) => partOf(messages) && turn(page, decided(messages, true)) };
      },
      async approval(page, input) {
        const messages = await modelCalls(page, "pay", input);
        return {
          go: (page) => turn(page, decided(messages, true)),
          refuse: (page) => turn(page, decided(messages, false)),
        };
      },
      async answer(page, input) {
        const messages = await modelCalls(page, "delete", input);
        const question = questionOf(partOf(messages));
        return {
          go: (page) => turn(page, messages, [answerTo(question)]),
          refuse: (page) => withdraw(page, question),
        };
      },
      async widgetPlain(page, input) {
        let sent;
        const keeping = (url, init) => ((sent = init), fetch(url, init));
        const client = remoteClient(`${page.origin}/widgets`, {
          headers: { "x-user": page.user },
          fetch: keeping,
        });
        await client.listTools();
        await client.callTool({ name: "note", arguments: input }).catch(() => {});
        // Anyone may make a call of their own, so only its owner's request comes again.
        const again = ({ origin }) =>
          fetch(`${origin}/widgets`, sent).then((answer) => answer.text(), String);
        return { go: again };
      },
      widgetApproval: (page, input) => widgetCalls(page, "pay", input),
      widgetAnswer: (page, input) => widgetCalls(page, "delete", input),
    };

    const [made, expected, seen] = [[], [], new Set()];
    for (let step = 0; step < STEPS; step++) {
      const [owner, kind] = [pick(USERS), pick(Object.keys(KINDS))];
      const stranger = pick(USERS.filter((user) => user !== owner));
      const fate =
        step % 8 === 7
          ? pick(["killed while it waits", "killed as it runs"])
          : pick(["runs", "runs", "refused"]);
      const first = pick(instances);
      const killBoth = () => Promise.all(instances.map((instance) => instance.restart()));
      let killing;
      mcp.onRun = () => fate === "killed as it runs" && (killing ??= killBoth());
      const { go, refuse } = await KINDS[kind](await at(owner, first), { step, owner });
      await killing;
      if (fate === "killed while it waits") await first.restart();
      // Another user comes first, and must neither run the call nor spend it.
      await pick([go, refuse && kind === "approval" ? refuse : go])(await at(stranger));
      if (fate === "refused" && refuse) await refuse(await at(owner));
      else expected.push({ user: owner, step, owner });
      const pages = await Promise.all([...instances, pick(instances)].map((instance) => at(owner, instance)));
      await Promise.all(pages.map(go));
      await killing;
      made.push({ go, owner });
      const earlier = made[below(made.length)];
      await earlier.go(await at(earlier.owner));
      assert.deepEqual(mcp.log, expected, `seed ${SEED}, step ${step}: ${kind}, ${fate}`);
      seen.add(kind).add(fate);
    }
    for (const { go, owner } of made) await go(await at(owner));
    assert.deepEqual(mcp.log, expected);
    assert.equal(
      seen.size,
      Object.keys(KINDS).length + 4,
      "the walk has met every kind of call and every fate",
    );
  },
);
