//! A round with no question means that the server is busy, as while the user pays on another page.

use crate::runtime::host::{Fault, Job, Wait};

const FIRST_WAIT_MS: f64 = 250.0;
const LONGEST_WAIT_MS: f64 = 2000.0;

/// A run of such rounds.
#[derive(Default)]
pub(super) struct Busy {
    since: Option<f64>,
    last_wait_ms: f64,
}

impl Busy {
    /// The wait before the call is sent again. The whole run may take `most_ms`, or else `callMs`.
    pub fn next_wait(&mut self, job: &Job, most_ms: Option<u32>, what: &str) -> Result<Wait<()>, Fault> {
        let since = *self.since.get_or_insert(job.now());
        if job.now() - since >= f64::from(most_ms.unwrap_or(job.settings().limits.call_ms)) {
            return Err(Fault::timed_out(what));
        }
        self.last_wait_ms = (self.last_wait_ms * 2.0).clamp(FIRST_WAIT_MS, LONGEST_WAIT_MS);
        Ok(job.outside().sleep_until(job.now() + self.last_wait_ms))
    }
}
