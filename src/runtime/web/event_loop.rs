//! Feeds a state machine, carries out its effects in order, and keeps its timer.

use super::js;
use crate::runtime::{host, session};
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

const SLEPT_MS: f64 = 100.0;
const LONGEST_GRACE_MS: f64 = 1000.0;

pub trait Machine {
    type Input;
    type Effect;

    fn tick() -> Self::Input;
    fn handle(&mut self, now: f64, input: Self::Input) -> Vec<Self::Effect>;
    fn deadline(&self) -> Option<f64>;
}

macro_rules! machine {
    ($module:ident :: $name:ident) => {
        impl Machine for $module::$name {
            type Input = $module::Input;
            type Effect = $module::Effect;

            fn tick() -> Self::Input {
                $module::Input::Tick
            }

            fn handle(&mut self, now: f64, input: Self::Input) -> Vec<Self::Effect> {
                self.handle(now, input)
            }

            fn deadline(&self) -> Option<f64> {
                self.deadline()
            }
        }
    };
}

machine!(session::Session);
machine!(host::Host);

pub struct EventLoop<M: Machine> {
    machine: RefCell<M>,
    inputs: RefCell<VecDeque<M::Input>>,
    effects: RefCell<VecDeque<M::Effect>>,
    is_draining: Cell<bool>,
    timer: RefCell<Option<(f64, Timeout)>>,
}

impl<M: Machine> EventLoop<M> {
    pub fn new(machine: M) -> Self {
        let (inputs, effects, timer) = Default::default();
        Self { machine: RefCell::new(machine), inputs, effects, is_draining: Cell::new(false), timer }
    }

    /// `None` from inside a getter of the embedder's, which the machine is in the middle of reading.
    pub fn with<T>(&self, act: impl FnOnce(&mut M) -> T) -> Option<T> {
        self.machine.try_borrow_mut().ok().map(|mut machine| act(&mut machine))
    }
}

/// The owner of an event loop. Its clones share it.
pub trait Driver: Clone + 'static {
    type Machine: Machine;

    fn event_loop(&self) -> &EventLoop<Self::Machine>;
    fn carry_out(&self, effect: <Self::Machine as Machine>::Effect);

    /// The embedder's code may call back in from any effect. Its input changes the machine at once,
    /// and its effects queue behind those under way.
    fn input(&self, input: <Self::Machine as Machine>::Input) {
        let event_loop = self.event_loop();
        event_loop.inputs.borrow_mut().push_back(input);
        let next_input = || event_loop.inputs.borrow_mut().pop_front();
        let fed = event_loop.with(|machine| {
            while let Some(input) = next_input() {
                let effects = machine.handle(js::now(), input);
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
        let event_loop = self.event_loop();
        let Some(due) = event_loop.with(|machine| machine.deadline()).flatten() else {
            return drop(event_loop.timer.take());
        };
        if event_loop.timer.borrow().as_ref().is_none_or(|(armed, _)| due < *armed) {
            self.tick_in(due, due - js::now(), true);
        }
    }

    /// A timer that fires very late has slept with its tab, and so have the answers that came in
    /// time. They get a moment to be heard first.
    fn tick_in(&self, due: f64, wait_ms: f64, may_wait_more: bool) {
        let driver = self.clone();
        let timeout = Timeout::new(wait_ms.ceil() as u32, move || {
            let late_ms = js::now() - due;
            if may_wait_more && late_ms > SLEPT_MS {
                return driver.tick_in(due, late_ms.min(LONGEST_GRACE_MS), false);
            }
            driver.event_loop().timer.take();
            driver.input(Self::Machine::tick());
        });
        self.event_loop().timer.replace(Some((due, timeout)));
    }
}
