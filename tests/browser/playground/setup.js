// One browser and one playground for a test file, with a fresh page for each test.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, beforeEach } from "node:test";
import { openBrowser } from "../../support/browser.js";
import { cli, playgroundPage, probeServer, startPlayground } from "../../support/playground.js";
import { listener } from "../../support/servers.js";

export async function useBrowser(folder = mkdtempSync(join(tmpdir(), "casement-"))) {
  const browser = await openBrowser();
  after(() => (rmSync(folder, { recursive: true }), browser.close()));
  return { browser, folder, page: playgroundPage(browser) };
}

export async function useProbe() {
  const folder = mkdtempSync(join(tmpdir(), "casement-"));
  const standIn = await listener();
  const { origin } = standIn;
  const env = {
    ORIGINS: JSON.stringify({ cdn: origin, api: origin, other: origin }),
    WIDGET_FILE: join(folder, "widget.html"),
  };
  const playground = await startPlayground([cli, "dev", "--", ...probeServer], { env });
  // Last, since a failure before the tests begin would leave the browser running.
  const { browser, page } = await useBrowser(folder);
  beforeEach(() => page.open(playground));
  after(() => (standIn.close(), playground.stop()));
  return {
    browser,
    page,
    standIn,
    playground,
    /** Shows a widget with this markup before the probe's script. */
    async showMarkup(markup) {
      writeFileSync(env.WIDGET_FILE, markup);
      await page.call("file");
    },
    async status() {
      await page.call("status");
      return page.result();
    },
  };
}
