use crate::runtime::policy::{Approval, Tool};
use crate::runtime::protocol::content::Body;
use crate::runtime::protocol::{Json, ToolCall, object};
use std::rc::Rc;

/// What an "always" would allow.
#[derive(Clone, Debug)]
pub enum Subject {
    Grant(Box<Approval>),
    Tool(String),
    Messages,
}

#[derive(Clone)]
pub struct Question {
    pub(super) subject: Subject,
    /// What `ask` is shown. Two questions with the same details are the same question.
    pub(super) details: Json,
    /// What must not change for an "always" to hold.
    pub(super) identity: Json,
    /// It is about a tool that only widgets can call.
    pub(super) is_app_only: bool,
}

impl Question {
    pub fn about_grant(grant: &Approval) -> Self {
        let details = object! { "kind": "grant", "grant": Json::of(grant) };
        Self {
            subject: Subject::Grant(Box::new(grant.clone())),
            identity: details.clone(),
            details,
            is_app_only: false,
        }
    }

    /// An unlisted tool has only its name.
    pub fn about_call(call: &ToolCall, tool: Option<&Rc<Tool>>) -> Self {
        let identity = tool.map_or_else(|| object! { "name": &call.name }, |tool| tool.summary());
        let arguments = call.arguments.clone().or(Json::object());
        let is_app_only = tool.is_some_and(|tool| tool.is_app_only());
        let details = object! {
            "kind": "call",
            "action": "tool",
            "tool": &identity,
            "arguments": arguments,
            "appOnly": is_app_only.then_some(true),
        };
        Self { subject: Subject::Tool(call.name.clone()), details, identity, is_app_only }
    }

    /// The model's call of a widget's own tool. An "always" goes by `name`, which says whose tool it is.
    pub fn about_widget_tool(name: &str, tool: &Tool, arguments: &Json) -> Self {
        let details = object! { "kind": "call", "action": "tool", "caller": "model", "tool": tool.summary(), "arguments": arguments };
        Self {
            subject: Subject::Tool(name.into()),
            is_app_only: false,
            details,
            identity: tool.summary().with("name", name.into()),
        }
    }

    pub fn about_message(message: &Json) -> Self {
        let details =
            object! { "kind": "call", "action": "message", "content": message.shape::<Body>().content };
        Self { subject: Subject::Messages, details, identity: "message".into(), is_app_only: false }
    }
}
