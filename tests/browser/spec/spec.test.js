import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openBrowser } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { hostSite } from "../../support/servers.js";
import { seeded as seededChoices } from "../../support/random.js";
import { cut, seeded } from "../generative/documents.js";

const site = await hostSite({ "/page.js": await bundle(`export * from "./tests/browser/spec/page.js";`) });
const browser = await openBrowser();
after(() => Promise.all([browser.close(), site.close()]));
await browser.goto(site.origin);

const box = (children, more) => ({ type: "Box", props: {}, children, ...more });
const text = (value, more) => ({ type: "Text", props: { text: value }, ...more });
const button = (id, press) => ({ type: "Button", props: { id }, on: { press } });
const field = (value, more) => ({ type: "Field", props: { value }, ...more });
const set = (statePath, value) => ({ action: "setState", params: { statePath, value } });
const add = (path, value) => ({ op: "add", path, value });
const lines = (...patches) => patches.map((patch) => `${JSON.stringify(patch)}\n`).join("");
/** The patches for a root box that holds `shown`, by default all of `elements`. */
const specOf = (elements, state = {}, shown = Object.keys(elements)) =>
  lines(
    add("/root", "root"),
    add("/elements/root", box(shown)),
    ...Object.entries(elements).map(([key, element]) => add(`/elements/${key}`, element)),
    add("/state", state),
  );

const show = (stream, options) =>
  browser.run(
    (stream, options) => {
      start(options).write(stream);
      const diagnostics = view.end();
      return { texts: texts(), codes, diagnostics };
    },
    stream,
    options,
  );
const write = (stream) => browser.run((stream) => view.write(stream), stream);
const shows = (expected) => browser.until((expected) => String(texts()) === String(expected), expected);

test("elements appear as their patches arrive, and what is still to come is no fault", async () => {
  await browser.run(() => void start());
  const later = text({ $state: "/late" });
  await write(specOf({ a: text("one"), c: later }, {}, ["a", "b", "c"]) + '{"op":"add","path":"/elem');
  await shows(["one"]);
  await write(
    'ents/b","value":{"type":"Text","props":{"text":"two"}}}\n' + lines(add("/state/late", "three")),
  );
  await shows(["one", "two", "three"]);
  assert.deepEqual(await browser.run(() => view.end()), []);
});

test("the result is the same wherever the stream is cut, with a BOM, CRLF, prose and a fence", async () => {
  const stream = specOf({ a: text("😀 <b>"), b: text({ $state: "/x" }) }, { x: "y" }).replaceAll(
    "\n",
    "\r\n",
  );
  for (const [seed, whole] of [
    `\uFEFF${stream.trim()}`,
    `Here:\n\`\`\`spec\n${stream}\`\`\`\nDone.`,
  ].entries()) {
    const outcome = await browser.run(
      (chunks) => (chunks.forEach(start().write), [view.end(), texts()]),
      cut(whole, seeded(seed), 9),
    );
    assert.deepEqual(outcome, [[], ["😀 <b>", "y"]]);
  }
});

test("expressions, conditions, nested repeats and named slots resolve against the state", async () => {
  const elements = {
    greeting: text({ $template: "Hi ${/name}" }),
    loud: text({ $computed: "shout", args: { text: { $state: "/name" } } }),
    hidden: text("hidden", { visible: { $state: "/name", eq: "Bo" } }),
    list: box(["tags"], {
      repeat: { statePath: "/rows" },
      visible: { $item: "on" },
      slots: { footer: ["greeting"] },
    }),
    tags: box(["tag"], { repeat: { statePath: { $item: "tags" } } }),
    tag: text({ $item: "" }),
  };
  const rows = [
    { on: true, tags: ["a", "b"] },
    { on: false, tags: ["c"] },
  ];
  const outcome = await show(specOf(elements, { name: "Al", rows }, ["loud", "hidden", "list"]));
  assert.deepEqual([outcome.texts, outcome.codes], [["AL", "a", "b", "Hi Al"], []]);
});

