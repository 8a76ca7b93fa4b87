/// When a call is given up. Times are milliseconds on any steady clock.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    due: f64,
    wait_ms: f64,
    ceiling: f64,
    paused_at: Option<f64>,
}

impl Deadline {
    /// For a call that may stay silent for `wait_ms`.
    pub fn new(now: f64, wait_ms: u32, limits: &super::Limits) -> Self {
        let (wait_ms, ceiling) = (f64::from(wait_ms), now + f64::from(limits.call_ceiling_ms.max(wait_ms)));
        Self { due: now + wait_ms, wait_ms, ceiling, paused_at: None }
    }

    pub fn due(&self) -> Option<f64> {
        self.paused_at.is_none().then_some(self.due)
    }

    pub fn has_passed(&self, now: f64) -> bool {
        self.due().is_some_and(|due| due <= now)
    }

    /// The call reported progress, so its wait starts again, up to the ceiling.
    pub fn extend(&mut self, now: f64) {
        self.due = self.ceiling.min(now + self.wait_ms);
    }

    /// The time that a user takes to decide does not count.
    pub fn pause(&mut self, now: f64, is_paused: bool) {
        let pause = self.paused_at.take().map_or(0.0, |start| now - start);
        (self.due, self.ceiling) = (self.due + pause, self.ceiling + pause);
        self.paused_at = is_paused.then_some(now);
    }
}

pub fn earliest(times: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    times.into_iter().flatten().reduce(f64::min)
}
