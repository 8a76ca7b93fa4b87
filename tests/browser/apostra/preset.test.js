import assert from "node:assert/strict";
import { test } from "node:test";
import { CAPABILITY } from "../../apostra/accounts.js";
import { sha256 } from "../../apostra/media.js";
import { until } from "../../support/browser.js";
import { hang, setUp, status } from "./setup.js";

const { standIn, site, browser, widget, openHost, show, calls } = await setUp();
const SEARCH = "creative_library_page_search";

test("Apostra's own host names are refused", async () => {
  for (const name of ["Agentic UI", "Agentic host", " agentic ui"]) {
    await assert.rejects(openHost({ name }), { code: "host-name-reserved", hint: /hostInfo\.name/ });
  }
});

test("the brand and the corner can be set", async () => {
  const preset = { productBrand: "legacy", hostCorner: "released" };
  await openHost({ preset });
  assert.match(
    (await show(calls.library)).src,
    /\?color-scheme=light&product-brand=legacy&host-corner=released$/,
  );
});

for (const [path, pageUrl] of [
  ["page", undefined],
  ["srcdoc", null],
]) {
  test(`two accounts on one page each carry only their own ${path} widget's calls`, async () => {
    standIn.settings.pageUrl = pageUrl;
    const accounts = ["acme", "birch"];
    const frames = [browser.frame(() => widgets[0].frame), browser.frame(() => widgets[1].frame)];
    const capabilities = {};
    for (const account of accounts) {
      await openHost({ account });
      const shown = await show({ ...calls.library, arguments: { advertiserId: `adv-${account}` } });
      assert.equal(shown.path, path);
      capabilities[account] = shown.result._meta[CAPABILITY];
      await status(widget, "Creatives");
    }
    // Both widgets have the same origin and the same request id in flight at once.
    let release;
    standIn.before(SEARCH, () => new Promise((resolve) => (release = resolve)));
    await frames[0].click("#search");
    await until(() => release);
    await frames[1].click("#search");
    await frames[1].until(() => seen.results.length);
    release();
    await frames[0].until(() => seen.results.length);

    const searches = standIn.calls.filter((call) => call.name === SEARCH);
    assert.deepEqual(
      searches.map((call) => [call.account, call._meta[CAPABILITY]]),
      Object.entries(capabilities),
    );
    for (const [index, frame] of frames.entries())
      assert.deepEqual(await frame.run(() => seen.results), [searches[index].result]);
  });
}

test("a widget renews an expired capability through the host", async () => {
  standIn.settings.capabilityMs = 0;
  await openHost();
  await show(calls.library);
  await status(widget, "Creatives: 3");
  standIn.settings.capabilityMs = 600_000;
  await widget.type("#query", "spot");
  await widget.click("#search");
  await status(widget, "Creatives: 1");
  assert.deepEqual(
    standIn.calls.map((call) => call.name),
    [calls.library.name, SEARCH, calls.library.name, SEARCH],
  );
});

test("a widget cannot call a tool that is not listed, and can cancel its own call", async () => {
  standIn.before(SEARCH, hang);
  await openHost();
  await show(calls.library);
  await assert.rejects(
    widget.run(() => app.callServerTool({ name: "delete_advertiser" })),
    /lists no tool/,
  );
  await widget.run((name) => {
    window.controller = new AbortController();
    app.callServerTool({ name }, { signal: controller.signal }).catch(() => {});
  }, SEARCH);
  await until(() => standIn.calls.length === 2);
  await widget.run(() => controller.abort());
  await until(() => standIn.calls[1].cancelled);
});

test("uploadAsset runs in a browser whose origin the bucket lists, and says so when it does not", async (t) => {
  await openHost();
  const upload = () =>
    browser.run(async () => {
      const file = new File([new Uint8Array(2_000_000).fill(7)], "flat.png", { type: "image/png" });
      const progress = [];
      const asset = await uploadAsset(client, {
        advertiserId: "adv-acme",
        file,
        pollMs: 5,
        onProgress: (step) => progress.push(step),
      });
      return { asset, sent: progress.findLast((step) => step.phase === "sending").loaded };
    });
  await assert.rejects(upload(), {
    code: "upload-storage",
    message: "Storage did not take the file.",
    hint: /origin/,
  });
  assert.deepEqual(standIn.bucket.puts, []);

  standIn.bucket.origins.add(site.origin);
  t.after(() => standIn.bucket.origins.delete(site.origin));
  const { asset, sent } = await upload();
  assert.deepEqual(
    [asset.asset_name, asset.sha256, sent],
    ["flat.png", sha256(Buffer.alloc(2_000_000, 7)), 2_000_000],
  );
  assert.deepEqual(
    standIn.bucket.puts.map((put) => put.status),
    [200],
  );
});
