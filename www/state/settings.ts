import type { PresetName } from "../../src/js/cli/presets.js";
import type { Policy } from "../../src/js/page/core/index.js";

export interface Settings {
  theme: "system" | "light" | "dark";
  locale: string;
  path: "srcdoc" | "sandbox" | "sites";
  /** What each server starts with. A later choice is that server's own. */
  preset: PresetName;
  customPolicy: Policy;
}

/** WebKitGTK can report "C", which is no language tag. */
function readLocale(): string {
  try {
    return new Intl.Locale(navigator.language).baseName;
  } catch {
    return "en-US";
  }
}

export const browserLocale = readLocale();
const KEY = "casement-settings";

/** They last through a reload. */
export function loadSettings(): Settings {
  const defaults: Settings = {
    theme: "system",
    locale: browserLocale,
    path: "srcdoc",
    preset: "needed",
    customPolicy: { connect: [], media: [], script: [], features: [] },
  };
  return { ...defaults, ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}") };
}

export function saveSettings(settings: Settings): void {
  sessionStorage.setItem(KEY, JSON.stringify(settings));
}

export function sandboxUrl({ path }: Settings, port: number): string | undefined {
  return { srcdoc: undefined, sandbox: `http://localhost:${port}/`, sites: `http://*.localhost:${port}/` }[
    path
  ];
}
