//! Which tools the model and a widget may see and call.

use super::tool::LONGEST_NAME;
use super::{Policy, Tool};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::ToolDefinition;
use crate::runtime::protocol::{Handle, Json, object};
use std::rc::Rc;

/// A server's tool list.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    listed: Vec<Rc<Tool>>,
    /// Places in `listed`, in the order of the names.
    by_name: Vec<usize>,
}

impl Tools {
    pub fn read(definitions: &Json) -> Self {
        Self::translated(definitions, definitions)
    }

    /// `definitions` is what dialects made of the server's own list, item for item. They can close a
    /// tool to a caller, and never open one.
    pub fn translated(definitions: &Json, by_server: &Json) -> Self {
        let mut tools = Self::default();
        for (definition, declared) in definitions.items().zip(by_server.items()) {
            let is_translated = Handle::from(definition.clone()) != declared.clone().into();
            let Some(mut tool) = Tool::read(definition) else { continue };
            if let Some(declared) = is_translated.then(|| Tool::read(declared)).flatten() {
                tool.narrow_to(&declared);
            }
            tools.add(tool);
        }
        tools
    }

    /// A call names only the name, so a name that is listed twice gets the narrower rights.
    fn add(&mut self, tool: Tool) {
        match self.place(&tool.name) {
            Ok(place) => {
                if let Some(known) = self.listed.get_mut(place).and_then(Rc::get_mut) {
                    known.narrow_to(&tool);
                    known.is_read_only &= tool.is_read_only;
                }
            }
            Err(rank) => {
                self.by_name.insert(rank, self.listed.len());
                self.listed.push(Rc::new(tool));
            }
        }
    }

    /// Where the tool is in `listed`, or else where it belongs in `by_name`.
    fn place(&self, name: &str) -> Result<usize, usize> {
        let name_at = |place: &usize| self.listed.get(*place).map(|tool| tool.name.as_str());
        let rank = self.by_name.binary_search_by_key(&Some(name), name_at)?;
        self.by_name.get(rank).copied().ok_or(rank)
    }

    /// Says so if `definitions` has a tool that is left out for the length of its name.
    pub fn left_out(definitions: &Json) -> Option<Problem> {
        let has_long_name = |tool: Json| tool.shape::<ToolDefinition>().name.length() > LONGEST_NAME;
        let message = "A tool is left out, because its name has more than 256 characters.";
        definitions.items().any(has_long_name).then(|| Problem::fixed_limit(message))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Tool>> {
        self.listed.iter()
    }

    pub fn find(&self, name: &str) -> Result<&Rc<Tool>, Problem> {
        let found = self.place(name).ok().and_then(|place| self.listed.get(place));
        let hint = "Check the name. If the list has changed, pass the server's notification to host.notify.";
        found.ok_or_else(|| {
            Problem::new("tool-unknown", &format!("The server lists no tool named {}.", quote(name)), hint)
        })
    }

    pub fn all(&self) -> Json {
        Json::list(self.iter().map(|tool| &tool.definition))
    }

    pub fn for_model(&self) -> Json {
        Json::list(self.iter().filter(|tool| tool.is_open_to_model()).map(|tool| tool.for_model()))
    }

    pub fn for_widget(&self, policy: &Policy) -> Json {
        Json::list(self.iter().filter(|tool| tool.is_open_to_widgets(policy)).map(|tool| &tool.definition))
    }

    /// For a page whose model runs on a server. It needs the address of each widget that the model
    /// can open, and nothing else of a tool that is closed to widgets.
    pub fn for_page(&self, policy: &Policy) -> Json {
        let closed = self.iter().filter(|tool| tool.is_open_to_model() && !tool.is_open_to_widgets(policy));
        let addresses = closed.filter_map(|tool| {
            let ui = object! { "resourceUri": tool.widget()?, "visibility": Json::list(["model"]) };
            Some(object! { "name": &tool.name, "title": tool.title(), "_meta": object! { "ui": ui } })
        });
        Json::list(self.for_widget(policy).items().chain(addresses))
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
            )
            .or_set("unlistedTools")),
        }
    }

    /// The launches that a user may start, as `{ type, tool }`.
    pub fn entrypoints(&self) -> Json {
        Json::list(self.iter().flat_map(|tool| {
            tool.entrypoints().iter().map(|kind| object! { "type": kind.name(), "tool": &tool.definition })
        }))
    }

    pub fn check_launch(&self, name: &str) -> Result<&Rc<Tool>, Problem> {
        Some(self.find(name)?).filter(|tool| !tool.entrypoints().is_empty()).ok_or_else(|| {
            let message = format!("The tool {} is not an entrypoint.", quote(name));
            Problem::new("tool-refused", &message, "Launch only the tools that host.entrypoints() lists.")
        })
    }
}
