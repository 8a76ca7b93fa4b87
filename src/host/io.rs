//! What goes into a host and what comes out.

use super::{Admitted, Fault, Gate, Guest, Id, Launch, Plan};
use crate::inner::link::Document;
use crate::inner::policy::{Action, Approval, Rule};
use crate::inner::protocol::{Answer, Callback, Change, Payload, RpcError, ServerRequest};
use crate::inner::session::Service;
use std::rc::Rc;

pub enum Input {
    /// Starts a job. It ends in exactly one [`Effect::Done`].
    Start(Id, Request),
    Cancel(Id),
    /// The outcome of an [`Effect::Run`].
    Answer(Id, Answer),
    /// A step of a client's errand.
    Progress(Id, Payload),
    /// A notification from the server, with the URI that it names.
    Changed(Change, Option<String>),
    /// Forget one resource, or all of them and the tool list.
    Forget(Option<String>),
    /// A session refused a request, which the audit must show.
    Refused(Rc<Guest>, Action, Rule),
    /// A request that [`super::Host::admit`] let in has ended.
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
    Admit(Gate, Payload),
    Call {
        admitted: Rc<Admitted>,
        wait_ms: Option<u32>,
        wants_progress: bool,
    },
    Prefetch(String),
    /// Decides how a widget is shown.
    Plan(Box<Launch>),
    /// A request from a widget in this page.
    Serve {
        guest: Rc<Guest>,
        service: Service,
        user_acted: bool,
    },
    /// The JSON text of a request to the server's route.
    Route(Payload),
    Consents,
    /// One stored answer, or all of them.
    Revoke(Option<String>),
}

pub enum Outcome {
    Value(Payload),
    Admitted(Rc<Admitted>),
    /// A document that will take the srcdoc path.
    Document(Option<Rc<Document>>),
    Plan(Box<Plan>),
    /// What open widgets must lose. `None` means all that the user has granted.
    Revoked(Option<Approval>),
}

impl Outcome {
    /// The end of a [`Request::Serve`], as a session takes it.
    pub fn for_session(outcome: Result<Self, Fault>) -> Result<Payload, RpcError> {
        match outcome {
            Ok(Self::Value(value)) => Ok(value),
            Ok(_) => Ok(Payload::absent()),
            Err(fault) => Err(fault.reply.clone()),
        }
    }
}

pub enum Effect {
    /// Do this for the job, then give an [`Input::Answer`].
    Run {
        job: Id,
        id: Id,
        errand: Errand,
    },
    /// Nobody waits for this errand any more.
    Abort(Id),
    Progress(Id, Payload),
    /// Whether the job is waiting for the user.
    Hold(Id, bool),
    Diagnostic(Id, Fault),
    /// A record for `onAudit`, without its time.
    Audit(Payload),
    Done(Id, Result<Outcome, Fault>),
}

/// Everything that a host can have done. None of it needs a further check.
#[derive(Debug)]
pub enum Errand {
    Client(ServerRequest, ClientOptions),
    /// Call the embedder's code, and wait for what it returns.
    Embedder(Callback, Vec<Argument>),
    /// Answer with a list of what the callback returns for each item.
    Map(Callback, Payload),
    /// Answer with this text's SHA-256, in hexadecimal.
    Digest(Payload),
    /// Answer with the UTF-8 text in this base64.
    DecodeBlob(Payload),
    /// Answer with a `File` of this resource's contents.
    MakeFile {
        name: String,
        content: Payload,
    },
    /// Answer with whether the user agrees, asked outside the widget's frame.
    Confirm(Confirmation),
    OpenTab(String),
    SaveFile(Payload),
}

#[derive(Debug)]
pub enum Argument {
    Value(Payload),
    /// The object that stands for the job's widget.
    Widget,
    /// This object, with a `signal` that aborts with the errand.
    WithSignal(Payload),
}

#[derive(Debug)]
pub enum Confirmation {
    Open(String),
    Save(Payload),
}

#[derive(Debug, Default)]
pub struct ClientOptions {
    pub caller: Payload,
    pub timeout_ms: u32,
    pub wants_progress: bool,
    /// Casement keeps the answer itself, so the client must not answer from a cache of its own.
    pub is_fresh: bool,
}
