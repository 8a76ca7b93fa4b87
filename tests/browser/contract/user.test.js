// A widget cannot take the screen or a click from the user.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Key } from "selenium-webdriver";
import { chromiumOnly, until } from "../../support/browser.js";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
beforeEach(() => load());

const context = { availableDisplayModes: ["inline", "fullscreen"] };
const prefersFullscreen = { ...context, preferredDisplayMode: "fullscreen" };
const modeIs = (mode) => browser.until((mode) => widget.displayMode === mode, mode);
const leaveFullscreen = () => browser.click("[role=dialog] button").then(() => modeIs("inline"));

test("the embedder's handler decides on a preferred mode too", async () => {
  const modeAfter = async (allows) => {
    await browser.run(
      (options, allows) =>
        show({ ...options, onRequestDisplayMode: (mode) => ((window.asked = mode), allows) }),
      { context, ui: prefersFullscreen },
      allows,
    );
    await widget.run(() => ask("ping"));
    return browser.run(() => [asked, widget.displayMode]);
  };
  assert.deepEqual(await modeAfter(false), ["fullscreen", "inline"]);
  assert.deepEqual(await modeAfter(true), ["fullscreen", "fullscreen"]);
});

test("after the user leaves fullscreen, only a gesture in the widget brings it back", async () => {
  const body = `<button onclick="grow()">Grow</button>
    <script>grow = () => app.requestDisplayMode({ mode: "fullscreen" })</script>`;
  await browser.run((options) => show(options), { context, body });
  assert.equal((await widget.run(() => grow())).mode, "fullscreen");
  await leaveFullscreen();
  await widget.run(() => document.querySelector("button").click());
  assert.equal((await widget.run(() => grow())).mode, "inline");
  assert.ok(await browser.run(() => diagnostic("gesture-needed")));
  await widget.click("button");
  await modeIs("fullscreen");
});

test("the page behind a fullscreen widget is out of reach until the user leaves", async () => {
  await browser.run(async (context) => {
    await show({ context });
    window.behind = document.body.appendChild(document.createElement("input"));
    widget.setDisplayMode("fullscreen");
  }, context);
  const takesFocus = () => browser.run(() => (behind.focus(), document.activeElement === behind));
  assert.equal(await takesFocus(), false);
  await browser.run(() =>
    addEventListener("focusin", ({ target }) => (window.reached ||= target === behind)),
  );
  await browser.driver.actions().sendKeys(Key.TAB, Key.TAB, Key.TAB).perform();
  assert.ok(!(await browser.run(() => window.reached)));
  await leaveFullscreen();
  assert.equal(await takesFocus(), true);
});

test("a widget that fills the screen from the start comes back to its inline height", async () => {
  const body = "<body style='margin:0;min-height:100vh'><script>puppet = { autoResize: true }</script>";
  await browser.run((options) => show(options, { height: 300 }), { context, ui: prefersFullscreen, body });
  await widget.until(() => innerHeight > 400);
  await leaveFullscreen();
  // A report that was on its way from fullscreen.
  await widget.until(() => innerHeight === 300);
  await widget.run(async () => {
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
    await ask("ping");
  });
  assert.equal(await browser.run(() => widget.frame.offsetHeight), 300);
});

test("a fullscreen widget still fills the viewport after its container moves", async () => {
  await browser.run(async (context) => {
    await show({ context });
    widget.setDisplayMode("fullscreen");
    const box = document.body.appendChild(document.createElement("div"));
    box.style = "width:300px;height:200px;transform:scale(1);overflow:hidden";
    const restarted = new Promise((resolve) => widget.addEventListener("ready", resolve));
    box.append(chat);
    await restarted;
  }, context);
  assert.ok(await browser.run(() => widget.frame.getBoundingClientRect().width >= innerWidth - 20));
});

