//! Who may have what of the server. Each rule is a plain function, and its verdict is a [`Permit`].
//!
//! Nothing outside this file can make one, and a request for the client is made of nothing else.

use super::consent::{Consent, Question};
use super::elicit::Replies;
use super::serve::declined_by_user;
use super::{Fault, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::vendors::ToolNames;
use crate::runtime::policy::{Rule, Tool, Tools, is_ui_uri};
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Callback, Json, Listing, ServerRequest, ToolCall, VendorMeta, object};
use std::rc::Rc;

/// A request that may be sent. It owns the very value that was judged.
#[derive(Clone, Debug)]
pub struct Permit {
    request: ServerRequest,
    caller: Json,
    takes_questions: bool,
    /// The answers to the call's last round of questions.
    replies: Json,
}

impl Permit {
    fn new(request: ServerRequest, caller: Json) -> Self {
        Self { request, caller, takes_questions: false, replies: Json::absent() }
    }

    /// What is sent.
    pub fn params(&self) -> Json {
        self.request.params().merged(&self.replies)
    }

    /// The server may answer with questions for the user.
    pub fn takes_questions(&self) -> bool {
        self.takes_questions
    }

    pub(super) fn taking_questions(self, takes_questions: bool) -> Self {
        Self { takes_questions, ..self }
    }

    pub(super) fn answering(self, replies: &Replies) -> Self {
        Self { replies: replies.params(), ..self }
    }

    pub fn request(&self) -> &ServerRequest {
        &self.request
    }

    /// For a call: `"model"`, or the widget.
    pub fn caller(&self) -> &Json {
        &self.caller
    }

    /// The host may list what it likes. Whoever asked gets only their part of the answer.
    pub(super) fn to_list(listing: Listing, cursor: Option<String>) -> Self {
        Self::new(ServerRequest::List { listing, cursor }, Json::absent())
    }

    /// The host may read a widget in order to show it.
    pub(super) fn to_show(uri: &str) -> Result<Self, Problem> {
        let permit = || Self::new(ServerRequest::reading(uri), Json::absent());
        is_ui_uri(uri).then(permit).ok_or_else(|| Problem::option("resourceUri", "a ui:// URI"))
    }
}

/// Who starts a call that is no widget's.
#[derive(Clone, Copy, PartialEq)]
pub enum Initiator {
    Model,
    /// The user, who may start only an entrypoint.
    User,
}

/// A call by the model or the user that may be made.
pub struct PermittedCall {
    pub tool: Rc<Tool>,
    pub(super) permit: Permit,
    pub arguments: Json,
}

pub(super) fn judge_call(
    initiator: Initiator,
    call: ToolCall,
    tools: &Tools,
) -> Result<PermittedCall, Problem> {
    let tool = match initiator {
        Initiator::Model => tools.check_model_call(&call.name),
        Initiator::User => tools.check_launch(&call.name),
    };
    Ok(PermittedCall {
        tool: tool?.clone(),
        arguments: call.arguments.clone().or(Json::object()).snapshot(),
        permit: Permit::new(ServerRequest::Call(call), "model".into()),
    })
}

/// How far a widget's request has got. The two in the middle wait for someone's answer.
pub(super) enum Review {
    Allowed(Permit, Rule),
    ByEmbedder(EmbedderCheck),
    ByUser(UserCheck),
    Refused(Fault, Rule),
}

pub(super) struct EmbedderCheck {
    pub callback: Callback,
    pub rule: Rule,
    /// What the callback is asked about.
    pub subject: Json,
    pub tool: Option<Rc<Tool>>,
    refusal: Problem,
    next: Box<Review>,
}

impl EmbedderCheck {
    pub fn answered(self, has_passed: bool) -> Review {
        match *self.next {
            _ if !has_passed => Review::Refused(self.refusal.into(), self.rule),
            Review::Allowed(permit, _) => Review::Allowed(permit, self.rule),
            next => next,
        }
    }
}

pub(super) struct UserCheck {
    pub question: Question,
    permit: Permit,
}

impl UserCheck {
    pub fn answered(self, verdict: Result<Rule, Rule>) -> Review {
        match verdict {
            Ok(rule) => Review::Allowed(self.permit, rule),
            Err(rule) => Review::Refused(declined_by_user(), rule),
        }
    }
}

/// Visibility comes first, then `allowCall`, then the user.
pub(super) fn review_call(
    mut call: ToolCall,
    widget: &WidgetProfile,
    tools: &Tools,
    consent: Option<&Consent>,
) -> Review {
    let names = match widget.policy.allow_call {
        Some(_) => widget.policy.conventions.names_of(&call.name, tools),
        None => Ok(ToolNames::only(&call.name)),
    };
    let ToolNames { for_policy, for_server } = match names {
        Ok(names) => names,
        Err(problem) => return Review::Refused(problem.into(), Rule::AllowCall),
    };
    call.name = for_server;
    let tool = match tools.check_widget_call(&call.name, &widget.policy) {
        Ok(tool) => tool,
        Err(problem) => return Review::Refused(problem.into(), Rule::Visibility),
    };
    let caller = object! { "widgetId": &widget.id, "resourceUri": &widget.uri };
    let permit = Permit::new(ServerRequest::Call(call.clone()), caller);
    let last = if consent.is_some_and(|consent| consent.covers_call(tool)) {
        Review::ByUser(UserCheck { question: Question::about_call(&call, tool), permit })
    } else {
        Review::Allowed(permit, if tool.is_some() { Rule::Visibility } else { Rule::Policy })
    };
    let Some(callback) = widget.policy.allow_call.clone() else { return last };
    let message = format!("The host refused the widget's call to {}.", quote(&for_policy));
    Review::ByEmbedder(EmbedderCheck {
        callback,
        rule: Rule::AllowCall,
        subject: call.params().with("name", for_policy.into()),
        tool: tool.cloned(),
        refusal: Problem::new("tool-refused", &message, "Have policy.allowCall return true for it."),
        next: Box::new(last),
    })
}

/// `allowRead` takes the place of the rule that only `ui://` is open.
pub(super) fn review_read(uri: String, meta: VendorMeta, widget: &WidgetProfile) -> Review {
    let (subject, is_ui) = (Json::from(&uri), is_ui_uri(&uri));
    let permit = Permit::new(ServerRequest::Read { uri, meta }, Json::absent());
    let allowed = Review::Allowed(permit, Rule::Scheme);
    let hint = match widget.policy.allow_read {
        Some(_) => "Have policy.allowRead return true for it.",
        None => "Only ui:// resources are open by default. policy.allowRead can open others.",
    };
    let refusal = Problem::new("read-refused", "The widget may not read a resource that it asked for.", hint);
    match widget.policy.allow_read.clone() {
        Some(callback) => Review::ByEmbedder(EmbedderCheck {
            callback,
            rule: Rule::AllowRead,
            subject,
            tool: widget.tool.clone(),
            refusal,
            next: Box::new(allowed),
        }),
        None if is_ui => allowed,
        None => Review::Refused(refusal.into(), Rule::Scheme),
    }
}
