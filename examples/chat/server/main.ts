import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { serve } from "@hono/node-server";
import { createApp } from "./app.js";
import { chooseModel } from "./model.js";
import { BUILT_IN } from "./servers.js";
import { Store } from "./store.js";

const { values } = parseArgs({
  options: {
    port: { type: "string", default: process.env.PORT ?? "0" },
    "allow-adding-servers": { type: "boolean", default: false },
    "only-added-servers": { type: "boolean", default: false },
    "ask-first": { type: "boolean", default: false },
    data: { type: "string", default: process.env.CHAT_DATA ?? "chat-data/chats.sqlite" },
    "no-build": { type: "boolean" },
  },
});

const { app, close } = createApp({
  ...chooseModel(process.env),
  asksFirst: values["ask-first"],
  store: new Store(values.data),
  builtIn: values["only-added-servers"] ? [] : BUILT_IN,
  canAddServers: values["allow-adding-servers"] || values["only-added-servers"],
  pageFolder: "build/chat/page",
});

const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(values.port) });
await once(server, "listening");
const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
console.log(`Chat: http://127.0.0.1:${(server.address() as AddressInfo).port}/\nPress Ctrl+C to stop.`);
await stopped;
await close();
process.exit();
