//! The host's outside, faked. It only tells the rig what is asked, and its clock moves when it is told to.

use crate::runtime::host::{Fault, Offer, OnProgress, Outside, Permit, Requester, Wait};
use crate::runtime::protocol::{Answer, Callback, Handle, Json};
use crate::runtime::session::{Input, Ticket};
use futures::FutureExt;
use futures::channel::oneshot::{Sender, channel};
use futures::executor::LocalSpawner;
use futures::task::LocalSpawnExt;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

/// What a job waits for.
#[derive(Debug)]
pub enum Operation {
    Client(Permit),
    Embedder(Callback, Vec<Json>),
    Digest(Json),
    Lock,
    Confirm,
}

/// The way back to a job that waits.
pub struct Waiter {
    pub answer: Sender<Answer>,
    pub on_progress: Option<OnProgress>,
}

pub enum News {
    Asked(Operation, Waiter),
    Released,
    Reported(Fault),
    Audited(Json),
    CarriedOut(Offer),
    ForSession(usize, Input),
}

pub struct Fake {
    now: Cell<f64>,
    sleepers: RefCell<Vec<(f64, Sender<()>)>>,
    news: RefCell<VecDeque<News>>,
    spawner: LocalSpawner,
}

impl Fake {
    pub fn new(spawner: LocalSpawner) -> Rc<Self> {
        Rc::new(Self { now: Cell::new(0.0), sleepers: RefCell::default(), news: RefCell::default(), spawner })
    }

    pub fn set_time(&self, now: f64) {
        self.now.set(now);
        for (_, sleeper) in self.sleepers.borrow_mut().extract_if(.., |(due, _)| *due <= now) {
            let _ = sleeper.send(());
        }
    }

    pub fn tell(&self, news: News) {
        self.news.borrow_mut().push_back(news);
    }

    pub fn next_news(&self) -> Option<News> {
        self.news.borrow_mut().pop_front()
    }

    fn ask(&self, operation: Operation, on_progress: Option<OnProgress>) -> Wait<Answer> {
        let (answer, answered) = channel();
        self.tell(News::Asked(operation, Waiter { answer, on_progress }));
        answered.map(Result::unwrap).boxed_local()
    }
}

impl Outside for Fake {
    fn now(&self) -> f64 {
        self.now.get()
    }

    fn sleep_until(&self, due: f64) -> Wait<()> {
        let (sleeper, woken) = channel();
        self.sleepers.borrow_mut().push((due, sleeper));
        woken.map(Result::unwrap).boxed_local()
    }

    fn spawn(&self, work: Wait<()>) {
        self.spawner.spawn_local(work).unwrap();
    }

    fn send(&self, permit: Permit, on_progress: Option<OnProgress>) -> Wait<Answer> {
        self.ask(Operation::Client(permit), on_progress)
    }

    fn consult(&self, callback: Callback, arguments: Vec<Handle>, context: Option<Json>) -> Wait<Answer> {
        self.ask(
            Operation::Embedder(callback, arguments.iter().map(Handle::json).chain(context).collect()),
            None,
        )
    }

    fn digest(&self, text: &Json) -> Wait<Answer> {
        self.ask(Operation::Digest(text.clone()), None)
    }

    fn lock(&self, _name: String) -> Wait<Answer> {
        self.ask(Operation::Lock, None)
    }

    fn release(&self, _function: &Handle) {
        self.tell(News::Released);
    }

    fn decode_blob(&self, _base64: &Json) -> Option<Json> {
        None
    }

    fn make_file(&self, _name: &str, content: &Json) -> Option<Handle> {
        Some(content.clone().into())
    }

    fn report(&self, fault: &Fault) {
        self.tell(News::Reported(fault.clone()));
    }

    fn audit(&self, record: Json) {
        self.tell(News::Audited(record));
    }
}

/// A request of one of the rig's widgets.
pub struct Request {
    pub outside: Rc<Fake>,
    pub widget: usize,
    pub ticket: Ticket,
}

impl Requester for Request {
    fn handle(&self) -> Handle {
        Handle::absent()
    }

    fn progress(&self, step: Json) {
        self.outside.tell(News::ForSession(self.widget, Input::Progress(self.ticket, step)));
    }

    fn hold(&self, is_held: bool) {
        self.outside.tell(News::ForSession(self.widget, Input::Hold(self.ticket, is_held)));
    }

    fn report(&self, fault: &Fault) {
        self.outside.report(fault);
    }

    fn confirm(&self, _offer: &Offer, _deaf_ms: u32) -> Wait<bool> {
        let answer = self.outside.ask(Operation::Confirm, None);
        answer.map(|answer| answer.is_ok_and(|agreed| agreed.json().is_truthy())).boxed_local()
    }

    fn carry_out(&self, offer: &Offer) {
        self.outside.tell(News::CarriedOut(offer.clone()));
    }
}
