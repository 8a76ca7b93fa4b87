//! Runs the host's jobs, with no threads, wakers or I/O. A job is polled when what it waits for has
//! come, and is cancelled by being dropped.

use super::{Effect, Errand, Fault, Settings, Shared};
use crate::inner::policy::{Deadline, earliest};
use crate::inner::protocol::{Answer, Payload};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Names a job or an errand. Later ones are greater.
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

/// How an errand went wrong.
#[derive(Debug)]
pub(super) enum Failure {
    Threw(Payload),
    TimedOut,
}

struct Wait {
    errand: Id,
    job: Id,
    deadline: Option<Deadline>,
    outcome: Option<Result<Payload, Failure>>,
}

enum Step {
    Poll(Id),
    Spawn(Id, Work),
    Drop(Id),
}

/// Where jobs leave what they want and find what has come.
#[derive(Default)]
pub(super) struct Desk {
    pub now: Cell<f64>,
    pub ids: Ids,
    effects: RefCell<Vec<Effect>>,
    waits: RefCell<Vec<Wait>>,
    steps: RefCell<VecDeque<Step>>,
}

impl Desk {
    pub fn emit(&self, effect: Effect) {
        self.effects.borrow_mut().push(effect);
    }

    fn queue(&self, step: Step) {
        self.steps.borrow_mut().push_back(step);
    }

    fn with_wait<T>(&self, errand: Id, act: impl FnOnce(&mut Wait) -> T) -> Option<T> {
        self.waits.borrow_mut().iter_mut().find(|wait| wait.errand == errand).map(act)
    }

    pub fn answer(&self, errand: Id, answer: Answer) {
        self.with_wait(errand, |wait| {
            wait.outcome = Some(answer.map_err(Failure::Threw));
            self.queue(Step::Poll(wait.job));
        });
    }

    pub fn progress(&self, errand: Id, step: Payload) {
        self.with_wait(errand, |wait| {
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

/// An errand that is out. Dropping it before its answer has come aborts it.
struct Outstanding<'a> {
    desk: &'a Desk,
    errand: Id,
    is_answered: bool,
}

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        self.desk.waits.borrow_mut().retain(|wait| wait.errand != self.errand);
        if !self.is_answered {
            self.desk.emit(Effect::Abort(self.errand));
        }
    }
}

/// A job's view of its host.
pub(super) struct Job {
    pub id: Id,
    pub shared: Rc<Shared>,
    /// How long each errand may take. `None` where a session keeps the deadline.
    pub wait_ms: Option<u32>,
}

impl Job {
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    pub fn now(&self) -> f64 {
        self.shared.desk.now.get()
    }

    pub fn emit(&self, effect: Effect) {
        self.shared.desk.emit(effect);
    }

    pub fn report(&self, fault: &Fault) {
        if fault.is_news {
            self.emit(Effect::Diagnostic(self.id, fault.clone()));
        }
    }

    pub fn run(&self, errand: Errand) -> impl Future<Output = Result<Payload, Failure>> + use<'_> {
        self.run_within(self.wait_ms, errand)
    }

    pub fn run_within(
        &self,
        wait_ms: Option<u32>,
        errand: Errand,
    ) -> impl Future<Output = Result<Payload, Failure>> + use<'_> {
        let (desk, job) = (&self.shared.desk, self.id);
        let deadline = wait_ms.map(|wait_ms| self.settings().limits.deadline(self.now(), wait_ms));
        let id = desk.ids.next();
        desk.waits.borrow_mut().push(Wait { errand: id, job, deadline, outcome: None });
        desk.emit(Effect::Run { job, id, errand });
        let mut out = Outstanding { desk, errand: id, is_answered: false };
        poll_fn(move |_| out.poll())
    }

    /// Starts work that belongs to no request, so that it goes on when its starter is cancelled.
    pub fn spawn<T: 'static>(shared: &Rc<Shared>, work: impl FnOnce(Job) -> Work<T>) -> Rc<Flight<T>> {
        let id = shared.desk.ids.next();
        let flight = Rc::new(Flight { id, outcome: RefCell::new(None), waiters: RefCell::default() });
        let work = work(Self { id, shared: shared.clone(), wait_ms: Some(shared.settings.limits.call_ms) });
        let (landing, host) = (flight.clone(), shared.clone());
        let landed = async move {
            landing.outcome.replace(Some(work.await));
            landing.waiters.take().into_iter().for_each(|job| host.desk.queue(Step::Poll(job)));
        };
        shared.desk.queue(Step::Spawn(id, Box::pin(landed)));
        flight
    }

    pub fn join<'a, T: Clone>(&self, flight: &'a Flight<T>) -> impl Future<Output = T> + use<'a, T> {
        flight.waiters.borrow_mut().push(self.id);
        poll_fn(|_| flight.outcome.borrow().clone().map_or(Poll::Pending, Poll::Ready))
    }

    pub fn abandon<T>(&self, flight: &Flight<T>) {
        self.shared.desk.queue(Step::Drop(flight.id));
    }
}

impl Outstanding<'_> {
    fn poll(&mut self) -> Poll<Result<Payload, Failure>> {
        let outcome = self.desk.with_wait(self.errand, |wait| wait.outcome.take()).flatten();
        self.is_answered = !matches!(outcome, None | Some(Err(Failure::TimedOut)));
        outcome.map_or(Poll::Pending, Poll::Ready)
    }
}

/// Spawned work, whose outcome many jobs can wait for.
pub(super) struct Flight<T> {
    id: Id,
    outcome: RefCell<Option<T>>,
    waiters: RefCell<Vec<Id>>,
}

impl<T> Flight<T> {
    pub fn has_landed(&self) -> bool {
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

    fn add(&mut self, entry: Entry, desk: &Desk) {
        desk.queue(Step::Poll(entry.id));
        self.0.insert(self.place(entry.id).unwrap_or_else(|place| place), entry);
    }

    pub fn start(&mut self, id: Id, work: Work, is_save: bool, desk: &Desk) {
        self.add(Entry { id, work, is_request: true, is_save }, desk);
    }

    pub fn cancel(&mut self, id: Id, desk: &Desk) {
        if self.place(id).is_ok_and(|place| self.0.remove(place).is_request) {
            desk.emit(Effect::Done(id, Err(Fault::aborted())));
        }
    }

    /// A view state that was accepted is stored even after its host has closed.
    pub fn cancel_all_but_saves(&mut self, desk: &Desk) {
        self.0.iter().filter(|entry| !entry.is_save).for_each(|entry| desk.queue(Step::Drop(entry.id)));
    }

    /// Goes on until every job waits.
    pub fn run(&mut self, desk: &Desk) -> Vec<Effect> {
        let next = || desk.steps.borrow_mut().pop_front();
        while let Some(step) = next() {
            match step {
                Step::Poll(id) => self.poll(id),
                Step::Spawn(id, work) => {
                    self.add(Entry { id, work, is_request: false, is_save: false }, desk)
                }
                Step::Drop(id) => self.cancel(id, desk),
            }
        }
        desk.effects.take()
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
