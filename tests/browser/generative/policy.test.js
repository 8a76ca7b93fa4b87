import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { root } from "../../../scripts/tools.mjs";
import { engine, until } from "../../support/browser.js";
import { sendFile, serve } from "../../support/servers.js";
import { codesOf, openHost } from "./host.js";

const { site, browser, frame, show, testPaths, outside: other } = await openHost();
const chartJs = join(root, "node_modules/chart.js/dist");
const cdn = await serve((request, response, url) => sendFile(response, join(chartJs, url.pathname)));
after(cdn.close);
const reports = (code) => browser.until((code) => reported.some((each) => each.code === code), code);

const CHART = `<canvas id="canvas" width="300" height="150"></canvas>
<script src="${cdn.origin}/chart.umd.min.js"></script>
<script>
  const data = { labels: ["a", "b"], datasets: [{ data: [3, 5], backgroundColor: "#ff0000" }] };
  new Chart(canvas, { type: "bar", data, options: { animation: false, responsive: false } });
</script>`;

testPaths("Chart.js draws from a listed origin, and is never requested from an unlisted one", async () => {
  const redPixels = () => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff0000ff).length;
  };
  cdn.requests.length = 0;
  const blocked = await show(CHART, { csp: { cdnOrigins: [other.origin] } });
  assert.deepEqual([cdn.requests, await frame.run(redPixels)], [[], 0]);
  assert.deepEqual(codesOf(blocked).sort(), ["csp-violation", "load-failed", "script-error"]);
  assert.ok(blocked.feedback.includes(`External scripts: only ${other.origin}`), blocked.feedback);

  const drawn = await show(CHART, { csp: { cdnOrigins: [`${cdn.origin.toUpperCase()}/`] } });
  assert.deepEqual([drawn.diagnostics, cdn.requests], [[], ["/chart.umd.min.js"]]);
  assert.ok((await frame.run(redPixels)) > 5000);
});

const USES = {
  connectOrigins: (url) => `<script>fetch("${url}").catch(() => {})</script>`,
  imageOrigins: (url) => `<img src="${url}">`,
  frameOrigins: (url) => `<iframe src="${url}"></iframe>`,
};
for (const [option, use] of Object.entries(USES)) {
  testPaths(`only ${option} opens its kind of request`, async () => {
    const others = Object.keys(USES).filter((name) => name !== option);
    await show(use(`${other.origin}/shut-${option}`), {
      csp: { cdnOrigins: [], ...Object.fromEntries(others.map((name) => [name, [other.origin]])) },
    });
    await reports("csp-violation");
    await show(use(`${other.origin}/open-${option}`), { csp: { cdnOrigins: [], [option]: [other.origin] } });
    await until(() => other.requests.includes(`/open-${option}`));
    assert.ok(!other.requests.includes(`/shut-${option}`));
  });
}

test("eval needs allowEval", async () => {
  const code = `<script>try { window.sum = eval("1 + 1") } catch { window.sum = "blocked" }</script>`;
  await show(code);
  assert.equal(await frame.run(() => sum), "blocked");
  await show(code, { csp: { cdnOrigins: [], allowEval: true } });
  assert.equal(await frame.run(() => sum), 2);
});

testPaths("a whole policy string is enforced, but does not let the widget navigate", async () => {
  const csp = "default-src * 'unsafe-inline'; frame-src * https:; form-action *";
  await show(`<img src="${other.origin}/whole">`, { csp });
  await until(() => other.requests.includes("/whole"));
  assert.match(await browser.run(() => widget.csp), /frame-src 'none'; form-action 'none'/);
  const leave = (path) =>
    frame.run((url) => void setTimeout(() => (location.href = url)), other.origin + path);
  await browser.run(() => void (reported.length = 0));
  await leave("/left");
  await browser.until(() => reported.length > 0);
  // The control, and the documented cost of frameOrigins.
  await show("<p>a</p>", { csp: { cdnOrigins: [], frameOrigins: [other.origin] } });
  await leave("/allowed");
  await until(() => other.requests.includes("/allowed"));
  assert.ok(!other.requests.includes("/left"));
});

