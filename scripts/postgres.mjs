// Finds PostgreSQL's programs, and installs them where Debian's packages can be used.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { aptInstall, onPath } from "./tools.mjs";

/** Debian keeps each version's programs here, off the PATH. */
const DEBIAN = "/usr/lib/postgresql";

/** @returns {string | undefined} */
function find() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  const initdb =
    versions.map((version) => join(DEBIAN, version, "bin/initdb")).findLast(existsSync) ?? onPath("initdb");
  return initdb && dirname(initdb);
}

/** @returns {string} The folder of `initdb` and `postgres`. */
export function ensurePostgres() {
  if (!find() && onPath("apt-get")) aptInstall(["postgresql"]);
  const folder = find();
  if (folder) return folder;
  throw new Error("Install PostgreSQL, and put its initdb on the PATH.");
}
