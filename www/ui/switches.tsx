import { type ReactElement, useState } from "react";
import { parseObject } from "../state/arguments.js";
import type { Playground } from "../state/playground.js";
import { PRESETS } from "../state/presets.js";
import { browserLocale } from "../state/settings.js";
import { Segments, Select } from "./parts.js";

const LOCALES = [...new Set([browserLocale, "en-US", "en-GB", "de-DE", "fr-FR", "ja-JP", "ar-EG"])];
const languages = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

const PATHS = {
  srcdoc: "An opaque frame. Needs no server.",
  sandbox: "Behind a proxy on another origin.",
  sites: "Its own origin, with storage.",
};

function CustomPolicy({ playground }: { playground: Playground }): ReactElement {
  const [text, setText] = useState(() => JSON.stringify(playground.settings.customPolicy, null, 2));
  const [problem, setProblem] = useState("");
  const apply = (): void => {
    try {
      playground.set({ customPolicy: parseObject(text, "The policy") });
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <div className="field wide">
      <textarea
        name="policy"
        aria-label="Custom policy"
        rows={7}
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {problem && (
        <p className="invalid" role="alert">
          {problem}
        </p>
      )}
      <button name="apply" onClick={apply}>
        Apply
      </button>
    </div>
  );
}

export function Switches({ playground }: { playground: Playground }): ReactElement {
  const { settings, conversation } = playground;
  const hasServer = !conversation.source.demo;
  return (
    <section className="switches">
      <h2>Host</h2>
      {hasServer && (
        <Select
          name="preset"
          label="Policy"
          value={conversation.preset}
          options={conversation.presets.map((name) => [name, PRESETS[name].label])}
          about={PRESETS[conversation.preset].about}
          onChange={(preset) => playground.set({ preset })}
        />
      )}
      {hasServer && conversation.preset === "custom" && <CustomPolicy playground={playground} />}
      <Select
        name="path"
        label="Render path"
        value={settings.path}
        options={[
          ["srcdoc", "srcdoc"],
          ["sandbox", "Sandbox origin"],
          ["sites", "A site per widget"],
        ]}
        about={PATHS[settings.path]}
        onChange={(path) => playground.set({ path })}
      />
      {hasServer && (
        <Select
          name="locale"
          label="Locale"
          value={settings.locale}
          options={LOCALES.map((locale) => [locale, languages.of(locale) ?? locale])}
          onChange={(locale) => playground.set({ locale })}
        />
      )}
      <div className="field">
        <span aria-hidden="true">Theme</span>
        <Segments
          name="theme"
          label="Theme"
          value={settings.theme}
          options={[
            ["system", "Auto"],
            ["light", "Light"],
            ["dark", "Dark"],
          ]}
          onChange={(theme) => playground.set({ theme })}
        />
      </div>
    </section>
  );
}
