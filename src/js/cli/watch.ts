import { once } from "node:events";
import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { watch } from "chokidar";

/** A save or a build writes several files, and the server should start once, after the last. */
const QUIET_MS = 200;

const NOT_THE_AUTHORS = /^(\..+|node_modules|__pycache__|venv|target)$/;
/** A server that writes data or logs beside its code must not restart itself. */
const SOURCE_FILE = /\.([cm]?[jt]sx?|html?|s?css|vue|svelte|py|rb|go|rs|java|kt|cs|php|swift)$/i;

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
    ignoreInitial: true,
    ignored: (path, stats) =>
      !isWanted(path) || (paths.length === 0 && !!stats?.isFile() && !SOURCE_FILE.test(path)),
  });
  let timer: NodeJS.Timeout | undefined;
  for (const change of ["add", "change", "unlink"] as const) {
    watcher.on(change, (path) => {
      clearTimeout(timer);
      timer = setTimeout(onEdit, QUIET_MS, relative(".", path));
    });
  }
  await once(watcher, "ready");
  watcher.on("error", (error) => console.error(`Some edits may be missed: ${error}`));
  return {
    close() {
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
