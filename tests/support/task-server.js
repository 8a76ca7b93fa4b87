// The official server with its tasks extension, and its default handler, as they come.
import { EventEmitter, once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { z } from "zod";
import { text } from "./account-server.js";
import { serve } from "./servers.js";

const URI = "ui://reports/report";
const requestedSchema = { type: "object", properties: { reason: { type: "string" } }, required: ["reason"] };

/** A task ends after its `seconds`, or else once `finish` is called. `log` has what each one did. */
export async function taskServer(html = "<p>Report") {
  const [store, gate, log] = [new InMemoryTaskStore(), new EventEmitter(), []];

  async function work(task, { seconds, asks, fails }) {
    const { signal } = task;
    signal.addEventListener("abort", () => log.push("cancelled"));
    await task.status("Counting <b>rows</b>");
    const why = inputRequired.elicit({ message: "Why?", requestedSchema });
    const answers = asks && (await task.requireInput({ why }));
    await (seconds === undefined
      ? once(gate, "finish", { signal })
      : pause(seconds * 1000, null, { signal }));
    if (fails) return task.fail({ code: -32000, message: "The disk is full" });
    log.push("finished");
    const said = text(`42 rows${answers ? `, ${answers.why.content?.reason ?? answers.why.action}` : ""}`);
    await task.complete({ ...said, structuredContent: { rows: 42 }, _meta: { own: "for-the-widget" } });
  }

  function sdkServer() {
    const tasks = new TasksExtension(store, { defaultPollIntervalMs: 250 });
    const server = new McpServer({ name: "reports", version: "1" }, { extensions: [tasks] });
    const inputSchema = z.object({ seconds: z.number(), asks: z.boolean(), fails: z.boolean() }).partial();
    server.registerTool(
      "report",
      { inputSchema, _meta: { ui: { resourceUri: URI } } },
      async (input, context) => {
        const task = await tasks.create(context);
        log.push("started");
        work(store.handle(task.taskId), input).catch(() => {});
        return task;
      },
    );
    server.registerTool("quick", {}, () => text("At once"));
    const mimeType = "text/html;profile=mcp-app";
    server.registerResource("report", URI, { mimeType }, () => ({
      contents: [{ uri: URI, mimeType, text: html }],
    }));
    return server;
  }

  const handler = createMcpHandler(sdkServer);
  const listener = toNodeHandler(handler);
  const { origin, close } = await serve((request, response) => listener(request, response));
  const connectWith =
    (options) =>
    async ({ capabilities }) => {
      const versionNegotiation = { mode: "auto" };
      const client = new Client(
        { name: "test", version: "1" },
        { capabilities, versionNegotiation, ...options },
      );
      await client.connect(new StreamableHTTPClientTransport(new URL(origin)));
      return client;
    };
  return {
    origin,
    listener,
    log,
    connectWith,
    connect: connectWith({}),
    finish: () => gate.emit("finish"),
    forget: () => store.close(),
    close: () => (store.close(), close(), handler.close()),
  };
}
