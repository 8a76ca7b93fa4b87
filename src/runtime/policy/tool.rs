//! One tool: whom it is for, and what each party is told of it.

use super::{Policy, is_ui_uri};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::{
    Annotations, AppsSdkMeta, Execution, Meta, ToolDefinition, ToolUi, Typed,
};
use crate::runtime::protocol::{Json, Word, object, words};

/// Names are kept in the wasm's memory, which never shrinks. MCP itself asks for at most 128.
pub(super) const LONGEST_NAME: u32 = 256;

words! { Entrypoint {
        Global = "global",
        Thread = "thread",
    }
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub definition: Json,
    pub is_read_only: bool,
    for_model: bool,
    for_app: bool,
    states_audience: bool,
    /// It runs only as a task of protocol 2025-11-25, which Casement does not start.
    needs_task: bool,
    /// As written.
    resource_uri: Json,
    visibility: Json,
    entrypoints: Vec<Entrypoint>,
    has_misplaced_meta: bool,
}

impl Tool {
    pub fn read(definition: Json) -> Option<Self> {
        let (given, meta): (ToolDefinition, _) = (definition.shape(), Meta::of(&definition));
        let ui: ToolUi = meta.ui.shape();
        let lists = [&ui.visibility, &ui.audience];
        // A list that is present but misshapen names nobody.
        let names = |who| lists.iter().all(|list| !list.is_some() || list.includes(who) || list.is(who));
        let states_audience = lists.iter().any(|list| list.is_some());
        // The Apps SDK's word for app-only. It holds even where no dialect shows that server's widgets.
        let is_private = !states_audience && meta.whole.shape::<AppsSdkMeta>().visibility.is("private");
        let is_declared = |kind: &Entrypoint| {
            ui.entrypoints.items().any(|entry| entry.shape::<Typed>().kind.is(kind.name()))
        };
        Some(Self {
            name: given.name.text().filter(|_| given.name.length() <= LONGEST_NAME)?,
            is_read_only: given.annotations.shape::<Annotations>().read_only_hint.given() == Some(true),
            for_model: names("model") && !is_private,
            for_app: names("app"),
            states_audience,
            needs_task: given.execution.shape::<Execution>().task_support.is("required"),
            resource_uri: meta.resource_uri(),
            entrypoints: Entrypoint::ALL.iter().copied().filter(is_declared).collect(),
            has_misplaced_meta: ui.csp.is_some() || ui.permissions.is_some(),
            visibility: ui.visibility,
            definition,
        })
    }

    /// Takes away each right that `other` lacks.
    pub(super) fn narrow_to(&mut self, other: &Self) {
        self.for_model &= other.for_model;
        self.for_app &= other.for_app;
        self.states_audience &= other.states_audience;
        self.needs_task |= other.needs_task;
    }

    /// The definition as the model gets it. Of `_meta`, only the widget's address and audience remain.
    pub fn for_model(&self) -> Json {
        const MEMBERS: [&str; 8] = [
            "name",
            "title",
            "description",
            "inputSchema",
            "outputSchema",
            "annotations",
            "icons",
            "execution",
        ];
        let ui = self.widget().map(|uri| object! { "resourceUri": uri, "visibility": &self.visibility });
        self.definition.only(&MEMBERS).with("_meta", ui.map(|ui| object! { "ui": ui }).into())
    }

    pub fn is_app_only(&self) -> bool {
        !self.for_model
    }

    pub fn is_open_to_model(&self) -> bool {
        self.for_model && !self.needs_task
    }

    pub(super) fn is_open_to_widgets(&self, policy: &Policy) -> bool {
        self.for_app
            && !self.needs_task
            && (self.states_audience || policy.conventions.opens_unmarked_tools())
    }

    /// An entrypoint is a way to open a widget, so a tool without one has none.
    pub(super) fn entrypoints(&self) -> &[Entrypoint] {
        if self.widget().is_some() && !self.needs_task { &self.entrypoints } else { &[] }
    }

    /// The URI of the tool's widget, if it names one.
    pub fn resource_uri(&self) -> Result<Option<String>, Problem> {
        let uri = self.widget();
        if uri.is_none() && !self.resource_uri.is_absent() {
            return Err(Problem::new(
                "resource-invalid",
                &format!(
                    "The tool {} names a widget whose URI does not start with ui://.",
                    quote(&self.name)
                ),
                "The server must set the tool's _meta.ui.resourceUri to a ui:// URI.",
            ));
        }
        Ok(uri)
    }

    /// The URI of the tool's widget, if it names one that can be read.
    pub fn widget(&self) -> Option<String> {
        self.resource_uri.text().filter(|uri| is_ui_uri(uri))
    }

    /// Its results' `structuredContent` is for its widget. ChatGPT's Apps SDK gives that to the model too.
    pub fn keeps_data_for_widget(&self) -> bool {
        self.widget().is_some() && !Meta::of(&self.definition).whole.entry("openai/outputTemplate").is_some()
    }

    pub fn title(&self) -> Option<String> {
        let ToolDefinition { title, annotations, .. } = self.definition.shape();
        title.text().or_else(|| annotations.shape::<Annotations>().title.text())
    }

    pub fn misplaced_meta(&self) -> Option<Problem> {
        self.has_misplaced_meta.then(|| {
            Problem::new(
                "tool-meta-ignored",
                &format!("csp and permissions on the tool {} are ignored.", quote(&self.name)),
                "The server must move them to the resource's _meta.ui.",
            )
        })
    }

    /// What the server says that the tool does.
    pub fn summary(&self) -> Json {
        let ToolDefinition { title, description, annotations, .. } = self.definition.shape();
        object! {
            "name": &self.name,
            "title": Some(title).filter(Json::is_string),
            "description": Some(description).filter(Json::is_string),
            "annotations": Some(annotations.without_nulls()).filter(Json::is_object),
        }
    }

    /// The `toolInfo` context. SDK widgets fail their handshake on a schema that is not an object's.
    pub fn info(&self) -> Json {
        let ToolDefinition { input_schema, output_schema, .. } = self.definition.shape();
        let members = object! {
            "inputSchema": input_schema.with("type", "object".into()),
            "outputSchema": Some(output_schema).filter(|schema| schema.shape::<Typed>().kind.is("object")),
            "_meta": Some(Meta::of(&self.definition).whole).filter(Json::is_object),
        };
        object! { "tool": self.summary().merged(&members) }
    }

    pub(super) fn refusal(&self, who: &str) -> Problem {
        let name = quote(&self.name);
        if self.needs_task {
            let message = format!(
                "The tool {name} runs only as a task of protocol 2025-11-25, which Casement cannot start."
            );
            return Problem::new(
                "tool-refused",
                &message,
                "The server must set its taskSupport to \"optional\", or use the tasks of 2026-07-28.",
            );
        }
        Problem::new(
            "tool-refused",
            &format!("The tool {name} is not open to the {who}."),
            &format!("The server must list \"{who}\" in the tool's _meta.ui.visibility."),
        )
    }
}
