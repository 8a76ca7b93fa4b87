import assert from "node:assert/strict";
import { test } from "node:test";
import { askingServer } from "../../support/asking-server.js";
import { cli, startPlayground } from "../../support/playground.js";
import { questionForm } from "../../support/questions.js";
import { useBrowser } from "./setup.js";

const { browser, page } = await useBrowser();

test("a tool's question is put to the person at the playground", async (t) => {
  const mcp = await askingServer();
  const playground = await startPlayground([cli, "dev", mcp.origin]);
  t.after(() => Promise.all([playground.stop(), mcp.close()]));
  await page.open(playground);
  await page.call("delete", { folder: "logs" });
  const form = questionForm(browser);
  await form.shown("Delete logs?");
  await form.answer("accept");
  await page.shows(".transcript", "Deleted logs");
  assert.deepEqual(mcp.outcomes, ["logs accept old"]);
});
