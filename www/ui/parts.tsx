// Small pieces that several panels use.
import { type MouseEvent, type ReactElement, type ReactNode, useId, useState } from "react";
import type { Diagnostic } from "../../src/js/page/core/index.js";

/** A browser takes seconds to lay out millions of characters, so more than this waits for a click. */
const SHOWN_CHARACTERS = 200_000;

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function Brand(): ReactElement {
  return (
    <h1 className="brand">
      <img src="/icon.svg" alt="" width="28" height="28" />
      Casement <span>playground</span>
    </h1>
  );
}

/** It scrolls, so the keyboard must be able to reach it. */
export function Code({ text }: { text: string }): ReactElement {
  const [isWhole, setWhole] = useState(false);
  if (isWhole || text.length <= SHOWN_CHARACTERS) return <pre tabIndex={0}>{text}</pre>;
  return (
    <>
      <pre tabIndex={0}>{clip(text, SHOWN_CHARACTERS)}</pre>
      <button className="link" name="whole" onClick={() => setWhole(true)}>
        Show all {text.length.toLocaleString("en")} characters
      </button>
    </>
  );
}

/** For `onClickCapture`. The second click of a double click would repeat the first, or land on what that put there. */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

/** On a narrow screen the page's parts stand one under another. */
export const reveal = (selector: string, block: ScrollLogicalPosition): void =>
  document.querySelector(selector)?.scrollIntoView({ block });

export function Problem({
  code,
  message,
  hint,
  children,
}: Diagnostic & { children?: ReactNode }): ReactElement {
  return (
    <div className="problem">
      {code && <code>{code}</code>}
      <p>{clip(message, 2000)}</p>
      {hint && (
        <p className="fix">
          <strong>Fix</strong> {hint}
        </p>
      )}
      {children}
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactElement {
  return (
    <section className="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

interface ChoiceProps<Value extends string> {
  name: string;
  label: string;
  value: Value;
  options: [Value, string][];
  about?: string;
  onChange(value: Value): void;
}

export function Select<Value extends string>(props: ChoiceProps<Value>): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      <select
        id={id}
        name={props.name}
        value={props.value}
        aria-describedby={props.about && `${id}-about`}
        onChange={(event) => props.onChange(event.target.value as Value)}
      >
        {props.options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      {props.about && <small id={`${id}-about`}>{props.about}</small>}
    </div>
  );
}

/** Radio buttons, which bring their own keyboard handling. */
export function Segments<Value extends string>(props: ChoiceProps<Value>): ReactElement {
  return (
    <div className="segments" role="radiogroup" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <label key={value}>
          <input
            type="radio"
            name={props.name}
            value={value}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </div>
  );
}