test("the host's own origin and malformed sources are dropped, with a diagnostic", async () => {
  const connectOrigins = [site.origin, "'self'", `${other.origin}; img-src *`, "*"];
  await show(`<script>fetch("${site.origin}/own").catch(() => {})</script>`, {
    csp: { cdnOrigins: [], connectOrigins },
  });
  await reports("csp-violation");
  const diagnostics = await browser.run(() => reported);
  assert.deepEqual(codesOf({ diagnostics }), [...Array(4).fill("csp-source-dropped"), "csp-violation"]);
  assert.ok(!site.requests.includes("/own"));
});

test("the prompt and the tool name exactly the origins of the policy in force", async () => {
  const origins = (text) => [...new Set(text.match(/https?:\/\/[\w.*:-]*\w/g))].sort();
  const policies = [
    undefined,
    {
      cdnOrigins: [cdn.origin],
      connectOrigins: ["https://api.test", "ftp://no.test"],
      imageOrigins: [site.origin],
    },
    { cdnOrigins: [], frameOrigins: ["https://*.maps.test", "http://plain.test"], allowEval: true },
    "default-src 'unsafe-inline' https://a.test; IMG-SRC https://b.test; img-src https://c.test; base-uri https://d.test",
  ];
  for (const csp of policies) {
    const [inForce, ...texts] = await browser.run(
      async (options) => {
        await start({ csp: undefined, ...options });
        return [widget.csp, widgetPrompt(options), widgetTool(options).description];
      },
      { csp },
    );
    for (const text of texts) {
      assert.deepEqual(origins(text), origins(inForce));
      assert.equal(text.includes("new Function: allowed"), inForce.includes("'unsafe-eval'"));
    }
  }
  const prompts = await browser.run(() => [widgetPrompt(), widgetPrompt({ onCallTool: true })]);
  assert.deepEqual(
    prompts.map((prompt) => prompt.includes("callTool(")),
    [false, true],
  );
});

test("errors come back as text that the model can repair from, and a repair clears them", async () => {
  const broken = `<script src="${cdn.origin}/chart@9.js?key=secret"></script>
    <script type="module">drawChart()</script><script>Promise.reject(new Error("no rows"))</script><script>let cut =`;
  const { ok, feedback } = await show(broken, { csp: { cdnOrigins: [cdn.origin] } });
  assert.equal(ok, false);
  for (const part of [/chart@9\.js" could not be loaded/, /drawChart/, /no rows/, /ends inside a script/])
    assert.match(feedback, part);
  assert.doesNotMatch(feedback, /secret/);
  assert.equal((await browser.run(() => widget.replace("<button onclick='later()'>a</button>"))).ok, true);
  await frame.run(() => document.querySelector("button").click());
  await browser.until(() => widget.outcome.diagnostics[0]?.code === "script-error");
});

test("where the browser hides an error's text, the model is told how to get it", async () => {
  const { feedback } = await show("<script>drawChart()</script>");
  const isHidden = engine === "webkit";
  assert.deepEqual(
    [/drawChart/.test(feedback), /hid the text.*"module"/.test(feedback)],
    [!isHidden, isHidden],
  );
});

test("a page that imports only the core downloads no generative or spec code", async () => {
  const marks = /casement\/code|spec-cycle/;
  const downloads = async (entry) => {
    await browser.goto(`${site.origin}/dist/casement.js`);
    site.requests.length = 0;
    await browser.run((entry) => import(entry).then((module) => module.init?.()).then(() => {}), entry);
    const scripts = site.requests.filter((path) => path.endsWith(".js"));
    return (await Promise.all(scripts.map((path) => readFile(join(root, path), "utf8")))).join("");
  };
  const core = await downloads("/dist/index.js");
  assert.match(core, /createHost/);
  assert.doesNotMatch(core + (await readFile(join(root, "dist/casement.js"), "utf8")), marks);
  assert.match(await downloads("/dist/generative.js"), marks);
  assert.match(await readFile(join(root, "dist/spec.js"), "utf8"), marks);
});
