import { buildAll } from "./build-all.mjs";

await buildAll({ quick: process.argv.includes("--quick") });
