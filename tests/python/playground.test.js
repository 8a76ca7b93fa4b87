// The playground and the check, against a real Python server.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cache, onPath, root, run } from "../../scripts/tools.mjs";
import { useBrowser } from "../browser/playground/setup.js";
import { cli, runCheck, startPlayground } from "../support/playground.js";

const VERSION = "2.4.1";
const venv = join(cache, `python-mcp-${VERSION}`);
const command = [join(venv, "bin/python"), join(root, "tests/python/server.py")];

if (!existsSync(join(venv, "installed"))) {
  const system = onPath("python3");
  if (!system) throw new Error("These tests need Python 3.10 or later, with venv.");
  run(system, ["-m", "venv", "--clear", venv]);
  run(command[0], ["-m", "pip", "install", "--quiet", `mcp==${VERSION}`]);
  writeFileSync(join(venv, "installed"), "");
}

const { browser, page } = await useBrowser();
const field = (path) => `[data-argument="${path}"]`;
const member = (path) => `[data-member="${path}"]`;

test("the form follows Pydantic's references, unions, optionals and lists", async (t) => {
  const playground = await startPlayground([cli, "dev", "--", ...command]);
  t.after(playground.stop);
  await page.open(playground);
  await browser.click("[name=add-item]");
  await browser.type(field("stops.0.city"), "Åre");
  await browser.click(`${member("stops.0.side_trip")} [name=set]`);
  await browser.type(field("stops.0.side_trip.city"), "Duved");
  await browser.click(`${member("travel")} .variant option:last-child`);
  await browser.type(field("travel.seats"), "4");
  await browser.click(`${field("pace")} [value='"slow"']`);
  await browser.click(`${member("budget")} [data-toggle=null]`);
  await page.paste(field("notes"), "One\nTwo");
  await page.submit();
  assert.deepEqual(JSON.parse(await page.widget.until(() => document.body.innerText.trim())), {
    stops: [{ city: "Åre", nights: 1, side_trip: { city: "Duved", nights: 1, side_trip: null } }],
    travel: { by: "car", seats: 4 },
    pace: "slow",
    budget: null,
    notes: "One\nTwo",
  });

  await page.call("mistyped");
  assert.match(await page.shows(".turn:last-child .problem", "ui://trips/plna"), /Unknown resource/);
});

test("the check passes its good widget and fails its mistyped one", async () => {
  const { status, stdout } = await runCheck(["--json", "--", ...command]);
  const found = JSON.parse(stdout).tools.map(({ name, widget, errors }) => [name, widget, errors.length]);
  assert.deepEqual(
    [status, found],
    [
      1,
      [
        ["plan", "ui://trips/plan", 0],
        ["mistyped", undefined, 1],
      ],
    ],
  );
});