test("a bound field keeps its focus and text through patches, a reorder and a value that does not fit", async () => {
  await show(
    specOf(
      { a: text("a"), name: field({ $bindState: "/name" }), echo: text({ $state: "/name" }) },
      { name: "" },
    ),
  );
  await browser.type("input", "abc");
  await shows(["a", "abc"]);
  await write(
    lines(add("/elements/b", text("b")), add("/elements/root/children", ["name", "b", "echo", "a"])),
  );
  await shows(["b", "abc", "a"]);
  await browser.driver.actions().sendKeys("defg").perform();
  await shows(["b", "abcdefg", "a"]);
  assert.equal(await browser.run(() => document.activeElement.value), "abcdefg");
});

test("a keyed row keeps its node when rows move, and writes to its new place", async () => {
  const list = box(["name"], { repeat: { statePath: "/rows", key: "id" } });
  await show(
    specOf({ list, name: field({ $bindItem: "name" }) }, { rows: [{ id: 1, name: "a" }] }, ["list"]),
  );
  await browser.run(() => void (document.querySelector("input").id = "first"));
  await write(lines(add("/state/rows/0", { id: 2, name: "z" })));
  await browser.until(() => document.querySelector("input + #first"));
  await browser.type("#first", "b");
  const rows = await browser.run(() => view.spec.state.rows.map(({ name }) => name));
  assert.deepEqual(rows, ["z", "ab"]);
});

test("setState is built in, and every other action needs the catalog, a handler and valid params", async () => {
  const buttons = {
    good: [set("/name", "Bo"), { action: "save", params: { name: { $state: "/name" } } }],
    bad: { action: "save", params: { name: 7 } },
    unhandled: { action: "unhandled" },
    push: { action: "popState", params: { statePath: "/list", value: 1 } },
    inherited: { action: "constructor" },
    failing: { action: "fail" },
    caught: { action: "fail", onError: { set: { "/name": "$error.message" } } },
  };
  const elements = Object.fromEntries(Object.entries(buttons).map(([id, press]) => [id, button(id, press)]));
  await show(specOf({ ...elements, name: text({ $state: "/name" }) }, { name: "Al", list: [] }));
  for (const id of Object.keys(buttons)) await browser.click(`#${id}`);
  await shows(["out of stock"]);
  assert.deepEqual(await browser.run(() => [saved, view.spec.state.list, codes]), [
    [{ name: "Bo" }],
    [],
    [...Array(3).fill("spec-action-unknown"), "spec-params-invalid", "spec-action-failed"],
  ]);
});

test("an action with confirm runs only if the user agrees", async () => {
  const press = { action: "save", params: { name: "x" }, confirm: { title: "Save ${/n}?", message: "" } };
  const outcome = await browser.run(
    async (stream) => {
      const asked = [];
      start({ onConfirm: ({ title }) => asked.push(title) > 1 }).write(stream);
      view.end();
      for (let times = 0; times < 2; times++) await document.querySelector("#b").onclick();
      return [asked, saved];
    },
    specOf({ b: button("b", press) }, { n: 3 }),
  );
  assert.deepEqual(outcome, [["Save 3?", "Save 3?"], [{ name: "x" }]]);
});

test("watch follows a write but not a patch, and watchers that feed each other are stopped", async () => {
  const watch = {
    "/name": { action: "save", params: { name: { $state: "/name" } } },
    "/loop": [set("/loop", { $template: "${/loop}x" }), set("/loop", { $template: "${/loop}y" })],
  };
  await show(specOf({ a: text("a", { watch }) }, { name: "", loop: "" }));
  await write(lines(add("/state/name", "patched")));
  await browser.run(() => (view.setState("/name", "typed"), view.setState("/loop", "x")));
  await browser.until(() => codes.includes("spec-limit"));
  assert.deepEqual(await browser.run(() => saved), [{ name: "typed" }]);
});

