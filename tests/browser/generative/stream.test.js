import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { send, serve } from "../../support/servers.js";
import { cut, randomDocument, seeded } from "./documents.js";
import { codesOf, openHost } from "./host.js";

const { site, browser, frame, start, write, end, show, testPaths, outside: cdn } = await openHost();
const csp = { cdnOrigins: [cdn.origin] };
const scriptUrl = (code) => `${cdn.origin}/a.js?body=${encodeURIComponent(code)}`;
const shows = (text) => frame.until((text) => document.body.innerText.trim() === text, text);

test("cut anywhere and sent over the port, as text or as tool arguments, a document arrives whole", async () => {
  for (let seed = 101; seed <= 108; seed++) {
    const random = seeded(seed);
    const { text, scripts } = randomDocument(random, cdn.origin);
    const asJson = JSON.stringify({ title: 'a "code": "b"', more: { code: "c" }, code: text, last: "d" });
    const [method, stream] =
      seed % 2 ? ["write", `\uFEFF${text}`] : ["writeArguments", asJson.replaceAll("😀", "\\ud83d\\ude00")];
    await start({ csp });
    const outcome = await browser.run(
      async (method, chunks) => {
        for (const chunk of chunks) await new Promise((next) => setTimeout(next, 0, widget[method](chunk)));
        return widget.end();
      },
      method,
      cut(stream, random, 30),
    );
    assert.deepEqual(outcome.diagnostics, [], `seed ${seed}`);
    const [got, expected, ran] = await frame.run((text) => {
      const whole = new DOMParser().parseFromString(`<!doctype html>${text}`, "text/html");
      return [document.body.outerHTML, whole.body.outerHTML, window.ran ?? []];
    }, text);
    assert.equal(got, expected, `seed ${seed}`);
    assert.deepEqual(ran, [...Array(scripts).keys()], `seed ${seed}`);
  }
});

testPaths("finished elements are on screen before the end; half a tag or style sheet is not", async () => {
  const color = () => frame.run(() => getComputedStyle(document.querySelector("p")).color);
  await start();
  await write('<p style="height:300px;margin:0">one</p><div title="hal');
  await shows("one");
  await browser.until(() => widget.frame.offsetHeight === 300);
  await write('f">two</div><style>p { color: rgb(1, 2, 3) } div {');
  await frame.until(() => document.querySelector("div + style"));
  assert.notEqual(await color(), "rgb(1, 2, 3)");
  await write("}</style>");
  await until(async () => (await color()) === "rgb(1, 2, 3)");
});

test("focus, typed text, the caret and scroll position outlast updates and the end", async () => {
  await start();
  await write('<div id="list" style="height:50px;overflow:auto"><input><p style="height:500px">a</p>');
  await frame.until(() => document.querySelector("p"));
  await frame.click("input");
  await frame.type("input", "typed");
  await frame.run(() => (document.activeElement.setSelectionRange(1, 3), list.scrollTo(0, 120)));
  await write("<p>b</p></div><table><tr><td>c</table><script>window.ran = true</script>");
  await end();
  const kept = await frame.run(() => [
    document.activeElement.value,
    document.activeElement.selectionEnd,
    list.scrollTop,
    ran,
  ]);
  assert.deepEqual(kept, ["typed", 3, 120, true]);
});

test("there is at most one update a frame", async () => {
  await start();
  await write("<p>");
  await frame.until(() => document.querySelector("p"));
  await frame.run(() => {
    Object.assign(window, { frameCount: 0, updates: [] });
    const tick = () => requestAnimationFrame(() => (frameCount++, tick()));
    tick();
    new MutationObserver(() => updates.push(frameCount)).observe(document.body, {
      childList: true,
      subtree: true,
    });
  });
  await browser.run(async () => {
    for (let n = 0; n < 100; n++) await new Promise((next) => setTimeout(next, 0, widget.write("<b>x</b>")));
  });
  await frame.until(() => document.querySelectorAll("b").length === 100);
  const updates = await frame.run(() => updates);
  assert.ok(updates.length > 1);
  assert.deepEqual(updates, [...new Set(updates)]);
});

