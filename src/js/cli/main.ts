#!/usr/bin/env node
import { check } from "./check.js";
import { dev } from "./dev.js";
import { sandbox } from "./sandbox.js";
import { Misuse } from "./target.js";
import { printable } from "./upstream.js";

const USAGE = `Usage:
  casement dev [OPTION]... URL                        open the playground on an HTTP server
  casement dev [OPTION]... -- COMMAND [ARGUMENT]...   or on a stdio server, which it starts
      --port N                 the page's port
      --watch                  follow edits to the source files in this folder
      --watch-path PATH        or to any file in this path
      --header "Name: value"   send this to the URL
      --client-id ID           an OAuth client that is already registered

  casement check [--json] [--header "Name: value"] URL   list what is wrong with a server's widgets
  casement check [--json] -- COMMAND [ARGUMENT]...
  casement check [--json] [--header "Name: value"] --route URL   test your own route for widgets
      --safe-tool NAME         a tool that the check may call
      --private-resource URI   a resource that the route must not give

  casement sandbox --host-origin ORIGIN [--port N] [--host ADDRESS]   serve the sandbox proxy
  casement sandbox --host-origin ORIGIN --out DIR                     write it as a static file

--header, --watch-path, --safe-tool, --private-resource and --host-origin can be repeated.
The sandbox defaults to port 8081 and 127.0.0.1.`;

const commands = new Map(Object.entries({ dev, check, sandbox }));
const [name = "", ...args] = process.argv.slice(2);
const command = commands.get(name);
const wantsHelp = [name, args[0]].some((word) => word === "--help" || word === "-h");

if (wantsHelp) {
  console.log(USAGE);
} else if (command) {
  await command(args).catch((error: Error) => {
    console.error(`casement ${name}: ${printable(error.message)}`);
    if (error instanceof Misuse) console.error(`\n${USAGE}`);
    process.exit(1);
  });
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
