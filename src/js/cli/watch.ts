import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { watch } from "chokidar";

/** A save or a build writes several files, and the server should start once, after the last. */
const QUIET_MS = 200;

const NOT_THE_AUTHORS = /^(\..+|node_modules|__pycache__|venv|target)$/;
/** A server that writes data or logs beside its code must not restart itself. */
const SOURCE_FILE = /\.([cm]?[jt]sx?|html?|s?css|vue|svelte|py|rb|go|rs|java|kt|cs|php|swift)$/i;

const hashOf = (path: string): Promise<string | undefined> =>
  readFile(path).then(
    (bytes) => createHash("sha256").update(bytes).digest("hex"),
    () => undefined,
  );

/** Watches every file in `paths`. With none, it watches the source files in the current folder. */
export async function watchEdits(
  paths: string[],
  onEdit: (file: string) => void,
): Promise<{ close(): Promise<void> }> {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new Error(`--watch-path ${missing} does not exist.`);
  const roots = (paths.length > 0 ? paths : ["."]).map((path) => resolve(path));
  const isWanted = (path: string): boolean =>
    roots.some(
      (root) =>
        !relative(root, path)
          .split(sep)
          .some((name) => NOT_THE_AUTHORS.test(name)),
    );
  const watcher = watch(roots, {
    ignored: (path, stats) =>
      !isWanted(path) || (paths.length === 0 && !!stats?.isFile() && !SOURCE_FILE.test(path)),
  });
  let timer: NodeJS.Timeout | undefined;
  const hashes = new Map<string, string>();
  const touched = new Set<string>();
  /** Each file that has been deleted, with what it then held. */
  const deletions = new Set<string>();
  async function hasChanged(path: string): Promise<boolean> {
    // A command that builds before it serves writes the same files at every start.
    const [before, hash] = [hashes.get(path), await hashOf(path)];
    if (hash === before) return false;
    if (hash !== undefined) return !!hashes.set(path, hash);
    // It may also delete them first, and must not restart itself for ever.
    if (deletions.has(`${before} ${path}`)) return false;
    deletions.add(`${before} ${path}`);
    return hashes.delete(path);
  }
  async function settle(): Promise<void> {
    const files = [...touched];
    touched.clear();
    let edited: string | undefined;
    for (const file of files) if (await hasChanged(file)) edited ??= file;
    if (edited) onEdit(relative(".", edited));
  }
  function touch(path: string): void {
    touched.add(path);
    clearTimeout(timer);
    timer = setTimeout(settle, QUIET_MS);
  }
  const found: string[] = [];
  watcher.on("add", (path) => found.push(path));
  await once(watcher, "ready");
  watcher.removeAllListeners("add").on("add", touch).on("change", touch).on("unlink", touch);
  for (const path of found) await hasChanged(path);
  watcher.on("error", (error) => console.error(`Some edits may be missed: ${error}`));
  return {
    close() {
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
