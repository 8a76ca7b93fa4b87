//! What goes into a host and what comes out.

use super::{
    Fault, Id, Initiator, Launch, Permit, PermittedCall, Plan, WidgetCall, WidgetPermit, WidgetProfile,
};
use crate::runtime::link::Document;
use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{Answer, Callback, Change, Handle, Json, RpcError, ToolCall};
use crate::runtime::session::Service;
use std::rc::Rc;

pub enum Input {
    /// Starts a job. It ends in exactly one [`Effect::Done`].
    Start(Id, Request),
    Cancel(Id),
    /// The outcome of an [`Effect::Run`].
    Answer(Id, Answer),
    /// A step of a client's operation.
    Progress(Id, Json),
    /// A notification from the server, with the URI that it names.
    Changed(Change, Option<String>),
    /// Forget one resource, or all of them and the tool list.
    Forget(Option<String>),
    /// A session refused a request, which the audit must show.
    Refused(Rc<WidgetProfile>, Action, Rule),
    /// A request that [`super::Host::accept`] let in has ended.
    Release,
    /// The time that [`super::Host::deadline`] named has come.
    Tick,
    Close,
}

#[derive(Clone, Copy)]
pub enum ToolList {
    All,
    ForModel,
    Entrypoints,
}

pub enum Request {
    Tools(ToolList),
    /// Judges a call by the model or the user.
    Judge(Initiator, ToolCall),
    Call {
        call: Rc<PermittedCall>,
        wait_ms: Option<u32>,
        wants_progress: bool,
        /// An object if the call's questions go to a page, with any answers from there.
        relay: Json,
    },
    /// A sealed round of one of the model's calls on the server.
    Elicit {
        asked: Json,
        tool: String,
        container: Handle,
    },
    /// Judges the model's call of a widget's own tool.
    JudgeForWidget(Box<WidgetCall>),
    Prefetch(String),
    /// Decides how a widget is shown.
    Plan(Box<Launch>),
    /// A request from a widget in this page.
    Serve {
        profile: Rc<WidgetProfile>,
        service: Service,
        user_acted: bool,
    },
    /// The JSON text of a request to the server's route.
    Route(Json),
    Consents,
    /// One stored answer, or all of them.
    Revoke(Option<String>),
}

pub enum Outcome {
    Value(Json),
    Permitted(Rc<PermittedCall>),
    /// `None` where the call is the server's after all.
    ForWidget(Option<WidgetPermit>),
    /// A document that will take the srcdoc path.
    Document(Option<Rc<Document>>),
    Plan(Box<Plan>),
}

impl Outcome {
    /// The end of a [`Request::Serve`], as a session takes it.
    pub fn for_session(outcome: Result<Self, Fault>) -> Result<Json, RpcError> {
        match outcome {
            Ok(Self::Value(value)) => Ok(value),
            Ok(_) => Ok(Json::absent()),
            Err(fault) => Err(fault.reply.clone()),
        }
    }
}

pub enum Effect {
    /// Do this for the job, then give an [`Input::Answer`].
    Run {
        job: Id,
        id: Id,
        operation: Operation,
    },
    /// Nobody waits for this operation any more.
    Abort(Id),
    /// Call this function, which gives up a lock or a server's open question.
    Unlock(Handle),
    Progress(Id, Json),
    /// Whether the job is waiting for the user.
    Hold(Id, bool),
    Diagnostic(Id, Fault),
    /// A record for `onAudit`, without its time.
    Audit(Json),
    Done(Id, Result<Outcome, Fault>),
}

/// Everything that a host can have done. None of it needs a further check.
#[derive(Debug)]
pub enum Operation {
    Client {
        permit: Permit,
        wants_progress: bool,
    },
    /// Call the embedder's code, and wait for what it returns.
    Embedder(Callback, Vec<Argument>),
    /// Answer with a list of what the callback returns for each item.
    Map(Callback, Json),
    /// Answer with this text's SHA-256, in hexadecimal.
    Digest(Json),
    /// Answer with the UTF-8 text in this base64.
    DecodeBlob(Json),
    /// Answer with a `File` of this resource's contents.
    MakeFile {
        name: String,
        content: Json,
    },
    /// Answer with whether the user agrees, asked outside the widget's frame.
    /// It takes no "yes" for the first `deaf_ms`.
    Confirm {
        confirmation: Confirmation,
        deaf_ms: u32,
    },
    OpenTab(String),
    SaveFile(Handle),
    /// Answer once no other tab holds the lock of this name, with what [`Effect::Unlock`] takes.
    Lock(String),
}

#[derive(Debug)]
pub enum Argument {
    Value(Handle),
    /// The object that stands for the job's widget.
    Widget,
    /// This object, with a `signal` that aborts with the operation.
    WithSignal(Json),
    /// The same, with the job's `widget` too.
    WithWidget(Json),
}

#[derive(Debug)]
pub enum Confirmation {
    Open(String),
    Save(Handle),
}
