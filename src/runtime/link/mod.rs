//! Who is speaking. A link belongs to one frame, and lets through only what that frame's first
//! document says. Events in, effects out.

mod io;
pub mod markup;
mod page;
mod proxy;
mod srcdoc;
pub mod wire;

pub use io::{Channel, Effect, Event, Heard, Posted, Windows};
pub use markup::Document;
pub use page::page_left;
pub use proxy::silent as proxy_silent;
pub use srcdoc::blocked_by_host_csp;

use crate::Problem;
use crate::runtime::policy::{Containment, Limits, Path};
use crate::runtime::protocol::context::Theme;
use crate::runtime::protocol::{Field, Handle, Json, shapes, words};
use std::rc::Rc;

/// A link only moves forward through these. A new document needs a new frame and a new link.
#[derive(Debug)]
enum State {
    Waiting,
    /// `proof` is the number that only the guard knows. It sends that when the user acts.
    BoundToPort {
        proof: Option<f64>,
    },
    BoundToWindow,
    Retired,
}

words! {
    /// What our own scripts in the frames post to the host's window.
    Signal {
        Port = "port",
        Reloaded = "reloaded",
        Left = "left",
        BaseBlocked = "base-blocked",
        Refused = "refused",
    }
}

shapes! {
    struct Report {
        casement: Field<Signal> = "casement",
        nonce: Field<String> = "nonce",
        proof: Field<f64> = "proof",
    }
}

#[derive(Debug)]
pub struct Link {
    containment: Rc<Containment>,
    document: Rc<Document>,
    limits: Limits,
    nonce: String,
    pub theme: Theme,
    state: State,
    loads: u32,
    proxy_has_spoken: bool,
}

impl Link {
    /// `nonce` must be one that no widget can guess.
    pub fn new(
        containment: Rc<Containment>,
        document: Rc<Document>,
        limits: Limits,
        nonce: String,
        theme: Theme,
    ) -> Self {
        let state =
            if matches!(containment.path, Path::Page(_)) { State::BoundToWindow } else { State::Waiting };
        Self { containment, document, limits, nonce, theme, state, loads: 0, proxy_has_spoken: false }
    }

    /// `windows` is asked only when it is needed, since most events come over the port.
    pub fn handle(&mut self, event: Event, windows: &dyn Fn() -> Windows) -> Vec<Effect> {
        match event {
            Event::Loaded => self.loaded(&windows()),
            Event::Found { is_in_page: true } if windows().has_moved => self.retire(Effect::Restart(None)),
            _ if matches!(self.state, State::Retired) => Vec::new(),
            Event::Found { .. } if windows().has_moved => self.retire(Heard::Detached.into()),
            Event::Found { .. } => Vec::new(),
            Event::Port(data) => self.hear_port(&data, windows),
            Event::Posted(posted) => {
                let windows = windows();
                let is_own = [&windows.holder, &windows.inner].contains(&&posted.source);
                let effects = self.hear_window(posted, &windows);
                if is_own && effects.is_empty() { vec![Heard::Noise.into()] } else { effects }
            }
            Event::FrameBlocked { origin } => self.frame_blocked(origin.as_deref(), &windows()),
        }
    }

