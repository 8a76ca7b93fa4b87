// The checks of a host mean something only if the stand-in refuses what Apostra would.
import assert from "node:assert/strict";
import https from "node:https";
import { after, beforeEach, test } from "node:test";
import { CAPABILITY } from "../../apostra/accounts.js";
import { connect } from "../../apostra/connect.js";
import { jpeg, sha256 } from "../../apostra/media.js";
import { startStandIn } from "../../apostra/stand-in.js";

const standIn = await startStandIn();
const [acme, birch] = [await connect(standIn.mcpUrl, "acme"), await connect(standIn.mcpUrl, "birch")];
const [library, , gallery] = standIn.examples;
beforeEach(() => standIn.reset());
after(() => standIn.close());

test("a capability must be present, fresh, and for this account and widget", async () => {
  const launch = async (call) => (await acme.callTool(call))._meta[CAPABILITY];
  const search = async (client, inArguments, inMeta = inArguments) => {
    const input = { query: "", lens: "all", _scope3PageCapability: inArguments };
    const result = await client.callTool({
      name: "creative_library_page_search",
      arguments: input,
      _meta: { [CAPABILITY]: inMeta },
    });
    return result.structuredContent.error?.code ?? "allowed";
  };
  const good = await launch(library);
  assert.equal(await search(acme, good), "allowed");
  const refused = [
    search(birch, good),
    search(acme, await launch(gallery)),
    search(acme, undefined, good),
    search(acme, good, null),
  ];
  refused.push(search(acme, good.replace(".1", ".2")));
  standIn.settings.capabilityMs = 0;
  refused.push(search(acme, await launch(library)));
  assert.deepEqual(await Promise.all(refused), Array(6).fill("ACCESS_DENIED"));
});

test("a page answers 404 to missing, unknown, repeated or misspelt parameters", async () => {
  const status = (query) =>
    new Promise((resolve) => {
      const url = `https://127.0.0.1:${standIn.pagePort}/upload-task/mcp-app.html?${query}`;
      https.get(url, { rejectUnauthorized: false, agent: false }, (response) =>
        resolve(response.resume().statusCode),
      );
    });
  const good = "color-scheme=dark&product-brand=new";
  assert.deepEqual([await status(good), await status(`${good}&host-corner=released`)], [200, 200]);
  for (const query of [
    "",
    "color-scheme=dark",
    `${good}&v=1`,
    `${good}&product-brand=new`,
    `${good}&host-corner=free`,
  ]) {
    assert.equal(await status(query), 404, query);
  }
});

test("the bucket checks origin, signature, headers and size, and takes one PUT", async () => {
  const declared = {
    advertiserId: "adv-acme",
    content_type: "image/jpeg",
    size_bytes: jpeg.length,
    sha256: sha256("other"),
  };
  const reservation = await acme.callTool({ name: "prepare_creative_asset_upload", arguments: declared });
  const { asset_ref, upload_url, upload_headers } = reservation.structuredContent;
  const put = async (headers, body = jpeg, url = upload_url) =>
    (await fetch(url, { method: "PUT", headers: { ...upload_headers, ...headers }, body })).status;
  const finalize = async () => {
    const input = { advertiserId: "adv-acme", asset_ref };
    const result = await acme.callTool({ name: "finalize_creative_asset_upload", arguments: input });
    return result.structuredContent.error.details.ingressCode;
  };
  const wrong = [
    { origin: "null" },
    { "Content-Type": "image/png" },
    { "x-goog-if-generation-match": "1" },
    { authorization: "x" },
  ];
  for (const headers of wrong) assert.equal(await put(headers, "x"), 403);
  assert.equal(await put({}, jpeg, `${upload_url}x`), 403);
  assert.equal(await put({}, jpeg.subarray(1)), 400);
  assert.equal(await finalize(), "UPLOAD_INCOMPLETE");
  assert.deepEqual([await put({ origin: standIn.pageOrigin }), await put({})], [200, 412]);
  assert.equal(await finalize(), "ASSET_MISMATCH");
});
