import getDefaultRegistry from "@rjsf/core/lib/getDefaultRegistry.js";
import type { FieldProps } from "@rjsf/utils";
import { createContext, type ReactElement, useContext, useState } from "react";
import { isObject } from "../state/json.js";
import { ChoiceInput, ParsedInput, TextInput, type Unfinished } from "./inputs.js";
import { type Shape, shapeOf, startOf, takesAnyName, variantTitle } from "./schema.js";

export interface FormContext {
  unfinished: Unfinished;
  set(path: (string | number)[], value: unknown): void;
}

const LibraryField = getDefaultRegistry().fields.SchemaField as (props: FieldProps) => ReactElement;

/** The id of the member whose heading is already drawn. A union's variant is a field with the same id. */
const Headed = createContext("root");

const FITS: Partial<Record<Shape["kind"], (value: unknown) => boolean>> = {
  text: (value) => typeof value === "string",
  number: (value) => typeof value === "number",
  object: isObject,
  list: Array.isArray,
};

function Toggle({
  label,
  title,
  isOn,
  onClick,
}: {
  label: string;
  title: string;
  isOn: boolean;
  onClick(): void;
}): ReactElement {
  return (
    <button
      type="button"
      className="link"
      data-toggle={label}
      title={title}
      aria-label={title}
      aria-pressed={isOn}
      onClick={onClick}
    >
      {label}
    </button>
  );
}

/**
 * One member of the arguments. The library lays out objects, lists and unions. Its own controls for
 * single values round numbers and cannot tell "not set" from `null` or `""`, so those are ours.
 */
export function Member(props: FieldProps): ReactElement {
  const {
    fieldPathId: { $id: id, path },
    formData: value,
    registry,
    required = false,
  } = props;
  const { set, unfinished } = registry.formContext as FormContext;
  const shape = shapeOf(props.schema, registry.schemaUtils, value);
  const { schema, choices, variants } = shape;
  const isHeaded = useContext(Headed) === id;
  const isItem = typeof path.at(-1) === "number";
  const hasValue = value !== undefined && value !== null;
  // A value of another type, from the JSON view, stays JSON.
  const [isMisfit] = useState(hasValue && !isHeaded && FITS[shape.kind]?.(value) === false);
  const [isOpened, setOpened] = useState(false);
  const misfits = isMisfit || (hasValue && FITS[shape.kind]?.(value) === false);
  // The arguments themselves are an object, even where their schema lists no members.
  const kind = path.length === 0 && shape.kind !== "union" ? "object" : misfits ? "json" : shape.kind;
  const isGroup = kind === "object" || kind === "list" || kind === "union";
  const isOpen = hasValue || isHeaded || (value === undefined && (isOpened || isItem));
  const change = (next: unknown): void => set(path, next);

  const attributes = {
    id,
    "data-argument": path.join("."),
    "aria-required": required,
    "aria-describedby": schema.description && `${id}-about`,
  };
  const input = { attributes, value, isItem, unfinished, onChange: change };
  const anyOf = variants.map((variant) => ({ ...variant, title: variantTitle(variant) }));
  const { patternProperties: _patterns, ...withoutPatterns } = schema;
  const body = isGroup ? (
    isOpen && (
      <Headed value={id}>
        <LibraryField
          {...props}
          // The library's lists would turn an item with no value into null.
          onChange={(changed, at) => set(at, changed)}
          schema={{ ...withoutPatterns, additionalProperties: false, ...(kind === "union" && { anyOf }) }}
        />
      </Headed>
    )
  ) : kind === "choice" ? (
    <ChoiceInput {...input} choices={shape.isNullable ? [...choices, null] : choices} />
  ) : kind === "text" ? (
    <TextInput {...input} />
  ) : (
    <ParsedInput {...input} isNumber={kind === "number"} />
  );
  if (isHeaded) {
    return (
      <>
        {body}
        {path.length === 0 && takesAnyName(schema) && (
          <small>This tool takes members of any name. Write those in the JSON view.</small>
        )}
      </>
    );
  }

  const name = isItem ? `item ${Number(path.at(-1)) + 1}` : props.name;
  const [example] = Array.isArray(schema.examples) ? schema.examples : [];
  const toggleTo = (special: unknown) => () => change(value === special ? undefined : special);
  const isWide =
    (isGroup && isOpen) ||
    kind === "json" ||
    (typeof value === "string" && (value.length > 24 || value.includes("\n")));
  return (
    <div
      className={isWide ? "field wide" : "field"}
      data-member={path.join(".")}
      {...(isGroup && { role: "group", "aria-label": name })}
      // A union must not fold up when its one field is emptied.
      onChange={() => setOpened(true)}
    >
      <div className="member-name">
        <label htmlFor={id}>
          <code>{name}</code>
          {required && !isItem && <span className="quiet"> required</span>}
        </label>
        {kind === "text" && !value && (
          <Toggle
            label={'""'}
            title={`Send ${name} as an empty string`}
            isOn={value === ""}
            onClick={toggleTo("")}
          />
        )}
        {kind !== "choice" && (shape.isNullable || value === null) && (
          <Toggle
            label="null"
            title={`Send ${name} as null`}
            isOn={value === null}
            onClick={toggleTo(null)}
          />
        )}
        {isGroup && isOpen && !required && !isItem && (
          <button
            type="button"
            className="link"
            name="unset"
            onClick={() => (setOpened(false), change(undefined))}
          >
            Leave out
          </button>
        )}
      </div>
      {isGroup && !isOpen && (
        <button
          type="button"
          name="set"
          className="unset"
          onClick={() => (setOpened(true), change(startOf(shape, registry.schemaUtils, true)))}
        >
          {value === null ? "null" : "not set"}: fill in
        </button>
      )}
      {isGroup ? body && <div className="group">{body}</div> : body}
      {!hasValue && example !== undefined && <small>For example: {JSON.stringify(example)}</small>}
      {schema.description && <small id={`${id}-about`}>{schema.description}</small>}
    </div>
  );
}