test("a link's prompt ignores input at first, leaves typing alone, and holds up no other widget", async () => {
  await browser.run(async () => {
    await show({ onOpenLink: undefined });
    window.first = widget;
    window.opened = [];
    window.open = (url) => void opened.push(url);
    window.prompts = () => [...document.querySelectorAll("[role=alertdialog]")];
    window.typing = document.body.appendChild(document.createElement("input"));
    // The user's click, which was meant for whatever stood there before.
    new MutationObserver(() => {
      for (const prompt of prompts().filter((prompt) => !prompt.wasClicked)) {
        prompt.wasClicked = true;
        prompt.querySelector("button:last-of-type").click();
      }
    }).observe(chat, { childList: true, subtree: true });
    await (window.widget = await mount()).ready;
  });
  const askLater = (url) => void (app.ontoolinput = () => void app.openLink({ url }));
  await browser.frame(() => first.frame).run(askLater, "https://example.com/first");
  await widget.run(askLater, "https://example.com/second");
  await browser.run(() => (focus(), typing.focus(), first.sendInput({}), widget.sendInput({})));
  await browser.until(() => prompts().length === 2 && !chat.querySelector(":disabled"));
  assert.deepEqual(await browser.run(() => [opened, document.activeElement === typing]), [[], true]);
  await browser.run(() => prompts()[1].querySelector("button:last-of-type").click());
  assert.deepEqual(await browser.until(() => opened[0] && opened), ["https://example.com/second"]);
});

test(
  "a finger that scrolls over a widget is no gesture, and one that taps is",
  chromiumOnly("touch the screen"),
  async () => {
    await browser.run(async () => {
      document.body.style.height = "4000px";
      await show({ onMessage: (message, widget, { userActed }) => void (window.acted = userActed) });
    });
    const top = await browser.run(() => widget.frame.getBoundingClientRect().top);
    await widget.run(() => (onpointerup = onpointercancel = ({ type }) => (window.ending = type)));
    async function touch(heights) {
      await browser.run(() => scrollTo(0, 0));
      for (const [step, y] of heights.entries()) {
        const type = step ? "touchMove" : "touchStart";
        await browser.devtools("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 100, y: top + y }] });
      }
      await browser.devtools("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }
    // Until the browser has drawn the frame, it gives a touch to the page around it.
    async function hasActedAfter(heights, ending) {
      await until(async () => {
        await touch(heights);
        // The page's frame, since a widget that has glided out of view gets none.
        await browser.run(() => new Promise(requestAnimationFrame));
        return widget.run((ending) => window.ending === ending, ending);
      }, ending);
      await widget.run(() => app.sendMessage({ role: "user", content: [{ type: "text", text: "Hi" }] }));
      return browser.run(() => window.acted);
    }
    await browser.devtools("Emulation.setTouchEmulationEnabled", { enabled: true });
    // The tap goes first, since one that comes while the page still glides only stops it.
    const afterTap = await hasActedAfter([60], "pointerup");
    const afterScroll = await hasActedAfter([140, 110, 80, 50, 20], "pointercancel");
    await browser.devtools("Emulation.setTouchEmulationEnabled", { enabled: false });
    assert.deepEqual([afterTap, afterScroll], [true, false]);
  },
);

test("a widget cannot take the guard's listener from the stack, and so forge a key press", async () => {
  const body = `<input><script>
    const { get } = Object.getOwnPropertyDescriptor(KeyboardEvent.prototype, "key");
    window.callers = [];
    function spy() { try { callers.push(spy.caller) } catch {} return get.call(this) }
    Object.defineProperty(KeyboardEvent.prototype, "key", { get: spy });
    addEventListener("keydown", function own(event) { window.own = own; return event.key });
  </script>`;
  await browser.run((body) => show({ body }), body);
  await widget.click("input");
  await widget.type("input", "a");
  // The widget's own listener is the control: a sloppy function does give itself away.
  assert.deepEqual(
    await widget.run(() => [...new Set(callers.filter(Boolean))].map((caller) => caller === window.own)),
    [true],
  );
});
