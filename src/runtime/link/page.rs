//! The page path: a vendor's page on its own origin, which talks by window messages.

use super::{Effect, Heard, Link, Posted};
use crate::Problem;

impl Link {
    pub(super) fn hear_page(&mut self, posted: &Posted, is_on_its_origin: bool) -> Vec<Effect> {
        if is_on_its_origin { self.hear_value(posted) } else { self.retire(Heard::Fail(page_left()).into()) }
    }
}

pub fn page_left() -> Problem {
    Problem::new(
        "page-left",
        "The widget's page left its origin, so it was removed.",
        "A widget page must open other sites with ui/open-link. Launch the widget again.",
    )
}
