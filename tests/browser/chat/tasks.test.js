// Calls that become tasks, in the example chat.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Key } from "selenium-webdriver";
import { until } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { questionForm } from "../../support/questions.js";
import { chatWithTasks } from "./with-tasks.js";

const { browser, page, mcp, last, begin, hasStates, restart, close } = await chatWithTasks();
after(close);
const hasLog = (log) => until(() => mcp.log.join() === log);

test("a task shows its progress, outlives a reload and a restart, and a message waits for it", async () => {
  await begin({});
  await page.shows("Counting <b>rows</b>");
  await restart();
  await browser.driver.navigate().refresh();
  await page.shows("Counting <b>rows</b>");
  await browser.type("textarea", `And then?${Key.ENTER}`);
  mcp.finish();
  await until(() => /42 rows.*And then\?/.test(last()));
  const result = await page.widget("report").until(() => all("toolresult")[0]);
  assert.match(JSON.stringify(result), /for-the-widget/);
  assert.doesNotMatch(last(), /for-the-widget/);
  assert.deepEqual([await page.states(), mcp.log], [["done"], ["started", "finished"]]);
});

test("a task asks in its part, and goes on with the answer", async () => {
  await begin({ asks: true, seconds: 1 });
  await questionForm(browser).shown("Why?");
  await questionForm(browser).answer("accept", "audit");
  await hasStates("done");
  await until(() => last().includes("42 rows, audit"));
});

test("one task's question does not wait for another task", async () => {
  await begin({}, { asks: true, seconds: 0 });
  await questionForm(browser).shown("Why?");
  await questionForm(browser).answer("accept", "audit");
  await hasStates("running,done");
  assert.doesNotMatch(last(), /42 rows/);
  mcp.finish();
  await hasStates("done,done");
  await until(() => /42 rows.*42 rows, audit/.test(last()));
});

test("Stop cancels a task, and it stays stopped after a reload", async () => {
  await begin({});
  await page.shows("Counting");
  await browser.click("#stop");
  await hasLog("started,cancelled");
  await hasStates("stopped");
  await browser.driver.navigate().refresh();
  await hasStates("stopped");
  await page.idle();
});

test("a widget's call becomes a task, which tells its progress, outlives a restart, asks and can be cancelled", async () => {
  await begin({ seconds: 0 });
  await hasStates("done");
  const widget = page.widget("report");
  await widget.until(() => all("toolresult").length);
  function call(input) {
    mcp.log.length = 0;
    return widget.run((input) => {
      Object.assign(window, { said: undefined, cancel: new AbortController() });
      const options = { signal: cancel.signal, onprogress: ({ message }) => (window.said = message) };
      window.outcome = app.callServerTool({ name: "report", arguments: input }, options).catch(String);
    }, input);
  }
  const outcome = () => widget.run(async () => (await outcome).content?.[0].text ?? outcome);

  await call({});
  await consentDialog(browser).answer("always");
  await widget.until(() => window.said === "Counting <b>rows</b>");
  await restart();
  mcp.finish();
  assert.deepEqual([await outcome(), mcp.log], ["42 rows", ["started", "finished"]]);

  await call({ asks: true, seconds: 1 });
  await questionForm(browser).shown("Why?");
  await questionForm(browser).answer("accept", "audit");
  assert.equal(await outcome(), "42 rows, audit");

  await call({});
  await widget.until(() => window.said);
  await widget.run(() => cancel.abort());
  await hasLog("started,cancelled");
});
