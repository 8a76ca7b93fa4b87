//! Sliding windows over what a widget may do only so often.

use crate::Problem;
use crate::runtime::policy::Limits;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Message,
    Link,
    /// Downloads, sampling, display modes and teardown.
    Request,
    Handshake,
    /// Each of these has its own allowance, so that a flood of one hides no other.
    Log,
    Violation,
    ScriptError,
    Lack,
    FailedLoad,
    /// Errors that answer no request.
    Fault,
}

impl Kind {
    fn limit(self, limits: &Limits) -> (u32, &'static str) {
        match self {
            Self::Message => (limits.messages_per_window, "messagesPerWindow"),
            Self::Link => (limits.links_per_window, "linksPerWindow"),
            Self::Request => (limits.requests_per_window, "requestsPerWindow"),
            Self::Handshake => (limits.handshakes_per_window, "handshakesPerWindow"),
            Self::Log | Self::Violation | Self::ScriptError | Self::Lack | Self::FailedLoad | Self::Fault => {
                (limits.logs_per_window, "logsPerWindow")
            }
        }
    }

    pub fn problem(self, limits: &Limits) -> Problem {
        let name = self.limit(limits).1;
        Problem::limit(&format!("The widget went past limits.{name}."), name)
    }
}

/// They outlast a document, so that reloading buys a widget nothing.
#[derive(Debug, Default)]
pub(super) struct Rates([VecDeque<f64>; Kind::Fault as usize + 1]);

impl Rates {
    pub fn try_spend(&mut self, kind: Kind, now: f64, limits: &Limits) -> bool {
        let Some(times) = self.0.get_mut(kind as usize) else { return false };
        while times.front().is_some_and(|time| now - time >= f64::from(limits.rate_window_ms)) {
            times.pop_front();
        }
        let has_room = times.len() < kind.limit(limits).0 as usize;
        if has_room {
            times.push_back(now);
        }
        has_room
    }
}

/// Threat: a widget that posts in a loop keeps the page from hearing the user, and refusing each
/// message costs as much as serving it. So past a count it is removed. What has a limit of its own
/// is taken off that count again. Cost: the browser has received the messages until then.
#[derive(Debug, Default)]
pub(super) struct Traffic {
    count: u32,
    window_end: f64,
}

impl Traffic {
    pub fn floods(&mut self, now: f64, limits: &Limits) -> bool {
        if now >= self.window_end {
            *self = Self { count: 0, window_end: now + f64::from(limits.rate_window_ms) };
        }
        self.count = self.count.saturating_add(1);
        self.count > limits.traffic_per_window
    }

    pub fn excuse_one(&mut self) {
        self.count = self.count.saturating_sub(1);
    }

    pub fn problem() -> Problem {
        Problem::new(
            "widget-flooded",
            "The widget flooded the page with messages, so it was removed.",
            "The widget must be corrected. Raise limits.trafficPerWindow if this is intended.",
        )
    }
}
