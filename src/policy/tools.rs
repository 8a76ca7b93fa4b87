//! Which tools the model and a widget may see and call.

use super::{Policy, is_ui_uri};
use crate::Problem;
use crate::inner::problem::quote;
use crate::inner::protocol::declarations::{Annotations, Execution, Meta, ToolDefinition, ToolUi, Typed};
use crate::inner::protocol::{Payload, Word, payload, words};
use std::collections::HashMap;
use std::rc::Rc;

words! {
    Entrypoint {
        Global = "global",
        Thread = "thread",
    }
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub definition: Payload,
    pub is_read_only: bool,
    for_model: bool,
    for_app: bool,
    states_audience: bool,
    /// It runs only as an MCP task, which Casement does not start.
    needs_task: bool,
    /// As written. A nested key wins by being there, even if it is unusable.
    resource_uri: Payload,
    visibility: Payload,
    entrypoints: Vec<Entrypoint>,
    has_misplaced_meta: bool,
}

impl Tool {
    fn read(definition: Payload) -> Option<Self> {
        let (given, meta): (ToolDefinition, _) = (definition.shape(), Meta::of(&definition));
        let ui: ToolUi = meta.ui.shape();
        let lists = [&ui.visibility, &ui.audience];
        // A list that is present but misshapen names nobody.
        let names = |who| lists.iter().all(|list| !list.is_some() || list.includes(who) || list.is(who));
        let uris = [ui.resource_uri, ui.resource_uri_snake_case, meta.flat_resource_uri];
        let is_declared = |kind: &Entrypoint| {
            ui.entrypoints.items().any(|entry| entry.shape::<Typed>().kind.is(kind.name()))
        };
        Some(Self {
            name: given.name.given()?,
            is_read_only: given.annotations.shape::<Annotations>().read_only_hint.given() == Some(true),
            for_model: names("model"),
            for_app: names("app"),
            states_audience: lists.iter().any(|list| list.is_some()),
            needs_task: given.execution.shape::<Execution>().task_support.is("required"),
            resource_uri: uris.into_iter().find(|uri| !uri.is_absent()).into(),
            entrypoints: Entrypoint::ALL.iter().copied().filter(is_declared).collect(),
            has_misplaced_meta: ui.csp.is_some() || ui.permissions.is_some(),
            visibility: ui.visibility,
            definition,
        })
    }

    /// A call names only the name, so a name that is listed twice gets the narrower rights.
    fn narrow_to(&mut self, twin: &Self) {
        self.for_model &= twin.for_model;
        self.for_app &= twin.for_app;
        self.states_audience &= twin.states_audience;
        self.is_read_only &= twin.is_read_only;
    }

    fn is_open_to_model(&self) -> bool {
        self.for_model && !self.needs_task
    }

    fn is_open_to_widgets(&self, policy: &Policy) -> bool {
        self.for_app
            && !self.needs_task
            && (self.states_audience || policy.conventions.opens_unmarked_tools())
    }

