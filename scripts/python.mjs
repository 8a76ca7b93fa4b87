// Builds the page of examples/python and starts its server. `--no-build` reuses the package in dist/.
import { join } from "node:path";
import { buildAll } from "./build-all.mjs";
import { bundlePage } from "./example-page.mjs";
import { pythonWith, root, runAsync } from "./tools.mjs";

if (!process.argv.includes("--no-build")) await buildAll({ quick: true });
await bundlePage("python", "build/python", ["main.ts", "index.html"]);
const python = pythonWith("python-example", [join(root, "examples/python/requirements.txt")]);
await runAsync(python, ["examples/python/app.py"]);
