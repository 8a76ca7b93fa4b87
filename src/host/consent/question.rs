use crate::inner::policy::{Approval, Tool};
use crate::inner::protocol::content::Body;
use crate::inner::protocol::{Payload, ToolCall, payload};
use std::rc::Rc;

/// What an "always" would allow.
#[derive(Clone, Debug)]
pub enum Subject {
    Grant(Box<Approval>),
    Tool(String),
    Messages,
}

pub struct Question {
    pub(super) subject: Subject,
    /// What `ask` is shown. Two questions with the same details are the same question.
    pub(super) details: Payload,
    /// What must not change for an "always" to hold.
    pub(super) identity: Payload,
}

impl Question {
    pub fn about_grant(grant: &Approval) -> Self {
        let details = payload! { "kind": "grant", "grant": grant.to_payload() };
        Self { subject: Subject::Grant(Box::new(grant.clone())), identity: details.clone(), details }
    }

    /// An unlisted tool has only its name.
    pub fn about_call(call: &ToolCall, tool: Option<&Rc<Tool>>) -> Self {
        let identity = tool.map_or_else(|| payload! { "name": &call.name }, |tool| tool.summary());
        let arguments = call.arguments.clone().or(Payload::object());
        let details =
            payload! { "kind": "call", "action": "tool", "tool": &identity, "arguments": arguments };
        Self { subject: Subject::Tool(call.name.clone()), details, identity }
    }

    pub fn about_message(message: &Payload) -> Self {
        let details =
            payload! { "kind": "call", "action": "message", "content": message.shape::<Body>().content };
        Self { subject: Subject::Messages, details, identity: "message".into() }
    }
}
