import { type ReactElement, useLayoutEffect, useReducer } from "react";
import type { Playground } from "../state/playground.js";
import { Banner } from "./banner.js";
import { Composer } from "./composer.js";
import { Inspector } from "./inspector.js";
import { Brand, ignoreSecondClick } from "./parts.js";
import { Sources } from "./sources.js";
import { Switches } from "./switches.js";
import { Transcript } from "./transcript.js";

export function App({ playground }: { playground: Playground }): ReactElement {
  const [, render] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => {
    playground.changed = render;
    render();
  }, [playground]);

  const { conversation, server } = playground;
  // A demo's state lives in its frame, so it stays in the page while another source is chosen.
  const shown = [...playground.conversations.values()].filter(
    (each) => each === conversation || each.source.demo,
  );
  return (
    <div className="app">
      <header className="rail">
        <Brand />
        <Sources playground={playground} server={server} />
        <Switches playground={playground} />
      </header>
      <main className="stage">
        <Banner server={server} followsEdits={playground.config.followsEdits} />
        {shown.map((each) => (
          <Transcript key={each.source.id} playground={playground} conversation={each} />
        ))}
        {conversation.source.certificateUrl && (
          <p className="notice">
            These pages have a self-signed certificate, which a browser cannot offer to accept inside a frame.{" "}
            <a href={conversation.source.certificateUrl} target="_blank" rel="noreferrer">
              Accept it in a new tab
            </a>
            , then call the tool again.
          </p>
        )}
        {server?.tool && (
          <Composer
            key={`${server.source.id} ${JSON.stringify([server.tool.name, server.tool.inputSchema])}`}
            server={server}
            tool={server.tool}
          />
        )}
        {!server && (
          <div className="composer">
            <div className="composer-bar">
              <p className="quiet">A scripted stream. No model is called.</p>
              <button
                className="primary"
                onClickCapture={ignoreSecondClick}
                onClick={() => conversation.tryOut()}
              >
                Play
              </button>
            </div>
          </div>
        )}
      </main>
      <Inspector conversation={conversation} server={server} />
    </div>
  );
}

export function Locked({ reason }: { reason: string }): ReactElement {
  return (
    <main className="locked">
      <Brand />
      <p role="alert">{reason}</p>
    </main>
  );
}
