//! One thing that is read from the server and kept.

use super::{Fault, Job, Wait};
use futures::future::{Shared, WeakShared};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Kept<T> {
    pub value: T,
    pub until: f64,
}

type Read<T> = Result<Kept<T>, Fault>;
/// How many changes there had been when a read began, and the read.
type Reading<T> = (u32, Shared<Wait<Read<T>>>);
type WeakReading<T> = (u32, WeakShared<Wait<Read<T>>>);

pub(super) struct Cached<T> {
    kept: RefCell<Option<Kept<T>>>,
    reading: RefCell<Option<WeakReading<T>>>,
    changes: Cell<u32>,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self { kept: RefCell::new(None), reading: RefCell::new(None), changes: Cell::new(0) }
    }
}

impl<T: Clone + 'static> Cached<T> {
    pub fn forget(&self) {
        self.kept.take();
        self.changes.update(|changes| changes.saturating_add(1));
    }

    pub fn peek(&self) -> Option<Kept<T>> {
        self.kept.borrow().clone()
    }

    /// Those who ask together share one read, and only one runs at a time. Nobody gets what was
    /// read before a change that came before they asked. A failure is not kept. A connection that
    /// was lost under an earlier read says little about the server now, so a latecomer tries again.
    pub async fn get(self: &Rc<Self>, job: &Job, read: &dyn Fn(Job) -> Wait<Read<T>>) -> Read<T> {
        let changes_when_asked = self.changes.get();
        let mut came_late = self.under_way().is_some();
        loop {
            if let Some(kept) = self.kept.borrow().clone().filter(|kept| job.now() < kept.until) {
                return Ok(kept);
            }
            let (changes_when_read, reading) = self.under_way().unwrap_or_else(|| self.start(job, read));
            let outcome = reading.await;
            let tries_again =
                std::mem::take(&mut came_late) && outcome.as_ref().is_err_and(Fault::is_unreachable);
            if changes_when_read >= changes_when_asked && !tries_again {
                return outcome;
            }
        }
    }

    fn under_way(&self) -> Option<Reading<T>> {
        self.reading.borrow().as_ref().and_then(|(changes, reading)| Some((*changes, reading.upgrade()?)))
    }

    fn start(self: &Rc<Self>, job: &Job, read: &dyn Fn(Job) -> Wait<Read<T>>) -> Reading<T> {
        let (cached, changes, work) = (self.clone(), self.changes.get(), read(job.host.job()));
        let reading = job.share(Box::pin(async move {
            let outcome = work.await;
            cached.reading.take();
            cached.kept.replace(outcome.clone().ok().filter(|_| cached.changes.get() == changes));
            outcome
        }));
        self.reading.replace(reading.downgrade().map(|weak| (changes, weak)));
        (changes, reading)
    }
}
