import { type ReactElement, useEffect, useLayoutEffect, useRef } from "react";
import type { Conversation } from "../state/conversation.js";
import type { Playground } from "../state/playground.js";
import { blocksToText, type Turn } from "../state/turn.js";
import { clip, Code, plural, Problem } from "./parts.js";

function Welcome({ playground }: { playground: Playground }): ReactElement {
  const { sources } = playground.config;
  return (
    <div className="welcome">
      <h2>You are the model</h2>
      <p>
        Call a tool and use its widget. The inspector shows what it asked for, what it got, and what a model
        would see.
      </p>
      {sources.length > 1 && (
        <ul className="gallery">
          {sources.map((source) => (
            <li key={source.id}>
              <button data-source={source.id} onClick={() => playground.choose(source).tryOut()}>
                <strong>{source.title}</strong>
                <small>{source.about}</small>
                <span className="tag">{source.group}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Result({ turn }: { turn: Turn }): ReactElement | undefined {
  const { outcome, progress } = turn;
  if (turn.running) {
    return (
      <div className="running">
        <progress aria-label="Calling" value={progress?.total && progress.progress} max={progress?.total} />
        <span>{progress?.message ?? "Calling…"}</span>
        <button className="link" name="cancel" onClick={() => turn.abort.abort()}>
          Cancel
        </button>
      </div>
    );
  }
  if (!outcome || turn.widget?.frame.isConnected) return;
  const { content, structuredContent, isError } = outcome.modelResult;
  return (
    <div className="text-result">
      <span className={isError ? "tag bad" : "tag"}>{isError ? "Tool error" : "Text result"}</span>
      <Code text={blocksToText(content) || JSON.stringify(structuredContent ?? null, null, 2)} />
    </div>
  );
}

function TurnView({ turn, conversation }: { turn: Turn; conversation: Conversation }): ReactElement {
  const card = useRef<HTMLElement>(null);
  const slot = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => slot.current?.append(turn.container), [turn]);
  // Again when the call ends, since only then is there a widget to make room for.
  useEffect(() => void card.current?.scrollIntoView({ block: "start" }), [turn.running]);

  const input = Object.keys(turn.input).length > 0 ? clip(JSON.stringify(turn.input), 200) : "";
  const isSelected = conversation.selected === turn;
  return (
    <article ref={card} className="turn" aria-label={turn.tool} aria-current={isSelected}>
      <div className="card">
        <div className="card-bar">
          <span className="tag accent">{conversation.source.demo ? "Scripted stream" : "Model calls"}</span>
          <code className="call">
            <strong>{turn.tool}</strong> {input}
          </code>
          {turn.diagnostics.length > 0 && (
            <span className="tag warn">{plural(turn.diagnostics.length, "diagnostic")}</span>
          )}
          <button
            className="link"
            name="inspect"
            aria-pressed={isSelected}
            onClick={() => conversation.select(turn)}
          >
            Inspect
          </button>
          <button className="link" name="remove" onClick={() => conversation.remove(turn)}>
            Remove
          </button>
        </div>
        <div ref={slot} className="slot" />
        <Result turn={turn} />
        <div role="alert">{turn.failure && <Problem {...turn.failure} />}</div>
      </div>
      <div className="notes" role="log" aria-label="Messages from the widget">
        {turn.notes.map(({ kind, text }, index) => (
          <p key={index} className={kind}>
            <span>{kind === "message" ? "The widget says, as the user" : "Log"}</span>
            {clip(text, 2000)}
          </p>
        ))}
      </div>
    </article>
  );
}

export function Transcript({ playground }: { playground: Playground }): ReactElement {
  const { conversation } = playground;
  return (
    <section className="transcript" aria-label="Conversation" tabIndex={0}>
      <div role="alert" className="banner">
        {conversation.failure && <Problem {...conversation.failure} />}
      </div>
      {conversation.turns.length === 0 && <Welcome playground={playground} />}
      {conversation.turns.map((turn) => (
        <TurnView key={turn.key} turn={turn} conversation={conversation} />
      ))}
    </section>
  );
}
