//! Runs the host's jobs, with no threads, wakers or I/O. A job is polled when what it waits for has
//! come, and is cancelled by being dropped.

use super::{Effect, Fault, Operation, Settings, Shared};
use crate::runtime::policy::{Deadline, earliest};
use crate::runtime::protocol::{Answer, Handle, Json};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Names a job or an operation. Later ones are greater.
pub type Id = u64;

#[derive(Clone, Default)]
pub struct Ids(Rc<Cell<Id>>);

impl Ids {
    pub fn next(&self) -> Id {
        self.0.update(|id| id + 1);
        self.0.get()
    }
}

pub(super) type Work<T = ()> = Pin<Box<dyn Future<Output = T>>>;

/// How an operation went wrong.
#[derive(Debug)]
pub(super) enum Failure {
    Threw(Handle),
    TimedOut,
}

struct Wait {
    operation: Id,
    job: Id,
    deadline: Option<Deadline>,
    outcome: Option<Result<Handle, Failure>>,
}

enum Step {
    Poll(Id),
    Spawn(Id, Work),
    Drop(Id),
}

/// Where jobs leave what they want and find what has come.
#[derive(Default)]
pub(super) struct Scheduler {
    pub now: Cell<f64>,
    pub ids: Ids,
    effects: RefCell<Vec<Effect>>,
    waits: RefCell<Vec<Wait>>,
    steps: RefCell<VecDeque<Step>>,
}

impl Scheduler {
    pub fn emit(&self, effect: Effect) {
        self.effects.borrow_mut().push(effect);
    }

    fn queue(&self, step: Step) {
        self.steps.borrow_mut().push_back(step);
    }

    fn with_wait<T>(&self, operation: Id, act: impl FnOnce(&mut Wait) -> T) -> Option<T> {
        self.waits.borrow_mut().iter_mut().find(|wait| wait.operation == operation).map(act)
    }

    pub fn answer(&self, operation: Id, answer: Answer) {
        self.with_wait(operation, |wait| {
            wait.outcome = Some(answer.map_err(Failure::Threw));
            self.queue(Step::Poll(wait.job));
        });
    }

    pub fn progress(&self, operation: Id, step: Json) {
        self.with_wait(operation, |wait| {
            wait.deadline.iter_mut().for_each(|deadline| deadline.extend(self.now.get()));
            self.emit(Effect::Progress(wait.job, step));
        });
    }

    pub fn deadline(&self) -> Option<f64> {
        earliest(self.waits.borrow().iter().map(|wait| wait.deadline?.due()))
    }

    pub fn expire(&self) {
        for wait in self.waits.borrow_mut().iter_mut() {
            if wait.deadline.is_some_and(|deadline| deadline.has_passed(self.now.get())) {
                wait.outcome = Some(Err(Failure::TimedOut));
                self.queue(Step::Poll(wait.job));
            }
        }
    }
}

/// An operation that is out. Dropping it before its answer has come aborts it.
pub(super) struct Outstanding<'a> {
    scheduler: &'a Scheduler,
    operation: Id,
    is_answered: bool,
}

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        self.scheduler.waits.borrow_mut().retain(|wait| wait.operation != self.operation);
        if !self.is_answered {
            self.scheduler.emit(Effect::Abort(self.operation));
        }
    }
}

/// A job's view of its host.
pub(super) struct Job {
    pub id: Id,
    pub shared: Rc<Shared>,
    /// How long each operation may take. `None` where a session keeps the deadline.
    pub wait_ms: Option<u32>,
}

impl Job {
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    pub fn now(&self) -> f64 {
        self.shared.scheduler.now.get()
    }

    pub fn emit(&self, effect: Effect) {
        self.shared.scheduler.emit(effect);
    }

    pub fn report(&self, fault: &Fault) {
        if fault.is_news {
            self.emit(Effect::Diagnostic(self.id, fault.clone()));
        }
    }

