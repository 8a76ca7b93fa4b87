// Builds the project and serves the playground on the example servers. `--js` reuses the last wasm.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { buildAll } from "./build-all.mjs";
import { root } from "./tools.mjs";

const { values } = parseArgs({
  options: { port: { type: "string" }, js: { type: "boolean" }, "no-build": { type: "boolean" } },
});
if (!values["no-build"]) await buildAll({ quick: true, packages: "playground" });

// These need the packages that the build installs.
const { bundle, forNode } = await import("./bundler.mjs");
const { apostraSources, demoSources, exampleSources, fromTests } = await import("./examples.mjs");
const { startStandIn } = await fromTests("apostra/stand-in.js");

const outfile = join(root, "build/dev.js");
await bundle({ ...forNode, entryPoints: ["src/js/cli/dev.ts"], outfile });
/** @type {typeof import("../src/js/cli/dev.js")} */
const { commandTarget, urlTarget, readPort, runPlayground } = await import(pathToFileURL(outfile).href);

const extraFiles = join(root, "build/demos");
const standIn = await startStandIn();
try {
  await runPlayground({
    port: readPort(values.port ?? process.env.PORT),
    dist: join(root, "dist"),
    extraFiles,
    sources: [
      ...(await exampleSources(commandTarget)),
      ...(await demoSources(extraFiles)),
      ...apostraSources(urlTarget, standIn),
    ],
  });
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
} finally {
  standIn.close();
}
