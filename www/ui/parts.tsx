// Small pieces that several panels use.
import { type ReactElement, type ReactNode, useId } from "react";
import type { Diagnostic } from "../../src/js/page/core/index.js";

const SHOWN_CHARACTERS = 20_000;

export function clip(text: string, length = SHOWN_CHARACTERS): string {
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
  return <pre tabIndex={0}>{clip(text)}</pre>;
}

export function Problem({ code, message, hint }: Diagnostic): ReactElement {
  return (
    <div className="problem">
      {code && <code>{code}</code>}
      <p>{clip(message, 2000)}</p>
      {hint && (
        <p className="fix">
          <strong>Fix</strong> {hint}
        </p>
      )}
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
