//! Whether the user has just acted in the widget.

/// As long as a browser counts a user as active.
const RECENT_MS: f64 = 5000.0;

#[derive(Debug, Default)]
pub(super) struct Gestures {
    last: Option<f64>,
    has_sent_message: bool,
}

impl Gestures {
    pub fn note(&mut self, now: f64) {
        *self = Self { last: Some(now), has_sent_message: false };
    }

    pub fn is_recent(&self, now: f64) -> bool {
        self.last.is_some_and(|last| now - last < RECENT_MS)
    }

    /// One gesture stands behind one message, so that a click cannot start ten turns.
    pub fn spend_on_message(&mut self, now: f64) -> bool {
        !std::mem::replace(&mut self.has_sent_message, true) && self.is_recent(now)
    }
}