testPaths(
  "scripts and handlers are held, then run in document order, and then the page's events fire",
  async (t) => {
    const slow = await serve((request, response) =>
      setTimeout(send, 200, response, "text/javascript", "log.push('slow')"),
    );
    t.after(slow.close);
    await start({ csp: { cdnOrigins: [cdn.origin, slow.origin] } });
    await write(`<body onload="log.push('body')"><script>
      window.log = [document.readyState, last.id];
      document.addEventListener("DOMContentLoaded", () => log.push("content"));
      addEventListener("load", () => log.push("load"));
    </script>
    <script async src="${slow.origin}/slow.js"></script>
    <script type="module">import "${scriptUrl("log.push('import')")}"; log.push("module")</script>
    <script nomodule src="${scriptUrl("log.push('nomodule')")}"></script>
    <script>log.push("inline"); document.write("<em>written</em>")</script>
    <img src="data:," onerror="log.push('image')"><button id="last" onclick="log.push('click')">b</button>`);
    await frame.until(() => window.last && document.images[0].complete);
    await frame.click("button");
    assert.equal(await frame.run(() => typeof log), "undefined");
    assert.deepEqual((await end()).diagnostics, []);
    await end();
    await frame.click("button");
    const expected = "loading last slow import module inline image content body load click";
    assert.equal(await frame.run(() => log.join(" ")), expected);
    assert.equal(await frame.run(() => document.querySelector("script + em").textContent), "written");
  },
);

test("a module that fails, or that waits for the page, holds up no later script", async () => {
  const modules = [
    "let = = 1",
    `import { missing } from "${scriptUrl("")}"`,
    `import "${scriptUrl("throw new RangeError('in an import')")}"`,
    `import "${site.origin}/unlisted.js"`,
    `await new Promise((go) => addEventListener("load", go)); log.push("waited")`,
    `const Event = "last"; log.push(Event)`,
  ];
  const code = modules.map((text) => `<script type="module">${text}</script>`).join("");
  const outcome = await show(`<script>window.log = []</script>${code}`, { csp });
  assert.deepEqual(await frame.run(() => log), ["last", "waited"]);
  assert.deepEqual([...new Set(codesOf(outcome))].sort(), ["csp-violation", "load-failed", "script-error"]);
});

test("an import map names the modules that follow it", async () => {
  const imports = { lib: scriptUrl("export default 7") };
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  await show(`${map}<script type="module">import n from "lib"; document.body.append(n)</script>`, { csp });
  await shows("7");
});

testPaths("replace keeps the old widget until the new one has run, in a new realm", async () => {
  const page = (word) =>
    `<div style="height:100px">${word}</div><script>const declared = 1; window.width = innerWidth</script>`;
  await show(page("old"));
  const during = await browser.run(async (code) => {
    const old = widget.frame;
    const outcomes = [widget.replace("<p>skipped</p>"), widget.replace(code)];
    const stayed = widget.frame === old && old.offsetHeight > 0;
    const oks = (await Promise.all(outcomes)).map(({ ok }) => ok);
    return [stayed, oks, old.isConnected, document.querySelectorAll("iframe").length];
  }, page("new"));
  assert.deepEqual(during, [true, [false, true], false, 1]);
  await shows("new");
  assert.equal(await frame.run(() => width), await browser.run(() => widget.frame.clientWidth));
  await browser.until(() => widget.frame.offsetHeight === 100);
});

test("arguments as growing objects stream into one frame, and changed ones start over", async () => {
  await start();
  const feed = (...inputs) => browser.run((inputs) => inputs.forEach(widget.writeArguments), inputs);
  await feed({}, { title: "t" }, { code: "<p>a" }, { code: "<p>ab" });
  await shows("ab");
  await frame.run(() => void (window.kept = true));
  await feed({ code: "<p>abc" });
  await frame.until(() => kept && document.body.innerText.trim() === "abc");
  await feed({ code: "<p>other" });
  await shows("other");
});

