import type { Policy } from "../../src/js/page/core/index.js";
import type { PresetName } from "./presets.js";

export interface Settings {
  theme: "system" | "light" | "dark";
  locale: string;
  path: "srcdoc" | "sandbox" | "sites";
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

/** They last through a reload, which is how an author sees each edit. */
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