    /// Where a message for the widget goes. Nowhere, until a document is bound and once it has gone.
    pub fn channel(&self) -> Option<Channel<'_>> {
        match self.state {
            State::BoundToPort { .. } => Some(Channel::Port),
            State::BoundToWindow => self.containment.path.origin().map(|origin| Channel::Window { origin }),
            State::Waiting | State::Retired => None,
        }
    }

    /// The likely cause of a stall, which the session cannot see.
    pub fn explain_silence(&self) -> Option<Problem> {
        match (&self.state, &self.containment.path) {
            (State::Waiting, Path::Srcdoc) if self.loads > 0 => Some(srcdoc::blocked_by_host_csp()),
            _ => None,
        }
    }

    fn loaded(&mut self, windows: &Windows) -> Vec<Effect> {
        self.loads = self.loads.saturating_add(1);
        match (&self.containment.path, self.loads) {
            _ if windows.has_moved => self.retire(Effect::Restart(None)),
            _ if matches!(self.state, State::Retired) => Vec::new(),
            (Path::Site { src, origin, .. }, 1) => vec![proxy::wrap(src, origin)],
            (Path::Sandbox { .. }, 1) | (Path::Site { .. }, 2) if !self.proxy_has_spoken => {
                vec![Heard::ProxyLoaded.into()]
            }
            (Path::Page(_), 2..) => vec![Heard::Reloaded.into()],
            _ => Vec::new(),
        }
    }

    fn hear_port(&mut self, data: &Json, windows: &dyn Fn() -> Windows) -> Vec<Effect> {
        let State::BoundToPort { proof } = self.state else { return Vec::new() };
        match data.number() {
            None => vec![Heard::from_wire(wire::read_text(data, &self.limits), false).into()],
            number if number == proof => vec![Heard::Gesture.into()],
            // The guard's last word, from `pagehide`.
            Some(_) => self.document_gone(&windows()),
        }
    }

    /// Threat: any frame can post to the host's window. So the sender must be this link's own
    /// frame, or the document directly inside it, and on the origin that it was given.
    fn hear_window(&mut self, posted: Posted, windows: &Windows) -> Vec<Effect> {
        let path = &self.containment.path;
        let is_from = |window: &Handle| window.is_some() && posted.source == *window;
        if is_from(&windows.inner) {
            let widget_origin = if let Path::Site { origin, .. } = path { origin } else { "null" };
            let can_offer = posted.origin == widget_origin && !matches!(path, Path::Page(_));
            return if can_offer { self.take_port(posted, windows) } else { Vec::new() };
        }
        let is_on_its_origin = posted.origin == path.origin().unwrap_or("null");
        match path {
            _ if !is_from(&windows.holder) => Vec::new(),
            Path::Page(_) => self.hear_page(&posted, is_on_its_origin),
            _ if !is_on_its_origin => Vec::new(),
            Path::Sandbox { .. } | Path::Site { .. } => self.hear_proxy(&posted, windows),
            Path::Srcdoc => self.hear_shell(&posted.data, windows),
        }
    }

    /// Threat: a second document has the same source and origin as the first. So a frame's first
    /// port is its only one. Cost: a widget that reloads is mounted anew.
    fn take_port(&mut self, posted: Posted, windows: &Windows) -> Vec<Effect> {
        let Report { casement, nonce, proof } = posted.data.shape();
        match self.state {
            _ if casement.given() != Some(Signal::Port) => Vec::new(),
            State::Waiting if nonce.given().as_ref() == Some(&self.nonce) && posted.port.is_some() => {
                self.state = State::BoundToPort { proof: proof.given() };
                vec![Effect::OpenPort(posted.port)]
            }
            State::Waiting => Vec::new(),
            _ => self.document_gone(windows),
        }
    }

    /// A message on a window channel, whose sender has been checked.
    fn hear_value(&self, posted: &Posted) -> Vec<Effect> {
        let Some(message) = wire::read_value(&posted.data, &self.limits) else { return Vec::new() };
        let gesture = posted.user_acted.then_some(Heard::Gesture);
        gesture.into_iter().chain([Heard::from_wire(message, true)]).map(Effect::from).collect()
    }

    /// What only the frame around the widget can see.
    fn hear_shell(&mut self, data: &Json, windows: &Windows) -> Vec<Effect> {
        match data.shape::<Report>().casement.given() {
            Some(Signal::Reloaded) => vec![Heard::Reloaded.into()],
            Some(Signal::Left) => self.document_gone(windows),
            Some(Signal::BaseBlocked) => vec![Heard::Diagnostic(srcdoc::base_blocked()).into()],
            Some(Signal::Refused) => self.retire(Heard::Fail(proxy::refused()).into()),
            Some(Signal::Port) | None => Vec::new(),
        }
    }

    fn frame_blocked(&mut self, blocked: Option<&str>, windows: &Windows) -> Vec<Effect> {
        match self.containment.path.origin() {
            Some(origin) if blocked == Some(origin) => {
                let message = format!("The host page's CSP does not let it frame {origin}.");
                let problem =
                    Problem::new("host-csp", &message, "Add that origin to the host page's frame-src.");
                self.retire(Heard::Fail(problem).into())
            }
            // The site's wrapper has stopped its proxy from navigating.
            _ if matches!(self.containment.path, Path::Site { .. }) => self.document_gone(windows),
            _ => Vec::new(),
        }
    }

    /// The host moving or removing the frame ends the document too, and is not held against it.
    fn document_gone(&mut self, windows: &Windows) -> Vec<Effect> {
        self.retire(if windows.has_moved { Heard::Detached } else { Heard::SecondDocument }.into())
    }

    fn retire(&mut self, why: Effect) -> Vec<Effect> {
        self.state = State::Retired;
        vec![Effect::ClosePort, why]
    }
}
