import assert from "node:assert/strict";
import { File } from "node:buffer";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";
import { inspect } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import {
  CasementError,
  apostraPolicy,
  finalizeAsset,
  uploadAsset,
  uploadPageUrl,
} from "../../../dist/apostra.js";
import { refusal } from "../../apostra/accounts.js";
import { connect } from "../../apostra/connect.js";
import { jpeg, mp4, sha256, wav } from "../../apostra/media.js";
import { startStandIn } from "../../apostra/stand-in.js";
import { until } from "../../support/browser.js";

const [TASK, PREPARE, FINALIZE] = [
  "upload_creative_asset",
  "prepare_creative_asset_upload",
  "finalize_creative_asset_upload",
];
const standIn = await startStandIn();
const { bucket } = standIn;
const clients = {};
for (const account of ["acme", "birch", "reader", "seller"])
  clients[account] = await connect(standIn.mcpUrl, account);
const photo = new File([jpeg], "photo.jpg", { type: "image/jpeg" });
const video = new File([mp4], "spot.mp4", { type: "video/mp4" });

beforeEach(() => {
  standIn.reset();
  standIn.settings.inspectMs = 0;
});
after(() => standIn.close());

const upload = (options, account = "acme", client = clients[account]) =>
  uploadAsset(client, { advertiserId: `adv-${account}`, file: photo, pollMs: 5, ...options });
const count = (name) => standIn.calls.filter((call) => call.name === name).length;
const statuses = () => bucket.puts.map((put) => put.status);
const always = (step) => Array(20).fill(step);
const invalid = (details) => () => refusal("INVALID_REQUEST", "asset_ref is not usable.", details);
const unavailable = () => refusal("SERVICE_UNAVAILABLE", "Storage is down.");

/** Every failure is also held to the rule that it shows no signed URL. */
async function fails(promise, code, message = /./) {
  const error = await promise.then(
    () => assert.fail(`expected ${code}`),
    (reason) => reason,
  );
  assert.ok(error instanceof CasementError, error);
  assert.equal(error.code, code);
  assert.match(error.message, message);
  const shown = inspect(error, { depth: 9, showHidden: true });
  for (const { result } of standIn.calls.filter((call) => call.result?.structuredContent?.upload_url)) {
    assert.ok(!shown.includes(result.structuredContent.upload_url.split("=")[1]), shown);
  }
}

test("an image takes one reservation, one PUT with the given headers and one finalize", async () => {
  const progress = [];
  const options = { name: "Hero", tags: ["spring"], labels: { market: ["de"] } };
  const asset = await upload({ ...options, onProgress: (step) => progress.push(step) });
  assert.deepEqual(
    standIn.calls.map((call) => call.name),
    [TASK, PREPARE, FINALIZE],
  );
  assert.deepEqual(statuses(), [200]);
  assert.equal(bucket.uploads.get(asset.asset_ref).stored.sha256, sha256(jpeg));
  assert.deepEqual({ name: asset.asset_name, tags: asset.tags, labels: asset.labels }, options);
  assert.equal(asset.partial_write, false);
  for (const phase of ["hashing", "sending"]) {
    const loaded = progress.filter((step) => step.phase === phase).map((step) => step.loaded);
    assert.ok(loaded.length > 1 && loaded.at(-1) === jpeg.length, `${phase}: ${loaded}`);
  }
  assert.deepEqual(progress.at(-1), { phase: "finalizing", loaded: jpeg.length, total: jpeg.length });
});

test("a video is finalized until it is promoted", async () => {
  const states = ["quarantined", "inspecting", "approved"];
  standIn.before(
    FINALIZE,
    ...states.map((processing_state) => () => ({ content: [], structuredContent: { processing_state } })),
  );
  const asset = await upload({ file: video });
  assert.deepEqual([asset.processing_state, asset.asset_name, count(FINALIZE)], ["promoted", "spot.mp4", 4]);
});

