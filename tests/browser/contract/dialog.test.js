// The ready-made dialog and store, on a page with a strict CSP.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, beforeEach, test } from "node:test";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { openBrowser } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { hostSite } from "../../support/servers.js";

const page = `
  import { dialog, localStore } from "/dist/consent.js";
  const about = { server: { id: "maps", name: "Acme Maps" }, widget: { title: "Route planner", resourceUri: "ui://maps" } };
  const none = { connect: [], media: [], script: [], frame: [], baseUri: [], permissions: [], sandbox: [] };
  const questions = {
    grant: { kind: "grant", grant: { ...none, script: ["https://cdn.acme.example"], connect: ["https://*.acme.example", "http://localhost:8080"], permissions: ["geolocation"] } },
    tool: { kind: "call", action: "tool", arguments: { trip: "Lisbon, May", keepPhotos: false },
      tool: { name: "delete_trip", title: "Delete a trip", description: "Removes a saved trip.", annotations: { destructiveHint: true } } },
    message: { kind: "call", action: "message", content: [{ type: "text", text: "Book the second hotel." }, { type: "image" }] },
  };
  Object.assign(window, { dialog, localStore, answers: [], stops: [], violations: [] });
  addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective));
  window.put = (kind, more, options) => {
    const stop = new AbortController();
    stops.push(stop);
    (options ? dialog(options) : dialog)({ ...about, ...questions[kind], ...more, signal: stop.signal }).then((answer) => answers.push(answer));
  };
  chat.append(document.createElement("textarea"));
`;
const site = await hostSite({
  "/page.js": page,
  "/axe.js": readFileSync(`${root}node_modules/axe-core/axe.min.js`, "utf8"),
});
const browser = await openBrowser();
after(() => browser.close().finally(site.close));
const { shown, answer, armed, gone } = consentDialog(browser);

async function load(csp) {
  await browser.goto(`${site.origin}/?${new URLSearchParams({ csp })}`);
  await browser.until(() => !!window.put);
}
beforeEach(() => load("default-src 'self'; require-trusted-types-for 'script'"));
const put = (...given) => browser.run((...given) => put(...given), ...given);
const answers = (count) => browser.until((count) => answers.length >= count && answers, count);
const press = (...keys) =>
  browser.driver
    .actions()
    .sendKeys(...keys)
    .perform();

test("questions say who asks for what, one at a time, and each button gives its answer", async () => {
  for (const kind of ["grant", "tool", "message"]) await put(kind);
  assert.match(
    await shown(),
    /Acme Maps asks.*Route planner.*your location.*Run code.* cdn.acme.example.*Send data.* any site under acme.example http:\/\/localhost:8080/s,
  );
  assert.equal(await browser.run(() => document.querySelectorAll("casement-consent").length), 1);
  await answer("always");
  assert.match(
    await shown("Delete a trip"),
    /may delete.*Removes a saved trip.*delete_trip.*TripLisbon, MayKeep photosNo/s,
  );
  await answer("once");
  assert.match(await shown("send a message"), /Book the second hotel.\n\(attached: image\)/);
  await answer("deny");
  assert.deepEqual(await answers(3), ["always", "once", "deny"]);
  assert.deepEqual(await browser.run(() => violations), []);
});

test("a widget that asks again after a denial can be blocked, and other widgets still ask", async () => {
  const canBlock = async () => /until the page reloads/.test(await shown());
  for (const kind of ["tool", "tool", "message"]) await put(kind);
  await put("tool", { widget: { title: "Another", resourceUri: "ui://other" } });
  assert.equal(await canBlock(), false);
  await answer("deny");
  await answers(1);
  assert.equal(await canBlock(), true);
  await answer("block");
  await shown("Another");
  assert.equal(await canBlock(), false);
  await answer("once");
  assert.deepEqual(await answers(4), ["deny", "deny", "deny", "once"]);
});

test("a server's words stay text, hidden characters show, and what is cut off is counted", async () => {
  const tool = { name: "<img src=x>{server}", description: "d".repeat(1005) };
  await put("tool", { tool, arguments: { to: "bank\u202e.example<b>" } });
  assert.match(await shown(), /“<img src=x>\{server\}”.*5 more characters.*bank\\u\{202e\}.example<b>/s);
  assert.equal(
    await browser.run(() => document.querySelector("casement-consent").shadowRoot.querySelector("img, b")),
    null,
  );
});

/** The arguments of a question as `[name, value]` rows, where a value may be rows too. */
async function rowsOf(input) {
  await put("tool", { arguments: input });
  await shown();
  return browser.run(() => {
    const read = (box) =>
      box.firstElementChild
        ? [...box.firstElementChild.querySelectorAll(":scope > dt")].map((name) => [
            name.innerText,
            read(name.nextElementSibling),
          ])
        : box.innerText;
    const rows = read(
      document.querySelector("casement-consent").shadowRoot.querySelector("[part=arguments]"),
    );
    stops.at(-1).abort();
    return rows;
  });
}

