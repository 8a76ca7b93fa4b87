//! The tools that open widgets offer to the model.
//!
//! Widgets of one resource are a group. The model gets one copy of a group's tools, under names
//! that come from the resource's URI, and so are the same after a reload.

use super::audit::Record;
use super::calls::without_widgets;
use super::consent::Question;
use super::{Fault, Job, Settings, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::{Action, Rule, Tool, Tools};
use crate::runtime::problem::{clip, quote};
use crate::runtime::protocol::content::for_model;
use crate::runtime::protocol::declarations::ToolDefinition;
use crate::runtime::protocol::{Json, ToolCall, object, shapes};
use sha2::{Digest, Sha256};
use std::rc::Rc;

const PREFIX: &str = "widget_";
/// The most that every provider takes.
const LONGEST_NAME: usize = 64;
const MOST_GROUPS: usize = 16;
const MOST_DEFINITION_BYTES: u32 = 32_768;
/// The argument that chooses among the widgets of a group.
const CHOICE: &str = "_widget";

/// A widget that is in the page.
#[derive(Clone)]
pub struct OpenWidget {
    pub profile: Rc<WidgetProfile>,
    pub key: Option<String>,
    /// It is in a panel, fullscreen or pip.
    pub is_raised: bool,
    /// No call of the model's has reached its document.
    pub is_fresh: bool,
}

#[derive(Clone)]
pub struct WidgetGroup {
    prefix: String,
    /// The start of `prefix`. Stored consents name a tool by it.
    short_prefix: String,
    /// What the model calls each member, the oldest first.
    labels: Vec<String>,
    members: Vec<OpenWidget>,
    /// The one that is meant unless the model says otherwise: the one on show, or else the latest.
    pub lead: OpenWidget,
}

/// A call of a widget's tool that may be made. It owns the very value that was judged.
pub struct WidgetPermit(Json);

impl WidgetPermit {
    pub fn params(self) -> Json {
        self.0
    }

    /// What the model sees of the widget's answer.
    pub fn model_result(result: &Json) -> Json {
        without_widgets(for_model(result))
    }
}

shapes! {
    struct Members {
        _widget: Json = "_widget",
        properties: Json = "properties",
    }
}

/// FNV-1a. Anyone can force a clash, so it only tells one server's own names apart.
fn short_hash(text: &str) -> String {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (0..8).filter_map(|digit| char::from_digit(hash >> (4 * digit) & 15, 16)).collect()
}

/// Threat: a server picks a URI that gives its widget's tools the names of another server's, and so
/// gets their arguments. It would have to match 64 bits of SHA-256. Cost: less room for a tool's own name.
fn unforgeable_hash(server: &str, uri: &str) -> String {
    let hash = Sha256::new().chain_update(Sha256::digest(server)).chain_update(uri).finalize();
    hash.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// A name that providers take. One that had to be altered ends in a hash.
fn fitted_name(prefix: &str, own: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let room = LONGEST_NAME.saturating_sub(prefix.len());
    if own.len() <= room && own.chars().all(is_plain) {
        return format!("{prefix}{own}");
    }
    let start: String = own.chars().filter(|c| is_plain(*c)).take(room.saturating_sub(9)).collect();
    format!("{prefix}{start}_{}", short_hash(own))
}

impl Settings {
    /// `open` is in the order of mounting, and so is what this gives.
    pub fn groups(&self, open: Vec<OpenWidget>) -> Vec<WidgetGroup> {
        let server = self.server.as_ref().map_or("", |server| &server.id);
        let mut groups: Vec<WidgetGroup> = Vec::new();
        for widget in open.into_iter().filter(|_| self.serves_widget_tools) {
            let uri = widget.profile.uri.split(['?', '#']).next().unwrap_or_default();
            let short_prefix = format!("{PREFIX}{}_", short_hash(&format!("{server} {uri}")));
            let prefix = format!("{short_prefix}{}_", unforgeable_hash(server, uri));
            let mut group = match groups.iter().position(|group| group.prefix == prefix) {
                Some(place) => groups.remove(place),
                None => WidgetGroup {
                    prefix,
                    short_prefix,
                    labels: Vec::new(),
                    members: Vec::new(),
                    lead: widget.clone(),
                },
            };
            if widget.is_raised || !group.lead.is_raised {
                group.lead = widget.clone();
            }
            let key = widget.key.clone().filter(|key| key.len() <= 128 && !group.labels.contains(key));
            group.labels.push(key.unwrap_or_else(|| widget.profile.id.clone()));
            group.members.push(widget);
            groups.push(group);
        }
        groups.split_off(groups.len().saturating_sub(MOST_GROUPS))
    }
}

impl WidgetGroup {
    /// The group that a call names, led by the widget that it is for.
    pub fn named_by(call: &ToolCall, groups: Vec<Self>) -> Option<Result<Self, Problem>> {
        let mut group = groups.into_iter().find(|group| call.name.starts_with(&group.prefix))?;
        if let Some(label) = call.arguments.shape::<Members>()._widget.text() {
            match group.labels.iter().zip(&group.members).find(|(known, _)| **known == label) {
                Some((_, member)) => group.lead = member.clone(),
                None => return Some(Err(unknown_choice(&label))),
            }
        }
        Some(Ok(group))
    }

    fn name_of(&self, tool: &Tool) -> String {
        fitted_name(&self.prefix, &tool.name)
    }

    /// What the model gets of the lead's list. `taken` are the server's own tools, which keep their names.
    pub fn for_model(&self, listed: &Json, settings: &Settings, taken: &Json) -> Vec<Json> {
        let (taken, mut offered) = (Tools::read(taken), Vec::new());
        for tool in Tools::read(listed).iter().filter(|tool| is_offered(tool)) {
            let name = self.name_of(tool);
            if taken.find(&name).is_err() {
                offered.push(self.define(tool, name, settings));
            }
        }
        offered
    }

    fn define(&self, tool: &Tool, name: String, settings: &Settings) -> Json {
        let OpenWidget { profile, key, is_fresh, .. } = &self.lead;
        let ToolDefinition { description, input_schema, .. } = tool.definition.shape();
        let server = settings.server.as_ref().map(|server| format!(" of {}", quote(&server.name)));
        // It stays the same whether the widget is fresh or not, since providers bind reasoning to the tools.
        let caution = " If it has started anew it may have lost what earlier calls changed, so read its state when in doubt.";
        let description = format!(
            "A tool of the widget {}{}, which the user has open.{} {}",
            quote(&profile.title),
            server.unwrap_or_default(),
            caution,
            description.text().unwrap_or_default(),
        );
        let mut schema = input_schema.with("type", "object".into());
        if self.members.len() > 1 {
            let choice = object! {
                "type": "string",
                "enum": Json::list(self.labels.iter().skip(self.labels.len().saturating_sub(32))),
                "description": "Which of these widgets, the oldest first. Leave it out for the one on show, or else the latest.",
            };
            schema = schema.with("properties", schema.shape::<Members>().properties.with(CHOICE, choice));
        }
        let widget = object! {
            "id": &profile.id,
            "key": key.as_ref(),
            "tool": profile.tool.as_ref().map(|tool| &tool.name),
            "title": clip(&profile.title, 120),
            "name": &tool.name,
            "fresh": *is_fresh,
        };
        let own =
            object! { "name": name, "description": description, "inputSchema": schema, "widget": widget };
        tool.definition.only(&["title", "outputSchema", "annotations"]).merged(&own)
    }
}

fn is_offered(tool: &Tool) -> bool {
    tool.is_open_to_model() && tool.definition.fits(MOST_DEFINITION_BYTES)
}

fn not_offered(name: &str) -> Problem {
    let message = format!("No open widget offers the tool {}. Its widget may have been closed.", quote(name));
    Problem::new("tool-unknown", &message, "Call the tool that opens the widget, then list the tools again.")
}

fn unknown_choice(label: &str) -> Problem {
    let message = format!("No open widget with this tool has the key {}.", quote(label));
    Problem::new("tool-unknown", &message, "Leave _widget out, or give a value that the tool's schema lists.")
}

/// The error for a name that the server does not list.
pub(super) fn explain_unknown(name: &str, problem: Problem, settings: &Settings) -> Problem {
    let was_widgets =
        settings.serves_widget_tools && problem.code == "tool-unknown" && name.starts_with(PREFIX);
    if was_widgets { not_offered(name) } else { problem }
}

impl Job {
    /// Judges the model's call against what its widget has `listed`. `None` where the server has a tool
    /// of that name, whose call it then is.
    pub async fn judge_widget_call(
        &self,
        call: &ToolCall,
        group: &WidgetGroup,
        listed: &Json,
    ) -> Result<Option<WidgetPermit>, Fault> {
        if self.tools().await.is_ok_and(|tools| tools.find(&call.name).is_ok()) {
            return Ok(None);
        }
        let (profile, tools) = (&group.lead.profile, Tools::read(listed));
        let record =
            |verdict| self.audit(profile, Record::new(Action::Call, verdict).by("model").tool(&call.name));
        let Some(tool) = tools.iter().find(|tool| is_offered(tool) && group.name_of(tool) == call.name)
        else {
            record(Err(Rule::Visibility));
            return Err(not_offered(&call.name).into());
        };
        let arguments = call.arguments.with(CHOICE, Json::absent());
        let mut verdict = Ok(Rule::Visibility);
        if self.settings().consent.as_ref().is_some_and(|consent| consent.covers_call(Some(tool))) {
            let name = fitted_name(&group.short_prefix, &tool.name);
            verdict = self.put_to_user(profile, &Question::about_widget_tool(&name, tool, &arguments)).await;
        }
        record(verdict);
        let declined =
            |_| Problem::new("tool-refused", "The user declined this call.", "Nothing needs to change.");
        verdict.map_err(declined)?;
        Ok(Some(WidgetPermit(object! { "name": &tool.name, "arguments": arguments })))
    }
}
