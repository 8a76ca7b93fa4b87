// The controls for single values. Each changes its value only to exactly what the user entered.
import { deepEquals } from "@rjsf/utils";
import { type KeyboardEvent, type ReactElement, useLayoutEffect, useState } from "react";
import { parseJson, parseNumber } from "../state/json.js";

/** Text that is no value yet, by the id of its field. */
export interface Unfinished {
  saved: Record<string, string>;
  /** Returns the way to take it back. */
  hold(id: string, text: string): () => void;
}

export interface InputProps {
  attributes: { id: string; "data-argument": string; "aria-required": boolean; "aria-describedby"?: string };
  value: unknown;
  /** An item of a list cannot be left out. */
  isItem: boolean;
  unfinished: Unfinished;
  onChange(value: unknown): void;
}

const MOST_ROWS = 8;
const rowsFor = (text: string): number =>
  Math.min(MOST_ROWS, Math.max(text.split("\n", MOST_ROWS).length, Math.ceil(text.length / 80)));

/** An empty control can mean three things, so it says which. */
const emptiness = (value: unknown): string => (value === undefined ? "not set" : JSON.stringify(value));

function checked(
  { attributes, value, isItem }: InputProps,
  problem?: string,
): [object, ReactElement | undefined] {
  const reason =
    problem ?? (isItem && value === undefined ? "Give this item a value, or remove it." : undefined);
  const id = `${attributes.id}-problem`;
  if (!reason) return [attributes, undefined];
  return [
    { ...attributes, "aria-invalid": true, "aria-describedby": id },
    <p key={id} id={id} className="invalid" role="alert">
      {reason}
    </p>,
  ];
}

/** Enter calls the tool, as in a one-line field, until the text has several lines. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  const { key, shiftKey, ctrlKey, metaKey, nativeEvent, currentTarget } = event;
  if (
    key !== "Enter" ||
    shiftKey ||
    ctrlKey ||
    metaKey ||
    nativeEvent.isComposing ||
    currentTarget.value.includes("\n")
  )
    return;
  event.preventDefault();
  currentTarget.form?.requestSubmit();
}

/** Always a textarea, since an input drops the line breaks of what is pasted into it. */
export function TextInput(props: InputProps): ReactElement {
  const text = typeof props.value === "string" ? props.value : "";
  const [attributes, problem] = checked(props);
  return (
    <>
      <textarea
        {...attributes}
        rows={rowsFor(text)}
        spellCheck={false}
        value={text}
        placeholder={text ? undefined : emptiness(props.value)}
        onKeyDown={submitOnEnter}
        onChange={({ target }) => props.onChange(target.value || undefined)}
      />
      {problem}
    </>
  );
}

function attempt(text: string, isNumber: boolean): { value?: unknown; problem?: string } {
  try {
    return text.trim() ? { value: isNumber ? parseNumber(text.trim()) : parseJson(text) } : {};
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

/** A number, or any value as JSON. */
export function ParsedInput(props: InputProps & { isNumber: boolean }): ReactElement {
  const {
    value,
    isNumber,
    unfinished,
    attributes: { id },
  } = props;
  const [typed, setTyped] = useState({ text: unfinished.saved[id], value });
  const written = value === undefined || value === null ? "" : JSON.stringify(value);
  // What was typed stands until something else changes the value.
  const text = (deepEquals(typed.value, value) ? typed.text : undefined) ?? written;
  const { problem } = attempt(text, isNumber);
  useLayoutEffect(() => (problem ? unfinished.hold(id, text) : undefined), [problem, unfinished, id, text]);

  const [attributes, reason] = checked(props, problem);
  const shared = {
    ...attributes,
    value: text,
    spellCheck: false,
    placeholder: text ? undefined : `${emptiness(value)}${isNumber ? "" : " (JSON)"}`,
    onChange({ target }: { target: { value: string } }) {
      const parsed = attempt(target.value, isNumber);
      setTyped({ text: target.value, value: parsed.problem ? value : parsed.value });
      if (!parsed.problem) props.onChange(parsed.value);
    },
  };
  return (
    <>
      {isNumber ? <input {...shared} autoComplete="off" /> : <textarea {...shared} rows={rowsFor(text)} />}
      {reason}
    </>
  );
}

export function ChoiceInput(props: InputProps & { choices: unknown[] }): ReactElement {
  const chosen = JSON.stringify(props.value) ?? "";
  // A value from the JSON view is shown even if the schema does not list it.
  const options = new Set(["", ...props.choices.map((choice) => JSON.stringify(choice)), chosen]);
  const [attributes, problem] = checked(props);
  return (
    <>
      <select
        {...attributes}
        value={chosen}
        onChange={({ target }) => props.onChange(target.value ? JSON.parse(target.value) : undefined)}
      >
        {[...options].map((option) => (
          <option key={option} value={option}>
            {option
              ? (/^"(?!(?:true|false|null)")([a-z][\w -]*)"$/i.exec(option)?.[1] ?? option)
              : "(not set)"}
          </option>
        ))}
      </select>
      {problem}
    </>
  );
}