const FAULTS = {
  "an unknown component": [{ type: "Script", props: {} }, "spec-component-unknown"],
  "an inherited name as a component": [{ type: "constructor", props: {} }, "spec-component-unknown"],
  "bad props": [text(7), "spec-props-invalid"],
  "an inherited name as a function": [text({ $computed: "toString" }), "spec-props-invalid"],
  "a cycle": [box(["root"]), "spec-cycle"],
  "a missing child": [box(["nowhere"]), "spec-element-missing"],
  "an unknown slot": [box([], { slots: { side: ["before"] } }), "spec-element-invalid"],
  "children that are no list": [box("before"), "spec-element-invalid"],
  "null for an element": [null, "spec-element-invalid"],
  "a component that throws": [{ type: "Broken" }, "spec-component-failed"],
};
for (const [name, [element, code]] of Object.entries(FAULTS)) {
  test(`${name} gives a diagnostic, and the rest renders`, async () => {
    const outcome = await show(specOf({ before: text("before"), element, after: text("after") }));
    assert.deepEqual([outcome.texts, outcome.codes], [["before", "after"], [code]]);
    assert.doesNotMatch(JSON.stringify(outcome.diagnostics), /secret/);
  });
}

test("no patch, key, expression or action reaches a prototype", async () => {
  const attempts = [
    lines(add("/__proto__/polluted", 1)),
    lines(add("/state/constructor/prototype/polluted", 1)),
    lines({ op: "copy", from: "/state/__proto__", path: "/state/x" }),
    '{"op":"add","path":"/elements/a/props","value":{"text":"a","__proto__":{"polluted":1}}}\n',
    lines(add("/elements/a/props/more", { $state: "/__proto__/polluted" })),
    lines(add("/elements/b/on/press", set({ $template: "/__pro${/none}to__/polluted" }, 1))),
  ];
  for (const attempt of attempts) {
    const outcome = await show(specOf({ a: text("a"), b: button("b") }) + attempt);
    await browser.click("#b");
    assert.deepEqual(outcome.texts, ["a"]);
    assert.deepEqual(await browser.run(() => [codes, "polluted" in {}]), [["spec-path-refused"], false]);
  }
});

test("a broken patch is reported, and those after it apply", async () => {
  const broken = [
    '{"op":"add",\n',
    lines({ op: "merge", path: "/root" }),
    lines(add("/other", 1), { op: "add", path: "/root" }),
  ];
  const outcome = await show(broken.join("") + specOf({ a: text("a") }));
  assert.deepEqual([outcome.texts, [...new Set(outcome.codes)]], [["a"], ["spec-patch-invalid"]]);
});

test("a small spec that would expand without bound meets a limit", async () => {
  const levels = (count, children) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [`n${n}`, box(Array(children).fill(`n${n + 1}`))]),
    );
  const copies = Array.from({ length: 60 }, (_, n) => ({ op: "copy", from: "/state", path: `/state/c${n}` }));
  const many = { type: "Text", props: { text: "x", more: Array(5000).fill({ $state: "/big" }) } };
  const streams = [
    specOf({ a: text("a"), ...levels(40, 2), n40: box([]) }, {}, ["a", "n0"]),
    specOf({ a: text("a"), ...levels(500, 1) }, {}, ["a", "n0"]),
    specOf({ a: text("a") }, { x: "x" }) + lines(...copies),
    specOf({ a: text("a"), many }, { big: "x".repeat(50_000) }),
  ];
  for (const stream of streams) {
    const outcome = await show(stream, { limits: { characters: 200_000, elements: 1000 } });
    assert.deepEqual([outcome.texts, outcome.codes], [["a"], ["spec-limit"]]);
  }
});

test("replace shows a whole spec without changing it, and close takes everything away", async () => {
  const spec = { root: "r", elements: { r: box(["a"]), a: text({ $state: "/x" }) }, state: { x: "one" } };
  const outcome = await browser.run(async (spec) => {
    start().replace(spec);
    await view.setState("/x", "two");
    const shown = texts();
    view.close();
    return [shown, spec.state.x, disposed, document.querySelector("#chat").innerHTML];
  }, spec);
  assert.deepEqual(outcome, [["two"], "one", 1, ""]);
});

