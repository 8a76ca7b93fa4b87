// A widget that is dead says so, and comes back. tests/scenarios holds the timing of each decision.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromiumOnly, engine, until } from "../../support/browser.js";
import { crashFrame, gateTo } from "../../support/outages.js";
import { useStage } from "../../support/stage.js";

const { browser, load, sandbox } = await useStage();
const gate = await gateTo(sandbox.port);
after(gate.close);
const frame = browser.frame(() => window.element.widget.frame);
const result = { content: [{ type: "text", text: "Rain in Oslo" }] };
const spin = `<script>addEventListener("message", ({ data }) => {
  if (data.method === "spin") for (const end = Date.now() + data.params.ms; Date.now() < end; );
})</script>`;

async function open(host, limits) {
  gate.up();
  await load();
  await browser.run(
    async (options, result) => {
      await import("/dist/element.js");
      await start({ ...options, viewState: { load: () => ({ tab: 2 }) } });
      window.add = () => {
        window.element = Object.assign(document.createElement("casement-widget"), {
          host,
          tool: "show",
          result,
        });
        return chat.appendChild(element);
      };
      window.shownText = () =>
        [...element.shadowRoot.querySelectorAll("[part]:has(> slot), [part=retry], [part=widget]")].flatMap(
          (part) => (part.checkVisibility() && part.textContent) || [],
        );
    },
    { sandboxUrl: `http://${host}:${gate.port}/`, limits, body: spin },
    result,
  );
}
const reaches = (state) => browser.until((state) => element.state === state, state);
const pressRetry = () => browser.run(() => element.shadowRoot.querySelector("[part=retry]").click());
async function isBack() {
  await reaches("ready");
  const launch = await frame.until(
    () => all("toolresult")[0] && [all("toolresult"), app.getHostContext().viewState],
  );
  assert.deepEqual(launch, [[result], { tab: 2 }]);
}

for (const host of ["localhost", "*.localhost"]) {
  test(`with the proxy at ${host} down, a widget shows its text and the cause, and heals`, async () => {
    await open(host, { handshakeMs: 3000 });
    gate.down();
    await browser.run(() => void add());
    const move = () => browser.run(() => void document.body.append(element));
    async function putBackLater() {
      await browser.run(() => void (window.slot = element.widget.frame.parentNode.parentNode).remove());
      await reaches("resting");
      await browser.run(() => void chat.append(slot));
    }
    for (const restart of [move, putBackLater, undefined]) {
      await reaches("stalled");
      const found = await browser.run(() => [
        element.widget.state,
        shownText(),
        element.widget.frame.offsetHeight,
      ]);
      assert.deepEqual(found, [
        "stalled",
        ["No proxy answered at sandboxUrl.", "Try again", "Rain in Oslo"],
        0,
      ]);
      if (process.env.SCREENSHOT) await browser.screenshot(process.env.SCREENSHOT);
      gate.up();
      await isBack();
      if (!restart) break;
      gate.down();
      await restart();
    }
  });

  test(
    `a widget at ${host} whose process is killed is noticed, and the button brings it back`,
    chromiumOnly("crash a frame"),
    async () => {
      await open(host, { pulseMs: 300 });
      await browser.run(() => void add());
      await reaches("ready");
      assert.ok(await crashFrame(browser, (frames) => frames.at(-1)));
      await reaches("stalled");
      assert.equal(await browser.run(() => element.error.code), "widget-unresponsive");
      await pressRetry();
      await isBack();
    },
  );
}

test(
  "a busy widget keeps its frame, and closing a hung one frees those that shared its process",
  chromiumOnly("go on beside a hung frame"),
  async () => {
    await open("localhost", { pulseMs: 300 });
    await browser.run(() => void ((window.other = add()), add()));
    await browser.until(() => other.state === "ready" && element.state === "ready");
    await browser.run(
      () => void ((window.first = element.widget.frame), element.widget.notify("spin", { ms: 2500 })),
    );
    await reaches("stalled");
    await reaches("ready");
    assert.ok(await browser.run(() => first === element.widget.frame));

    await browser.run(() => other.widget.notify("spin", { ms: 120_000 }));
    await browser.until(() => other.state === "stalled" && element.state === "stalled");
    await browser.run(() => other.close());
    await isBack();
  },
);

test("a widget whose server was down loads when it is back, by itself or by the button", async () => {
  await open("localhost");
  const breakReads = (error) =>
    browser.run((error) => {
      host.dropCache();
      server.client.readResource = server.client.request = () =>
        Promise.reject(Object.assign(new TypeError("Failed to fetch"), error));
      add();
    }, error);
  const mend = () =>
    browser.run(() => void (delete server.client.readResource, delete server.client.request));
  await breakReads({});
  await reaches("error");
  await mend();
  await isBack();

  await breakReads({ name: "UnauthorizedError", code: 401 });
  await reaches("error");
  await mend();
  await pressRetry();
  await isBack();
});

