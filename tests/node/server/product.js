// A product with users: `createHosts` and `aiRoute` on a stand-in provider, and the SDK's own chat as each page.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Chat } from "@ai-sdk/react";
import * as ai from "ai";
import { aiRoute } from "casement/ai";
import { remoteClient } from "casement/remote";
import { createHosts } from "casement/server";
import { account, connect } from "../../support/account-server.js";
import { standInProvider } from "../../support/provider.js";

export const SECRET = "0123456789abcdef".repeat(2);
export const ROUTE = "http://127.0.0.1/api/widgets";
export const stored = (value) => JSON.parse(JSON.stringify(value));

/** `fetch` as a user, straight into a handler. */
export const as = (user, handle) => (url, init) => {
  const request = new Request(url, init);
  if (user) request.headers.set("x-user", user);
  return handle(request);
};

/** A chat and a widgets' client whose requests go to whichever instance `page.at` is. */
export function pageOf(user, instance, messages = []) {
  const fetch = as(user, (request) => page.at.chat(request));
  const transport = new ai.DefaultChatTransport({
    api: ROUTE,
    fetch,
    body: { takesQuestions: ["bank", ""] },
  });
  const chat = new Chat({ transport, messages: stored(messages) });
  const page = {
    at: instance,
    chat,
    client: remoteClient(ROUTE, { fetch: as(user, (request) => page.at.hosts.handle(request)) }),
    part: () => chat.messages.flatMap(({ parts }) => parts).findLast(ai.isToolUIPart),
    /** Has the model call a tool, and gives that call's part. */
    async call(tool, input) {
      page.at.provider.replies.push({ tool: `bank__${tool}`, input });
      await chat.sendMessage({ text: "Do it" });
      return page.part();
    },
    async decide(approved) {
      await chat.addToolApprovalResponse({ id: page.part().approval.id, approved });
      await chat.sendMessage();
      return page.part();
    },
    async answer({ inputRequests, requestState }) {
      const inputResponses = {
        [Object.keys(inputRequests)[0]]: { action: "accept", content: { reason: "Old" } },
      };
      await chat.sendMessage(undefined, { body: { toolAnswers: [{ requestState, inputResponses }] } });
      return page.part();
    },
    /** Gives what the model then gets. */
    async goOn() {
      await chat.sendMessage({ text: "Go on" });
      if (chat.error) throw chat.error;
      return page.at.provider.received.at(-1).body;
    },
  };
  return page;
}

/** Each user has an account on the server "bank". `instance` starts one more process's worth of hosts. */
export async function productOn(t) {
  const provider = await standInProvider();
  t.after(provider.close);
  const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("model");
  const [accounts, clients, diagnostics] = [{}, [], []];
  const accountOf = (user) => (accounts[user] ??= account(user));
  const connectAs = (user) => async () => {
    const { client } = await connect(accountOf(user));
    clients.push(client);
    return client;
  };
  function instance({ bank, make = createHosts, ...options } = {}) {
    const hosts = make({
      user: (request) => request.headers.get("x-user"),
      servers: (user) => ({ bank: { connect: connectAs(user), ...bank } }),
      secret: SECRET,
      onDiagnostic: (found) => diagnostics.push(found),
      ...options,
    });
    t.after(hosts.close);
    return { hosts, provider, chat: aiRoute(hosts, (turn) => ai.streamText({ model, ...turn })) };
  }
  const connections = () => clients.filter(({ transport }) => transport).length;
  return { provider, accountOf, instance, diagnostics, connections };
}
