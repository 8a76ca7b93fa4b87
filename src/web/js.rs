//! Promises, signals and functions, in forms that cannot throw into Rust or outlive it.

use crate::inner::protocol::{Answer, Callback, Payload};
use js_sys::Promise;
use std::pin::Pin;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::AbortController;

#[wasm_bindgen(module = "/src/js/shared/calls.js")]
extern "C" {
    fn race(value: &JsValue, signals: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = isSignal)]
    pub(super) fn is_signal(value: &JsValue) -> bool;
    #[wasm_bindgen(js_name = isAborted)]
    fn is_aborted(signal: &JsValue) -> bool;
    #[wasm_bindgen(js_name = ignoreRejection)]
    fn ignore_rejection(promise: &JsValue);
    fn deferred() -> JsValue;
    fn revocable(target: &Closure<dyn Fn(JsValue) -> JsValue>) -> JsValue;
    pub(super) fn now() -> f64;
}

/// Boxed, so that the executor's code is not repeated for each kind of task.
pub type Task<T> = Pin<Box<dyn Future<Output = T>>>;

pub fn spawn(task: Task<()>) {
    spawn_local(task);
}

/// Starts a task, and gives a promise of its outcome.
pub fn promise(task: Task<Answer>) -> Payload {
    let outcome = Deferred::new();
    let promise = outcome.promise();
    spawn(Box::pin(async move { outcome.settle(task.await) }));
    promise
}

/// Waits for a value that may be a promise. `None` if one of the signals aborts first.
pub async fn settled(value: &Payload, signals: &[Payload]) -> Option<Answer> {
    let pair = JsFuture::from(race(value.js(), Payload::list(signals).js())).await;
    let pair = Payload::from(pair.unwrap_or_default());
    pair.at(0).boolean().map(|is_fulfilled| if is_fulfilled { Ok(pair.at(1)) } else { Err(pair.at(1)) })
}

pub fn any_aborted(signals: &[Payload]) -> bool {
    signals.iter().any(|signal| is_aborted(signal.js()))
}

/// Calls a listener, if there is one. What it returns or throws changes nothing.
pub fn tell(listener: Option<&Callback>, arguments: &[Payload]) {
    if let Some(Ok(returned)) = listener.map(|listener| listener.call(arguments)) {
        ignore_rejection(returned.js());
    }
}

pub struct Abort(Option<AbortController>);

impl Abort {
    pub fn new() -> Self {
        Self(AbortController::new().ok())
    }

    pub fn signal(&self) -> Payload {
        self.0.as_ref().map(|controller| Payload::of(&controller.signal())).into()
    }

    pub fn abort(&self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

/// `[promise, resolve, reject]`.
#[derive(Clone)]
pub struct Deferred(Payload);

impl Deferred {
    pub fn new() -> Self {
        Self(deferred().into())
    }

    pub fn promise(&self) -> Payload {
        self.0.at(0)
    }

    pub fn settle(&self, outcome: Answer) {
        let settle = self.0.at(if outcome.is_ok() { 1 } else { 2 });
        let _ = settle.invoke(&Payload::absent(), &[outcome.unwrap_or_else(|thrown| thrown)]);
    }
}

/// Calls a JavaScript function when it is dropped.
pub struct Stop(pub Payload);

impl Drop for Stop {
    fn drop(&mut self) {
        let _ = self.0.invoke(&Payload::absent(), &[]);
    }
}

/// A Rust closure as a JavaScript function, which does nothing once this is dropped.
pub struct Lent {
    pub function: Payload,
    _revoke: Stop,
    _closure: Closure<dyn Fn(JsValue) -> JsValue>,
}

impl Lent {
    pub fn answering(run: Box<dyn Fn(Payload) -> Payload>) -> Self {
        let closure =
            Closure::<dyn Fn(JsValue) -> JsValue>::new(move |value: JsValue| run(value.into()).into());
        let pair = Payload::from(revocable(&closure));
        Self { function: pair.at(0), _revoke: Stop(pair.at(1)), _closure: closure }
    }

    pub fn new(run: Box<dyn Fn(Payload)>) -> Self {
        Self::answering(Box::new(move |value| {
            run(value);
            Payload::absent()
        }))
    }
}

/// A subscription made with a lent function. It ends when this is dropped.
pub struct Watch {
    _stop: Stop,
    _listener: Lent,
}

impl Watch {
    /// `subscribe` takes the function, and returns the way to stop.
    pub fn new(subscribe: &dyn Fn(&JsValue) -> JsValue, run: Box<dyn Fn(Payload)>) -> Self {
        let listener = Lent::new(run);
        Self { _stop: Stop(subscribe(listener.function.js()).into()), _listener: listener }
    }
}
