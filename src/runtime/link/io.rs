//! What goes into a link and what comes out.

use crate::Problem;
use crate::runtime::policy::Containment;
use crate::runtime::protocol::{Handle, Json, Malformed};

/// The windows of a frame, as they are now. They are only ever compared.
#[derive(Clone, Debug, Default)]
pub struct Windows {
    /// The window that talks to the host: the wrapper, the proxy or the page.
    pub holder: Handle,
    /// The first frame inside the holder.
    pub inner: Handle,
    /// The host page has moved or removed the frame, which gives it another window.
    pub has_moved: bool,
}

/// A `message` event on the host's window.
#[derive(Clone, Debug, Default)]
pub struct Posted {
    pub source: Handle,
    pub origin: String,
    pub data: Json,
    pub port: Handle,
    /// The frame has the focus, and the browser counts the user as active.
    pub user_acted: bool,
}

#[derive(Debug)]
pub enum Event {
    Posted(Posted),
    /// The data of a message on the port.
    Port(Json),
    Loaded,
    /// The page may have moved the frame. In Firefox a removed document can go without a last
    /// word, and a frame that fails to load fires no `load`.
    Found {
        is_in_page: bool,
    },
    /// The document around the holder has enforced its `frame-src`.
    FrameBlocked {
        origin: Option<String>,
    },
}

/// What a link tells its session.
#[derive(Debug)]
pub enum Heard {
    /// Window messages reach whichever document is in the frame, where a port dies with its own.
    Message {
        message: Json,
        by_window: bool,
    },
    /// From the widget, but refused before it was read.
    Unreadable(Malformed),
    /// The frame posted something that is no message for the host. It still costs the page time.
    Noise,
    /// The user pressed a key or a pointer in the widget.
    Gesture,
    /// The widget took the focus from a field that the user was typing in, and had to give it back.
    FocusTaken,
    /// The proxy's frame has loaded something that has not spoken yet.
    ProxyLoaded,
    ProxySpoke,
    /// The frame fired `load` again, so its document may have been replaced.
    Reloaded,
    /// The widget replaced its document.
    SecondDocument,
    /// The host page took the frame out of its document.
    Detached,
    Diagnostic(Problem),
    Fail(Problem),
}

impl Heard {
    pub(super) fn from_wire(message: Result<Json, Malformed>, by_window: bool) -> Self {
        message.map_or_else(Self::Unreadable, |message| Self::Message { message, by_window })
    }
}

#[derive(Debug)]
pub enum Effect {
    Heard(Heard),
    /// Give what arrives on this port as [`Event::Port`].
    OpenPort(Handle),
    ClosePort,
    /// Post this to the holder, if it is on that origin.
    Post {
        message: Json,
        origin: String,
    },
    /// Put this policy in the empty frame, and then a frame for `src`, which becomes the holder.
    Wrap {
        policy: String,
        src: String,
    },
    /// Replace the frame and this link, and perhaps hold the widget in another way from now on.
    Restart(Option<Box<Containment>>),
}

impl From<Heard> for Effect {
    fn from(heard: Heard) -> Self {
        Self::Heard(heard)
    }
}

#[derive(Debug, PartialEq)]
pub enum Channel<'a> {
    /// As JSON text.
    Port,
    /// As a value, to the holder, if it is on that origin.
    Window { origin: &'a str },
}
