//! The frame's inline height.
//!
//! A widget with `100vh` plus padding reports more than the frame has, whatever that is, so
//! following it never ends. A list that grows row by row looks the same. To tell them apart, a run
//! of reports is interrupted by moving the frame a little the other way: only a report that
//! depends on the frame follows.

use super::{Effect, Phase, Session, State};
use crate::Problem;

use crate::runtime::protocol::context::Dimensions;

const SUSPECT_RUN: u32 = 3;
const RUN_GAP_MS: f64 = 1000.0;
const NUDGE_PX: i64 = 2;
const TEST_MS: f64 = 300.0;
/// A document that starts again is empty until its launch arrives.
const REDRAW_MS: f64 = 500.0;

#[derive(Debug, Default)]
pub(super) struct Size {
    wanted: i64,
    applied: Option<i64>,
    has_report: bool,
    run: Run,
    /// Runs that proved to be real growth. Each doubles the next run's allowance.
    real_runs: u32,
    /// A report that is held back until the given time.
    held: Option<(i64, f64)>,
    is_nudged: bool,
    /// By how much reports differ from the frame merely because they follow it.
    echo: i64,
    keep_until: f64,
    /// The frame's width and height outside inline mode, until a report shows that it is back.
    raised: Option<(f64, f64)>,
}

#[derive(Debug, Default)]
struct Run {
    direction: i64,
    length: u32,
    first: i64,
    last_at: f64,
}

impl Size {
    pub fn new(height: u32) -> Self {
        Self { wanted: height.into(), ..Self::default() }
    }

    pub fn deadline(&self) -> Option<f64> {
        self.held.map(|(_, until)| until)
    }

    pub fn forget_document(&mut self) {
        let Self { wanted, applied, has_report, .. } = *self;
        let keep_until = if has_report { f64::INFINITY } else { 0.0 };
        *self = Self { wanted, applied, has_report, keep_until, ..Self::default() };
    }

    pub fn handshake_done(&mut self, now: f64) {
        self.keep_until = self.keep_until.min(now + REDRAW_MS);
    }

    pub fn raised_to(&mut self, width: u32, height: u32) {
        self.raised = Some((width.into(), height.into()));
    }

    fn report(&mut self, height: i64, now: f64) {
        self.has_report = true;
        let change = height - self.applied.unwrap_or(self.wanted);
        let held = self.held.take();
        if std::mem::take(&mut self.is_nudged) {
            let moved = (height - held.map_or(height, |(held, _)| held)) * self.run.direction;
            if moved == 0 {
                (self.held, self.is_nudged) = (held, true);
            } else if (-4 * NUDGE_PX..0).contains(&moved) {
                self.echo = change;
                self.wanted = self.wanted.min(if change > 0 { self.run.first } else { i64::MAX });
            } else {
                self.accept_run(height);
            }
        } else if change < 0 && now < self.keep_until {
            self.held = Some((height, self.keep_until.min(now + REDRAW_MS)));
        } else if change != 0
            && !(change.signum() == self.echo.signum() && change.abs() <= self.echo.abs() + 1)
        {
            self.follow(height, change.signum(), now);
        }
    }

    fn follow(&mut self, height: i64, direction: i64, now: f64) {
        if direction != self.run.direction || now - self.run.last_at > RUN_GAP_MS {
            self.run = Run { direction, first: height, ..Run::default() };
        }
        self.run.length += 1;
        self.run.last_at = now;
        if self.run.length > SUSPECT_RUN << self.real_runs {
            self.run.length = 0;
            (self.held, self.is_nudged) = (Some((height, now + TEST_MS)), true);
            self.wanted = self.applied.unwrap_or(self.wanted) - direction * NUDGE_PX;
        } else {
            self.wanted = height;
        }
    }

    fn accept_run(&mut self, height: i64) {
        self.real_runs = (self.real_runs + 1).min(4);
        self.run = Run::default();
        self.wanted = height;
    }
}

impl Session {
    pub(super) fn size_changed(&mut self, width: Option<f64>, height: f64) {
        // What a widget measures in another mode says little about its inline height. A report from
        // there can also still be on its way after the user has left.
        let (raised_width, raised_height) = self.size.raised.unwrap_or((-1.0, -1.0));
        let is_usable = if self.context.is_in_place() {
            let is_as_wide = width == Some(raised_width) && raised_width != f64::from(self.context.width);
            !is_as_wide && height != raised_height
        } else {
            !self.size.has_report && height < raised_height
        };
        if !is_usable {
            return;
        }
        self.size.raised.take_if(|_| self.context.is_in_place());
        let Dimensions { height: fixed, max_height, .. } = self.context.host.dimensions;
        let limit = self.setup.limits.frame_height;
        if height > f64::from(limit) && fixed.is_none() && max_height.is_none_or(|most| most > limit) {
            self.diagnose(Problem::limit("The widget is taller than its frame may be.", "frameHeight"));
        }
        if self.phase == Phase::Loading && !self.size.has_report {
            // A page with no handshake has drawn itself. That is news even if the frame fits it.
            self.size.applied = None;
        }
        if height > 0.0 {
            self.advance(State::Shown);
        }
        self.size.report((height.ceil() as i64).clamp(0, i32::MAX.into()), self.now);
        self.fit_height();
    }

    pub(super) fn expire_size_test(&mut self) {
        if let Some((height, _)) = self.size.held.take_if(|(_, until)| *until <= self.now) {
            if std::mem::take(&mut self.size.is_nudged) {
                self.size.accept_run(height);
            }
            self.size.wanted = height;
            self.fit_height();
        }
    }

    pub(super) fn tallest(&self) -> u32 {
        self.context.host.dimensions.max_height.unwrap_or(u32::MAX).min(self.setup.limits.frame_height)
    }

    pub(super) fn fit_height(&mut self) {
        let followed = self.size.wanted.clamp(0, self.tallest().into()) as u32;
        let height = self.context.host.dimensions.height.unwrap_or(followed);
        if self.size.applied.replace(height.into()) != Some(height.into()) {
            self.emit(Effect::Resize(height));
        }
    }
}
