//! Drives a [`host::Host`]: starts its jobs and runs its errands. It needs no DOM.

use super::client::{Outgoing, Transport};
use super::error::{Diagnostic, Error};
use super::js::{self, Abort, Deferred, Lent};
use super::pump::{Driver, Pump};
use crate::Problem;
use crate::inner::host::{
    self, Admitted, Argument, CallOptions, Effect, Errand, Fault, Gate, Id, Ids, Input, Outcome, Request,
    Settings,
};
use crate::inner::protocol::{Answer, Callback, Payload};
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

/// Whoever started a job.
pub trait Requester {
    fn done(&self, outcome: Result<Outcome, Fault>);

    fn progress(&self, step: Payload);

    fn hold(&self, _is_held: bool) {}

    /// The object that stands for the widget, if it is a widget's job.
    fn widget(&self) -> Payload {
        Payload::absent()
    }

    /// Gives the diagnostic back if it is the host's to report.
    fn diagnose(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        Some(diagnostic)
    }

    /// The errands that need a widget's page: asking the user, and what they agree to.
    fn run_in_page(&self, _errand: Errand, _signal: Payload) -> Answer {
        Err(Payload::absent())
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
        self.finished.settle(Ok(Payload::absent()));
    }

    fn progress(&self, step: Payload) {
        js::tell(self.on_progress.as_ref(), &[step]);
    }
}

#[derive(Clone)]
pub struct Connection(Rc<Inner>);

struct Inner {
    settings: Rc<Settings>,
    client: Option<Rc<dyn Transport>>,
    pump: Pump<host::Host>,
    ids: Ids,
    requesters: RefCell<Vec<(Id, Rc<dyn Requester>)>>,
    errands: RefCell<Vec<(Id, Abort)>>,
}

pub fn take<K: PartialEq, T>(list: &RefCell<Vec<(K, T)>>, key: K) -> Option<T> {
    let mut list = list.borrow_mut();
    list.iter().position(|(known, _)| *known == key).map(|index| list.swap_remove(index).1)
}

