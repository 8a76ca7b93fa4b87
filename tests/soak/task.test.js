// With the real clocks of the host, the route and the SDKs: the task is longer than any of their time limits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { chatWithTasks } from "../browser/chat/with-tasks.js";
import { until } from "../support/browser.js";

test("a task of 90 seconds finishes across a reload and a restart of the chat's server, and ran once", async (t) => {
  const { browser, page, mcp, last, begin, hasStates, restart, close } = await chatWithTasks();
  t.after(close);
  await begin({ seconds: 90 });
  await page.shows("Counting");
  await pause(5000);
  await browser.driver.navigate().refresh();
  await page.shows("Counting");
  await pause(5000);
  await restart();
  assert.deepEqual([await page.states(), mcp.log], [["running"], ["started"]]);
  await until(() => last().includes("42 rows"), "the model to get the result", 120_000);
  await hasStates("done");
  assert.match(JSON.stringify(await page.widget("report").until(() => all("toolresult")[0])), /42 rows/);
  assert.deepEqual(mcp.log, ["started", "finished"]);
});
