//! A widget's documents: starting, losing and closing them.

use super::{Effect, Phase, Session};
use crate::Problem;
use crate::runtime::link::page_left;
use crate::runtime::policy::earliest;
use crate::runtime::protocol::rpc::request;
use crate::runtime::protocol::{DisplayMode, Json};

/// The guard answers this id itself, so a widget need not know `ping`.
pub const PROBE_ID: &str = "casement-probe";
pub(super) const TEARDOWN_ID: &str = "casement-teardown";

#[derive(Debug, Default)]
pub(super) struct Watch {
    pub handshake: Option<f64>,
    pub probe: Option<f64>,
    teardown: Option<f64>,
    is_torn_down: bool,
    /// The teardown under way ends the document, not the widget.
    is_resting: bool,
    /// The teardown under way is one that the widget asked for.
    is_own_wish: bool,
    pub has_greeted: bool,
    /// Why the last `ui/initialize` was refused.
    pub refused_greeting: Option<&'static str>,
    remounts: u32,
    has_restarted: bool,
}

impl Watch {
    pub fn deadline(&self) -> Option<f64> {
        earliest([self.handshake, self.probe, self.teardown])
    }
}

impl Session {
    pub(super) fn after(&self, milliseconds: u32) -> f64 {
        self.now + f64::from(milliseconds)
    }

    pub(super) fn start(&mut self) {
        if self.leave_document() {
            self.phase = Phase::Loading;
            self.watch.handshake = Some(self.after(self.setup.limits.handshake_ms));
            self.fit_frame();
        }
    }

    /// Forgets what belonged to the document. False if the widget was closing, which that ends.
    pub(super) fn leave_document(&mut self) -> bool {
        if self.phase == Phase::Closing && !self.watch.is_resting {
            self.finish(None);
            return false;
        }
        self.forget_health();
        self.phase = Phase::Idle;
        self.watch = Watch {
            remounts: self.watch.remounts,
            has_restarted: self.watch.has_restarted,
            ..Watch::default()
        };
        self.abort_work();
        self.drop_widget_tools();
        self.plays_sound = false;
        self.size.forget_document();
        self.gestures.forget_document();
        true
    }

    pub(super) fn probe(&mut self) {
        if self.phase == Phase::Live && self.watch.probe.is_none() {
            self.watch.probe = Some(self.after(self.setup.limits.handshake_ms));
            self.send(request(PROBE_ID.into(), "ping", Json::object()));
        }
    }

    pub(super) fn second_document(&mut self) {
        if self.phase == Phase::Idle || !self.leave_document() {
            return;
        }
        const HINT: &str = "A widget must not reload or navigate its frame; it can ask with ui/open-link. \
                            limits.remounts sets how often it is started again.";
        if self.watch.remounts < self.setup.limits.remounts {
            self.watch.remounts += 1;
            let message = "The widget tried to load a second document, so it was started again.";
            self.diagnose(Problem::new("second-document", message, HINT));
            self.emit(Effect::Remount);
        } else {
            let message = "The widget kept loading other documents, so it was removed.";
            self.finish(Some(Problem::new("remount-limit", message, HINT)));
        }
    }

    pub(super) fn restart_once(&mut self) {
        if self.phase == Phase::Live && !std::mem::replace(&mut self.watch.has_restarted, true) {
            self.leave_document();
            self.emit(Effect::Remount);
        }
    }

    pub(super) fn close_itself(&mut self) {
        self.watch.is_own_wish |= self.phase != Phase::Closing || self.watch.is_resting;
        self.tear_down(false);
    }

    pub(super) fn tear_down(&mut self, to_rest: bool) {
        if !to_rest {
            self.give_up_clearance();
        }
        self.watch.is_resting = to_rest && (self.phase != Phase::Closing || self.watch.is_resting);
        match self.phase {
            Phase::Live => {
                self.wind_down_work();
                self.phase = Phase::Closing;
                self.watch.probe = None;
                self.watch.teardown = Some(self.after(self.setup.limits.teardown_ms));
                self.send(request(TEARDOWN_ID.into(), "ui/resource-teardown", Json::object()));
            }
            Phase::Closing => {}
            _ => self.end_teardown(),
        }
    }

    fn end_teardown(&mut self) {
        if self.watch.is_resting {
            self.leave_document();
            self.emit(Effect::Rested);
        } else {
            self.finish(None);
        }
    }

    /// Any reply counts: most widgets have no teardown handler and answer with an error.
    pub(super) fn torn_down(&mut self) {
        self.watch.is_torn_down = self.phase == Phase::Closing;
        self.finish_if_done();
    }

    pub(super) fn finish_if_done(&mut self) {
        if self.phase == Phase::Closing && self.watch.is_torn_down && !self.work.has_last_words() {
            self.end_teardown();
        }
    }

    pub(super) fn finish(&mut self, failure: Option<Problem>) {
        self.abort_work();
        self.drop_widget_tools();
        self.forget_health();
        self.phase = Phase::Closed;
        self.fail_asks("it was closed");
        if !self.watch.is_own_wish {
            self.model_context = Default::default();
        }
        // One tick can end the widget and then find another deadline due.
        self.watch = Watch::default();
        self.size.forget_document();
        self.launch = Default::default();
        self.switch_mode(DisplayMode::Inline);
        self.emit(Effect::Closed(failure));
    }

    pub(super) fn expire_watch(&mut self) {
        let now = self.now;
        let is_due = |deadline: &mut Option<f64>| deadline.take_if(|deadline| *deadline <= now).is_some();
        if is_due(&mut self.watch.teardown) {
            self.end_teardown();
        } else if is_due(&mut self.watch.handshake) {
            self.report_stall();
        } else if is_due(&mut self.watch.probe) {
            if self.by_window { self.finish(Some(page_left())) } else { self.second_document() }
        }
    }

    fn report_stall(&mut self) {
        let cause = match (self.phase, self.watch.refused_greeting) {
            (Phase::Greeted, _) => "it never sent ui/notifications/initialized".into(),
            (_, Some(why)) => format!("its ui/initialize was refused ({why})"),
            _ => String::from("it never sent ui/initialize"),
        };
        let problem = Problem::new(
            "handshake-stalled",
            &format!("The widget has not started: {cause}."),
            "See its other diagnostics, or raise limits.handshakeMs. A plain page needs no handshake.",
        );
        self.diagnose(problem.clone());
        self.note_late_handshake(problem);
        self.fail_asks("it has not started");
        self.emit(Effect::Stalled);
    }
}