const moveDown = (pixels) => browser.run((pixels) => void (chat.style.paddingTop = `${pixels}px`), pixels);
const printed = () =>
  browser.run(() =>
    ["beforeprint", "afterprint"].map((type) => (dispatchEvent(new Event(type)), shownText())),
  );

test("a lazy widget prints its text before it has started and while it rests, and not while it runs", async () => {
  await open("localhost");
  await moveDown(5000);
  await browser.run(() => void add().setAttribute("lazy", ""));
  await browser.until(() => element.widget?.frame.isConnected === false);
  assert.deepEqual(await printed(), [["Rain in Oslo"], ["Loading…"]]);
  await moveDown(0);
  await reaches("ready");
  assert.deepEqual(await printed(), [[], []]);
  await moveDown(5000);
  await reaches("resting");
  assert.deepEqual(await printed(), [["Rain in Oslo"], []]);
});

/** Chromium's driver can take the browser off the network and back, which fires the event itself. */
async function comeOnline() {
  if (engine !== "chromium") return browser.run(() => void dispatchEvent(new Event("online")));
  await browser.driver.setNetworkConditions({ offline: true, latency: 0, throughput: -1 });
  await browser.until(() => !navigator.onLine).finally(() => browser.driver.deleteNetworkConditions());
}

test("a lazy widget that wakes while the proxy is down shows its text, and heals when the network is back", async () => {
  await open("localhost", { handshakeMs: 3000, retries: 1 });
  await browser.run(() => void add().setAttribute("lazy", ""));
  await reaches("ready");
  await moveDown(5000);
  await reaches("resting");
  gate.down();
  await browser.run(() => {
    window.tried = new Set();
    const note = () => element.widget.frame.isConnected && tried.add(element.widget.frame);
    new MutationObserver(note).observe(element.shadowRoot, { childList: true, subtree: true });
  });
  await moveDown(0);
  await reaches("stalled");
  assert.deepEqual(await browser.run(() => [shownText(), element.widget.frame.offsetHeight]), [
    ["No proxy answered at sandboxUrl.", "Try again", "Rain in Oslo"],
    0,
  ]);
  // Once its one timed try has failed too, only the event can start it.
  const refusals = gate.refused.length;
  await browser.until(() => tried.size === 2);
  await until(() => gate.refused.length > refusals);
  gate.up();
  await comeOnline();
  await isBack();
});

for (const host of ["localhost", "*.localhost"]) {
  test(`a widget at ${host} that floods is removed, and the page then hears a click`, async () => {
    await open(host);
    await browser.run(() => {
      const button = Object.assign(document.createElement("button"), { id: "own", textContent: "Press" });
      button.onclick = () => (window.isClicked = true);
      chat.before(button);
      add();
    });
    await reaches("ready");
    assert.deepEqual(await frame.until(() => window.app && ask("ping")), {});
    await frame.run(() => {
      const ping = (id) => parent.postMessage({ jsonrpc: "2.0", id, method: "ping" }, "*");
      const flood = () => setInterval(() => Array.from({ length: 500 }, (_, id) => ping(id)));
      addEventListener("message", ({ data }) => data.method === "flood" && flood());
    });
    await browser.run(() => ((window.first = element.widget.frame), element.widget.notify("flood", {})));
    await reaches("error");
    await browser.click("#own");
    const found = await browser.run(() => [element.error.code, first.isConnected, window.isClicked]);
    assert.deepEqual(found, ["widget-flooded", false, true]);
  });
}

const FULLSCREEN = { context: { availableDisplayModes: ["fullscreen"] } };

test("the wheel over a fullscreen widget leaves the page where it was", async () => {
  await load();
  await browser.run(async (options) => {
    await show(options);
    chat.style.height = "5000px";
  }, FULLSCREEN);
  // WebKit's driver scrolls by the difference from its last turn.
  let turns = 0;
  const wheel = () =>
    browser.driver
      .actions()
      .scroll(100, 100, 0, 100 * ++turns)
      .perform();
  await browser.run(() => widget.setDisplayMode("fullscreen"));
  const inner = browser.frame(() => widget.frame);
  await inner.run(() => addEventListener("wheel", () => (window.hasWheeled = true), { passive: true }));
  await until(async () => (await wheel(), inner.run(() => window.hasWheeled)));
  await wheel();
  assert.equal(await browser.run(() => (widget.setDisplayMode("inline"), scrollY)), 0);
  await until(async () => (await wheel(), browser.run(() => scrollY > 0)));
});

test("the way out of fullscreen clears a notch", chromiumOnly("stand in for a notch"), async (t) => {
  await load();
  await browser.devtools("Emulation.setSafeAreaInsetsOverride", { insets: { top: 59 } });
  t.after(() => browser.devtools("Emulation.setSafeAreaInsetsOverride", { insets: {} }));
  const top = await browser.run(async (options) => {
    await show(options);
    widget.setDisplayMode("fullscreen");
    return chat.querySelector("[part=bar] button").getBoundingClientRect().top;
  }, FULLSCREEN);
  assert.ok(top >= 59, `${top}`);
});