test("a path, an untyped blob and a loosely written type all find their content type", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "casement-"));
  t.after(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "Jingle.MP3"), "frames with no tag");
  const fromPath = await upload({ file: join(folder, "Jingle.MP3") });
  assert.deepEqual([fromPath.content_type, fromPath.asset_name], ["audio/mpeg", "Jingle.MP3"]);
  for (const [bytes, type] of [
    [jpeg, "image/jpeg"],
    [mp4, "video/mp4"],
    [wav, "audio/wav"],
  ]) {
    assert.equal((await upload({ file: new Blob([bytes]) })).content_type, type);
  }
  assert.equal((await upload({ contentType: "Image/JPG; q=1" })).content_type, "image/jpeg");
  await fails(upload({ file: join(folder, "missing.png") }), "upload-unreadable");
});

test("clients of both SDKs upload and cancel, and a plain one serves too", async () => {
  const version1 = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: "Bearer acme" } };
  await version1.connect(new StreamableHTTPClientTransport(new URL(standIn.mcpUrl), { requestInit }));
  const plain = { callTool: (params) => clients.acme.callTool(params) };
  for (const client of [version1, clients.acme]) {
    const controller = new AbortController();
    standIn.before(PREPARE, (_, signal) => (controller.abort(), once(signal, "abort")));
    await assert.rejects(upload({ signal: controller.signal }, "acme", client), { name: "AbortError" });
    await until(() => standIn.calls.at(-1).cancelled);
  }
  for (const client of [version1, plain])
    assert.equal((await upload({}, "acme", client)).sha256, sha256(jpeg));
});

test("a wrong type, a wrong size or bad options are refused before any byte is sent", async () => {
  await fails(
    upload({ file: new File(["GIF89a"], "a.gif", { type: "image/gif" }) }),
    "upload-type",
    /image\/gif.*image\/png/,
  );
  await fails(upload({ file: video }, "birch"), "upload-type", /video\/mp4/);
  await fails(
    upload({ file: new Blob([new Uint8Array(30_000_001)], { type: "image/png" }) }),
    "upload-size",
    /30000001/,
  );
  await fails(upload({ file: new Blob([], { type: "image/png" }) }), "upload-size", /empty/);
  for (const wrong of [
    { name: "n".repeat(256) },
    { tags: ["t".repeat(65)] },
    { tags: Array(51).fill("t") },
    { file: jpeg },
  ]) {
    await fails(upload(wrong), "upload-invalid", new RegExp(Object.keys(wrong)[0]));
  }
  assert.deepEqual([count(PREPARE), bucket.requests], [0, []]);
});

test("the limits are the server's", async () => {
  const limits = (most) => () => ({
    content: [],
    structuredContent: {
      accepted_content_types: ["image/jpeg"],
      max_size_bytes_by_content_type: { "image/jpeg": most },
    },
  });
  standIn.before(TASK, limits(jpeg.length - 1), limits(jpeg.length));
  await fails(upload(), "upload-size");
  assert.equal((await upload()).size_bytes, jpeg.length);
});

test("errors that a person must put right are typed and not retried", async () => {
  await fails(upload({}, "seller"), "upload-wrong-account");
  await fails(upload({}, "reader"), "upload-denied");
  await fails(upload({ advertiserId: "adv-birch" }), "upload-not-found");
  assert.equal(count(TASK), 3);
  await fails(upload({ labels: "de" }), "upload-invalid", /labels/);
  await fails(upload({ file: new File([jpeg], "fake.mp4", { type: "video/mp4" }) }), "upload-rejected");
  assert.equal(count(FINALIZE), 2);
  standIn.before(PREPARE, () => refusal("UNSUPPORTED_FEATURE", "No managed audio."));
  await fails(upload({ file: new Blob([wav]) }), "upload-unsupported");
  for (const state of ["rejected", "revoked", "deleting", "deleted"]) {
    standIn.before(FINALIZE, invalid({ processingState: state }), () => ({
      content: [],
      structuredContent: { processing_state: state },
    }));
    await fails(upload(), "upload-rejected");
    await fails(upload(), "upload-rejected");
  }
});

