//! What goes into a session and what comes out.

use super::{PageNews, Status};
use crate::Problem;
use crate::runtime::link::Heard;
use crate::runtime::policy::{Action, Containment, Download, Rule};
use crate::runtime::protocol::context::{Dimensions, HostContext};
use crate::runtime::protocol::{Change, DisplayMode, Json, RpcError, ServerRequest};
use std::rc::Rc;

/// Names one piece of work between a session and its driver. Widgets never see it.
pub type Ticket = u32;

#[derive(Debug)]
pub enum Input {
    Heard(Heard),
    /// The outcome of an [`Effect::Serve`].
    Answer(Ticket, Result<Json, RpcError>),
    Progress(Ticket, Json),
    /// Whether the work is waiting for the user, which stops its deadline.
    Hold(Ticket, bool),
    PartialArguments(Json),
    Arguments(Json),
    Result(Json),
    /// The call of a widget that was held is cleared.
    Release,
    /// The arguments and the result that follow are those of another call.
    NextCall {
        is_restored: bool,
    },
    /// The launching call was cancelled, with this reason.
    Cancel(Json),
    /// What the widget told the model before its conversation was saved.
    SavedModelContext(Json),
    Context(HostContext),
    /// How the documents from now on are held.
    Granted(Rc<Containment>),
    /// The room that the frame has, in CSS pixels.
    Measured {
        width: u32,
        height: u32,
    },
    /// The user or the embedder chose this mode.
    SetMode(DisplayMode),
    /// Whether it is shown in a panel of the embedder's.
    Present(bool),
    Notify(String, Json),
    ServerChanged(Change),
    /// A request for the widget's own tools; it ends in [`Effect::Settled`].
    Ask(Ticket, WidgetRequest, Json),
    /// Nobody waits for that request any more.
    Withdraw(Ticket),
    Page(PageNews),
    /// The user or the embedder wants a new document.
    Retry,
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
    /// These two wait for a widget that is starting or resting.
    ListForModel,
    CallForModel,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Send(Json),
    /// Have the host do this, then give an [`Input::Answer`].
    Serve {
        ticket: Ticket,
        service: Service,
        user_acted: bool,
    },
    Abort(Ticket),
    /// A request was refused before it reached the host.
    Refused(Action, Rule),
    Settled(Ticket, Result<Json, Problem>),
    Resize(u32),
    /// Give the frame this width, or at most that one.
    Bound(Dimensions),
    /// Show this mode, then give [`Input::Measured`], which tells the widget.
    Mode(DisplayMode),
    Log(Json),
    /// `{ method, params }` of a notification outside the protocol.
    Notification(Json),
    /// An update that the host accepted.
    ModelContext(Json),

    ToolsChanged,
    Diagnostic(Problem),
    /// The handshake is late. The link may know why.
    Stalled,
    Ready,
    Status(Status),
    /// Remove the frame. An [`Effect::Remount`] follows.
    Unload,
    /// Give every widget of the page [`PageNews::Freed`].
    Freed,
    /// Show the text of this result until the page has been printed.
    PrintInstead(Json),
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
    Message(Json),
    OpenLink(String),
    ModelContext(Json),
    Download(Vec<Download>),
    Sample(Json),
    Mode(DisplayMode),
    Teardown,
    LoadState,
    SaveState(Json),
}
