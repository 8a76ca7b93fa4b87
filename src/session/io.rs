//! What goes into a session and what comes out.

use crate::Problem;
use crate::inner::link::Heard;
use crate::inner::policy::{Action, Download, Rule};
use crate::inner::protocol::context::{Dimensions, HostContext};
use crate::inner::protocol::{Change, DisplayMode, Payload, RpcError, ServerRequest};

/// Names one piece of work between a session and its driver. Widgets never see it.
pub type Ticket = u32;

#[derive(Debug)]
pub enum Input {
    Heard(Heard),
    /// The outcome of an [`Effect::Serve`].
    Answer(Ticket, Result<Payload, RpcError>),
    Progress(Ticket, Payload),
    /// Whether the work is waiting for the user, which stops its deadline.
    Hold(Ticket, bool),
    PartialArguments(Payload),
    Arguments(Payload),
    Result(Payload),
    /// The launching call was cancelled, with this reason.
    Cancel(Payload),
    /// What the widget told the model before its conversation was saved.
    SavedModelContext(Payload),
    Context(HostContext),
    /// The `sandbox` capability, for the documents from now on.
    Granted(Payload),
    /// The room that the frame has, in CSS pixels.
    Measured {
        width: u32,
        height: u32,
    },
    /// The user or the embedder chose this mode.
    SetMode(DisplayMode),
    Notify(String, Payload),
    ServerChanged(Change),
    /// A request for the widget's own tools; it ends in [`Effect::Settled`].
    Ask(Ticket, WidgetRequest, Payload),
    /// The host started a document, by mounting, moving or waking the widget.
    Started,
    /// Tear the document down and keep the launch; it ends in [`Effect::Rested`].
    Rest,
    Close,
    /// The time that [`super::Session::deadline`] named has come.
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WidgetRequest {
    ListTools,
    CallTool,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Send(Payload),
    /// Have the host do this, then give an [`Input::Answer`].
    Serve {
        ticket: Ticket,
        service: Service,
        user_acted: bool,
    },
    Abort(Ticket),
    /// A request was refused before it reached the host.
    Refused(Action, Rule),
    Settled(Ticket, Result<Payload, Problem>),
    Resize(u32),
    /// Give the frame this width, or at most that one.
    Bound(Dimensions),
    /// Show this mode, then give [`Input::Measured`], which tells the widget.
    Mode(DisplayMode),
    Log(Payload),
    /// `{ method, params }` of a notification outside the protocol.
    Notification(Payload),
    /// An update that the host accepted.
    ModelContext(Payload),
    /// The context of a widget that has closed itself. The model is still owed it.
    LastModelContext(Payload),
    ToolsChanged,
    Diagnostic(Problem),
    /// The handshake is late. The link may know why.
    Stalled,
    Ready,
    /// Replace the frame, then give [`Input::Started`].
    Remount,
    /// Remove the frame until it is needed again.
    Rested,
    /// Remove the frame. With a problem, the widget failed.
    Closed(Option<Problem>),
}

/// A request that is well formed, offered and within the widget's limits.
#[derive(Debug, PartialEq)]
pub enum Service {
    Server(ServerRequest),
    Message(Payload),
    OpenLink(String),
    ModelContext(Payload),
    Download(Vec<Download>),
    Sample(Payload),
    Mode(DisplayMode),
    Teardown,
    LoadState,
    SaveState(Payload),
}
