//! `policy.needsApproval`. An approval is a question that the host asks before the call leaves, so it
//! takes the same way to the user as a tool's own, whether the model or a widget calls.

use super::Asker;
use crate::Problem;
use crate::runtime::host::{Fault, Job};
use crate::runtime::protocol::{Json, ToolCall, object};

pub(super) fn declined() -> Problem {
    Problem::new(
        "tool-refused",
        "The user did not allow this call, so it did not run.",
        "Nothing needs to change.",
    )
}

impl Job {
    /// For a loop that asks the user in its own way.
    pub async fn model_needs_approval(&self, call: ToolCall) -> Result<bool, Fault> {
        // The check gets the tool's definition.
        self.tools().await?;
        let asker = Asker { widget: None, name: &call.name, relay: Json::absent() };
        Ok(self.needs_approval(&call.params(), &asker).await)
    }

    /// A check that throws or hangs has the user asked.
    pub(super) async fn needs_approval(&self, params: &Json, asker: &Asker<'_>) -> bool {
        let policy = asker.widget.map(|widget| &widget.policy).or(self.settings().fixed_policy());
        let Some(check) = policy.and_then(|policy| policy.needs_approval.as_ref()) else { return false };
        let context = self
            .context(asker)
            .with("caller", if asker.widget.is_some() { "widget" } else { "model" }.into());
        match self
            .consult(check, vec![params.only(&["name", "arguments"]).snapshot().into()], Some(context))
            .await
        {
            Ok(answer) => answer.json().is_truthy(),
            Err(failure) => {
                let problem = Problem::new(
                    "handler-failed",
                    "needsApproval threw, so the user is asked.",
                    "Catch the error there.",
                );
                self.report(&Fault::of_embedder(failure, "needsApproval", problem));
                true
            }
        }
    }
}

/// As a server would ask it. The message is the arguments, and the form knows the schema's mark.
pub(super) fn question_about(params: &Json) -> Json {
    let (name, arguments) = (params.entry("name"), params.entry("arguments").or(Json::object()));
    let message = Json::concat(&[
        &"Allow ".into(),
        &name.encoded(),
        &" to run with these arguments?\n".into(),
        &arguments.encoded(),
    ]);
    let schema = object! { "type": "object", "properties": object! {}, "casement/approval": true };
    let question = object! { "method": "elicitation/create", "params": object! { "message": message, "requestedSchema": schema } };
    object! { "inputRequests": object! { "approval": question } }
}