test("a code is found wherever the result holds it", async () => {
  const shapes = [
    { structuredContent: { code: "ACCESS_DENIED" } },
    { content: [{ type: "text", text: '{"code":"ACCESS_DENIED"}' }] },
  ];
  for (const shape of shapes) {
    standIn.before(PREPARE, () => ({ isError: true, content: [], ...shape }));
    await fails(upload(), "upload-denied");
  }
  standIn.before(PREPARE, () => refusal("SOMETHING_NEW", "Not today."));
  await fails(upload(), "upload-failed", /Not today/);
});

test("UPLOAD_INCOMPLETE finalizes again, with no second PUT", async () => {
  standIn.before(FINALIZE, invalid({ ingressCode: "UPLOAD_INCOMPLETE" }));
  await upload();
  assert.deepEqual([count(FINALIZE), statuses()], [2, [200]]);
  standIn.before(FINALIZE, ...always(invalid({ ingressCode: "UPLOAD_INCOMPLETE" })));
  await fails(upload(), "upload-incomplete");
  assert.equal(count(FINALIZE), 5);
});

test("bytes that were damaged on the way are sent again under a new reservation", async () => {
  const damage = ({ stored }) => void (stored.sha256 = sha256("other"));
  bucket.before.push(damage);
  await upload();
  assert.deepEqual([count(PREPARE), statuses()], [2, [200, 200]]);
  bucket.before.push(...always(damage));
  await fails(upload(), "upload-mismatch");
  assert.equal(count(PREPARE), 5);
});

test("a reservation that expires, at storage or at finalize, starts again", async () => {
  bucket.before.push((reserved) => void (reserved.expires = 0));
  standIn.before(FINALIZE, () => {}, invalid({ ingressCode: "ASSET_EXPIRED" }));
  await upload();
  assert.equal(count(PREPARE), 3);
  standIn.settings.uploadMs = 0;
  await fails(upload(), "upload-expired");
  assert.deepEqual(statuses().slice(3), [400, 400, 400]);
});

test("SERVICE_UNAVAILABLE is retried at each step, three times at most", async () => {
  for (const name of [TASK, PREPARE, FINALIZE]) standIn.before(name, unavailable, unavailable);
  await upload();
  assert.deepEqual([TASK, PREPARE, FINALIZE].map(count), [3, 3, 3]);
  standIn.before(PREPARE, ...always(unavailable));
  await fails(upload(), "upload-unavailable");
  assert.equal(count(PREPARE), 6);
});

test("a PUT whose answer is lost is not stored twice, and a refused one is not repeated", async () => {
  bucket.before.push((_, request) => void request.socket.destroy());
  await upload();
  assert.deepEqual([count(PREPARE), statuses()], [1, [200, 412]]);
  bucket.before.push(() => 403);
  await fails(upload(), "upload-storage", /403/);
  bucket.before.push(...always(() => 503));
  await fails(upload(), "upload-storage", /503/);
  assert.deepEqual(statuses().slice(2), [403, 503, 503, 503]);
});

test("a finalize that is lost on the way does not cost the upload", async () => {
  let drops = 1;
  const callTool = (params) =>
    params.name === FINALIZE && drops-- ? Promise.reject(new Error("reset")) : clients.acme.callTool(params);
  await upload({}, "acme", { callTool });
  assert.deepEqual([drops, statuses()], [-1, [200]]);
});

test("labels that were not saved are reported with the asset", async () => {
  const asset = await upload({ labels: { colour: ["red"] } });
  assert.deepEqual([asset.partial_write, asset.label_error], [true, "No label is named colour."]);
  assert.ok(asset.asset_id);
});

test("inspection that never ends has a time limit", async () => {
  standIn.settings.inspectMs = 600_000;
  await fails(upload({ file: video, inspectionMs: 30 }), "upload-timeout");
});

test("a signed URL that the server or the client quotes stays out of the error", async () => {
  const signedUrl = () =>
    standIn.calls.findLast((call) => call.name === PREPARE).result.structuredContent.upload_url;
  standIn.before(FINALIZE, () =>
    refusal("NOT_FOUND", `Nothing at ${signedUrl()} or ${encodeURIComponent(signedUrl())} now.`),
  );
  await fails(upload(), "upload-not-found", /Nothing at … or … now/);
  const callTool = (params) =>
    params.name === FINALIZE ? Promise.reject(new Error(signedUrl())) : clients.acme.callTool(params);
  await fails(upload({}, "acme", { callTool }), "upload-connection");
});

