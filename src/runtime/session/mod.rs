//! One widget's state machine: inputs in, effects out, time passed in.

mod clearance;
mod context;
mod gestures;
mod handshake;
mod health;
mod io;
mod lacks;
mod launch;
mod lifecycle;
mod model_context;
mod notices;
mod pending;
mod rate;
mod reports;
mod requests;
mod setup;
mod size;
mod view_state;
mod widget_tools;

#[cfg(all(test, not(target_arch = "wasm32")))]
pub use health::FIRST_RETRY_MS;
pub use health::{PageNews, State, Status};
pub use io::{Effect, Input, Service, Ticket, WidgetRequest};
pub use lifecycle::PROBE_ID;
pub use setup::{Offers, Setup};

use crate::Problem;
use crate::runtime::link::Heard;
use crate::runtime::policy::{Action, Rule, earliest};
use crate::runtime::protocol::context::HostContext;
use crate::runtime::protocol::rpc::{failure, notification};
use crate::runtime::protocol::{Change, DisplayMode, Json, Malformed, Message};
use clearance::Clearance;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    /// There is no document.
    #[default]
    Idle,
    /// The document has not completed `ui/initialize`.
    Loading,
    /// `ui/initialize` is answered; `initialized` has not come.
    Greeted,
    Live,
    Closing,
    Closed,
}

#[derive(Debug, Default)]
pub struct Session {
    setup: Setup,
    phase: Phase,
    by_window: bool,
    /// The widget's own word, with which it can only keep itself running.
    plays_sound: bool,
    /// Milliseconds, on any steady clock.
    now: f64,
    effects: Vec<Effect>,
    watch: lifecycle::Watch,
    health: health::Health,
    launch: launch::Launches,
    clearance: Clearance,
    context: context::Context,
    size: size::Size,
    work: pending::Work,
    saves: view_state::Saves,
    rates: rate::Rates,
    traffic: rate::Traffic,
    model_context: model_context::ModelContext,
    gestures: gestures::Gestures,
    widget_tools: widget_tools::WidgetTools,
}

impl Session {
    pub fn new(setup: Setup, context: HostContext) -> Self {
        let (context, size) = (context::Context::new(context, &setup), size::Size::new(setup.height));
        let clearance = match setup {
            Setup { is_read_only: true, .. } => Clearance::ReadOnly,
            Setup { is_held: true, .. } => Clearance::Awaited(Vec::new()),
            _ => Clearance::Cleared,
        };
        let mut gestures = gestures::Gestures::default();
        gestures.start_call(setup.is_restored);
        Self { setup, context, size, clearance, gestures, ..Self::default() }
    }

    pub fn handle(&mut self, now: f64, input: Input) -> Vec<Effect> {
        self.now = now;
        match input {
            // A view state that was accepted is still saved after the widget has gone.
            Input::Answer(ticket, outcome) => self.answer(ticket, outcome),
            Input::Ask(ticket, method, params) => self.ask(ticket, method, params),
            Input::Close if self.phase == Phase::Closed => self.model_context = Default::default(),
            _ if self.phase == Phase::Closed => {}
            Input::Heard(heard) => self.hear(heard),
            Input::Hold(ticket, is_held) => self.hold(ticket, is_held),
            Input::Progress(ticket, progress) => self.progress(ticket, &progress),
            Input::PartialArguments(arguments) => self.partial_arguments(arguments),
            Input::Arguments(arguments) => self.arguments(arguments),
            Input::Result(result) => self.result(result),
            Input::Release => self.release(),
            Input::NextCall { is_restored } => self.next_call(is_restored),
            Input::Withdraw(ticket) => self.withdraw_ask(ticket),
            Input::Present(is_presented) => self.present(is_presented),
            Input::Cancel(reason) => self.cancel(reason),
            Input::SavedModelContext(saved) => self.restore_model_context(&saved),
            Input::Granted(containment) => self.setup.containment = containment,
            Input::Context(context) => self.set_context(context),
            Input::Measured { width, height } => self.measured(width, height),
            Input::SetMode(mode) => self.choose_mode(mode),
            Input::Notify(method, params) => self.notify(&method, params),
            Input::ServerChanged(change) => self.server_changed(change),
            Input::Page(news) => self.page_changed(news),
            Input::Retry => self.retry(),
            Input::Started => self.start(),
            Input::Rest if self.holds_shared_work() => {}
            Input::Rest => self.tear_down(true),
            Input::Close => self.tear_down(false),
            Input::Tick => self.tick(),
        }
        self.announce_status();
        std::mem::take(&mut self.effects)
    }

