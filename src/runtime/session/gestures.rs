//! Whether the user has just acted in the widget, and what it does without them.

use super::Session;
use crate::Problem;

/// As long as a browser counts a user as active.
const RECENT_MS: f64 = 5000.0;
const MOST_THEFTS: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Gestures {
    last: Option<f64>,
    pub has_ever: bool,
    has_sent_message: bool,
    /// Some document has sent a message about the current call.
    has_spoken: bool,
    /// What it shows has been shown before, so only the user can make it speak.
    pub awaits_user: bool,
    /// When it lately took the focus.
    thefts: Vec<f64>,
}

impl Gestures {
    pub fn note(&mut self, now: f64) {
        (self.last, self.has_ever, self.has_sent_message) = (Some(now), true, false);
        self.awaits_user = false;
    }

    pub fn start_call(&mut self, is_restored: bool) {
        (self.has_spoken, self.awaits_user) = (false, is_restored);
    }

    /// The next document gets the same call, and would say the same again.
    pub fn forget_document(&mut self) {
        self.awaits_user |= self.has_spoken;
    }

    /// What the user did before they sent the widget back does not bring it forward again.
    pub fn forget(&mut self) {
        self.last = None;
    }

    pub fn is_recent(&self, now: f64) -> bool {
        self.last.is_some_and(|last| now - last < RECENT_MS)
    }

    /// One gesture stands behind one message, so that a click cannot start ten turns.
    pub fn spend_on_message(&mut self, now: f64) -> bool {
        self.has_spoken = true;
        !std::mem::replace(&mut self.has_sent_message, true) && self.is_recent(now)
    }
}

impl Session {
    /// Threat: a widget that takes the focus again and again gets most of what the user types. So
    /// one that insists is removed. Cost: it has the keys of the moments until then.
    pub(super) fn focus_taken(&mut self) {
        let (now, thefts) = (self.now, &mut self.gestures.thefts);
        thefts.retain(|at| now - at < RECENT_MS);
        thefts.push(now);
        let hint = "A widget may take the focus only after the user has acted in it.";
        if thefts.len() > MOST_THEFTS {
            self.finish(Some(Problem::new(
                "focus-taken",
                "The widget kept taking the focus, so it was removed.",
                hint,
            )));
        } else {
            self.diagnose(Problem::new(
                "focus-taken",
                "The widget took the focus while the user was typing.",
                hint,
            ));
        }
    }
}
