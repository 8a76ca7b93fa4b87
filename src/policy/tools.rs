//! Which tools the model and a widget may see and call.

use super::{Policy, is_ui_uri, ui_meta};
use crate::problem::quote;
use crate::{Json, Problem, object};

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub definition: Json,
    for_model: bool,
    for_app: bool,
    states_audience: bool,
}

impl Tool {
    fn read(definition: Json) -> Option<Self> {
        let ui = ui_meta(&definition);
        let lists = [ui.get("visibility"), ui.get("audience")];
        // A list that is present but misshapen names nobody.
        let names = |who| lists.iter().all(|list| !list.is_some() || list.includes(who) || list.is(who));
        Some(Self {
            name: definition.get("name").text()?,
            for_model: names("model"),
            for_app: names("app"),
            states_audience: lists.iter().any(Json::is_some),
            definition,
        })
    }

    fn open_to_widgets(&self, policy: &Policy) -> bool {
        self.for_app && (self.states_audience || !policy.contextforge)
    }

    /// The URI of the tool's widget. A nested key wins by being there, even if it is unusable.
    pub fn resource_uri(&self) -> Result<Option<String>, Problem> {
        let ui = ui_meta(&self.definition);
        let keys = [
            ui.get("resourceUri"),
            ui.get("resource_uri"),
            self.definition.get("_meta").get("ui/resourceUri"),
        ];
        let Some(value) = keys.iter().find(|value| !value.is_absent()) else {
            return Ok(None);
        };
        value.text().filter(|uri| is_ui_uri(uri)).map(Some).ok_or_else(|| {
            Problem::new(
                "resource-invalid",
                &format!(
                    "The tool {} names a widget whose URI does not start with ui://.",
                    quote(&self.name)
                ),
                "The server must set the tool's _meta.ui.resourceUri to a ui:// URI.",
            )
        })
    }

    pub fn misplaced_meta(&self) -> Option<Problem> {
        let ui = ui_meta(&self.definition);
        (ui.get("csp").is_some() || ui.get("permissions").is_some()).then(|| {
            Problem::new(
                "tool-meta-ignored",
                &format!("csp and permissions on the tool {} are ignored.", quote(&self.name)),
                "The server must move them to the resource's _meta.ui.",
            )
        })
    }

    /// The `toolInfo` context. SDK widgets fail their handshake on a schema that is not an object's.
    pub fn info(&self) -> Json {
        let schema = self.definition.get("inputSchema");
        let schema = if schema.is_object() {
            schema.with("type", "object".into())
        } else {
            object! { "type": "object" }
        };
        let text = |key| Some(self.definition.get(key)).filter(Json::is_string);
        let shaped = |key| Some(self.definition.get(key)).filter(Json::is_object);
        let tool = object! {
            "name": &self.name, "title": text("title"), "description": text("description"), "inputSchema": schema,
            "outputSchema": shaped("outputSchema"), "annotations": shaped("annotations"), "_meta": shaped("_meta"),
        };
        object! { "tool": tool }
    }
}

/// A server's tool list.
#[derive(Clone, Debug, Default)]
pub struct Tools(Vec<Tool>);

impl Tools {
    /// A name that is listed twice gets the narrower audience, since a call names only the name.
    pub fn read(definitions: &Json) -> Self {
        let mut tools: Vec<Tool> = Vec::new();
        for tool in definitions.items().filter_map(Tool::read) {
            match tools.iter_mut().find(|known| known.name == tool.name) {
                Some(known) => {
                    known.for_model &= tool.for_model;
                    known.for_app &= tool.for_app;
                    known.states_audience &= tool.states_audience;
                }
                None => tools.push(tool),
            }
        }
        Self(tools)
    }

    pub fn find(&self, name: &str) -> Result<&Tool, Problem> {
        self.0.iter().find(|tool| tool.name == name).ok_or_else(|| {
            Problem::new(
                "tool-unknown",
                &format!("The server lists no tool named {}.", quote(name)),
                "Check the name. If the list has changed, pass the server's notification to host.notify.",
            )
        })
    }

    pub fn all(&self) -> Json {
        Json::list(self.0.iter().map(|tool| &tool.definition))
    }

    /// Of `_meta`, only the widget's address and audience remain.
    pub fn for_model(&self) -> Json {
        Json::list(self.0.iter().filter(|tool| tool.for_model).map(|tool| {
            let ui = ui_meta(&tool.definition);
            let kept = tool.resource_uri().ok().flatten().map(|uri| {
                object! { "ui": object! { "resourceUri": uri, "visibility": ui.get("visibility") } }
            });
            tool.definition.with("_meta", kept.into())
        }))
    }

    pub fn for_widget(&self, policy: &Policy) -> Json {
        Json::list(self.0.iter().filter(|tool| tool.open_to_widgets(policy)).map(|tool| &tool.definition))
    }

    pub fn check_model_call(&self, name: &str) -> Result<&Tool, Problem> {
        let tool = self.find(name)?;
        if tool.for_model { Ok(tool) } else { Err(hidden(name, "model")) }
    }

    pub fn check_widget_call(&self, name: &str, policy: &Policy) -> Result<(), Problem> {
        match self.find(name) {
            Ok(tool) if tool.open_to_widgets(policy) => Ok(()),
            Ok(_) => Err(hidden(name, "app")),
            Err(_) if policy.unlisted_tools => Ok(()),
            Err(unknown) => Err(Problem::new(
                unknown.code,
                &unknown.message,
                "If the server leaves app-only tools out of tools/list, set policy.unlistedTools.",
            )),
        }
    }

    /// The launches that a user may start, as `{ type, tool }`.
    pub fn entrypoints(&self) -> Json {
        Json::list(self.0.iter().flat_map(|tool| {
            entrypoint_types(tool).map(|kind| object! { "type": kind, "tool": &tool.definition })
        }))
    }

    pub fn check_launch(&self, name: &str) -> Result<&Tool, Problem> {
        let tool = self.find(name)?;
        entrypoint_types(tool).next().map(|_| tool).ok_or_else(|| {
            let message = format!("The tool {} is not an entrypoint.", quote(name));
            Problem::new("tool-refused", &message, "Launch only the tools that host.entrypoints() lists.")
        })
    }
}

fn entrypoint_types(tool: &Tool) -> impl Iterator<Item = &'static str> + use<> {
    let declared = ui_meta(&tool.definition).get("entrypoints");
    ["global", "thread"]
        .into_iter()
        .filter(move |kind| declared.items().any(|entry| entry.get("type").is(kind)))
}

fn hidden(name: &str, who: &str) -> Problem {
    Problem::new(
        "tool-refused",
        &format!("The tool {} is not open to the {who}.", quote(name)),
        &format!("The server must list \"{who}\" in the tool's _meta.ui.visibility."),
    )
}