for (const phase of ["hashing", "sending", "finalizing"]) {
  test(`an abort while ${phase} stops there, with the signal's reason`, async () => {
    const [controller, reason] = [new AbortController(), new Error("Stopped")];
    const onProgress = (step) => step.phase === phase && controller.abort(reason);
    await assert.rejects(
      upload({ file: video, onProgress, signal: controller.signal }),
      (error) => error === reason,
    );
    const stored = standIn.calls.some(
      ({ result }) => bucket.uploads.get(result.structuredContent.asset_ref)?.stored,
    );
    assert.deepEqual([stored, count(FINALIZE)], [phase === "finalizing", 0]);
  });
}

test("the preset trusts one origin and refuses options that it cannot use", () => {
  assert.deepEqual(apostraPolicy().pageOrigins, ["https://widgets.apostra.com"]);
  assert.deepEqual(apostraPolicy({ staging: true }).pageOrigins, ["https://widgets.staging.apostra.com"]);
  for (const wrong of [{ staging: "false" }, { hostCorner: "free" }, { stage: true }]) {
    assert.throws(() => apostraPolicy(wrong), { code: "invalid-option" });
  }
});

test("a finalize that failed is tried again without sending the file twice", async () => {
  let isDown = true;
  const client = {
    callTool: (call) =>
      isDown && call.name === FINALIZE ? Promise.reject(new Error("offline")) : clients.acme.callTool(call),
  };
  const { code, assetRef } = await upload({}, "acme", client).catch((error) => error);
  assert.equal(code, "upload-connection");
  isDown = false;
  const asset = await finalizeAsset(client, { advertiserId: "adv-acme", assetRef, name: "Hero" });
  assert.deepEqual([asset.asset_name, asset.sha256, statuses()], ["Hero", sha256(jpeg), [200]]);
});

test("a file that inspection rejected is not offered for another finalize", async () => {
  const file = new File([jpeg], "spot.mp4", { type: "video/mp4" });
  const { code, assetRef } = await upload({ file }).catch((error) => error);
  assert.deepEqual([code, assetRef], ["upload-rejected", undefined]);
});

test("Apostra's own upload page comes with a failure, and from the task's result if it is safe", async () => {
  const task = await clients.acme.callTool({ name: TASK, arguments: { advertiserId: "adv-acme" } });
  const { fallbackUrl } = await upload({ contentType: "image/gif" }).catch((error) => error);
  assert.deepEqual([fallbackUrl, uploadPageUrl(task)], Array(2).fill(task.structuredContent.fallback_url));
  for (const fallback_url of ["javascript:alert(1)", "http://example.com/", "https://a:b@example.com/", 7])
    assert.equal(uploadPageUrl({ structuredContent: { fallback_url } }), undefined);
});

test("a 1.x client's check of outputSchema does not hide an error result", async (t) => {
  const server = new Server({ name: "strict", version: "1" }, { capabilities: { tools: {} } });
  const outputSchema = { type: "object", required: ["accepted_content_types"] };
  const tools = [{ name: TASK, inputSchema: { type: "object" }, outputSchema }];
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  const refused = { isError: true, content: [], structuredContent: { code: "WRONG_ACCOUNT" } };
  server.setRequestHandler(CallToolRequestSchema, () => refused);
  const client = new Client({ name: "test", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  t.after(() => client.close());
  await client.listTools();
  await assert.rejects(client.callTool({ name: TASK }), { code: -32602 }, "the control");
  await fails(upload({}, "acme", client), "upload-wrong-account");
});

test("a misspelt option is named, and the upload goes on", async () => {
  const found = [];
  assert.ok((await upload({ tag: ["a"], onDiagnostic: (each) => found.push(each) })).asset_id);
  assert.deepEqual(
    found.map(({ code }) => code),
    ["option-unknown"],
  );
  assert.match(found[0].message, /"tag"/);
});
