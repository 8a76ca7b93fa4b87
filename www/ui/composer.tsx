import { type KeyboardEvent, type ReactElement, useId, useState } from "react";
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";
import { type Field, fieldsOf, fromTexts, parseObject, toText } from "../state/arguments.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { Segments } from "./parts.js";

function Input({
  field,
  text,
  onChange,
}: {
  field: Field;
  text: string;
  onChange(text: string): void;
}): ReactElement {
  const id = useId();
  const [isLong] = useState(field.kind === "json" || text.includes("\n"));
  const shared = {
    id,
    value: text,
    "data-argument": field.name,
    "aria-required": field.required,
    "aria-describedby": field.description && `${id}-about`,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <div className={isLong ? "field wide" : "field"}>
      <label htmlFor={id}>
        <code>{field.name}</code>
        {field.required && <span className="quiet"> required</span>}
      </label>
      {field.kind === "choice" ? (
        <select {...shared}>
          <option value="">(not set)</option>
          {field.choices.map((choice, index) => (
            <option key={index} value={JSON.stringify(choice)}>
              {typeof choice === "string" ? choice : JSON.stringify(choice)}
            </option>
          ))}
        </select>
      ) : isLong ? (
        <textarea {...shared} rows={3} spellCheck={false} placeholder={field.kind === "json" ? "JSON" : ""} />
      ) : (
        <input {...shared} type={field.kind} step="any" autoComplete="off" />
      )}
      {field.description && <small id={`${id}-about`}>{field.description}</small>}
    </div>
  );
}

/** The form for one tool's arguments. It leaves validation to the server, whose errors are worth seeing. */
export function Composer({ server, tool }: { server: ServerConversation; tool: Tool }): ReactElement {
  const fields = fieldsOf(tool);
  const textsFor = (input: JsonObject): string[] =>
    fields.map((field) => toText(field, Object.hasOwn(input, field.name) ? input[field.name] : undefined));
  const [base, setBase] = useState(() => server.sampleFor(tool));
  const [texts, setTexts] = useState(() => textsFor(base));
  const [json, setJson] = useState<string>();
  const [problem, setProblem] = useState("");

  const withArguments = (use: (input: JsonObject) => unknown): void => {
    try {
      use(json === undefined ? fromTexts(fields, texts, base) : parseObject(json, "The arguments' text"));
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  const switchTo = (mode: string): void =>
    withArguments((input) => {
      setBase(input);
      setTexts(textsFor(input));
      setJson(mode === "json" ? JSON.stringify(input, null, 2) : undefined);
    });
  const submitOnShortcut = (event: KeyboardEvent<HTMLFormElement>): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  };

  return (
    <form
      className="composer"
      aria-label="Call a tool as the model"
      onKeyDown={submitOnShortcut}
      onSubmit={(event) => {
        event.preventDefault();
        withArguments((input) => server.call(tool.name, input));
      }}
    >
      {(fields.length > 0 || json !== undefined) && (
        <div className="arguments">
          {json === undefined ? (
            fields.map((field, index) => (
              <Input
                key={field.name}
                field={field}
                text={texts[index] ?? ""}
                onChange={(text) => setTexts(texts.with(index, text))}
              />
            ))
          ) : (
            <textarea
              className="wide"
              name="json"
              aria-label="Arguments as JSON"
              rows={6}
              spellCheck={false}
              value={json}
              onChange={({ target }) => setJson(target.value)}
            />
          )}
        </div>
      )}
      {problem && (
        <p className="invalid" role="alert">
          {problem}
        </p>
      )}
      <div className="composer-bar">
        <div className="composer-tool">
          <code>{tool.name}</code>
          <small>{tool.description}</small>
        </div>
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
        <button className="primary" type="submit" disabled={!server.host}>
          Call tool
        </button>
      </div>
    </form>
  );
}