    /// When the next [`Input::Tick`] is due.
    pub fn deadline(&self) -> Option<f64> {
        let deadlines = [
            self.watch.deadline(),
            self.work.deadline(),
            self.size.deadline(),
            self.widget_tools.deadline(),
            self.health_deadline(),
        ];
        earliest(deadlines).filter(|_| self.phase != Phase::Closed)
    }

    pub fn mode(&self) -> DisplayMode {
        self.context.mode
    }

    pub fn plays_sound(&self) -> bool {
        self.plays_sound
    }

    pub fn is_presented(&self) -> bool {
        self.context.is_presented
    }

    fn hear(&mut self, heard: Heard) {
        match heard {
            Heard::Message { .. } | Heard::Unreadable(_) | Heard::Noise
                if self.traffic.floods(self.now, &self.setup.limits) =>
            {
                self.finish(Some(rate::Traffic::problem()));
            }
            Heard::Noise => {}
            Heard::Message { .. } | Heard::Unreadable(_) if self.phase == Phase::Idle => {}
            Heard::Message { message, by_window } => self.receive(&message, by_window),
            Heard::Unreadable(malformed) => self.reject(malformed),
            Heard::FocusTaken => self.focus_taken(),
            // With no guard to report each click, every message for a while after one looks like a new one.
            Heard::Gesture if self.by_window && self.gestures.is_recent(self.now) => {}
            Heard::Gesture => self.gestures.note(self.now),
            Heard::ProxyLoaded => self.proxy_loaded(),
            Heard::ProxySpoke => self.proxy_spoke(),
            Heard::Reloaded => self.probe(),
            Heard::SecondDocument => self.second_document(),
            Heard::Detached => drop(self.leave_document()),
            Heard::Diagnostic(problem) => self.diagnose(problem),
            Heard::Fail(problem) => self.finish(Some(problem)),
        }
    }

    fn tick(&mut self) {
        self.expire_work();
        self.reassure_waiting_calls();
        self.expire_widget_tools();
        self.expire_size_test();
        self.expire_watch();
        self.expire_health();
    }

    fn receive(&mut self, message: &Json, by_window: bool) {
        self.by_window = by_window;
        self.sign_of_life(!by_window);
        if by_window {
            self.watch.probe = None;
        }
        match Message::read(message) {
            Ok(Message::Request { id, method, params }) => self.request(id, &method, params),
            Ok(Message::Notification { method, params }) => self.notice(&method, params),
            Ok(Message::Response { id, .. }) if id.is(PROBE_ID) => {
                self.watch.probe = None;
                self.sign_of_life(true);
            }
            Ok(Message::Response { id, .. }) if id.is(lifecycle::TEARDOWN_ID) => self.torn_down(),
            Ok(Message::Response { id, outcome }) => self.widget_answered(&id, outcome),
            Err(malformed) => self.reject(malformed),
        }
    }

    fn reject(&mut self, Malformed { id, error }: Malformed) {
        let message = format!("A message from the widget was refused: {}.", error.message);
        let hint = "The widget must send JSON-RPC 2.0 within limits.messageBytes and limits.messageDepth.";
        self.diagnose(Problem::new("message-invalid", &message, hint));
        // A widget that answers each error with more of the same must not loop with the host.
        if id.is_some()
            || (!id.is_absent() && self.rates.try_spend(rate::Kind::Fault, self.now, &self.setup.limits))
        {
            self.emit(Effect::Refused(Action::Other, Rule::Protocol));
            self.send(failure(id, error));
        }
    }

    fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    fn diagnose(&mut self, problem: Problem) {
        self.note_stopped_script(&problem);
        self.emit(Effect::Diagnostic(problem));
    }

    fn send(&mut self, message: Json) {
        self.emit(Effect::Send(message));
    }

    /// A host says nothing unasked before `initialized`.
    fn notify(&mut self, method: &str, params: Json) {
        if self.phase == Phase::Live {
            self.send(notification(method, params));
        }
    }

    fn server_changed(&mut self, change: Change) {
        let offers = &self.setup.offers;
        let is_offered = match change {
            Change::Tools => offers.tools,
            Change::Resources => offers.resources,
            Change::Prompts => offers.prompts,
            Change::Resource => false,
        };
        if is_offered {
            self.notify(change.name(), Json::object());
        }
    }
}
