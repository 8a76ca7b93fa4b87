//! A [`Host`] with JavaScript as its outside. It needs no DOM.

use super::client::Transport;
use super::error::Report;
use super::js::{self, Abort};
use crate::Problem;
use crate::runtime::host::{CallOptions, Fault, Host, Job, OnProgress, Outside, Permit, Settings, Wait};
use crate::runtime::protocol::{Answer, Callback, Handle, Json};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, select};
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

/// Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub host: Rc<Host>,
    outside: Rc<JsOutside>,
}

struct JsOutside {
    settings: Rc<Settings>,
    client: Option<Rc<dyn Transport>>,
    closed: Abort,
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
        let outside = Rc::new(JsOutside { settings: settings.clone(), client, closed: Abort::new() });
        let connection = Self { host: Host::new(settings, outside.clone()), outside };
        connection.note(&connection.settings().ignored);
        if let Some(policy) = connection.settings().fixed_policy() {
            connection.note(&policy.ignored);
        }
        connection
    }

    pub fn settings(&self) -> &Rc<Settings> {
        &self.outside.settings
    }

    pub fn client(&self) -> Option<&dyn Transport> {
        self.outside.client.as_deref()
    }

    /// A job whose progress goes to the embedder's listener.
    pub fn job_with(&self, on_progress: Option<Callback>) -> Job {
        let tell =
            |listener| -> OnProgress { Rc::new(move |step| js::tell(Some(&listener), &[step.into()])) };
        self.host.job().with_progress(on_progress.map(tell))
    }

    /// Waits for a job's work, which is dropped if a signal aborts or the connection closes.
    pub fn run<'a, T>(
        &self,
        signals: &[Handle],
        work: LocalBoxFuture<'a, Result<T, Fault>>,
    ) -> impl Future<Output = Result<T, Fault>> + use<'a, T> {
        js::until(self.end_of_work(signals), work)
    }

    fn end_of_work(&self, signals: &[Handle]) -> Wait<Fault> {
        let closed = [self.outside.closed.signal()];
        let was_closed = js::any_aborted(&closed) && !js::any_aborted(signals);
        let end = js::aborted(&[signals, &closed].concat());
        Box::pin(end.map(move |_| if was_closed { Fault::closed() } else { Fault::aborted() }))
    }

    /// Ends all work but that for a widget, whose session decides. So a view state is still stored.
    pub fn close(&self) {
        self.outside.closed.abort();
        self.host.forget(None);
    }

    pub fn diagnose(&self, report: &Report, widget: Handle) {
        self.outside.diagnose(report, widget);
    }

    /// Reports problems that belong to no widget.
    pub fn note(&self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.diagnose(&problem.into(), Handle::absent()));
    }
}

impl JsOutside {
    fn diagnose(&self, report: &Report, widget: Handle) {
        match &self.settings.handlers.diagnostic {
            None => web_sys::console::warn_1(&format!("Casement [{}] {}", report.code, report.text).into()),
            listener => js::tell(listener.as_ref(), &[report.with_cause(), widget]),
        }
    }
}

impl Outside for JsOutside {
    fn now(&self) -> f64 {
        js::now()
    }

    fn sleep_until(&self, due: f64) -> Wait<()> {
        Box::pin(js::sleep_until(due))
    }

    fn spawn(&self, work: Wait<()>) {
        js::spawn(Box::pin(select(js::aborted(&[self.closed.signal()]), work).map(drop)));
    }

    fn send(&self, permit: Permit, on_progress: Option<OnProgress>) -> Wait<Answer> {
        match &self.client {
            Some(client) => client.clone().send(permit, on_progress),
            None => Box::pin(async { Err(Handle::absent()) }),
        }
    }

    fn consult(&self, callback: Callback, mut arguments: Vec<Handle>, context: Option<Json>) -> Wait<Answer> {
        js::withdrawable(Box::new(move |signal| {
            arguments.extend(context.map(|context| context.with("signal", signal.json()).into()));
            callback.call(&arguments)
        }))
    }

    fn digest(&self, text: &Json) -> Wait<Answer> {
        js::settled(digest(text.js()).into())
    }

    fn lock(&self, name: String) -> Wait<Answer> {
        js::withdrawable(Box::new(move |signal| Ok(lock(&name, signal.js()).into())))
    }

    fn release(&self, function: &Handle) {
        let _ = function.invoke(&Handle::absent(), &[]);
    }

    fn decode_blob(&self, base64: &Json) -> Option<Json> {
        decode_blob(base64.js()).ok().map(Json::from)
    }

    fn make_file(&self, name: &str, content: &Json) -> Option<Handle> {
        to_file(name, content.js()).ok().map(Handle::from)
    }

    fn report(&self, fault: &Fault) {
        self.diagnose(&fault.into(), Handle::absent());
    }

    fn audit(&self, record: Json) {
        let record = record.with("time", js_sys::Date::now().into());
        js::tell(self.settings.handlers.audit.as_ref(), &[record.into()]);
    }
}
