// Written apart from `uploadAsset`, as a vendor's widget would be.
import { $, app, call, say, sayFailure, start } from "./shared.js";

const OWN_HOSTS = ["Agentic UI", "Agentic host"];
const data = async (name, input) => (await call({ name, arguments: input })).structuredContent;

async function upload(file, { advertiserId, max_size_bytes_by_content_type: limits }) {
  if (!(file.size <= limits[file.type])) throw new Error("That type or size is not accepted.");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const declared = { advertiserId, content_type: file.type, size_bytes: file.size, sha256 };
  const { asset_ref, upload_url, upload_headers } = await data("prepare_creative_asset_upload", declared);

  say("Sending…");
  const { ok } = await fetch(upload_url, { method: "PUT", headers: upload_headers, body: file }).catch(
    () => ({}),
  );
  if (!ok) throw new Error("Storage is out of reach. Uploads work only on the widget's own page.");

  for (;;) {
    const asset = await data("finalize_creative_asset_upload", { advertiserId, asset_ref, name: file.name });
    if (asset.asset_id) return asset;
    say("Inspecting…");
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

async function report({ asset_name, asset_id }) {
  const content = [{ type: "text", text: `Uploaded ${asset_name} as ${asset_id}.` }];
  if (!OWN_HOSTS.includes(app.getHostVersion().name)) await app.sendMessage({ role: "user", content });
  say(`Finished: ${asset_name}`);
}

await start("upload_creative_asset", (launch) => {
  $("main").innerHTML = `<label>Image, video or audio <input id="file" type="file"></label>`;
  $("#file").accept = launch.accepted_content_types.join();
  $("#file").onchange = ({ target: { files } }) =>
    files[0] && upload(files[0], launch).then(report).catch(sayFailure);
});
