import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/tools.mjs";
import { assertPageWorks, project, run, serveFolder } from "./consumer.js";

test("an install from a git URL builds the last commit from source", async (t) => {
  assert.equal(await run(root, ["git", "ls-files", "dist", "build", "*.wasm"]), "");
  const commit = (await run(root, ["git", "rev-parse", "HEAD"])).trim();
  const folder = await project("script-tag", [`git+${pathToFileURL(root)}#${commit}`], process.env.PATH);
  await assertPageWorks((await serveFolder(t, folder)).origin);
});
