// What happens at the wrong moment: in another tab, or in one that sleeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

test("a revocation and an always that race on a slow store both hold", async () => {
  await load();
  await browser.run(async () => {
    const slowly =
      (act) =>
      async (...given) => {
        const outcome = act(...given);
        await new Promise((resolve) => setTimeout(resolve, 100));
        return outcome;
      };
    const kept = new Map();
    const store = Object.fromEntries(
      ["get", "set", "delete"].map((name) => [name, slowly(kept[name].bind(kept))]),
    );
    const ask = ({ tool }) => {
      // The second host stands for another tab: the two share only the store and the browser's locks.
      if (tool.name === "app-only") window.revoked = other.revoke(first.id);
      return "always";
    };
    const options = { server: { id: "s", name: "S" }, consent: { ask, store } };
    window.other = await start(options);
    await show(options);
  });
  await widget.run(() => app.callServerTool({ name: "echo" }));
  await browser.run(async () => void ([window.first] = await other.consents()));
  await widget.run(() => app.callServerTool({ name: "app-only" }));
  const left = await browser.run(async () => (await revoked, other.consents()));
  assert.deepEqual(
    left.map(({ tool }) => tool),
    ["app-only"],
  );
});

test("an answer that came while the tab slept past its deadline still counts", async () => {
  await load();
  const outcomes = await browser.run(async () => {
    const tools = [tool("echo")];
    const after = (answer) => async () => {
      const callTool = () => {
        const answered = new Promise(answer);
        // Nothing runs for longer than the deadline, and the deadline's timer is then the first that is due.
        setTimeout(() => {
          for (const end = performance.now() + 800; performance.now() < end;);
        });
        return answered;
      };
      await start({
        client: { listTools: async () => ({ tools }), readResource() {}, callTool },
        limits: { callMs: 200 },
      });
      return (await failure(host.callFromModel({ name: "echo" }))).code;
    };
    return [await after((resolve) => setTimeout(resolve, 300, { content: [] }))(), await after(() => {})()];
  });
  assert.deepEqual(outcomes, ["no error", "call-timeout"]);
});
