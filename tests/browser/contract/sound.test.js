// A lazy widget that the user listens to.
import assert from "node:assert/strict";
import { test } from "node:test";
import { engine } from "../../support/browser.js";
import { silence } from "../../support/sound.js";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

const PLAYERS = {
  "an audio element outside the document": `
    const audio = Object.assign(new Audio("data:audio/wav;base64,${silence(1).toString("base64")}"), { loop: true });
    window.play = () => audio.play();
    window.pause = () => audio.pause();`,
  "Web Audio": `
    window.play = () => {
      const context = new AudioContext();
      const tone = context.createOscillator();
      tone.connect(context.destination);
      tone.start();
      window.pause = () => context.suspend();
      return context.resume();
    };`,
};

for (const [name, script] of Object.entries(PLAYERS)) {
  const skip = engine === "firefox" && name === "Web Audio" && "Firefox starts it only with a sound device.";
  test(`a lazy widget out of view runs for as long as it plays ${name}`, { skip }, async () => {
    await load();
    const body = `<script>${script}</script><button onclick="play().then(() => (window.plays = true))">Play</button>`;
    await browser.run(async (body) => {
      await show({ body }, { lazy: true });
      window.silent = await mount({ lazy: true });
      await silent.ready;
      document.body.appendChild(document.createElement("div")).style.height = "9000px";
    }, body);
    await widget.click("button");
    await widget.until(() => window.plays);
    await browser.run(() => {
      document.body.appendChild(document.createElement("input")).focus();
      scrollTo(0, 9000);
    });
    await browser.until(() => !silent.frame.isConnected);
    assert.ok(await widget.run(() => ask("ping").then(() => window.plays)));
    await widget.run(() => void setTimeout(pause, 200));
    await browser.until(() => (document.querySelector("body > input").focus(), !widget.frame.isConnected));
  });
}
