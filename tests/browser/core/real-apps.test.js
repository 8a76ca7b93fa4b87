// The official example apps against their own servers.
import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, beforeEach, describe, test } from "node:test";
import { engine } from "../../support/browser.js";
import { bundleFile } from "../../support/bundle.js";
import { pdfWithPages } from "../../support/pdf.js";
import { realServers } from "../../support/real-servers.js";
import { repeats, useStage } from "../../support/stage.js";

const folder = await mkdtemp(join(tmpdir(), "casement-"));
const pdf = join(folder, "two-pages.pdf");
await writeFile(pdf, pdfWithPages(["First page", "Second page"]));
const servers = realServers({ pdf: [pdf] });
// zod, in the MCP client, otherwise tries eval, which a strict page reports as a violation.
const NO_EVAL = "globalThis.__zod_globalConfig = { jitless: true };";
const routes = {
  "/page.js": NO_EVAL + (await bundleFile("tests/browser/core/real-page.js")),
  "/mcp/": servers.route,
};
const { browser, widget, load, sandbox } = await useStage({ routes });
after(() => rm(folder, { recursive: true }));

const show = (server, name, args, options) =>
  browser.run((...input) => show(...input), server, { name, arguments: args ?? {} }, options ?? {});
const shows = (text) => widget.until((text) => document.body.innerText.includes(text), text);

// The driver's own click evaluates a string in the host page, which Trusted Types would report.
const click = (selector) => widget.run((selector) => document.querySelector(selector).click(), selector);

async function tellsTheTime(server, options) {
  const { content } = await show(server, "get-time", {}, options);
  await shows(content[0].text);
  await widget.run(() =>
    [...document.querySelectorAll("button")]
      .find((button) => /Get Server Time/.test(button.innerText))
      .click(),
  );
  await widget.until(
    (first) => /\d{4}-\d\d-\d\dT[\d:.]+Z/.exec(document.body.innerText)[0] > first,
    content[0].text,
  );
}

const needsWebGl = { skip: engine === "firefox" && "Headless Firefox has no WebGL." };

const STRICT = `default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; frame-src http://localhost:${sandbox.port} http://*.localhost:${sandbox.port}; require-trusted-types-for 'script'`;
const HOSTS = {
  srcdoc: ["a page with no CSP", {}],
  sandbox: ["a strict page with Trusted Types", { csp: STRICT }],
  site: ["a strict page with Trusted Types", { csp: STRICT }],
};

for (const path of [...repeats("srcdoc", "sandbox"), "site"]) {
  const [page, query] = HOSTS[path];
  describe(`${path}, on ${page}`, () => {
    beforeEach(() => load(path, query));
    afterEach(async () => {
      const violations = await browser.run(() => violations);
      await servers.close();
      assert.deepEqual(violations, []);
    });

    for (const server of ["basic-vanillajs", "basic-react", "basic-vue"]) {
      test(`${server} shows its result and asks for another`, async () => {
        await tellsTheTime(server);
        assert.deepEqual(await browser.run(() => diagnostics), []);
      });
    }

    test("cohort-heatmap draws, and loads another metric", async () => {
      await show("cohort-heatmap", "get-cohort-data");
      await shows("M11");
      const before = await widget.run(() => {
        const select = document.querySelector("select");
        const text = document.body.innerText;
        select.selectedIndex = 1;
        select.dispatchEvent(new Event("change", { bubbles: true }));
        return text;
      });
      await widget.until((before) => document.body.innerText !== before, before);
      await shows("M11");
      assert.ok((await browser.run(() => calls)).includes("get-cohort-data"));
    });

    test("system-monitor polls a tool that the model cannot see", async () => {
      await show("system-monitor", "get-system-info");
      await widget.until(() => /\d/.test(document.querySelector("#memory-percent").textContent));
      assert.ok((await browser.run(() => calls)).includes("poll-system-stats"));
      const visible = await browser.run(async () => (await host.modelTools()).map((tool) => tool.name));
      assert.deepEqual(visible, ["get-system-info"]);
    });

    test("budget-allocator's own tool is called by the host", async () => {
      await show("budget-allocator", "get-budget-data");
      await shows("Marketing");
      const result = await browser.run(() => widget.callTool({ name: "get-allocations", arguments: {} }));
      assert.match(JSON.stringify(result), /marketing/i);
    });

    test("threejs draws once eval is granted", needsWebGl, async () => {
      const code = `const renderer = new THREE.WebGLRenderer({ canvas });
        renderer.setSize(width, height);
        const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(60, width / height);
        camera.position.z = 3;
        scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: 0xff0000 })));
        renderer.render(scene, camera);
        const gl = renderer.getContext();
        window.pixel = new Uint8Array(4);
        gl.readPixels(canvas.width / 2, canvas.height / 2, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);`;
      await show("threejs", "show_threejs_scene", { code }, { policy: { features: ["eval"] } });
      await widget.until(() => String(pixel) === "255,0,0,255");
      const info = await browser.run(() => widget.callTool({ name: "get-scene-info", arguments: {} }));
      assert.match(JSON.stringify(info), /BoxGeometry/);
    });

    test("pdf turns a page, downloads, and comes back on that page", async () => {
      const page = (text) =>
        widget.until((text) => document.querySelector("#text-layer").textContent.includes(text), text);
      await show("pdf", "display_pdf", { url: pdf }, { policy: { features: ["data-scripts"] } });
      await page("First page");
      await click("#next-btn");
      await browser.until(() => JSON.stringify(host.modelContext()).includes("Second page"));
      await click("#download-btn");
      const file = await browser.until(async () => [files[0].name, await files[0].slice(0, 5).text()]);
      assert.deepEqual(file, ["document.pdf", "%PDF-"]);

      await browser.until(() => states.get("one").page === 2);
      await browser.run(async (url) => {
        await widget.close();
        const launch = { tool: "display_pdf", arguments: { url }, result: outcome.result, key: "one" };
        window.widget = await host.mount(document.querySelector("#chat"), launch);
      }, pdf);
      await page("Second page");
    });
  });
}

describe("srcdoc", () => {
  beforeEach(() => load());
  afterEach(() => servers.close());

  test("a 1.x client works as it is", () => tellsTheTime("basic-vanillajs", { generation: 1 }));

  test("threejs without eval says which feature it lacks", async () => {
    await show("threejs", "show_threejs_scene", { code: "new THREE.Scene()" });
    await browser.until(() => diagnostics.some(({ hint }) => hint.includes('"eval"')));
  });
});

test("the budget's last line can be reached by the wheel in a low panel", async (t) => {
  t.after(() => servers.close());
  await load();
  await show("budget-allocator", "get-budget-data");
  await shows("Marketing");
  await browser.run(() => {
    const box = document.body.appendChild(document.createElement("div"));
    box.style.cssText = "position:fixed;top:0;left:0;width:390px;height:370px";
    return widget.present(box);
  });
  await widget.until(() => innerHeight === 370);
  const isInView = () =>
    [...document.querySelectorAll("select")].at(-1).getBoundingClientRect().bottom <= innerHeight;
  assert.equal(await widget.run(isInView), false);
  await widget.until(() => getComputedStyle(document.documentElement).overflowY !== "hidden");
  await browser.driver.actions().scroll(200, 100, 0, 300).perform();
  await widget.until(isInView);
});
