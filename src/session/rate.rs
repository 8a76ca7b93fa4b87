//! Sliding windows over what a widget may do only so often.

use crate::Problem;
use crate::inner::policy::Limits;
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
    pub fn admit(&mut self, kind: Kind, now: f64, limits: &Limits) -> bool {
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
