// The example chat in a browser, with a server whose tool becomes a task.
import { puppetScript } from "../../support/stage.js";
import { taskServer } from "../../support/task-server.js";
import { openExample } from "./example.js";

export async function chatWithTasks() {
  const mcp = await taskServer(await puppetScript());
  const { chat, provider, browser, page, last, close } = await openExample({ servers: [mcp] });
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  const tool = `${await page.prefixFrom(provider)}report`;
  return {
    browser,
    page,
    mcp,
    last,
    hasStates: page.hasStates,
    async begin(input, second) {
      await page.startNew();
      mcp.log.length = 0;
      provider.replies.push({ tool, input, beside: second && { tool, input: second } });
      await page.say("Make the report");
    },
    restart: chat.restart,
    close,
  };
}
