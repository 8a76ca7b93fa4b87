//! Feeds a state machine, carries out its effects in order, and keeps its timer.

use super::js;
use crate::inner::{host, session};
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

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

pub struct Pump<M: Machine> {
    machine: RefCell<M>,
    inputs: RefCell<VecDeque<M::Input>>,
    effects: RefCell<VecDeque<M::Effect>>,
    is_draining: Cell<bool>,
    timer: RefCell<Option<(f64, Timeout)>>,
}

impl<M: Machine> Pump<M> {
    pub fn new(machine: M) -> Self {
        let (inputs, effects, timer) = Default::default();
        Self { machine: RefCell::new(machine), inputs, effects, is_draining: Cell::new(false), timer }
    }

    /// `None` from inside a getter of the embedder's, which the machine is in the middle of reading.
    pub fn with<T>(&self, act: impl FnOnce(&mut M) -> T) -> Option<T> {
        self.machine.try_borrow_mut().ok().map(|mut machine| act(&mut machine))
    }
}

/// The owner of a pump. Its clones share it.
pub trait Driver: Clone + 'static {
    type Machine: Machine;

    fn pump(&self) -> &Pump<Self::Machine>;
    fn carry_out(&self, effect: <Self::Machine as Machine>::Effect);

    /// The embedder's code may call back in from any effect. Its input changes the machine at once,
    /// and its effects queue behind those under way.
    fn input(&self, input: <Self::Machine as Machine>::Input) {
        let pump = self.pump();
        pump.inputs.borrow_mut().push_back(input);
        let next_input = || pump.inputs.borrow_mut().pop_front();
        let fed = pump.with(|machine| {
            while let Some(input) = next_input() {
                let effects = machine.handle(js::now(), input);
                pump.effects.borrow_mut().extend(effects);
            }
        });
        if fed.is_none() || pump.is_draining.replace(true) {
            return;
        }
        let next_effect = || pump.effects.borrow_mut().pop_front();
        while let Some(effect) = next_effect() {
            self.carry_out(effect);
        }
        pump.is_draining.set(false);
        self.arm_timer();
    }

    /// A timer that is too early is left to run.
    fn arm_timer(&self) {
        let pump = self.pump();
        let Some(due) = pump.with(|machine| machine.deadline()).flatten() else {
            return drop(pump.timer.take());
        };
        if pump.timer.borrow().as_ref().is_none_or(|(armed, _)| due < *armed) {
            let driver = self.clone();
            let timeout = Timeout::new((due - js::now()).ceil() as u32, move || {
                driver.pump().timer.take();
                driver.input(Self::Machine::tick());
            });
            pump.timer.replace(Some((due, timeout)));
        }
    }
}
