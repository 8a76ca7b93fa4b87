//! Drives a [`host::Host`]: starts its jobs and runs its operations. It needs no DOM.

use super::client::{Outgoing, Transport};
use super::error::Report;
use super::event_loop::{Driver, EventLoop};
use super::js::{self, Abort, Deferred, JsClosure};
use crate::Problem;
use crate::runtime::host::{
    self, Argument, CallOptions, Effect, Fault, Id, Ids, Initiator, Input, Operation, Outcome, PermittedCall,
    Request, Settings,
};
use crate::runtime::protocol::{Answer, Callback, Handle, Json};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/bytes.js")]
extern "C" {
    fn digest(text: &JsValue) -> JsValue;
    #[wasm_bindgen(catch, js_name = decodeBlob)]
    fn decode_blob(base64: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = toFile)]
    fn to_file(name: &str, content: &JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(module = "/src/js/shared/lock.js")]
extern "C" {
    fn lock(name: &str, signal: &JsValue) -> JsValue;
}

/// Whoever started a job.
pub trait Requester {
    fn done(&self, outcome: Result<Outcome, Fault>);

    fn progress(&self, step: Json);

    fn hold(&self, _is_held: bool) {}

    /// The object that stands for the widget, if it is a widget's job.
    fn widget(&self) -> Handle {
        Handle::absent()
    }

    /// Gives the diagnostic back if it is the host's to report.
    fn diagnose(&self, report: Report) -> Option<Report> {
        Some(report)
    }

    /// The operations that need a widget's page: asking the user, and what they agree to.
    fn run_in_page(&self, _errand: Operation, _signal: Handle) -> Answer {
        Err(Handle::absent())
    }
}

/// A job that an `async` function waits for.
struct Awaited {
    outcome: Cell<Option<Result<Outcome, Fault>>>,
    finished: Deferred,
    on_progress: Option<Callback>,
}

impl Requester for Awaited {
    fn done(&self, outcome: Result<Outcome, Fault>) {
        self.outcome.set(Some(outcome));
        self.finished.settle(Ok(Handle::absent()));
    }

    fn progress(&self, step: Json) {
        js::tell(self.on_progress.as_ref(), &[step.into()]);
    }
}

#[derive(Clone)]
pub struct Connection(Rc<Inner>);

struct Inner {
    settings: Rc<Settings>,
    client: Option<Rc<dyn Transport>>,
    event_loop: EventLoop<host::Host>,
    ids: Ids,
    requesters: RefCell<Vec<(Id, Rc<dyn Requester>)>>,
    operations: RefCell<Vec<(Id, Abort)>>,
}

pub fn take<K: PartialEq, T>(list: &RefCell<Vec<(K, T)>>, key: K) -> Option<T> {
    let mut list = list.borrow_mut();
    list.iter().position(|(known, _)| *known == key).map(|index| list.swap_remove(index).1)
}

/// The signal in the options, if there is one.
pub fn signals_of(options: &CallOptions) -> Result<Vec<Handle>, Problem> {
    match &options.signal {
        signal if !signal.is_some() => Ok(Vec::new()),
        signal if js::is_signal(signal.js()) => Ok(vec![signal.clone()]),
        _ => Err(Problem::option("signal", "an AbortSignal")),
    }
}

impl Connection {
    pub fn new(settings: Settings, client: Option<Rc<dyn Transport>>) -> Self {
        let settings = Rc::new(settings);
        let machine = host::Host::new(settings.clone());
        let (ids, event_loop) = (machine.ids(), EventLoop::new(machine));
        let connection = Self(Rc::new(Inner {
            settings,
            client,
            event_loop,
            ids,
            requesters: RefCell::default(),
            operations: RefCell::default(),
        }));
        connection.note(&connection.settings().ignored);
        if let host::PolicySource::Fixed(policy) = &connection.settings().policy {
            connection.note(&policy.ignored);
        }
        connection
    }

    pub fn settings(&self) -> &Rc<Settings> {
        &self.0.settings
    }

    pub fn client(&self) -> Option<&dyn Transport> {
        self.0.client.as_deref()
    }

    /// The job's name is settled before it starts, since it may end at once.
    pub fn enlist(&self, requester: Rc<dyn Requester>) -> Id {
        let job = self.0.ids.next();
        self.0.requesters.borrow_mut().push((job, requester));
        job
    }

    pub async fn request(
        &self,
        request: Request,
        signals: &[Handle],
        on_progress: Option<Callback>,
    ) -> Result<Outcome, Fault> {
        if js::any_aborted(signals) {
            return Err(Fault::aborted());
        }
        let awaited = Rc::new(Awaited { outcome: Cell::new(None), finished: Deferred::new(), on_progress });
        let job = self.enlist(awaited.clone());
        self.input(Input::Start(job, request));
        if js::settled(&awaited.finished.promise(), signals).await.is_none() {
            self.input(Input::Cancel(job));
            return Err(Fault::aborted());
        }
        awaited.outcome.take().unwrap_or_else(|| Err(Fault::aborted()))
    }

    pub async fn value(
        &self,
        request: Request,
        signals: &[Handle],
        on_progress: Option<Callback>,
    ) -> Result<Json, Fault> {
        let Outcome::Value(value) = self.request(request, signals, on_progress).await? else {
            return Err(Fault::aborted());
        };
        Ok(value)
    }

    pub async fn judge(
        &self,
        initiator: Initiator,
        call: &Json,
        signals: &[Handle],
    ) -> Result<Rc<PermittedCall>, Fault> {
        match self.request(Request::Judge(initiator, host::read_call(call)?), signals, None).await? {
            Outcome::Permitted(call) => Ok(call),
            _ => Err(Fault::aborted()),
        }
    }

