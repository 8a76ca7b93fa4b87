// The twelve checks that Apostra's contract sets for a host, in its order.
import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { CAPABILITY } from "../../apostra/accounts.js";
import { jpeg, mp4, sha256 } from "../../apostra/media.js";
import { until } from "../../support/browser.js";
import { listener } from "../../support/servers.js";
import { hang, setUp, status } from "./setup.js";

const { standIn, browser, widget, openHost, show, calls } = await setUp();
const [SEARCH, PREPARE, FINALIZE] = [
  "creative_library_page_search",
  "prepare_creative_asset_upload",
  "finalize_creative_asset_upload",
];
const folder = await mkdtemp(join(tmpdir(), "casement-"));
const elsewhere = await listener({ tls: true });
after(async () => {
  elsewhere.close();
  await rm(folder, { recursive: true });
});

const callsOf = (name) => standIn.calls.filter((call) => call.name === name);
const cards = () => widget.run(() => [...document.querySelectorAll("li")].map((item) => item.textContent));

async function openLibrary(options) {
  await openHost(options);
  const shown = await show(calls.library);
  await status(widget, "Creatives: 3");
  return shown;
}

async function pickFile(name, bytes) {
  await writeFile(join(folder, name), bytes);
  await show(calls.uploadTask);
  await widget.until(() => document.querySelector("#file"));
  await widget.type("#file", join(folder, name));
}

test("Creative Library renders and lists creatives", async () => {
  await openLibrary();
  assert.deepEqual(await cards(), ["Spring banner", "Summer spot", "Autumn banner"]);
  const { input, launch } = await widget.run(() => seen);
  assert.deepEqual([input, launch], [calls.library.arguments, standIn.calls[0].result]);

  const [offered, context] = await widget.run(() => [app.getHostCapabilities(), app.getHostContext()]);
  assert.ok(offered.openLinks && offered.serverTools && offered.logging && offered.message.text);
  assert.ok(offered.updateModelContext.text && offered.updateModelContext.structuredContent);
  assert.ok(context.theme && context.locale && context.timeZone);
});

test("the frame has the page's origin, two parameters and the exact sandbox", async () => {
  const { src, sandbox } = await openLibrary();
  assert.equal(
    src,
    `${standIn.pageOrigin}/creative-library/mcp-app.html?color-scheme=light&product-brand=new`,
  );
  assert.equal(sandbox, "allow-scripts allow-same-origin allow-forms");
  assert.equal(await widget.run(() => window.origin), standIn.pageOrigin);
});

test("without a page, the srcdoc fallback renders with no allow-same-origin", async () => {
  standIn.settings.pageUrl = null;
  const { path, src, sandbox } = await openLibrary();
  assert.deepEqual([path, src, sandbox], ["srcdoc", null, "allow-scripts"]);
  assert.equal(await widget.run(() => window.origin), "null");
  assert.ok(await browser.run(() => seen.diagnostics.some(({ code }) => code.startsWith("page-"))));
  await widget.type("#query", "banner");
  await widget.click("#search");
  await status(widget, "Creatives: 2");
});

test("a page on another origin is not framed", async () => {
  standIn.settings.pageUrl = `${elsewhere.origin}/creative-library/mcp-app.html`;
  assert.equal((await openLibrary()).path, "srcdoc");
  assert.ok(await browser.run(() => seen.diagnostics.some(({ code }) => code === "page-refused")));
  assert.deepEqual(elsewhere.requests, []);

  await openHost({ policy: { pageOrigins: [elsewhere.origin] } });
  await browser.run((call) => void show(call), calls.library);
  await until(() => elsewhere.requests.length, "the control, where that origin is trusted");
});

test("an app-only call is forwarded untouched, and its result reaches only the widget", async () => {
  const { result, modelResult } = await openLibrary();
  await widget.type("#query", "spring");
  await widget.click("#search");
  await status(widget, "Creatives: 1");

  const capability = result._meta[CAPABILITY];
  const [{ account, arguments: input, _meta, result: answer }] = callsOf(SEARCH);
  const { progressToken: _, ...meta } = _meta;
  assert.deepEqual([account, meta], ["acme", { [CAPABILITY]: capability }]);
  assert.deepEqual(input, { query: "spring", lens: "all", _scope3PageCapability: capability });
  assert.deepEqual(await widget.run(() => seen.results), [answer]);

  assert.deepEqual(await browser.run(() => [host.modelContext(), seen.messages]), [[], []]);
  const outside = await browser.run(() => [
    seen,
    document.documentElement.outerHTML,
    { ...localStorage, ...sessionStorage },
  ]);
  assert.ok(!JSON.stringify([modelResult, outside]).includes(capability));
  assert.ok(!JSON.stringify(outside).includes("Spring banner"));
});

