import assert from "node:assert/strict";
import { test } from "node:test";
import { chromiumOnly } from "../../support/browser.js";
import { openStage } from "../../support/stage.js";

test(
  "where the browser blocks a site's storage, the hint names the browser",
  chromiumOnly("turn storage off"),
  async (t) => {
    const prefs = { "profile.default_content_setting_values.cookies": 2 };
    const { browser, widget, load, close } = await openStage({ browser: { prefs } });
    t.after(close);
    await load("site");
    await browser.run(() => show({ stableSalt: "a" }));
    assert.equal(await widget.run(() => (localStorage.setItem("a", 1), localStorage.a)), "1");
    assert.match(await browser.until(() => diagnostic("storage-temporary").hint), /browser is set to block/);
  },
);
