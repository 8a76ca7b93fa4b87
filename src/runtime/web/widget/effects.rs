//! Carries out a session's effects.

use super::{Widget, take};
use crate::Problem;
use crate::runtime::host::Labels;
use crate::runtime::protocol::rpc::{Envelope, failure};
use crate::runtime::protocol::{Callback, DisplayMode, Handle, Json, RpcError, object};
use crate::runtime::session::{Effect, Status};
use crate::runtime::web::error::Error;
use crate::runtime::web::{dom, js};

impl Widget {
    pub(super) fn carry_out(&self, effect: Effect) {
        let connection = &self.0.parent.connection;
        let handlers = &connection.settings().handlers;
        let tell = |listener: &Option<Callback>, value: &Json| {
            js::tell(listener.as_ref(), &[value.clone().into(), self.handle().clone()])
        };
        match effect {
            Effect::Send(message) => self.send(message),
            Effect::Serve { ticket, service, user_acted } => self.serve(ticket, service, user_acted),
            Effect::Abort(ticket) => drop(take(&self.0.serving, ticket)),
            Effect::Refused(action, rule) => connection.host.refused(Some(&self.0.profile), action, rule),
            Effect::Settled(ticket, outcome) => {
                if let Some(asker) = take(&self.0.asked, ticket) {
                    asker.settle(outcome.map(Handle::from).map_err(|problem| Error::from(problem).0));
                }
            }
            Effect::Resize(height) => {
                self.0.layout.resize(height);
                self.dispatch("resize", object! { "height": height });
            }
            Effect::Bound(dimensions) => self.0.layout.bound(dimensions.width, dimensions.max_width),
            Effect::Mode(mode) => self.show_mode(mode),
            Effect::Log(entry) => {
                tell(&handlers.log, &entry);
                self.dispatch("log", entry);
            }
            Effect::Notification(notification) => tell(&handlers.notification, &notification),
            Effect::ModelContext(update) => self.dispatch("modelcontext", update.snapshot()),

            Effect::ToolsChanged => self.dispatch("toolschange", Json::absent()),
            Effect::Diagnostic(problem) => self.note(&problem),
            Effect::Stalled => self
                .frame()
                .and_then(|frame| frame.explain_silence())
                .iter()
                .for_each(|cause| self.note(cause)),
            Effect::Ready => {
                self.0.ready.settle(Ok(Handle::absent()));
                self.dispatch("ready", Json::absent());
            }
            Effect::Status(status) => self.show_status(status),
            Effect::Unload => self.drop_frame(),
            Effect::Freed => dom::announce_freed(),
            Effect::PrintInstead(result) => self.0.layout.print_instead(result.js(), &self.0.profile.title),
            Effect::Remount => {
                self.start_frame();
                self.run_if_needed();
            }
            Effect::Rested => self.rested(),
            Effect::Closed(failure) => self.remove(failure),
        }
    }

    pub fn note(&self, problem: &Problem) {
        self.diagnose(&problem.into());
    }

    fn send(&self, mut message: Json) {
        // Encoding may run the embedder's code, so it comes before the frame is chosen.
        let mut text = message.encoded();
        if text.is_absent() {
            let error = RpcError::new(RpcError::INTERNAL, "The host's result is not JSON");
            message = failure(message.shape::<Envelope>().id, error);
            text = message.encoded();
        }
        self.frame().iter().for_each(|frame| frame.send(&text));
        self.trace("out", &message);
    }

    fn show_status(&self, Status { state, problem, is_blank }: Status) {
        let error = problem.map_or(Json::null(), |problem| Error::from(problem).0.json());
        let status = object! { "state": state.name(), "error": error };
        self.0.layout.conceal(is_blank);
        self.publish(&status);
        self.dispatch("statechange", status);
    }

    fn show_mode(&self, mode: DisplayMode) {
        let (layout, labels, title) =
            (&self.0.layout, &self.0.parent.connection.settings().labels, self.label());
        let (place, exit) = match mode {
            _ if self.0.event_loop.with(|session| session.is_presented()) == Some(true) => {
                ("panel", &labels.exit_panel)
            }
            DisplayMode::Pip => (mode.name(), &labels.exit_pip),
            _ => (mode.name(), &labels.exit_fullscreen),
        };
        let in_panel = Labels::fill(&labels.in_panel, &[("widget", &title)]);
        let words =
            object! { "title": title, "exit": exit, "inPanel": in_panel, "goToPanel": &labels.go_to_panel };
        self.publish(&object! { "displayMode": mode.name() });
        let _ = layout.show(place, words.js());
        let panel = Json::from(layout.presented_in());
        self.publish(&object! { "panel": &panel });
        self.run_if_needed();
        self.measure();
        self.dispatch(
            "displaymode",
            object! { "mode": mode.name(), "panel": Some(panel).filter(Json::is_some) },
        );
    }

    fn remove(&self, failure: Option<Problem>) {
        self.leave_page();
        (self.0.parent.on_closed)(self);
        failure.iter().for_each(|problem| self.note(problem));
        let error = failure.map(Error::from);
        let unready = || {
            Problem::new(
                "widget-closed",
                "The widget was closed before it started.",
                "Nothing needs to change.",
            )
        };
        self.0.ready.settle(Err(error.clone().unwrap_or_else(|| unready().into()).into()));
        self.0.closed.settle(Ok(Handle::absent()));
        self.dispatch("close", object! { "error": error.map(|error| error.0.json()) });
    }
}