test("the upload tools are kept from the model, and the host's code can call them", async () => {
  await openHost();
  const names = await browser.run(async () => (await host.modelTools()).map((tool) => tool.name));
  assert.deepEqual(names.toSorted(), [
    "open_creative_library",
    "open_variant_gallery",
    "upload_creative_asset",
  ]);
  for (const name of [PREPARE, FINALIZE, SEARCH])
    await assert.rejects(show({ name }), { code: "tool-refused" });
  assert.deepEqual(standIn.calls, []);

  const input = {
    advertiserId: "adv-acme",
    content_type: "image/jpeg",
    size_bytes: jpeg.length,
    sha256: sha256(jpeg),
  };
  const { structuredContent } = await browser.run((call) => client.callTool(call), {
    name: PREPARE,
    arguments: input,
  });
  assert.ok(structuredContent.asset_ref);
});

test("a JPEG is uploaded, appears in the library and is announced in the conversation", async () => {
  await openHost();
  await pickFile("photo.jpg", jpeg);
  await status(widget, "Finished: photo.jpg");
  assert.deepEqual(
    standIn.bucket.puts.map((put) => [put.headers.origin, put.status]),
    [[standIn.pageOrigin, 200]],
  );
  const asset = callsOf(FINALIZE)[0].result.structuredContent;
  assert.equal(asset.sha256, sha256(jpeg));
  const { messages, ...rest } = await browser.run(() => seen);
  assert.deepEqual(messages, [
    { role: "user", content: [{ type: "text", text: `Uploaded photo.jpg as ${asset.asset_id}.` }] },
  ]);
  assert.doesNotMatch(JSON.stringify(rest), /X-Goog-Signature/);

  await show(calls.library);
  await status(widget, "Creatives: 4");
  assert.equal((await cards()).at(-1), "photo.jpg");
});

test("an MP4 upload waits for inspection, then finishes", async () => {
  Object.assign(standIn.settings, { inspectMs: 1000, holdMs: 200 });
  let release;
  standIn.before(
    FINALIZE,
    () => {},
    () => new Promise((resolve) => (release = resolve)),
  );
  await openHost();
  await pickFile("spot.mp4", mp4);
  await status(widget, "Inspecting");
  await until(() => release);
  assert.deepEqual(await browser.run(() => seen.messages), []);
  release();
  await status(widget, "Finished: spot.mp4");
  const { processing_state, sha256: stored } = callsOf(FINALIZE).at(-1).result.structuredContent;
  assert.deepEqual([processing_state, stored], ["promoted", sha256(mp4)]);
  assert.equal(await browser.run(() => seen.messages.length), 1);
});

test("an https link opens with no opener, and a javascript: link is refused", async () => {
  const { driver } = browser;
  await openLibrary();
  const hostTab = await driver.getWindowHandle();
  await widget.click("#help");
  await until(() => browser.click("[role=alertdialog] button:last-child").then(() => true));
  await status(widget, "The host opened the link.");
  const newTab = await until(async () => (await driver.getAllWindowHandles()).find((tab) => tab !== hostTab));
  await driver.switchTo().window(newTab);
  await browser.until(() => location.pathname === "/help");
  assert.deepEqual(await browser.run(() => [location.origin, window.opener, document.referrer]), [
    standIn.pageOrigin,
    null,
    "",
  ]);
  await driver.close();
  await driver.switchTo().window(hostTab);

  await widget.run(() => document.querySelector("#help").setAttribute("href", "javascript:void 0"));
  await widget.click("#help");
  await status(widget, "The host refused the link.");
  assert.deepEqual(await driver.getAllWindowHandles(), [hostTab]);
  assert.equal(
    await browser.run(
      () => seen.traffic.filter(({ kind, method }) => kind === "request" && method === "ui/open-link").length,
    ),
    2,
  );
});

test("a theme change reaches an open widget, and a reopened one loads with it", async () => {
  await openLibrary();
  await browser.run(() => host.setContext({ theme: "dark" }));
  await widget.until(() => seen.contextChanges.some(({ theme }) => theme === "dark"));
  assert.match(await widget.run(() => location.search), /color-scheme=light/);
  await browser.run(() => widget.close());
  await show(calls.library);
  assert.equal(await widget.run(() => location.search), "?color-scheme=dark&product-brand=new");
});

test("the gallery renders with Creative Engines, and without them only the error shows", async () => {
  await openHost({ account: "birch" });
  const { modelResult, path } = await show({ ...calls.gallery, arguments: { sessionId: "session-birch" } });
  assert.deepEqual([modelResult.isError, path], [true, undefined]);
  assert.match(modelResult.content[0].text, /Creative Engines/);
  assert.equal(await browser.run(() => chat.childElementCount), 0);

  await openHost();
  await show(calls.gallery);
  await until(async () => (await cards()).length === 3);
  await widget.click("li:nth-child(2) button");
  await status(widget, "Chosen: Calm");
  assert.deepEqual(await browser.run(() => host.modelContext()[0].structuredContent), { selected: "Calm" });
});

test("closing the frame cancels its call, sends the teardown and removes it", async () => {
  standIn.before(SEARCH, hang);
  await openLibrary();
  await widget.click("#search");
  const call = await until(() => callsOf(SEARCH)[0]);
  assert.equal(call.cancelled, false);
  await browser.run(() => widget.close());
  await until(() => call.cancelled);
  assert.deepEqual(await browser.run(() => [seen.logs.map((log) => log.data), chat.childElementCount]), [
    ["teardown"],
    0,
  ]);
});