/// The signal in the options, if there is one.
pub fn signals_of(options: &CallOptions) -> Result<Vec<Payload>, Problem> {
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
        let (ids, pump) = (machine.ids(), Pump::new(machine));
        let connection = Self(Rc::new(Inner {
            settings,
            client,
            pump,
            ids,
            requesters: RefCell::default(),
            errands: RefCell::default(),
        }));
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
        signals: &[Payload],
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
        signals: &[Payload],
        on_progress: Option<Callback>,
    ) -> Result<Payload, Fault> {
        let Outcome::Value(value) = self.request(request, signals, on_progress).await? else {
            return Err(Fault::aborted());
        };
        Ok(value)
    }

    pub async fn admit(
        &self,
        gate: Gate,
        call: &Payload,
        signals: &[Payload],
    ) -> Result<Rc<Admitted>, Error> {
        let request = Request::Admit(gate, call.snapshot_object("call")?);
        let Outcome::Admitted(admitted) = self.request(request, signals, None).await? else {
            return Err(Fault::aborted().into());
        };
        Ok(admitted)
    }

    pub async fn call(
        &self,
        admitted: Rc<Admitted>,
        options: &CallOptions,
        signals: &[Payload],
    ) -> Result<Payload, Error> {
        let request = Request::Call {
            admitted,
            wait_ms: options.wait_ms,
            wants_progress: options.on_progress.is_some(),
        };
        Ok(self.value(request, signals, options.on_progress.clone()).await?)
    }

    pub fn diagnose(&self, diagnostic: &Diagnostic, widget: Payload) {
        match &self.settings().handlers.diagnostic {
            None => {
                let Diagnostic { code, message, hint } = diagnostic;
                web_sys::console::warn_1(&format!("Casement [{code}] {message} {hint}").into());
            }
            listener => js::tell(listener.as_ref(), &[diagnostic.to_payload(), widget]),
        }
    }

    /// Reports problems that belong to no widget.
    pub fn note(&self, problems: &[Problem]) {
        problems
            .iter()
            .for_each(|problem| self.diagnose(&Diagnostic::read(&problem.into()), Payload::absent()));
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
    fn run(&self, job: Id, id: Id, errand: Errand) {
        let (abort, connection, requester) = (Abort::new(), self.clone(), self.requester(job));
        let signals = [abort.signal()];
        self.0.errands.borrow_mut().push((id, abort));
        js::spawn(Box::pin(async move {
            if js::any_aborted(&signals) {
                return;
            }
            let wants_progress = matches!(&errand, Errand::Client(_, options) if options.wants_progress);
            let on_progress = wants_progress.then(|| {
                let connection = connection.clone();
                Lent::new(Box::new(move |step| connection.input(Input::Progress(id, step.snapshot()))))
            });
            let [signal] = signals.clone();
            let listener = on_progress.as_ref().map(|lent| &lent.function).into();
            let answer = match connection.begin(errand, requester.as_deref(), signal, listener) {
                Ok(returned) => js::settled(&returned, &signals).await,
                thrown => Some(thrown),
            };
            take(&connection.0.errands, id);
            answer.into_iter().for_each(|answer| connection.input(Input::Answer(id, answer)));
        }));
    }

    fn begin(
        &self,
        errand: Errand,
        requester: Option<&dyn Requester>,
        signal: Payload,
        on_progress: Payload,
    ) -> Answer {
        let caught = |outcome: Result<JsValue, JsValue>| outcome.map(Payload::from).map_err(Payload::from);
        match errand {
            Errand::Client(request, options) => self.client().ok_or_else(Payload::absent)?.start(Outgoing {
                request,
                options,
                signal,
                on_progress,
            }),
            Errand::Embedder(callback, arguments) => {
                let fill = |argument| match argument {
                    Argument::Value(value) => value,
                    Argument::Widget => requester.map(Requester::widget).into(),
                    Argument::WithSignal(object) => object.set("signal", signal.clone()),
                };
                callback.call(&arguments.into_iter().map(fill).collect::<Vec<_>>())
            }
            Errand::Map(callback, items) => {
                items.items().try_fold(Payload::array(), |all, item| Ok(all.push(callback.call(&[item])?)))
            }
            Errand::Digest(text) => Ok(digest(text.js()).into()),
            Errand::DecodeBlob(base64) => caught(decode_blob(base64.js())),
            Errand::MakeFile { name, content } => caught(to_file(&name, content.js())),
            Errand::Confirm(_) | Errand::OpenTab(_) | Errand::SaveFile(_) => {
                requester.ok_or_else(Payload::absent)?.run_in_page(errand, signal)
            }
        }
    }
}

impl Driver for Connection {
    type Machine = host::Host;

    fn pump(&self) -> &Pump<host::Host> {
        &self.0.pump
    }

    fn carry_out(&self, effect: Effect) {
        match effect {
            Effect::Run { job, id, errand } => self.run(job, id, errand),
            Effect::Abort(id) => take(&self.0.errands, id).iter().for_each(Abort::abort),
            Effect::Progress(job, step) => {
                self.requester(job).into_iter().for_each(|to| to.progress(step.clone()))
            }
            Effect::Hold(job, is_held) => self.requester(job).into_iter().for_each(|to| to.hold(is_held)),
            Effect::Diagnostic(job, fault) => {
                let diagnostic = Diagnostic::from(&fault);
                let unclaimed = match self.requester(job) {
                    Some(requester) => requester.diagnose(diagnostic),
                    None => Some(diagnostic),
                };
                unclaimed.iter().for_each(|diagnostic| self.diagnose(diagnostic, Payload::absent()));
            }
            Effect::Audit(record) => {
                js::tell(
                    self.settings().handlers.audit.as_ref(),
                    &[record.set("time", js_sys::Date::now().into())],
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
