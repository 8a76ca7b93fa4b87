//! Whether a widget works, at each moment of its life, and starting it again where that can help.

use super::lifecycle::PROBE_ID;
use super::{Effect, Phase, Session};
use crate::Problem;
use crate::runtime::link::proxy_silent;
use crate::runtime::policy::earliest;
use crate::runtime::protocol::rpc::request;
use crate::runtime::protocol::{DisplayMode, Json, words};

/// A script that failed may be one that the widget does not need, and a proxy may speak just after it loads.
const GRACE_MS: u32 = 1000;
/// The wait doubles with each try.
pub const FIRST_RETRY_MS: u32 = 2000;
/// A browser ends a hung process once it has no frames, and would otherwise put the new frame in it.
const PROCESS_END_MS: u32 = 1000;

words! {
    /// `docs/components.md` describes each.
    #[derive(Default)]
    State {
        #[default]
        Loading = "loading",
        Shown = "shown",
        Ready = "ready",
        Stalled = "stalled",
        Resting = "resting",
        Closed = "closed",
    }
}

words! {
    PageNews {
        Visible = "visible",
        Hidden = "hidden",
        Online = "online",
        /// A widget that did not answer has lost its frame.
        Freed = "freed",
        Printing = "printing",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub state: State,
    /// Why it is stalled.
    pub problem: Option<Problem>,
    /// The frame holds at most a browser's error page.
    pub is_blank: bool,
}

#[derive(Debug, Default)]
pub(super) struct Health {
    told: Status,
    is_visible: bool,
    has_started: bool,
    /// It stays set through the tries, so that the user sees no flicker.
    is_unreachable: bool,
    tries: u32,
    retry_at: Option<f64>,
    document: Document,
}

#[derive(Debug, Default)]
struct Document {
    progress: State,
    has_proxy: bool,
    /// Why it has not started. That counts once the grace is over.
    hindrance: Option<Problem>,
    grace: Option<f64>,
    heard_at: Option<f64>,
    pinged_at: Option<f64>,
    /// A guard always does. With no guard, silence means something only once the widget has answered.
    answers_pings: bool,
    is_silent: bool,
}

fn unresponsive() -> Problem {
    Problem::new(
        "widget-unresponsive",
        "The widget has stopped answering.",
        "It is busy, or its process has hung or was ended. Wait for it, or start it again with retry().",
    )
}

impl Session {
    pub fn status(&self) -> Status {
        let Health { document, is_unreachable, has_started, retry_at, .. } = &self.health;
        let problem = match self.phase {
            Phase::Closed => None,
            _ if *is_unreachable => Some(proxy_silent()),
            _ if document.is_silent => Some(unresponsive()),
            _ => document.hindrance.clone().filter(|_| document.grace.is_none()),
        };
        let state = match self.phase {
            Phase::Closed => State::Closed,
            _ if problem.is_some() => State::Stalled,
            Phase::Idle if *has_started && retry_at.is_none() => State::Resting,
            _ => document.progress,
        };
        Status { state, problem, is_blank: *is_unreachable }
    }

    /// It goes first, so that the listeners of any other event find the state up to date.
    pub(super) fn announce_status(&mut self) {
        let status = self.status();
        if status != self.health.told && !self.effects.contains(&Effect::Remount) {
            self.health.told = status.clone();
            self.effects.insert(0, Effect::Status(status));
        }
    }

    /// Nothing is due while the tab is hidden.
    pub(super) fn health_deadline(&self) -> Option<f64> {
        let Health { document, retry_at, is_visible, .. } = &self.health;
        earliest([document.grace, *retry_at, self.pulse_deadline()]).filter(|_| *is_visible)
    }

    fn pulse_deadline(&self) -> Option<f64> {
        let (document, pulse_ms) = (&self.health.document, f64::from(self.setup.limits.pulse_ms));
        let may_ping = self.is_live() || !self.by_window && self.phase != Phase::Closing;
        match document.pinged_at {
            _ if !may_ping || pulse_ms == 0.0 || document.is_silent => None,
            Some(time) => document.answers_pings.then_some(time + 2.0 * pulse_ms),
            None => Some(document.heard_at? + pulse_ms),
        }
    }

    pub(super) fn expire_health(&mut self) {
        let now = self.now;
        if self.health_deadline().is_none_or(|due| due > now) {
            return;
        }
        if self.health.retry_at.is_some_and(|due| due <= now) {
            self.health.tries += u32::from(self.health.is_unreachable);
            self.restart();
        } else if self.health.document.grace.take_if(|due| *due <= now).is_some() {
            self.note_missing_proxy();
        } else if self.health.document.pinged_at.replace(now).is_none() {
            self.send(request(PROBE_ID.into(), "ping", Json::object()));
        } else {
            // It keeps its frame, since it may only be slow.
            self.health.document.is_silent = true;
            self.diagnose(unresponsive());
        }
    }

    pub(super) fn sign_of_life(&mut self, answers_pings: bool) {
        let document = &mut self.health.document;
        (document.heard_at, document.is_silent) = (Some(self.now), false);
        document.answers_pings |= answers_pings;
        document.pinged_at.take_if(|_| document.answers_pings);
    }

    pub(super) fn advance(&mut self, progress: State) {
        let document = &mut self.health.document;
        if progress == State::Ready {
            (document.hindrance, document.grace, self.health.tries) = (None, None, 0);
        }
        if document.progress != State::Ready {
            document.progress = progress;
        }
    }

    pub(super) fn note_stopped_script(&mut self, problem: &Problem) {
        let (grace, document) = (self.after(GRACE_MS), &mut self.health.document);
        if problem.stops_script && document.progress != State::Ready && document.hindrance.is_none() {
            (document.hindrance, document.grace) = (Some(problem.clone()), Some(grace));
        }
    }

    /// A plain page needs no handshake.
    pub(super) fn note_late_handshake(&mut self, problem: Problem) {
        let document = &mut self.health.document;
        if !self.setup.has_proxy() || document.has_proxy {
            document.hindrance =
                document.hindrance.take().or(Some(problem).filter(|_| document.progress == State::Loading));
        }
        self.note_missing_proxy();
    }

    /// A browser's error page loads too, and then says nothing.
    pub(super) fn proxy_loaded(&mut self) {
        self.health.document.grace = Some(self.after(GRACE_MS));
    }

    pub(super) fn proxy_spoke(&mut self) {
        let health = &mut self.health;
        (health.document.has_proxy, health.document.grace, health.retry_at) = (true, None, None);
        if std::mem::take(&mut health.is_unreachable) {
            self.watch.handshake = Some(self.after(self.setup.limits.handshake_ms));
        }
    }

    fn note_missing_proxy(&mut self) {
        if !self.setup.has_proxy() || self.health.document.has_proxy {
            return;
        }
        self.health.is_unreachable = true;
        self.diagnose(proxy_silent());
        if !self.is_presented() {
            self.switch_mode(DisplayMode::Inline);
        }
        if self.health.tries < self.setup.limits.retries && self.health.retry_at.is_none() {
            self.health.retry_at = Some(self.after(FIRST_RETRY_MS << self.health.tries.min(5)));
        }
    }

    pub(super) fn page_changed(&mut self, news: PageNews) {
        let (status, now, limits) = (self.status(), self.now, &self.setup.limits);
        let Health { document, tries, is_visible, .. } = &mut self.health;
        let never_spoke =
            document.heard_at.is_none() && status.problem.is_some() && self.phase != Phase::Idle;
        match news {
            PageNews::Visible | PageNews::Hidden => {
                *is_visible = news == PageNews::Visible;
                // The time for which it was hidden is not held against it.
                document.pinged_at = document.pinged_at.map(|_| now);
            }
            PageNews::Online => {
                let lacks_script = status.problem.is_some_and(|problem| problem.code == "load-failed");
                if (never_spoke || lacks_script) && *tries < limits.retries.saturating_mul(2) {
                    *tries += 1;
                    self.restart();
                }
            }
            // Whoever shares its process is stuck there until they leave too.
            PageNews::Freed => {
                let is_late = document.pinged_at.is_some_and(|time| now - time >= limits.pulse_ms.into());
                if document.is_silent
                    || (is_late && document.answers_pings)
                    || (never_spoke && !status.is_blank)
                {
                    self.restart_in_new_process();
                }
            }
            // A frame cannot start in time to be printed.
            PageNews::Printing if matches!(status.state, State::Loading | State::Resting) => {
                self.emit(Effect::PrintInstead(self.latest_result()));
            }
            PageNews::Printing => {}
        }
    }

    pub(super) fn retry(&mut self) {
        (self.health.tries, self.health.is_unreachable) = (0, false);
        if self.health.document.is_silent { self.restart_in_new_process() } else { self.restart() }
    }

    fn restart(&mut self) {
        if self.leave_document() {
            self.emit(Effect::Remount);
        }
    }

    fn restart_in_new_process(&mut self) {
        if self.leave_document() {
            self.emit(Effect::Unload);
            self.health.retry_at = Some(self.after(PROCESS_END_MS));
        }
    }

    pub(super) fn forget_health(&mut self) {
        self.health.has_started |= self.phase != Phase::Idle;
        self.health.retry_at = None;
        if std::mem::take(&mut self.health.document).is_silent {
            self.emit(Effect::Freed);
        }
    }
}
