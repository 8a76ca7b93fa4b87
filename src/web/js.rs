//! Calls between Rust and JavaScript that may throw, hang or come back in.

use super::error::{Error, Failure};
use crate::{Json, Problem};
use js_sys::{Function, Promise};
use std::pin::Pin;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::AbortController;

#[wasm_bindgen(module = "/src/js/shared/calls.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn invoke(target: &JsValue, method: &JsValue, arguments: &JsValue) -> Result<JsValue, JsValue>;
    fn race(value: &JsValue, signals: &JsValue, ms: Option<u32>) -> Promise;
    #[wasm_bindgen(js_name = isSignal)]
    fn is_signal(value: &JsValue) -> bool;
    #[wasm_bindgen(js_name = ignoreRejection)]
    fn ignore_rejection(promise: &JsValue);
    fn deferred() -> JsValue;
    fn revocable(target: &Closure<dyn Fn(JsValue)>) -> JsValue;
    #[wasm_bindgen(catch)]
    pub(super) fn overlay(base: &JsValue, changes: &JsValue) -> Result<JsValue, JsValue>;
}

/// Boxed, so that the executor's code is not repeated for each kind of task.
pub(super) type Task<T> = Pin<Box<dyn Future<Output = T>>>;

pub(super) fn spawn(task: Task<()>) {
    spawn_local(task);
}

/// Starts a task whose outcome many can wait for.
pub(super) fn promise(task: Task<Result<Json, Error>>) -> Json {
    let outcome = Deferred::new();
    let promise = outcome.promise();
    spawn(Box::pin(async move { outcome.settle(task.await) }));
    promise
}

pub(super) fn call(target: &Json, function: &Json, arguments: &[&Json]) -> Result<Json, Failure> {
    let arguments = Json::list(arguments.iter().copied());
    invoke(target.js(), function.js(), arguments.js())
        .map(Json::from)
        .map_err(|thrown| Failure::Threw(thrown.into()))
}

pub(super) fn call_method(target: &Json, name: &'static str, arguments: &[&Json]) -> Result<Json, Failure> {
    call(target, &target.get(name), arguments)
}

/// Calls a listener, if there is one. What it returns or throws changes nothing.
pub(super) fn tell(function: &Json, arguments: &[&Json]) {
    if function.is_function()
        && let Ok(returned) = call(&Json::absent(), function, arguments)
    {
        ignore_rejection(returned.js());
    }
}

/// What ends a wait early.
#[derive(Clone)]
pub(super) struct Patience {
    pub signals: Json,
    pub ms: Option<u32>,
}

impl Patience {
    pub fn endless() -> Self {
        Self { signals: Json::array(), ms: None }
    }

    pub fn and(&self, signal: &Json) -> Self {
        Self { signals: Json::list(self.signals.items()).push(signal.clone()), ms: self.ms }
    }

    pub fn check(&self) -> Result<(), Failure> {
        if self.signals.items().any(|signal| signal.get("aborted").is_true()) {
            Err(Failure::Aborted)
        } else {
            Ok(())
        }
    }

    pub async fn wait(&self, returned: Result<Json, Failure>) -> Result<Json, Failure> {
        let returned = returned?;
        if !returned.get("then").is_function() {
            return self.check().map(|()| returned);
        }
        let settled = JsFuture::from(race(returned.js(), self.signals.js(), self.ms)).await;
        let mut pair = Json::from(settled.unwrap_or_default()).items();
        match (pair.next().and_then(|outcome| outcome.number()), pair.next().unwrap_or_default()) {
            (Some(0.0), value) => Ok(value),
            (Some(1.0), thrown) => Err(Failure::Threw(thrown)),
            (Some(3.0), _) => Err(Failure::TimedOut),
            _ => Err(Failure::Aborted),
        }
    }
}

pub(super) fn read_signal(options: &Json) -> Result<Json, Problem> {
    let signal = options.get("signal");
    if signal.is_some() && !is_signal(signal.js()) {
        return Err(Problem::option("signal", "an AbortSignal"));
    }
    Ok(signal)
}

/// A copy that the embedder cannot change later and that runs no code when it is read.
pub(super) fn snapshot(name: &str, value: &Json) -> Result<Json, Problem> {
    Some(value.encoded().decoded())
        .filter(Json::is_object)
        .ok_or_else(|| Problem::option(name, "an object that JSON can hold"))
}

pub(super) struct Abort(Option<AbortController>);

impl Abort {
    pub fn new() -> Self {
        Self(AbortController::new().ok())
    }

    pub fn signal(&self) -> Json {
        self.0.as_ref().map(|controller| Json::of(&controller.signal())).into()
    }

    pub fn abort(&self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

#[derive(Clone)]
pub(super) struct Deferred(Json);

impl Deferred {
    pub fn new() -> Self {
        Self(deferred().into())
    }

    pub fn promise(&self) -> Json {
        self.0.get("promise")
    }

    pub fn settle(&self, outcome: Result<Json, Error>) {
        match outcome {
            Ok(value) => tell(&self.0.get("resolve"), &[&value]),
            Err(error) => tell(&self.0.get("reject"), &[&error.into()]),
        }
    }
}

/// A Rust closure as a JavaScript function, which does nothing once this is dropped.
pub(super) struct Callback {
    pub function: Json,
    _closure: Closure<dyn Fn(JsValue)>,
}

impl Callback {
    pub fn new(run: Box<dyn Fn(Json)>) -> Self {
        let closure = Closure::<dyn Fn(JsValue)>::new(move |value: JsValue| run(value.into()));
        Self { function: revocable(&closure).into(), _closure: closure }
    }

    pub fn as_function(&self) -> &Function {
        self.function.js().unchecked_ref()
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        tell(&self.function.get("revoke"), &[]);
    }
}