test("the catalog's prompt names its components and actions; a missing component is refused", async () => {
  assert.match(await browser.run(() => catalog.prompt()), /- Field: .*- setState: .*- pushState: .*- save/s);
  await assert.rejects(
    browser.run(() => start({ components: {} })),
    /components\.Box must be a function/,
  );
});

test("the list actions, the ids and the checks that the prompt teaches all work", async () => {
  const value = { id: "$id", title: { $state: "/draft" } };
  const elements = {
    draft: {
      type: "Field",
      props: { value: { $bindState: "/draft" }, checks: [{ type: "required", message: "Needed" }] },
    },
    add: button("add", {
      action: "pushState",
      params: { statePath: "/todos", value, clearStatePath: "/draft" },
    }),
    list: box(["title", "drop"], { repeat: { statePath: "/todos", key: "id" } }),
    title: text({ $item: "title" }),
    drop: button("drop", { action: "removeState", params: { statePath: "/todos", index: { $index: true } } }),
  };
  assert.deepEqual((await show(specOf(elements, { draft: "" }, ["draft", "add", "list"]))).codes, []);
  const complaint = () => browser.run(() => document.querySelector("input").title);
  for (const title of ["one", "two"]) {
    assert.equal(await complaint(), "Needed");
    await browser.type("input", title);
    assert.equal(await complaint(), "");
    await browser.click("#add");
  }
  await shows(["one", "two"]);
  assert.equal(await browser.run(() => new Set(view.spec.state.todos.map(({ id }) => id)).size), 2);
  await browser.click("#drop");
  await shows(["two"]);
});

test("the limit is on the spec as it stands, and not on the patches that led to it", async () => {
  const rows = Array.from({ length: 100 }, (_, row) => `row ${row}`);
  const elements = { list: box(["row"], { repeat: { statePath: "/rows" } }), row: text({ $item: "" }) };
  const growth = rows.map((_, last) => ({
    op: "replace",
    path: "/state/rows",
    value: rows.slice(0, last + 1),
  }));
  const outcome = await show(specOf(elements, {}, ["list"]) + lines(...growth), {
    limits: { characters: 5000 },
  });
  assert.deepEqual([outcome.texts, outcome.codes], [rows, []]);
});

test("after each of a seeded run of patches, the page is what a fresh render of the spec gives", async () => {
  const { below, pick } = seededChoices(45);
  const key = () => pick(["a", "b", "c", "d"]);
  const row = () => ({ id: below(4), name: `n${below(99)}`, on: below(3) > 0, tags: ["t"] });
  const some = (make) => Array.from({ length: below(4) }, make);
  const element = () =>
    pick([
      text(`t${below(9)}`),
      text({ $template: "${name} ${/x}" }),
      text({ $item: "name" }, { visible: { $state: "/x", neq: "0" } }),
      box(some(key), { slots: { footer: some(key) } }),
      box([key(), key()], {
        repeat: { statePath: "/rows", key: pick(["id", undefined]) },
        visible: pick([{ $item: "on" }, true]),
      }),
      box([key()], { repeat: { statePath: { $item: "tags" } } }),
    ]);
  const patches = Array.from({ length: 1500 }, () =>
    pick([
      add(`/elements/${key()}`, element()),
      add(`/elements/${key()}`, element()),
      add("/elements/root/children", [key(), ...some(key)]),
      add(`/elements/${key()}/children/-`, key()),
      add("/state/x", String(below(3))),
      add(`/state/rows/${pick(["-", 0, 1])}`, row()),
      add(`/state/rows/${below(2)}/${pick(["name", "on", "tags/-"])}`, pick(["", "new"])),
      { op: "remove", path: pick([`/elements/${key()}`, "/state/rows/0", "/state/rows/1"]) },
      { op: "move", from: "/state/rows/0", path: "/state/rows/-" },
      { op: "replace", path: "/state/rows", value: some(row) },
    ]),
  );
  const outcome = await browser.run(
    async (stream, patches) => {
      const [streamed, fresh] = [document.createElement("div"), document.createElement("div")];
      const control = start({ container: fresh });
      window.view = undefined;
      start({ container: streamed }).write(stream);
      const seen = new Set();
      for (const patch of patches) {
        view.patch(patch);
        // A write by the user renders at once, with no wait for a frame.
        await view.setState("/unread", 0);
        control.replace({ root: "", elements: {} });
        control.replace(view.spec);
        if (streamed.innerHTML !== fresh.innerHTML) return [patch, streamed.innerHTML, fresh.innerHTML];
        seen.add(fresh.innerHTML);
      }
      return seen.size > 200;
    },
    specOf({}, { rows: [] }),
    patches,
  );
  assert.equal(outcome, true);
});

