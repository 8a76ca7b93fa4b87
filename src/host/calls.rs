//! Tool calls by the model or the user.

use super::audit::{Record, verdict};
use super::jobs::Job;
use super::{ClientOptions, Errand, Fault, Settings};
use crate::Problem;
use crate::inner::policy::{Action, Limits, Rule, Tool, is_ui_uri};
use crate::inner::problem::quote;
use crate::inner::protocol::content::{Block, Body, for_model};
use crate::inner::protocol::declarations::{Meta, ResourceItem, ToolUi};
use crate::inner::protocol::{Payload, ServerRequest, ToolCall, payload, words};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    Model,
    /// The user starts an entrypoint.
    Entrypoint,
}

/// A call that has passed its gate. Only [`Job::admit`] makes one.
pub struct Admitted {
    pub tool: Rc<Tool>,
    call: ToolCall,
}

impl Admitted {
    pub fn arguments(&self) -> Payload {
        self.call.arguments.clone().or(Payload::object()).snapshot()
    }
}

words! {
    /// How much of a result the model gets.
    #[derive(Default)]
    ModelResult {
        #[default]
        Whole = "whole",
        Content = "content",
    }
}

fn embeds_widget(block: &Payload) -> bool {
    block.shape::<Block>().resource.shape::<ResourceItem>().uri.given().is_some_and(|uri| is_ui_uri(&uri))
}

impl Settings {
    fn shows_embedded(&self) -> bool {
        self.dialects.iter().any(|dialect| dialect.shows_embedded)
    }

    /// The content item to show for a result. A widget that the tool declares wins over it.
    pub fn embedded_widget(&self, tool: Option<&Tool>, result: &Payload) -> Payload {
        if !self.shows_embedded() || tool.is_some_and(|tool| !matches!(tool.resource_uri(), Ok(None))) {
            return Payload::absent();
        }
        let block = result.shape::<Body>().content.items().find(embeds_widget);
        block.map(|block| block.shape::<Block>().resource).into()
    }

    pub fn model_result(&self, result: &Payload, is_shown: bool) -> Payload {
        let mut whole = for_model(result);
        let mut content = whole.shape::<Body>().content;
        if self.shows_embedded() && content.is_array() {
            // The HTML is for the user, and would fill the model's context.
            content = Payload::list(content.items().filter(|block| !embeds_widget(block)));
            whole = whole.set("content", content.clone());
        }
        if self.model_result == ModelResult::Whole || !is_shown || content.items().next().is_none() {
            return whole;
        }
        let note =
            payload! { "type": "text", "text": "[The user sees this result in an interactive widget.]" };
        whole.set("structuredContent", Payload::absent()).set("content", content.push(note))
    }
}

impl Job {
    pub(super) async fn admit(&self, gate: Gate, params: Payload) -> Result<Admitted, Fault> {
        let call = ToolCall::read(&params.without_nulls())
            .map_err(|_| Problem::option("call", "{ name, arguments? }: a string and an object"))?;
        let tools = self.tools().await?;
        let (tool, caller) = match gate {
            Gate::Model => (tools.check_model_call(&call.name), "model"),
            Gate::Entrypoint => (tools.check_launch(&call.name), "user"),
        };
        let record = Record::new(Action::Call, verdict(tool.is_ok(), Rule::Visibility));
        self.shared.audit(None, record.by(caller).tool(&call.name));
        Ok(Admitted { tool: tool?.clone(), call })
    }

    pub(super) async fn call_as_model(
        &self,
        admitted: &Admitted,
        wait_ms: Option<u32>,
        wants_progress: bool,
    ) -> Result<Payload, Fault> {
        let wait_ms = wait_ms.unwrap_or(self.settings().limits.call_ms);
        let timeout_ms = Limits::client_timeout(wait_ms);
        let options = ClientOptions { caller: "model".into(), timeout_ms, wants_progress, is_fresh: false };
        let errand = Errand::Client(ServerRequest::Call(admitted.call.clone()), options);
        let result = self.run_within(Some(wait_ms), errand).await;
        let result = result.map_err(|failure| Fault::of_client(failure, "The tool call"))?;
        if !result.is_object() || !result.encoded().is_string() {
            let message = "The tool's result is not a JSON object.";
            return Err(Problem::new("client-failed", message, "Correct the client's callTool.").into());
        }
        let is_shown = self.settings().embedded_widget(Some(&admitted.tool), &result).is_some();
        if let Some(problem) = undeclared_widget(&admitted.tool, &result).filter(|_| !is_shown) {
            self.report(&problem.into());
        }
        Ok(result)
    }
}

/// Explains why a result that seems to carry a widget shows none.
pub(super) fn undeclared_widget(tool: &Tool, result: &Payload) -> Option<Problem> {
    let meta = Meta::of(result);
    let (what, hint) = match tool.resource_uri() {
        Ok(None) if meta.ui.shape::<ToolUi>().resource_uri.or(meta.flat_resource_uri).is_some() => {
            ("names a widget", "The server must set _meta.ui.resourceUri on the tool, not on its result.")
        }
        Ok(None) if result.shape::<Body>().content.items().any(|block| embeds_widget(&block)) => (
            "embeds a ui:// resource",
            "That is the older mcp-ui form. Add mcpUi from casement/dialects to dialects.",
        ),
        _ => return None,
    };
    let message = format!("The tool {} declares no widget, though its result {what}.", quote(&tool.name));
    Some(Problem::new("widget-undeclared", &message, hint))
}
