// zod, in the MCP client, otherwise tries eval once, which a strict page reports as a violation.
globalThis.__zod_globalConfig = { jitless: true };