test("a misspelt option is named", async () => {
  assert.deepEqual((await show(specOf({}), { onconfirm: 1 })).codes, ["option-unknown"]);
});

const patternCheck = (pattern) => ({ type: "pattern", args: { pattern }, message: "no" });
/** Shows each value under its check, as "no" if it fails and "" if it passes. */
const showChecked = (cases) => {
  const note = ([check], at) => [
    `n${at}`,
    { type: "Note", props: { value: { $bindState: `/v/${at}` }, checks: [check] } },
  ];
  return show(specOf(Object.fromEntries(cases.map(note)), { v: cases.map(([, value]) => value) }));
};

test("pattern and email checks agree with the browser's own expressions", async () => {
  const { below, pick } = seededChoices(7);
  const atoms = ["a", "b", ".", "[ab]", "[^a]", "[\\]|(]", "\\d", "\\W", "\\x61", "\\.", "{", "/"];
  const counts = ["", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "+?"];
  const term = (depth) => {
    const kind = below(depth ? 8 : 5);
    if (kind < 4) return pick(atoms) + pick(counts);
    if (kind === 4) return pick(["^", "$", "\\b", "\\B"]);
    if (kind === 5) return `${pick(["(?=", "(?!", "(?<=", "(?<!"])}${choice(depth - 1)})`;
    return `${pick(["(", "(?:"])}${choice(depth - 1)})${pick(counts)}`;
  };
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
  const choice = (depth) => some(1, 2, () => some(0, 3, () => term(depth)).join("")).join("|");
  const cases = some(1500, 1500, () => {
    const pattern = below(2) ? `^(?<all>${choice(2)})$` : choice(2);
    const value = some(0, 5, () => pick([..."aaabb1.|{/"])).join("");
    return [patternCheck(pattern), value, new RegExp(pattern).test(value)];
  });
  for (const value of some(
    1000,
    1000,
    () => `${pick(["a@", "a@", ""])}${some(0, 5, () => pick([..."aaa..@ "])).join("")}`,
  ))
    cases.push([{ type: "email", message: "no" }, value, /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(value.trim())]);
  const { texts, codes } = await showChecked(cases);
  assert.deepEqual([codes, texts.length], [[], cases.length]);
  assert.deepEqual(
    cases.filter(([, , passes], at) => passes !== (texts[at] === "")),
    [],
  );
});

test("no check or template of a spec can freeze the page", async () => {
  const nearly = `${"a".repeat(60)}!`;
  const slow = await showChecked([
    [patternCheck("(a+)+$"), nearly],
    [{ ...patternCheck("^(a|a)*$"), type: ["pattern"] }, nearly],
    [patternCheck("^(?=.*\\d)(?=.*[a-z]).{8,}$"), "letters and 1"],
    [{ type: "email", message: "no" }, `a@${".".repeat(1_000_000)}@`],
  ]);
  assert.deepEqual([slow.texts, slow.codes], [["no", "no", "", "no"], []]);

  for (const pattern of ["((a?){99999}){99999}", "(a+)+\\1$", "("]) {
    const { texts, codes } = await showChecked(Array(2000).fill([patternCheck(pattern), nearly]));
    assert.deepEqual([...new Set([...texts, ...codes])], ["no", "spec-pattern-refused"], pattern);
  }

  const unclosed = add("/elements/t/props/text/$template", "${".repeat(500_000));
  const { codes } = await show(specOf({ t: text({ $template: "" }) }) + lines(unclosed));
  assert.deepEqual(codes, ["spec-template-invalid"]);
});