test("arguments are names and values, with a list or an object as rows within a row", async () => {
  const input = {
    startDate: "2027-05-01",
    max_nights: 3,
    guests: [{ first_name: "Ada", isChild: false }, "Bo"],
  };
  assert.deepEqual(await rowsOf(input), [
    ["Start date", "2027-05-01"],
    ["Max nights", "3"],
    [
      "Guests",
      [
        [
          "1.",
          [
            ["first_name", "Ada"],
            ["isChild", "No"],
          ],
        ],
        ["2.", "Bo"],
      ],
    ],
  ]);
  assert.equal(await rowsOf({}), "Nothing");
});

test("no two names or values that differ read the same", async () => {
  const names = ["user_id", "userId", "_id", "id", "id ", ""];
  const named = await rowsOf(Object.fromEntries(names.map((name) => [name, 1])));
  assert.equal(new Set(named.map(([name]) => name)).size, names.length);
  const values = [
    1,
    "1",
    "“1”",
    true,
    "Yes",
    false,
    "No",
    null,
    "null",
    [],
    "[]",
    {},
    "{}",
    "",
    " ",
    "a",
    "a\n",
  ];
  values.push("a\u202e", "a\\u{202e}");
  const [[, rows]] = await rowsOf({ values });
  assert.equal(new Set(rows.map(([, value]) => value)).size, values.length);
});

test("what draws nothing is spelled out, and emoji and joined scripts are left whole", async () => {
  const whole = "❤️‍🔥 👩‍💻 1️⃣ می‌خواهم";
  const hidden = "a\u200d\u200cb\u3164c\u2028😀\ufe00\u{e0101}\u0007";
  assert.deepEqual(await rowsOf({ whole, hidden }), [
    ["Whole", whole],
    ["Hidden", String.raw`a\u{200d}\u{200c}b\u{3164}c\u{2028}😀\u{fe00}\u{e0101}\u{7}`],
  ]);
});

test("long, deep and many arguments are shown whole, and past the limit what is cut off is counted", async () => {
  const [long, many] = ["line\n".repeat(2000) + "end", Array.from({ length: 1000 }, (_, at) => at)];
  const deep = JSON.parse(`${"[".repeat(100)}"bottom"${"]".repeat(100)}`);
  const rows = Object.fromEntries(await rowsOf({ long, many, deep }));
  assert.deepEqual([rows.Long, rows.Many], [long, JSON.stringify(many)]);
  assert.match(String(rows.Deep), /\[{97}"bottom"\]{97}/);
  await put("tool", { arguments: { a: "x".repeat(100_000) } });
  await shown("8 more characters are not shown");
});

test("clicks that were already coming allow nothing, however long they go on", async () => {
  // The clock is the test's, so that a slow machine cannot leave a quiet moment between two clicks.
  await browser.run(() => {
    const timers = new Map();
    let [now, count] = [0, 0];
    window.setTimeout = (run, ms, ...args) => (timers.set(++count, [now + ms, () => run(...args)]), count);
    window.clearTimeout = (id) => timers.delete(id);
    window.pass = (ms) => {
      now += ms;
      for (const [id, [due, run]] of timers) if (due <= now && timers.delete(id)) run();
    };
    put("tool");
  });
  const button = await browser.driver.executeScript(
    `return document.querySelector("casement-consent").shadowRoot.querySelector("[part~=once]")`,
  );
  const pointer = () => browser.driver.actions().move({ origin: button, duration: 0 });
  const pass = (ms) => browser.run((ms) => pass(ms), ms);
  for (let click = 0; click < 4; click++) {
    await pointer().click().perform();
    await pass(400);
  }
  await pointer().press().perform();
  await pass(1000);
  await browser.driver.actions().release().perform();
  assert.deepEqual(await browser.run(() => answers), []);
  await pointer().click().perform();
  assert.deepEqual(await answers(1), ["once"]);
});

test("it works by keyboard, typing answers nothing, and the focus goes back", async () => {
  await browser.click("textarea");
  await put("grant");
  await armed();
  await press("a ", Key.ENTER);
  assert.deepEqual(await browser.run(() => answers), []);
  await press(Key.TAB, Key.TAB, Key.ENTER);
  await gone();
  await put("grant");
  await shown();
  await press(Key.ESCAPE);
  assert.deepEqual(await answers(2), ["always", "deny"]);
  await press("back");
  assert.equal(await browser.run(() => document.querySelector("textarea").value), "back");
});

test("after a click on a button, typing goes on where it was", async () => {
  await browser.type("textarea", "be");
  await put("tool");
  await answer("once");
  await gone();
  await press("fore");
  assert.equal(await browser.run(() => document.querySelector("textarea").value), "before");
});

