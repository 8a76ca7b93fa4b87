import { type ReactElement, useState } from "react";
import { PRESETS } from "../../src/js/cli/presets.js";
import { checkPolicy } from "../state/grants.js";
import { parseObject } from "../state/json.js";
import type { Playground } from "../state/playground.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { browserLocale } from "../state/settings.js";
import { Segments, Select } from "./parts.js";

const LOCALES = [...new Set([browserLocale, "en-US", "en-GB", "de-DE", "fr-FR", "ja-JP", "ar-EG"])];
const languages = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

const PATHS = {
  srcdoc: "An opaque frame. Needs no server.",
  sandbox: "Behind a proxy on another origin.",
  sites: "Its own origin, with storage.",
};

function CustomPolicy({ server }: { server: ServerConversation }): ReactElement {
  const [text, setText] = useState(() => JSON.stringify(server.customPolicy, null, 2));
  const [problem, setProblem] = useState("");
  async function apply(): Promise<void> {
    try {
      const policy = parseObject(text);
      await checkPolicy(policy);
      server.setPolicy("custom", policy);
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  }
  return (
    <div className="field wide">
      <textarea
        name="policy"
        aria-label="Custom policy"
        aria-invalid={problem !== ""}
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
  const { settings, server } = playground;
  return (
    <section className="switches">
      <h2>Host</h2>
      {server && (
        <Select
          name="preset"
          label="Policy"
          value={server.preset}
          options={server.presets.map((name) => [name, PRESETS[name].label])}
          about={PRESETS[server.preset].about}
          onChange={(preset) => server.setPolicy(preset)}
        />
      )}
      {server && server.preset === "custom" && (
        <CustomPolicy key={server.source.id + JSON.stringify(server.customPolicy)} server={server} />
      )}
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
      {server && (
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
