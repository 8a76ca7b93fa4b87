// How the form library's objects, lists and unions look here.
import type { TemplatesType } from "@rjsf/utils";

export const templates: Partial<TemplatesType> = {
  FieldTemplate: ({ children }) => children,

  ObjectFieldTemplate({ properties, formData, schema }) {
    const isListed = (name: string): boolean => properties.some((member) => member.name === name);
    const others = schema.anyOf
      ? []
      : Object.keys(formData ?? {}).filter((name) => formData[name] !== undefined && !isListed(name));
    return (
      <div className="members">
        {properties.map(({ content }) => content)}
        {others.length > 0 && (
          <small className="wide">Also sent, and shown in the JSON view: {others.join(", ")}</small>
        )}
      </div>
    );
  },

  ArrayFieldTemplate: ({ items, onAddClick }) => (
    <>
      {items}
      <button type="button" className="link" name="add-item" onClick={onAddClick}>
        Add an item
      </button>
    </>
  ),

  ArrayFieldItemTemplate: ({ children, buttonsProps, index }) => (
    <div className="item">
      {children}
      <button
        type="button"
        className="link"
        name="remove-item"
        aria-label={`Remove item ${index + 1}`}
        onClick={buttonsProps.onRemoveItem}
      >
        Remove
      </button>
    </div>
  ),

  MultiSchemaFieldTemplate: ({ selector, optionSchemaField }) => (
    <>
      <label className="variant">
        <span className="quiet">One of</span>
        {selector}
      </label>
      {optionSchemaField}
    </>
  ),
};