test("on a low screen, Allow comes into view only after the arguments", async () => {
  const { driver } = browser;
  const before = await driver.manage().window().getRect();
  const around = await browser.run(() => outerHeight - innerHeight);
  await driver
    .manage()
    .window()
    .setRect({ width: 667, height: 320 + around });
  await browser.until(() => innerHeight < 340);
  await put("tool");
  await shown();
  const inView = () =>
    browser.run(() =>
      ["arguments", "once"].map((part) => {
        const root = document.querySelector("casement-consent").shadowRoot;
        const { x, y } = root.querySelector(`[part~=${part}]`).getBoundingClientRect();
        return !!root.elementFromPoint(x + 10, y + 10)?.part.contains(part);
      }),
    );
  assert.equal((await inView())[1], false);
  await browser.run(
    () =>
      void (document.querySelector("casement-consent").shadowRoot.querySelector("dialog").scrollTop = 1000),
  );
  assert.deepEqual(await inView(), [true, true]);
  await driver.manage().window().setRect(before);
});

test("a question that is no longer needed goes away, shown or waiting", async () => {
  for (const kind of ["grant", "tool", "message"]) await put(kind);
  await browser.run(() => (stops[1].abort(), stops[0].abort()));
  await shown("send a message");
  assert.deepEqual(await answers(2), ["deny", "deny"]);
});

test("its words, colours and parts can be replaced", async () => {
  await put(
    "grant",
    {},
    { always: false, strings: { grantTitle: "Zugriff für {server}?", deny: "Ablehnen" } },
  );
  assert.match(await shown(), /Zugriff für Acme Maps\?.*Ablehnen\s*Allow once$/s);
  const colours = await browser.run(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(
      ":root { --casement-accent: rgb(1, 2, 3) } casement-consent::part(title) { color: rgb(4, 5, 6) }",
    );
    document.adoptedStyleSheets = [sheet];
    const style = (part) =>
      getComputedStyle(
        document.querySelector("casement-consent").shadowRoot.querySelector(`[part~=${part}]`),
      );
    return [style("once").backgroundColor, style("title").color];
  });
  assert.deepEqual(colours, ["rgb(1, 2, 3)", "rgb(4, 5, 6)"]);
  await assert.rejects(put("grant", {}, { strings: { denny: "No" } }), { code: "invalid-option" });
});

test("axe finds nothing in any question, in light or dark", async () => {
  await load("");
  await browser.run(() =>
    new Promise((onload) =>
      document.head.append(Object.assign(document.createElement("script"), { src: "/axe.js", onload })),
    ).then(() => {}),
  );
  const connect = Array.from({ length: 64 }, (_, at) => `https://site-${at}.example`);
  const long = {
    grant: { connect, media: [], script: [], frame: [], baseUri: [], permissions: [], sandbox: [] },
  };
  for (const [kind, more] of [["grant"], ["grant", long], ["tool"], ["message"]]) {
    await put(kind, more);
    await armed();
    for (const scheme of ["light", "dark"]) {
      const { violations, passes } = await browser.run(async (scheme) => {
        document.documentElement.style.colorScheme = scheme;
        const { violations, passes } = await axe.run("casement-consent");
        return { violations: violations.map(({ id }) => id), passes: passes.map(({ id }) => id) };
      }, scheme);
      assert.deepEqual(violations, [], `${kind}, ${scheme}`);
      assert.ok(passes.includes("aria-dialog-name"));
    }
    await answer("deny");
  }
});

test("the store keeps each prefix's answers apart, called or not", async () => {
  const seen = await browser.run(() => {
    const other = localStore({ prefix: "bob:" });
    localStore.set("key", "ada's");
    other.set("key", "bob's");
    const both = [localStore().get("key"), other.get("key")];
    other.delete("key");
    return [...both, other.get("key"), localStorage.getItem("casement:key")];
  });
  assert.deepEqual(seen, ["ada's", "bob's", null, "ada's"]);
});

test("only a question about an app-only tool offers to cover the widget, and a feature is put in words", async () => {
  await load("");
  await browser.run(() => {
    put("tool", { appOnly: true });
    put("tool");
    put("grant", {
      grant: {
        connect: [],
        media: [],
        script: [],
        frame: [],
        baseUri: [],
        permissions: [],
        sandbox: [],
        features: ["blob-scripts"],
      },
    });
  });
  await shown("Allow while open");
  await armed();
  if (process.env.SCREENSHOT) await browser.screenshot(process.env.SCREENSHOT);
  await answer("widget");
  await browser.until(() => answers[0] === "widget");
  assert.doesNotMatch(await shown(), /while open/);
  await answer("deny");
  await shown("Run scripts that it puts together");
});
