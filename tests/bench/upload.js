// Sends a 2,000,000,000-byte file with `uploadAsset`, and fails if the process passes 200 MB.
// The uploader is a process of its own, so that the stand-in's memory is not counted.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { isTrial } from "./ratios.js";

const BYTES = isTrial ? 100_000_000 : 2_000_000_000;
const MOST_MB = 200;

async function upload(mcpUrl, file) {
  const { uploadAsset } = await import("../../dist/apostra.js");
  const { connect } = await import("../apostra/connect.js");
  const client = await connect(mcpUrl, "acme");
  const peakMb = () => Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
  const [idleMb, began] = [peakMb(), {}];
  const onProgress = ({ phase }) => (began[phase] ??= performance.now() / 1000);
  const asset = await uploadAsset(client, { advertiserId: "adv-acme", file, onProgress });
  console.log(JSON.stringify({ asset, idleMb, peakMb: peakMb(), began }));
  await client.close();
}

async function writeVideo(path) {
  const [file, hash, block] = [await open(path, "w"), createHash("sha256"), randomBytes(BYTES / 500)];
  block.write("ftypisom", 4);
  for (let index = 0; index < 500; index++) {
    // No two blocks are alike, so a piece sent twice or out of order changes the hash.
    block.writeUInt32BE(index, 12);
    hash.update(block);
    await file.writeFile(block);
  }
  await file.close();
  return hash.digest("hex");
}

async function measure() {
  const { startStandIn } = await import("../apostra/stand-in.js");
  const [standIn, folder] = [await startStandIn(), await mkdtemp(join(tmpdir(), "casement-upload-"))];
  try {
    const file = join(folder, "large.mp4");
    const sha256 = await writeVideo(file);
    const { stdout } = await promisify(execFile)(process.execPath, [process.argv[1], standIn.mcpUrl, file]);
    const { asset, idleMb, peakMb, began } = JSON.parse(stdout);
    const { stored } = standIn.bucket.uploads.get(asset.asset_ref);
    assert.deepEqual([stored.size, stored.sha256, standIn.bucket.puts.length], [BYTES, sha256, 1]);
    const seconds = (from, to) => (began[to] - began[from]).toFixed(1);
    console.log(
      `${BYTES} bytes: hashed in ${seconds("hashing", "sending")} s, sent in ${seconds("sending", "finalizing")} s`,
    );
    console.log(
      `Peak resident memory: ${peakMb} MB (${idleMb} MB before the upload), Node ${process.version}`,
    );
    assert.ok(peakMb < MOST_MB, `over ${MOST_MB} MB`);
  } finally {
    standIn.close();
    await rm(folder, { recursive: true });
  }
}

await (process.argv[2] ? upload(...process.argv.slice(2)) : measure());
