//! Feeds a widget's session, carries out its effects in order, and keeps its timer.

use super::Widget;
use crate::runtime::session::{Effect, Input, Session};
use crate::runtime::web::js::{self, Running};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

pub(super) struct EventLoop {
    session: RefCell<Session>,
    inputs: RefCell<VecDeque<Input>>,
    effects: RefCell<VecDeque<Effect>>,
    is_draining: Cell<bool>,
    timer: RefCell<Option<(f64, Running)>>,
}

impl EventLoop {
    pub fn new(session: Session) -> Self {
        let (inputs, effects, is_draining, timer) = Default::default();
        Self { session: RefCell::new(session), inputs, effects, is_draining, timer }
    }

    /// `None` from inside a getter of the embedder's, which the session is in the middle of reading.
    pub fn with<T>(&self, act: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.session.try_borrow_mut().ok().map(|mut session| act(&mut session))
    }
}

impl Widget {
    /// The embedder's code may call back in from any effect. Its input changes the session at once,
    /// and its effects queue behind those under way.
    pub fn input(&self, input: Input) {
        let event_loop = &self.0.event_loop;
        event_loop.inputs.borrow_mut().push_back(input);
        let next_input = || event_loop.inputs.borrow_mut().pop_front();
        let fed = event_loop.with(|session| {
            while let Some(input) = next_input() {
                let effects = session.handle(js::now(), input);
                event_loop.effects.borrow_mut().extend(effects);
            }
        });
        if fed.is_none() || event_loop.is_draining.replace(true) {
            return;
        }
        let next_effect = || event_loop.effects.borrow_mut().pop_front();
        while let Some(effect) = next_effect() {
            self.carry_out(effect);
        }
        event_loop.is_draining.set(false);
        self.arm_timer();
    }

    /// A timer that is too early is left to run.
    fn arm_timer(&self) {
        let timer = &self.0.event_loop.timer;
        let Some(due) = self.0.event_loop.with(|session| session.deadline()).flatten() else {
            timer.take();
            return;
        };
        if timer.borrow().as_ref().is_none_or(|(armed, _)| due < *armed) {
            let widget = self.clone();
            let tick = async move {
                js::sleep_until(due).await;
                widget.0.event_loop.timer.take();
                widget.input(Input::Tick);
            };
            timer.replace(Some((due, Running::start(Box::pin(tick)))));
        }
    }
}
