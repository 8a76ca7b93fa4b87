// A PostgreSQL of the test's own, in a temporary folder and on a loopback port.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { ensurePostgres } from "../../scripts/postgres.mjs";
import { serve } from "./servers.js";

/** PostgreSQL refuses to run as root. */
function ownerFor(folder) {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  chownSync(folder, uid, gid);
  return { uid, gid };
}

/** `pool()` gives a new pool, which `close` ends. Only a benchmark needs it `isDurable`. */
export async function startPostgres({ isDurable = false } = {}) {
  const [programs, folder] = [ensurePostgres(), mkdtempSync(join(tmpdir(), "casement-postgres-"))];
  const options = { cwd: folder, ...ownerFor(folder) };
  const init = ["-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  execFileSync(join(programs, "initdb"), init, options);
  const { port, close: freePort } = await serve(() => {});
  freePort();
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    `port=${port}`,
    `fsync=${isDurable}`,
  ];
  const args = ["-D", folder, ...settings.flatMap((setting) => ["-c", setting])];
  const pools = [];
  let server;

  async function start() {
    server = spawn(join(programs, "postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    await new Promise((resolve, reject) => {
      server.stderr.on(
        "data",
        (chunk) => (log += chunk).includes("ready to accept connections") && resolve(),
      );
      server.once("exit", () => reject(new Error(`PostgreSQL did not start.\n${log}`)));
    });
  }

  async function stop() {
    if (server.kill("SIGINT")) await once(server, "exit");
  }

  // A test that crashes must leave no server behind.
  process.once("exit", () => server.kill("SIGINT"));
  await start();
  const url = `postgres://test@127.0.0.1:${port}/postgres`;
  return {
    url,
    start,
    stop,
    pool() {
      // An idle client's error, when the server stops, would otherwise end the process.
      pools.push(new pg.Pool({ connectionString: url }).on("error", () => {}));
      return pools.at(-1);
    },
    async close() {
      await Promise.all(pools.map((pool) => pool.end()));
      await stop();
      rmSync(folder, { recursive: true });
    },
  };
}