    pub async fn call(
        &self,
        call: Rc<PermittedCall>,
        options: &CallOptions,
        signals: &[Handle],
    ) -> Result<Json, Fault> {
        let request = Request::Call {
            call,
            wait_ms: options.wait_ms,
            wants_progress: options.on_progress.is_some(),
            relay: options.relay.clone(),
        };
        self.value(request, signals, options.on_progress.clone()).await
    }

    pub fn diagnose(&self, report: &Report, widget: Handle) {
        match &self.settings().handlers.diagnostic {
            None => web_sys::console::warn_1(&format!("Casement [{}] {}", report.code, report.text).into()),
            listener => js::tell(listener.as_ref(), &[report.with_cause(), widget]),
        }
    }

    /// Reports problems that belong to no widget.
    pub fn note(&self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.diagnose(&problem.into(), Handle::absent()));
    }

    fn requester(&self, job: Id) -> Option<Rc<dyn Requester>> {
        self.0
            .requesters
            .borrow()
            .iter()
            .rfind(|(known, _)| *known == job)
            .map(|(_, requester)| requester.clone())
    }

    /// The embedder's code runs in a task of its own, never in the middle of a call from it.
    fn run(&self, job: Id, id: Id, operation: Operation) {
        let (abort, connection, requester) = (Abort::new(), self.clone(), self.requester(job));
        let signals = [abort.signal()];
        self.0.operations.borrow_mut().push((id, abort));
        js::spawn(Box::pin(async move {
            if js::any_aborted(&signals) {
                return;
            }
            let wants_progress = matches!(&operation, Operation::Client { wants_progress: true, .. });
            let on_progress = wants_progress.then(|| {
                let connection = connection.clone();
                JsClosure::new(Box::new(move |step| {
                    connection.input(Input::Progress(id, step.json().snapshot()))
                }))
            });
            let [signal] = signals.clone();
            let listener = on_progress.as_ref().map(|closure| closure.function.clone()).unwrap_or_default();
            let answer = match connection.begin(operation, requester.as_deref(), signal, listener) {
                Ok(returned) => js::settled(&returned, &signals).await,
                thrown => Some(thrown),
            };
            take(&connection.0.operations, id);
            answer.into_iter().for_each(|answer| connection.input(Input::Answer(id, answer)));
        }));
    }

    fn begin(
        &self,
        operation: Operation,
        requester: Option<&dyn Requester>,
        signal: Handle,
        on_progress: Handle,
    ) -> Answer {
        let caught = |outcome: Result<JsValue, JsValue>| outcome.map(Handle::from).map_err(Handle::from);
        match operation {
            Operation::Client { permit, .. } => {
                self.client().ok_or_else(Handle::absent)?.start(Outgoing { permit, signal, on_progress })
            }
            Operation::Embedder(callback, arguments) => {
                let widget = || requester.map(Requester::widget).unwrap_or_default();
                let fill = |argument| match argument {
                    Argument::Value(value) => value,
                    Argument::Widget => widget(),
                    Argument::WithSignal(object) => object.with("signal", signal.json()).into(),
                    Argument::WithWidget(object) => {
                        object.with("signal", signal.json()).with("widget", widget().json()).into()
                    }
                };
                callback.call(&arguments.into_iter().map(fill).collect::<Vec<_>>())
            }
            Operation::Map(callback, items) => {
                let mapped: Result<Vec<_>, _> =
                    items.items().map(|item| callback.call(&[item.into()])).collect();
                Ok(Handle::list(&mapped?))
            }
            Operation::Digest(text) => Ok(digest(text.js()).into()),
            Operation::DecodeBlob(base64) => caught(decode_blob(base64.js())),
            Operation::MakeFile { name, content } => caught(to_file(&name, content.js())),
            Operation::Lock(name) => Ok(lock(&name, signal.js()).into()),
            Operation::Confirm { .. } | Operation::OpenTab(_) | Operation::SaveFile(_) => {
                requester.ok_or_else(Handle::absent)?.run_in_page(operation, signal)
            }
        }
    }
}

impl Driver for Connection {
    type Machine = host::Host;

    fn event_loop(&self) -> &EventLoop<host::Host> {
        &self.0.event_loop
    }

    fn carry_out(&self, effect: Effect) {
        match effect {
            Effect::Run { job, id, operation } => self.run(job, id, operation),
            Effect::Abort(id) => take(&self.0.operations, id).iter().for_each(Abort::abort),
            Effect::Unlock(release) => drop(js::Stop(release)),
            Effect::Progress(job, step) => {
                self.requester(job).into_iter().for_each(|to| to.progress(step.clone()))
            }
            Effect::Hold(job, is_held) => self.requester(job).into_iter().for_each(|to| to.hold(is_held)),
            Effect::Diagnostic(job, fault) => {
                let unclaimed = match self.requester(job) {
                    Some(requester) => requester.diagnose((&fault).into()),
                    None => Some((&fault).into()),
                };
                unclaimed.iter().for_each(|report| self.diagnose(report, Handle::absent()));
            }
            Effect::Audit(record) => {
                js::tell(
                    self.settings().handlers.audit.as_ref(),
                    &[record.with("time", js_sys::Date::now().into()).into()],
                );
            }
            Effect::Done(job, outcome) => {
                if let Some(requester) = take(&self.0.requesters, job) {
                    requester.done(outcome);
                }
            }
        }
    }
}
