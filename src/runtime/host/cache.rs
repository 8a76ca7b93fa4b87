//! One thing that is read from the server and kept.

use super::Fault;
use super::jobs::{Job, SharedJob, Work};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Kept<T> {
    pub value: T,
    pub until: f64,
}

type Read<T> = Result<Kept<T>, Fault>;
/// A read under way, and how many changes there had been when it began.
type Reading<T> = (u32, Rc<SharedJob<Read<T>>>);

pub(super) struct Cached<T> {
    kept: RefCell<Option<Kept<T>>>,
    reading: RefCell<Option<Reading<T>>>,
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
    pub async fn get(self: &Rc<Self>, job: &Job, read: &dyn Fn(Job) -> Work<Read<T>>) -> Read<T> {
        let changes_when_asked = self.changes.get();
        let mut came_late = self.reading.borrow().is_some();
        loop {
            if let Some(kept) = self.kept.borrow().clone().filter(|kept| job.now() < kept.until) {
                return Ok(kept);
            }
            let (changes_when_read, shared_job) =
                self.reading.borrow_mut().get_or_insert_with(|| self.start(job, read)).clone();
            let outcome = job.join(&shared_job).await;
            let tries_again =
                std::mem::take(&mut came_late) && outcome.as_ref().is_err_and(Fault::is_unreachable);
            if changes_when_read >= changes_when_asked && !tries_again {
                return outcome;
            }
        }
    }

    fn start(self: &Rc<Self>, job: &Job, read: &dyn Fn(Job) -> Work<Read<T>>) -> Reading<T> {
        let (cached, changes) = (self.clone(), self.changes.get());
        let shared_job = Job::spawn(&job.shared, |job| {
            let reading = read(job);
            Box::pin(async move {
                let outcome = reading.await;
                cached.reading.take();
                cached.kept.replace(outcome.clone().ok().filter(|_| cached.changes.get() == changes));
                outcome
            })
        });
        (changes, shared_job)
    }
}
