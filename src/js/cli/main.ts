#!/usr/bin/env node
import { dev, DEV_USAGE } from "./dev.js";
import { sandbox } from "./sandbox.js";

const USAGE = `Usage:
${DEV_USAGE}
  casement sandbox --host-origin ORIGIN [--port N] [--host ADDRESS]   serve the sandbox proxy
  casement sandbox --host-origin ORIGIN --out DIR                     write it as a static file

--header and --host-origin can be repeated. The sandbox defaults to port 8081 and 127.0.0.1.`;

const commands = new Map(Object.entries({ dev, sandbox }));
const [name = "", ...args] = process.argv.slice(2);
const command = commands.get(name);
const wantsHelp = [name, args[0]].some((word) => word === "--help" || word === "-h");

if (wantsHelp) {
  console.log(USAGE);
} else if (command) {
  await command(args).catch((error: Error) => {
    console.error(`casement ${name}: ${error.message}`);
    process.exit(1);
  });
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
