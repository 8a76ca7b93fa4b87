// The package's index would bring in a validator that needs eval.
import getDefaultRegistry from "@rjsf/core/lib/getDefaultRegistry.js";
import { type Registry, toFieldPathId } from "@rjsf/utils";
import { Component, type ReactElement, type ReactNode, useMemo } from "react";
import type { JsonObject, Tool } from "../../src/js/page/core/index.js";
import { type FormContext, Member } from "./member.js";
import { schemaOf, utilsFor } from "./schema.js";
import { templates } from "./templates.js";

/** A schema is a server's, and may be wrong in any way. */
class SchemaBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error): { error: Error } => ({ error });

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <p className="invalid">
        No form can be made of this tool's schema, so use the JSON view. {this.state.error.message}
      </p>
    );
  }
}

const ignore = (): void => {};

function Fields({ tool, value, context }: Props): ReactElement {
  const registry = useMemo((): Registry => {
    const [standard, rootSchema] = [getDefaultRegistry(), schemaOf(tool)];
    return {
      ...standard,
      rootSchema,
      schemaUtils: utilsFor(rootSchema),
      formContext: context,
      fields: { ...standard.fields, SchemaField: Member },
      templates: { ...standard.templates, ...templates },
      globalFormOptions: {
        ...standard.globalFormOptions,
        idSeparator: "/",
        experimental_componentUpdateStrategy: "always",
      },
    };
  }, [tool, context]);
  return (
    <Member
      name=""
      registry={registry}
      schema={registry.rootSchema}
      fieldPathId={toFieldPathId("", registry.globalFormOptions)}
      formData={value}
      onChange={(changed, path) => context.set(path, changed)}
      onBlur={ignore}
      onFocus={ignore}
    />
  );
}

interface Props {
  tool: Tool;
  value: JsonObject;
  context: FormContext;
}

/**
 * The fields of react-jsonschema-form, without its `Form`. That would put defaults back into
 * arguments that the user has already written.
 */
export function SchemaForm(props: Props): ReactElement {
  return (
    <SchemaBoundary>
      <Fields {...props} />
    </SchemaBoundary>
  );
}
