//! What goes into a session and what comes out.

use crate::policy::Download;
use crate::protocol::{DisplayMode, Malformed, RpcError};
use crate::{Json, Problem};

/// Names one piece of work between a session and its driver. Widgets never see it.
pub type Ticket = u32;

#[derive(Debug)]
pub enum Input {
    /// From the widget. Window messages reach whichever document is in the frame, where a port
    /// dies with its own.
    Message {
        message: Json,
        by_window: bool,
    },
    /// From the widget, but refused before it was parsed.
    Unreadable(Malformed),
    /// The outcome of an [`Effect::Serve`].
    Answer(Ticket, Result<Json, RpcError>),
    Progress(Ticket, Json),
    PartialArguments(Json),
    Arguments(Json),
    Result(Json),
    /// The launching call was cancelled, with this reason.
    Cancel(Json),
    /// The host's whole context.
    Context(Json),
    /// The room that the frame has, in CSS pixels.
    Measured {
        width: u32,
        height: u32,
    },
    SetMode(DisplayMode),
    Notify(String, Json),
    /// A notification from the server, by its method.
    ServerChanged(String),
    /// A request for the widget's own tools; it ends in [`Effect::Settled`].
    Ask(Ticket, &'static str, Json),
    /// The host started a document, by mounting, moving or waking the widget.
    Started,
    /// The host page took the frame out of its document.
    Detached,
    /// Tear the document down and keep the launch; it ends in [`Effect::Rested`].
    Rest,
    /// The frame fired `load` again, so its document may have been replaced.
    Reloaded,
    /// The widget replaced its document.
    SecondDocument,
    Fail(Problem),
    Close,
    /// The time that [`super::Session::deadline`] named has come.
    Tick,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Send(Json),
    /// Do this, then give an [`Input::Answer`].
    Serve(Ticket, Service),
    Abort(Ticket),
    Settled(Ticket, Result<Json, Problem>),
    Resize(u32),
    /// Show this mode, then give [`Input::Measured`], which tells the widget.
    Mode(DisplayMode),
    Log(Json),
    /// `{ method, params }` of a notification outside the protocol.
    Notification(Json),
    /// An update that the host accepted.
    ModelContext(Json),
    ToolsChanged,
    Diagnostic(Problem),
    Ready,
    /// Replace the frame, then give [`Input::Started`].
    Remount,
    /// Remove the frame until it is needed again.
    Rested,
    /// Remove the frame. With a problem, the widget failed.
    Closed(Option<Problem>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Tools,
    Resources,
    Templates,
    Prompts,
}

#[derive(Debug, PartialEq)]
pub enum Service {
    CallTool { name: String, params: Json },
    Read { uri: String, params: Json },
    List(Listing, Json),
    Message(Json),
    OpenLink(String),
    ModelContext(Json),
    Download(Vec<Download>),
    Sample(Json),
    Mode(DisplayMode),
    LoadState,
    SaveState(Json),
}