    pub fn run(&self, operation: Operation) -> Outstanding<'_> {
        self.run_within(self.wait_ms, operation)
    }

    pub fn run_within(&self, wait_ms: Option<u32>, operation: Operation) -> Outstanding<'_> {
        let (scheduler, job) = (&self.shared.scheduler, self.id);
        let deadline = wait_ms.map(|wait_ms| self.settings().limits.deadline(self.now(), wait_ms));
        let id = scheduler.ids.next();
        scheduler.waits.borrow_mut().push(Wait { operation: id, job, deadline, outcome: None });
        scheduler.emit(Effect::Run { job, id, operation });
        Outstanding { scheduler, operation: id, is_answered: false }
    }

    /// Starts work that belongs to no request, so that it goes on when its starter is cancelled.
    pub fn spawn<T: 'static>(shared: &Rc<Shared>, work: impl FnOnce(Job) -> Work<T>) -> Rc<SharedJob<T>> {
        let id = shared.scheduler.ids.next();
        let shared_job = Rc::new(SharedJob { id, outcome: RefCell::new(None), waiters: RefCell::default() });
        let work = work(Self { id, shared: shared.clone(), wait_ms: Some(shared.settings.limits.call_ms) });
        let (landing, host) = (shared_job.clone(), shared.clone());
        let landed = async move {
            landing.outcome.replace(Some(work.await));
            landing.waiters.take().into_iter().for_each(|job| host.scheduler.queue(Step::Poll(job)));
        };
        shared.scheduler.queue(Step::Spawn(id, Box::pin(landed)));
        shared_job
    }

    pub fn join<'a, T: Clone>(&self, shared_job: &'a SharedJob<T>) -> impl Future<Output = T> + use<'a, T> {
        shared_job.waiters.borrow_mut().push(self.id);
        poll_fn(|_| shared_job.outcome.borrow().clone().map_or(Poll::Pending, Poll::Ready))
    }

    /// Gives those who wait this outcome, unless the work has its own by now.
    pub fn settle<T>(&self, shared_job: &SharedJob<T>, outcome: T) {
        shared_job.outcome.borrow_mut().get_or_insert(outcome);
        shared_job.waiters.take().into_iter().for_each(|job| self.shared.scheduler.queue(Step::Poll(job)));
    }

    pub fn abandon<T>(&self, shared_job: &SharedJob<T>) {
        self.shared.scheduler.queue(Step::Drop(shared_job.id));
    }
}

impl Future for Outstanding<'_> {
    type Output = Result<Handle, Failure>;

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Self::Output> {
        self.get_mut().poll()
    }
}

impl Outstanding<'_> {
    pub fn poll(&mut self) -> Poll<Result<Handle, Failure>> {
        let outcome = self.scheduler.with_wait(self.operation, |wait| wait.outcome.take()).flatten();
        self.is_answered = !matches!(outcome, None | Some(Err(Failure::TimedOut)));
        outcome.map_or(Poll::Pending, Poll::Ready)
    }
}

/// Spawned work, whose outcome many jobs can wait for.
pub(super) struct SharedJob<T> {
    id: Id,
    outcome: RefCell<Option<T>>,
    waiters: RefCell<Vec<Id>>,
}

impl<T> SharedJob<T> {
    pub fn is_done(&self) -> bool {
        self.outcome.borrow().is_some()
    }
}

struct Entry {
    id: Id,
    work: Work,
    /// Somebody waits for its [`Effect::Done`].
    is_request: bool,
    is_save: bool,
}

/// The jobs, in the order of their ids.
#[derive(Default)]
pub(super) struct Runner(Vec<Entry>);

impl Runner {
    fn place(&self, id: Id) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |entry| entry.id)
    }

    fn add(&mut self, entry: Entry, scheduler: &Scheduler) {
        scheduler.queue(Step::Poll(entry.id));
        self.0.insert(self.place(entry.id).unwrap_or_else(|place| place), entry);
    }

    pub fn start(&mut self, id: Id, work: Work, is_save: bool, scheduler: &Scheduler) {
        self.add(Entry { id, work, is_request: true, is_save }, scheduler);
    }

    pub fn cancel(&mut self, id: Id, scheduler: &Scheduler) {
        if self.place(id).is_ok_and(|place| self.0.remove(place).is_request) {
            scheduler.emit(Effect::Done(id, Err(Fault::aborted())));
        }
    }

    /// A view state that was accepted is stored even after its host has closed.
    pub fn cancel_all_but_saves(&mut self, scheduler: &Scheduler) {
        self.0.iter().filter(|entry| !entry.is_save).for_each(|entry| scheduler.queue(Step::Drop(entry.id)));
    }

    /// Goes on until every job waits.
    pub fn run(&mut self, scheduler: &Scheduler) -> Vec<Effect> {
        let next = || scheduler.steps.borrow_mut().pop_front();
        while let Some(step) = next() {
            match step {
                Step::Poll(id) => self.poll(id),
                Step::Spawn(id, work) => {
                    self.add(Entry { id, work, is_request: false, is_save: false }, scheduler)
                }
                Step::Drop(id) => self.cancel(id, scheduler),
            }
        }
        scheduler.effects.take()
    }

    fn poll(&mut self, id: Id) {
        if let Ok(place) = self.place(id)
            && let Some(entry) = self.0.get_mut(place)
            && entry.work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready()
        {
            self.0.remove(place);
        }
    }
}
