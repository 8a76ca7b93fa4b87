// The example chat in a browser, with a server whose tool becomes a task.
import { openBrowser, until } from "../../support/browser.js";
import { standInProvider } from "../../support/provider.js";
import { puppetScript } from "../../support/stage.js";
import { taskServer } from "../../support/task-server.js";
import { chatPage, startChat } from "./example.js";

export async function chatWithTasks() {
  const [mcp, provider] = [await taskServer(await puppetScript()), await standInProvider()];
  let chat = await startChat(["--only-added-servers"], {
    CHAT_BASE_URL: provider.origin,
    CHAT_MODEL: "stand-in",
  });
  const browser = await openBrowser();
  const page = chatPage(browser);
  const last = () => provider.received.at(-1).body;
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  const tool = `${await page.prefixFrom(provider)}report`;
  return {
    browser,
    page,
    mcp,
    last,
    hasStates: (states) => until(async () => (await page.states()).join() === states),
    async begin(input, second) {
      await page.startNew();
      mcp.log.length = 0;
      provider.replies.push({ tool, input, beside: second && { tool, input: second } });
      await page.say("Make the report");
    },
    async restart() {
      await chat.kill();
      chat = await chat.again();
    },
    async close() {
      await browser.close().finally(chat.stop);
      for (const server of [mcp, provider]) server.close();
    },
  };
}