testPaths("a moved container gets the code again", async () => {
  await show("<p>a</p><script>document.body.append('b')</script>");
  await frame.run(() => void (window.isOld = true));
  await browser.run(() => document.body.append(document.querySelector("#chat")));
  await frame.until(() => !window.isOld && document.body.lastChild.data === "b");
});

testPaths("it works in a closed shadow root, and out of view", async () => {
  const outcome = await browser.run(async () => {
    const far = document.body.appendChild(document.createElement("div"));
    far.style.marginTop = "5000px";
    await start({ container: far.attachShadow({ mode: "closed" }) });
    widget.write('<svg viewBox="0 0 10 10" width="200"><circle r="5"/></svg>');
    return widget.end();
  });
  assert.ok(outcome.ok);
  await browser.until(() => widget.frame.offsetHeight === 200);
});

test("a scrollbar shows only when the frame can grow no further", async () => {
  const scrollbar = () => getComputedStyle(document.documentElement).scrollbarWidth;
  await start({ limits: { frameHeight: 200 } });
  await write('<div style="height:150px">a</div>');
  await shows("a");
  assert.equal(await frame.run(scrollbar), "none");
  await write('<div style="height:150px"></div>');
  await until(async () => (await frame.run(scrollbar)) === "auto");
});

for (const [maxHeight, codes] of [
  [undefined, ["limit-exceeded"]],
  [200, []],
]) {
  test(`content past the height limit is reported only if no maxHeight holds it (${maxHeight})`, async () => {
    await start({ limits: { frameHeight: 200 }, maxHeight });
    await write('<div style="height:300px">a</div>');
    await browser.until(() => widget.frame.offsetHeight === 200);
    const { diagnostics } = await browser.run(() => widget.end());
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      codes,
    );
  });
}

test("a page that is always taller than its frame does not grow without end", async () => {
  await show('<div style="min-height:100vh;margin:20px">a</div>');
  await frame.run(async () => {
    for (let n = 0; n < 40; n++) await new Promise(requestAnimationFrame);
  });
  assert.ok((await browser.run(() => widget.frame.offsetHeight)) <= 300);
});

test("end gives up on a script that never loads, and resolves if the widget is closed", async (t) => {
  const silent = await serve(() => {});
  t.after(silent.close);
  const [code, csp] = [`<script src="${silent.origin}/a.js"></script>`, { cdnOrigins: [silent.origin] }];
  assert.deepEqual(codesOf(await show(code, { csp, endMs: 300 })), ["widget-unfinished"]);
  await start({ csp });
  await write(code);
  const [outcome] = await browser.run(() => Promise.all([widget.end(), widget.close()]));
  assert.deepEqual(codesOf(outcome), ["widget-unfinished"]);
  assert.equal(await browser.run(() => document.querySelector("#chat").innerHTML), "");
});

test("misuse gets a named error and loses nothing", async () => {
  await start({ limits: { resourceBytes: 50_000 } });
  await write("<p>kept</p>");
  await assert.rejects(write(7), { code: "invalid-option" });
  await assert.rejects(write("x".repeat(50_000)), { code: "limit-exceeded" });
  await end();
  await assert.rejects(write("more"), { code: "widget-ended" });
  await shows("kept");
  await assert.rejects(start({ container: null }), { code: "invalid-option" });
  await assert.rejects(write("more"), { code: "widget-closed" });
  await assert.rejects(start({ csp: { cdnOrigin: [] } }), /csp\.cdnOrigin must/);
  await assert.rejects(start({ csp: "default-src 'none'" }), /'unsafe-inline'/);
  await assert.rejects(start({ theme: "blue" }), /A theme must/);
});
