import { type ReactElement, useEffect, useRef } from "react";
import type { Conversation } from "../state/conversation.js";
import type { Playground } from "../state/playground.js";
import type { Turn } from "../state/turn.js";
import { Blocks } from "./blocks.js";
import { clip, Code, ignoreSecondClick, plural, Problem, reveal } from "./parts.js";
import { Slot } from "./slot.js";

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

function progressText(step: Turn["progress"]): string {
  if (!step) return "Calling…";
  return step.message ?? `Calling… ${step.progress}${step.total ? ` of ${step.total}` : ""}`;
}

function Result({ turn, onCancel }: { turn: Turn; onCancel(): void }): ReactElement | undefined {
  const { outcome, progress } = turn;
  if (turn.running) {
    return (
      <div className="running">
        <progress aria-label="Calling" value={progress?.total && progress.progress} max={progress?.total} />
        <span>{progressText(progress)}</span>
        <button className="link" name="cancel" onClick={onCancel}>
          Cancel
        </button>
      </div>
    );
  }
  if (turn.stopped) return <p className="stopped">{turn.stopped}</p>;
  if (!outcome || turn.widget?.frame.isConnected) return;
  const { content = [], structuredContent, isError } = outcome.modelResult;
  return (
    <div className="text-result">
      <span className={isError ? "tag bad" : "tag"}>{isError ? "Tool error" : "Result"}</span>
      {content.length > 0 ? (
        <Blocks blocks={content} />
      ) : structuredContent === undefined ? (
        <p className="quiet">
          {isError
            ? "The tool gave no reason, so a model cannot tell what to change."
            : "The result is empty."}
        </p>
      ) : (
        <Code text={JSON.stringify(structuredContent, null, 2)} />
      )}
    </div>
  );
}

function TurnView({ turn, conversation }: { turn: Turn; conversation: Conversation }): ReactElement {
  const card = useRef<HTMLElement>(null);
  // Again when the call ends, since only then is there a widget to make room for.
  useEffect(() => {
    // The widget that a call works in is above it, and should stay in view.
    const [shown, block] = turn.isForWidget
      ? [card.current?.firstElementChild, "nearest" as const]
      : [card.current, "start" as const];
    if (conversation.turns.at(-1) === turn && !turn.stopped) shown?.scrollIntoView({ block });
  }, [conversation, turn, turn.running, turn.stopped]);

  const input = Object.keys(turn.input).length > 0 ? clip(JSON.stringify(turn.input), 200) : "";
  const stall = turn.widget?.error;
  const failure = turn.failure ?? turn.widgetFailure;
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
            onClick={() => (conversation.select(turn), reveal(".inspector", "start"))}
          >
            Inspect
          </button>
          <button className="link" name="remove" onClick={() => conversation.remove(turn)}>
            Remove
          </button>
        </div>
        <Slot turn={turn} isNeeded={conversation.turns.some((other) => other.running && other !== turn)} />
        <Result turn={turn} onCancel={() => conversation.cancel(turn)} />
        <div role="alert">
          {failure && <Problem {...failure} />}
          {stall && (
            <p className="stopped">
              {stall.message}{" "}
              <button className="link" name="retry" onClick={() => turn.widget?.retry()}>
                Try again
              </button>
            </p>
          )}
        </div>
      </div>
      <div className="notes" role="log" aria-label="Messages from the widget">
        {turn.logs.map((text, index) => (
          <p key={index} className="log">
            <span>Log</span>
            {clip(text, 2000)}
          </p>
        ))}
        {turn.messages.map((blocks, index) => (
          <div key={index} className="message">
            <span>The widget says, as the user</span>
            <Blocks blocks={blocks} />
          </div>
        ))}
      </div>
    </article>
  );
}

export function Transcript({
  playground,
  conversation,
}: {
  playground: Playground;
  conversation: Conversation;
}): ReactElement {
  const isChosen = conversation === playground.conversation;
  return (
    <section
      className="transcript"
      aria-label="Conversation"
      tabIndex={0}
      hidden={!isChosen}
      onClickCapture={ignoreSecondClick}
    >
      {isChosen && conversation.turns.length === 0 && <Welcome playground={playground} />}
      {conversation.turns.map((turn) => (
        <TurnView key={turn.id} turn={turn} conversation={conversation} />
      ))}
    </section>
  );
}