    /// An entrypoint is a way to open a widget, so a tool without one has none.
    fn entrypoints(&self) -> &[Entrypoint] {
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

    pub fn title(&self) -> Option<String> {
        self.definition.shape::<ToolDefinition>().title.text()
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
    pub fn summary(&self) -> Payload {
        let ToolDefinition { title, description, annotations, .. } = self.definition.shape();
        payload! {
            "name": &self.name,
            "title": Some(title).filter(Payload::is_string),
            "description": Some(description).filter(Payload::is_string),
            "annotations": Some(annotations.without_nulls()).filter(Payload::is_object),
        }
    }

    /// The `toolInfo` context. SDK widgets fail their handshake on a schema that is not an object's.
    pub fn info(&self) -> Payload {
        let ToolDefinition { input_schema, output_schema, .. } = self.definition.shape();
        let members = payload! {
            "inputSchema": input_schema.with("type", "object".into()),
            "outputSchema": Some(output_schema).filter(|schema| schema.shape::<Typed>().kind.is("object")),
            "_meta": Some(Meta::of(&self.definition).whole).filter(Payload::is_object),
        };
        payload! { "tool": self.summary().merged(&members) }
    }

    fn refusal(&self, who: &str) -> Problem {
        let name = quote(&self.name);
        if self.needs_task {
            let message = format!("The tool {name} runs only as a task, which Casement cannot start.");
            return Problem::new(
                "tool-refused",
                &message,
                "The server must set its taskSupport to \"optional\".",
            );
        }
        Problem::new(
            "tool-refused",
            &format!("The tool {name} is not open to the {who}."),
            &format!("The server must list \"{who}\" in the tool's _meta.ui.visibility."),
        )
    }
}

/// A server's tool list.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    listed: Vec<Rc<Tool>>,
    places: HashMap<String, usize>,
}

impl Tools {
    pub fn read(definitions: &Payload) -> Self {
        let mut tools = Self::default();
        for tool in definitions.items().filter_map(Tool::read) {
            match tools
                .places
                .get(&tool.name)
                .and_then(|place| tools.listed.get_mut(*place))
                .and_then(Rc::get_mut)
            {
                Some(known) => known.narrow_to(&tool),
                None => {
                    tools.places.insert(tool.name.clone(), tools.listed.len());
                    tools.listed.push(Rc::new(tool));
                }
            }
        }
        tools
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Tool>> {
        self.listed.iter()
    }

    pub fn find(&self, name: &str) -> Result<&Rc<Tool>, Problem> {
        self.places.get(name).and_then(|place| self.listed.get(*place)).ok_or_else(|| Self::unknown(name))
    }

    pub fn unknown(name: &str) -> Problem {
        Problem::new(
            "tool-unknown",
            &format!("The server lists no tool named {}.", quote(name)),
            "Check the name. If the list has changed, pass the server's notification to host.notify.",
        )
    }

    pub fn all(&self) -> Payload {
        Payload::list(self.iter().map(|tool| &tool.definition))
    }

    /// Of `_meta`, only the widget's address and audience remain.
    pub fn for_model(&self) -> Payload {
        Payload::list(self.iter().filter(|tool| tool.is_open_to_model()).map(|tool| {
            let ui = tool.widget().map(|uri| payload! { "resourceUri": uri, "visibility": &tool.visibility });
            tool.definition.with("_meta", ui.map(|ui| payload! { "ui": ui }).into())
        }))
    }

    pub fn for_widget(&self, policy: &Policy) -> Payload {
        Payload::list(self.iter().filter(|tool| tool.is_open_to_widgets(policy)).map(|tool| &tool.definition))
    }

    /// For a page whose model runs on a server. It needs the address of each widget that the model
    /// can open, and nothing else of a tool that is closed to widgets.
    pub fn for_page(&self, policy: &Policy) -> Payload {
        let closed = self.iter().filter(|tool| tool.is_open_to_model() && !tool.is_open_to_widgets(policy));
        let addresses = closed.filter_map(|tool| {
            let ui = payload! { "resourceUri": tool.widget()?, "visibility": Payload::list(["model"]) };
            Some(payload! { "name": &tool.name, "title": tool.title(), "_meta": payload! { "ui": ui } })
        });
        addresses.fold(self.for_widget(policy), Payload::push)
    }

    pub fn check_model_call(&self, name: &str) -> Result<&Rc<Tool>, Problem> {
        let tool = self.find(name)?;
        if tool.is_open_to_model() { Ok(tool) } else { Err(tool.refusal("model")) }
    }

    /// `None` for an unlisted tool that the policy lets through.
    pub fn check_widget_call(&self, name: &str, policy: &Policy) -> Result<Option<&Rc<Tool>>, Problem> {
        match self.find(name) {
            Ok(tool) if tool.is_open_to_widgets(policy) => Ok(Some(tool)),
            Ok(tool) => Err(tool.refusal("app")),
            Err(_) if policy.unlisted_tools => Ok(None),
            Err(unknown) => Err(Problem::new(
                unknown.code,
                &unknown.message,
                "If the server leaves app-only tools out of tools/list, set policy.unlistedTools.",
            )),
        }
    }

    /// The launches that a user may start, as `{ type, tool }`.
    pub fn entrypoints(&self) -> Payload {
        Payload::list(self.iter().flat_map(|tool| {
            tool.entrypoints().iter().map(|kind| payload! { "type": kind.name(), "tool": &tool.definition })
        }))
    }

    pub fn check_launch(&self, name: &str) -> Result<&Rc<Tool>, Problem> {
        Some(self.find(name)?).filter(|tool| !tool.entrypoints().is_empty()).ok_or_else(|| {
            let message = format!("The tool {} is not an entrypoint.", quote(name));
            Problem::new("tool-refused", &message, "Launch only the tools that host.entrypoints() lists.")
        })
    }
}
