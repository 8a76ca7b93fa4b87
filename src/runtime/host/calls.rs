//! Tool calls by the model or the user.

use super::audit::{Record, verdict};
use super::elicit::Asker;
use super::permit::judge_call;
use super::widget_tools::explain_unknown;
use super::{Fault, Initiator, Job, PermittedCall, Settings};
use crate::Problem;
use crate::runtime::policy::{Action, Rule, Tool, is_ui_uri};
use crate::runtime::problem::quote;
use crate::runtime::protocol::content::{Block, Body, for_model};
use crate::runtime::protocol::declarations::{Meta, ResourceItem};
use crate::runtime::protocol::{Json, ToolCall, object, words};

words! {
    /// How much of a result the model gets, where the embedder overrules what its tool declares.
    ModelResult {
        Whole = "whole",
        Content = "content",
    }
}

fn embeds_widget(block: &Json) -> bool {
    block.shape::<Block>().resource.shape::<ResourceItem>().uri.given().is_some_and(|uri| is_ui_uri(&uri))
}

/// A widget's HTML is for the user, and would fill the model's context, whether or not it is shown.
pub(super) fn without_widgets(result: Json) -> Json {
    let content = result.shape::<Body>().content;
    if !content.is_array() {
        return result;
    }
    result.with("content", Json::list(content.items().filter(|block| !embeds_widget(block))))
}

impl Settings {
    fn shows_embedded(&self) -> bool {
        self.dialects.iter().any(|dialect| dialect.shows_embedded)
    }

    /// The content item to show for a result. A widget that the tool declares wins over it.
    pub fn embedded_widget(&self, tool: Option<&Tool>, result: &Json) -> Json {
        if !self.shows_embedded() || tool.is_some_and(|tool| !matches!(tool.resource_uri(), Ok(None))) {
            return Json::absent();
        }
        let block = result.shape::<Body>().content.items().find(embeds_widget);
        block.map(|block| block.shape::<Block>().resource).into()
    }

    /// MCP Apps tells servers that a widget's `structuredContent` stays out of the model's context, so
    /// it is withheld, also for a `tool` that is not known. It never is where the model would get nothing.
    pub fn model_result(&self, tool: Option<&Tool>, result: &Json, is_shown: bool) -> Json {
        let seen = without_widgets(for_model(result));
        let content = seen.shape::<Body>().content;
        if content.length() == 0 {
            return seen;
        }
        match self.model_result {
            None if tool.is_none_or(Tool::keeps_data_for_widget) => {
                seen.with("structuredContent", Json::absent())
            }
            Some(ModelResult::Content) if is_shown || tool.is_none_or(Tool::keeps_data_for_widget) => {
                let note = object! { "type": "text", "text": "[The user sees this result in an interactive widget.]" };
                let content = Json::list(content.items().chain(is_shown.then_some(note)));
                seen.with("structuredContent", Json::absent()).with("content", content)
            }
            _ => seen,
        }
    }
}

/// Whether a call's widget stays, and so shows the user its result. `None` is a call that failed.
pub fn keeps_widget(result: Option<&Json>, keeps_on_error: bool) -> bool {
    keeps_on_error || result.is_some_and(|result| result.shape::<Body>().is_error.given() != Some(true))
}

pub fn read_call(call: &Json) -> Result<ToolCall, Problem> {
    ToolCall::read(&call.snapshot_object("call")?.without_nulls())
        .map_err(|_| Problem::option("call", "{ name, arguments? }: a string and an object"))
}

impl Job {
    /// Judges a call by the model or the user.
    pub async fn judge(&self, initiator: Initiator, call: ToolCall) -> Result<PermittedCall, Fault> {
        let tools = self.tools_with(&call.name).await?;
        let name = call.name.clone();
        let permitted = judge_call(initiator, call, &tools)
            .map_err(|problem| explain_unknown(&name, problem, self.settings()));
        let record = Record::new(Action::Call, verdict(permitted.is_ok(), Rule::Visibility));
        self.host
            .audit(None, record.by(if initiator == Initiator::Model { "model" } else { "user" }).tool(&name));
        Ok(permitted?)
    }

    /// `relay` is an object if the call's questions go to a page, with any answers from there.
    pub async fn call(&self, call: &PermittedCall, wait_ms: Option<u32>, relay: Json) -> Result<Json, Fault> {
        let (permit, tool) = (call.permit.clone(), &call.tool);
        let asker = Asker { widget: None, name: &tool.name, relay };
        let (wait_ms, wants_progress) = (wait_ms.or(self.wait_ms), self.on_progress.is_some());
        let result = self.call_tool(permit, asker, wait_ms, wants_progress, "The tool call").await?;
        if !result.is_object() || !result.encoded().is_string() {
            let message = "The tool's result is not a JSON object.";
            return Err(Problem::new("client-failed", message, "Correct the client's callTool.").into());
        }
        let is_shown = self.settings().embedded_widget(Some(tool), &result).is_some();
        if let Some(problem) = undeclared_widget(tool, &result).filter(|_| !is_shown) {
            self.report(&problem.into());
        }
        Ok(result)
    }
}

/// Explains why a result that seems to carry a widget shows none.
pub(super) fn undeclared_widget(tool: &Tool, result: &Json) -> Option<Problem> {
    let (what, hint) = match tool.resource_uri() {
        Ok(None) if Meta::of(result).resource_uri().is_some() => {
            ("names a widget", "The server must set _meta.ui.resourceUri on the tool, not on its result.")
        }
        Ok(None) if result.shape::<Body>().content.items().any(|block| embeds_widget(&block)) => (
            "embeds a ui:// resource",
            "That is the older mcp-ui form. Add mcpUi from casement/dialects to dialects.",
        ),
        _ => return None,
    };
    let message = format!("The tool {} declares no widget, though its result {what}.", quote(&tool.name));
    Some(Problem::new("widget-undeclared", &message, hint).about_tool(&tool.name))
}
