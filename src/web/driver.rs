//! Feeds a widget's session and carries out its effects.

use super::dom::{self, Timer, Watcher};
use super::frame::{Frame, outer_element};
use super::js::{self, Abort, Deferred};
use super::mount::{Path, Plan};
use super::services::Job;
use super::stage::Stage;
use super::{Error, Host, Widget};
use crate::session::{Effect, Input, Service, Session, Setup, Ticket};
use crate::{Json, Problem, object};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{CustomEvent, EventTarget};

const MOST_DIAGNOSTICS: u32 = 100;

thread_local! {
    static LAST_NUMBER: Cell<u32> = const { Cell::new(0) };
}

pub(super) struct Inner {
    pub number: u32,
    pub host: Host,
    pub plan: Plan,
    pub handle: Json,
    pub on_traffic: Json,
    pub session: RefCell<Session>,
    pub stage: Stage,
    pub frame: RefCell<Option<Rc<Frame>>>,
    pub ready: Deferred,
    pub closed: Deferred,
    /// The host's requests to the widget.
    pub asked: RefCell<Vec<(Ticket, Deferred)>>,
    pub last_ticket: Cell<Ticket>,
    jobs: RefCell<Vec<(Ticket, Abort)>>,
    effects: RefCell<VecDeque<Effect>>,
    is_draining: Cell<bool>,
    is_near: Cell<bool>,
    diagnostics: Json,
    timer: RefCell<Option<Timer>>,
    watchers: RefCell<Vec<Watcher>>,
}

fn take<T>(list: &RefCell<Vec<(Ticket, T)>>, ticket: Ticket) -> Option<T> {
    let mut list = list.borrow_mut();
    list.iter().position(|(known, _)| *known == ticket).map(|index| list.swap_remove(index).1)
}

impl Widget {
    /// `facts` become properties of the handle.
    pub(super) fn new(host: &Host, plan: Plan, setup: Setup, facts: &Json) -> Self {
        let number = LAST_NUMBER.get() + 1;
        LAST_NUMBER.set(number);
        let made = js::call(&Json::absent(), &host.0.make_handle, &[&number.into()]).ok();
        let handle =
            made.or_else(|| EventTarget::new().ok().map(|target| Json::of(&target))).unwrap_or_default();
        let (frame, height) = (outer_element(&plan), setup.height.min(setup.limits.frame_height));
        let path = match plan.path {
            Path::Srcdoc => "srcdoc",
            Path::Sandbox { .. } => "sandbox",
            Path::Page(_) => "page",
        };
        let widget = Self(Rc::new(Inner {
            number,
            host: host.clone(),
            handle,
            on_traffic: host.0.options.get("onTraffic"),
            session: RefCell::new(Session::new(setup, host.context())),
            stage: Stage::new(&plan, frame.clone(), height),
            plan,
            frame: RefCell::default(),
            ready: Deferred::new(),
            closed: Deferred::new(),
            asked: RefCell::default(),
            last_ticket: Cell::new(0),
            jobs: RefCell::default(),
            effects: RefCell::default(),
            is_draining: Cell::new(false),
            is_near: Cell::new(false),
            diagnostics: Json::array(),
            timer: RefCell::default(),
            watchers: RefCell::default(),
        }));
        let properties = facts.merged(&object! {
            "id": widget.id(),
            "path": path,
            "frame": Json::of(&frame),
            "displayMode": "inline",
            "diagnostics": &widget.0.diagnostics,
            "ready": widget.0.ready.promise(),
            "closed": widget.0.closed.promise(),
        });
        let target = widget.0.handle.js().unchecked_ref::<js_sys::Object>();
        js_sys::Object::assign(target, properties.js().unchecked_ref::<js_sys::Object>());
        host.0.widgets.borrow_mut().push(widget.clone());
        widget
    }

    pub(super) fn place(&self, container: &Json, is_lazy: bool) {
        let stage = &self.0.stage;
        self.show_theme();
        dom::append(container.js(), &stage.slot);
        let (resized, moved) = (self.clone(), self.clone());
        let mut watchers = vec![Watcher::size(&stage.panel, Box::new(move |_| resized.measure()))];
        watchers.extend(
            is_lazy.then(|| {
                Watcher::nearness(&stage.slot, Box::new(move |near| moved.come_or_go(near.is_true())))
            }),
        );
        self.0.watchers.replace(watchers);
        if !is_lazy {
            self.start_frame();
        }
    }

    fn come_or_go(&self, is_near: bool) {
        self.0.is_near.set(is_near);
        match (is_near, self.frame()) {
            (true, None) => self.start_frame(),
            (false, Some(_)) if !self.0.stage.is_in_use() => self.input(Input::Rest),
            _ => {}
        }
    }

    pub(super) fn show_theme(&self) {
        let theme = self.0.host.theme();
        self.0.stage.show_theme(theme);
        self.frame().iter().for_each(|frame| frame.show_theme(&self.0.plan, theme));
    }

