import { type KeyboardEvent, memo, type ReactElement, useMemo, useReducer, useRef, useState } from "react";
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";
import { SchemaForm } from "../form/form.js";
import type { FormContext } from "../form/member.js";
import { withValue } from "../form/schema.js";
import { unlistedIn, withoutUnlisted } from "../form/unlisted.js";
import { parseObject } from "../state/json.js";
import type { Draft } from "../state/saved.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { ignoreSecondClick, Segments } from "./parts.js";

/** The page renders at each message of a widget, and a large form need not. */
const Form = memo(SchemaForm);

/** The arguments of one tool. It leaves validation to the server, whose errors are worth seeing. Another tool needs another `key`. */
export function Composer({ server, tool }: { server: ServerConversation; tool: Tool }): ReactElement {
  const form = useRef<HTMLFormElement>(null);
  const [, render] = useReducer((count: number) => count + 1, 0);
  const [resets, setResets] = useState(0);
  const [problem, setProblem] = useState("");
  const [fresh] = useState((): Draft => ({ value: server.sampleFor(tool), unfinished: {} }));
  const canCall = server.connection.client !== undefined && server.status !== "failed";
  const { value: entered, extras, json } = server.drafts.get(tool.name) ?? fresh;
  const value = useMemo(() => withoutUnlisted(tool, entered, extras), [tool, entered, extras]);

  const [{ edit, context }] = useState(() => {
    const held = new Map<string, string>();
    const current = (): Draft => server.drafts.get(tool.name) ?? fresh;
    function change(changes: Partial<Draft>): void {
      server.drafts.set(tool.name, { ...current(), ...changes });
      render();
    }
    const note = (): void => change({ unfinished: Object.fromEntries(held) });
    const made: FormContext = {
      set: (path, member) =>
        change({ value: (withValue(current().value, path, member) ?? {}) as JsonObject }),
      unfinished: {
        get saved() {
          return current().unfinished;
        },
        hold(id, text) {
          held.set(id, text);
          note();
          return () => {
            held.delete(id);
            // The text must outlast the whole form, but not its own field.
            queueMicrotask(() => form.current && server.drafts.has(tool.name) && note());
          };
        },
      },
    };
    return { edit: change, context: made };
  });

  function withArguments(use: (input: JsonObject) => unknown): void {
    const invalid = form.current?.querySelector<HTMLElement>("[data-argument][aria-invalid]");
    if (invalid) return invalid.focus();
    try {
      // The copy leaves out what is not set.
      use(json === undefined ? JSON.parse(JSON.stringify(value)) : parseObject(json));
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  }
  const switchTo = (mode: string): void =>
    withArguments((input) =>
      edit({
        value: input,
        extras: unlistedIn(tool, input),
        json: mode === "json" ? JSON.stringify(input, null, 2) : undefined,
      }),
    );
  function reset(): void {
    server.drafts.delete(tool.name);
    setProblem("");
    setResets(resets + 1);
  }
  function submitOnShortcut(event: KeyboardEvent<HTMLFormElement>): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }

  return (
    <form
      ref={form}
      className="composer"
      noValidate
      aria-label="Call a tool as the model"
      onKeyDown={submitOnShortcut}
      onSubmit={(event) => {
        event.preventDefault();
        if (canCall) withArguments((input) => server.call(tool.name, input));
      }}
    >
      <div className="arguments">
        {json === undefined ? (
          <Form key={resets} tool={tool} value={value} context={context} />
        ) : (
          <textarea
            name="json"
            aria-label="Arguments as JSON"
            rows={6}
            spellCheck={false}
            value={json}
            onChange={({ target }) => edit({ json: target.value })}
          />
        )}
      </div>
      {problem && (
        <p className="invalid" role="alert">
          {problem}
        </p>
      )}
      <div className="composer-bar">
        <div className="composer-tool">
          <code>{tool.name}</code>
          <small title={tool.description}>{tool.description}</small>
        </div>
        {server.drafts.has(tool.name) && (
          <button className="link" type="button" name="start-over" onClick={reset}>
            Reset
          </button>
        )}
        <Segments
          name="mode"
          label="Enter arguments as"
          value={json === undefined ? "form" : "json"}
          options={[
            ["form", "Form"],
            ["json", "JSON"],
          ]}
          onChange={switchTo}
        />
        <button className="primary" type="submit" disabled={!canCall} onClickCapture={ignoreSecondClick}>
          Call tool
        </button>
      </div>
    </form>
  );
}
