import assert from "node:assert/strict";
import { test } from "node:test";
import { askingServer } from "../../support/asking-server.js";
import { cli, startPlayground } from "../../support/playground.js";
import { questionForm } from "../../support/questions.js";
import { useBrowser } from "./setup.js";

const { browser, page } = await useBrowser();

for (const older of ["sessions", "stateless"]) {
  test(`a tool's question is put to the person at the playground, where the older era has "${older}"`, async (t) => {
    const mcp = await askingServer(undefined, older);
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
}