    /// The embedder's code may call back in from any effect. Its input changes the session at once,
    /// and its effects queue behind those under way.
    pub(super) fn input(&self, input: Input) {
        let effects = self.0.session.borrow_mut().handle(dom::now(), input);
        self.0.effects.borrow_mut().extend(effects);
        if self.0.is_draining.replace(true) {
            return;
        }
        let next = || self.0.effects.borrow_mut().pop_front();
        while let Some(effect) = next() {
            self.carry_out(effect);
        }
        self.0.is_draining.set(false);
        self.arm_timer();
    }

    /// A timer that is too early is left to run, which costs less than one for every call.
    fn arm_timer(&self) {
        let Some(due) = self.0.session.borrow().deadline() else { return };
        if self.0.timer.borrow().as_ref().is_none_or(|timer| due < timer.due) {
            let widget = self.clone();
            let tick = move |_| {
                widget.0.timer.take();
                widget.input(Input::Tick);
            };
            self.0.timer.replace(Some(Timer::at(due, Box::new(tick))));
        }
    }

    fn carry_out(&self, effect: Effect) {
        let tell = |name, value: &Json| js::tell(&self.0.host.0.options.get(name), &[value, &self.0.handle]);
        match effect {
            Effect::Send(message) => self.send(message),
            Effect::Serve(ticket, service) => self.serve(ticket, service),
            Effect::Abort(ticket) => take(&self.0.jobs, ticket).iter().for_each(Abort::abort),
            Effect::Settled(ticket, outcome) => {
                take(&self.0.asked, ticket)
                    .unwrap_or_else(Deferred::new)
                    .settle(outcome.map_err(Error::from));
            }
            Effect::Resize(height) => {
                self.0.stage.resize(height);
                self.dispatch("resize", &object! { "height": height });
            }
            Effect::Mode(mode) => {
                self.0.handle.clone().set("displayMode", mode.name().into());
                self.show_mode(mode);
                self.dispatch("displaymode", &object! { "mode": mode.name() });
            }
            Effect::Log(entry) => {
                tell("onLog", &entry);
                self.dispatch("log", &entry);
            }
            Effect::Notification(notification) => tell("onNotification", &notification),
            Effect::ModelContext(update) => self.dispatch("modelcontext", &update.encoded().decoded()),
            Effect::ToolsChanged => self.dispatch("toolschange", &Json::absent()),
            Effect::Diagnostic(problem) => {
                self.diagnose(&problem);
                if problem.code == "handshake-stalled" {
                    self.explain_silence().iter().for_each(|cause| self.diagnose(cause));
                }
            }
            Effect::Ready => {
                self.0.ready.settle(Ok(Json::absent()));
                self.dispatch("ready", &Json::absent());
            }
            Effect::Remount => self.start_frame(),
            Effect::Rested if self.0.is_near.get() => self.start_frame(),
            Effect::Rested => self.drop_frame(),
            Effect::Closed(failure) => self.remove(failure),
        }
    }

    fn serve(&self, ticket: Ticket, service: Service) {
        let abort = Abort::new();
        let job = Job { widget: self.clone(), ticket, signal: abort.signal() };
        self.0.jobs.borrow_mut().push((ticket, abort));
        js::spawn(Box::pin(async move {
            let outcome = job.run(service).await;
            take(&job.widget.0.jobs, ticket);
            job.widget.input(Input::Answer(ticket, outcome));
        }));
    }

    fn remove(&self, failure: Option<Problem>) {
        self.0.watchers.take();
        self.0.timer.take();
        self.drop_frame();
        self.0.stage.slot.remove();
        self.0.host.0.widgets.borrow_mut().retain(|widget| widget.number() != self.number());
        failure.iter().for_each(|problem| self.diagnose(problem));
        let error = failure.map(Error::from);
        let unready = || {
            Problem::new(
                "widget-closed",
                "The widget was closed before it started.",
                "Nothing needs to change.",
            )
        };
        self.0.ready.settle(Err(error.clone().unwrap_or_else(|| unready().into())));
        self.0.closed.settle(Ok(Json::absent()));
        self.dispatch("close", &object! { "error": error });
    }

    pub(super) fn dispatch(&self, name: &str, detail: &Json) {
        if let Ok(event) =
            CustomEvent::new_with_event_init_dict(name, object! { "detail": detail }.js().unchecked_ref())
        {
            let _ = self.0.handle.js().unchecked_ref::<EventTarget>().dispatch_event(&event);
        }
    }

    pub(super) fn diagnose(&self, problem: &Problem) {
        self.report(&problem.to_json());
    }

    /// Each diagnostic is given once, and a widget cannot flood the host with them.
    pub(super) fn report(&self, diagnostic: &Json) {
        let known = &self.0.diagnostics;
        let is_same =
            |other: &Json| ["message", "hint"].iter().all(|key| other.get(key) == diagnostic.get(key));
        if known.length() < MOST_DIAGNOSTICS && !known.items().any(|other| is_same(&other)) {
            known.clone().push(diagnostic.clone());
            self.0.host.diagnose(diagnostic, &self.0.handle);
            self.dispatch("diagnostic", diagnostic);
        }
    }
}
