//! Promises, signals and functions, in forms that cannot throw into Rust or outlive it.

use crate::runtime::protocol::{Answer, Callback, Handle};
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
pub fn promise(task: Task<Answer>) -> Handle {
    let outcome = Deferred::new();
    let promise = outcome.promise();
    spawn(Box::pin(async move { outcome.settle(task.await) }));
    promise
}

/// A promise of nothing.
pub fn nothing() -> Handle {
    promise(Box::pin(async { Ok(Handle::absent()) }))
}

/// The same as [`promise`], but the task is dropped when `signal` aborts.
#[cfg(feature = "rust-api")]
pub fn abortable(mut task: Task<Answer>, signal: Handle) -> Handle {
    promise(Box::pin(async move {
        let (never, signals) = (Deferred::new().promise(), [signal]);
        let mut aborted = std::pin::pin!(settled(&never, &signals));
        std::future::poll_fn(|context| match task.as_mut().poll(context) {
            std::task::Poll::Pending => aborted.as_mut().poll(context).map(|_| Err(Handle::absent())),
            ready => ready,
        })
        .await
    }))
}

/// Waits for a value that may be a promise. `None` if one of the signals aborts first.
pub async fn settled(value: &Handle, signals: &[Handle]) -> Option<Answer> {
    let pair = JsFuture::from(race(value.js(), Handle::list(signals).js())).await;
    let pair = Handle::from(pair.unwrap_or_default());
    pair.at(0)
        .json()
        .boolean()
        .map(|is_fulfilled| if is_fulfilled { Ok(pair.at(1)) } else { Err(pair.at(1)) })
}

pub fn any_aborted(signals: &[Handle]) -> bool {
    signals.iter().any(|signal| is_aborted(signal.js()))
}

/// Calls a listener, if there is one. What it returns or throws changes nothing.
pub fn tell(listener: Option<&Callback>, arguments: &[Handle]) {
    if let Some(Ok(returned)) = listener.map(|listener| listener.call(arguments)) {
        ignore_rejection(returned.js());
    }
}

pub struct Abort(Option<AbortController>);

impl Abort {
    pub fn new() -> Self {
        Self(AbortController::new().ok())
    }

    pub fn signal(&self) -> Handle {
        self.0.as_ref().map(|controller| Handle::of(&controller.signal())).unwrap_or_default()
    }

    pub fn abort(&self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

/// `[promise, resolve, reject]`.
#[derive(Clone)]
pub struct Deferred(Handle);

impl Deferred {
    pub fn new() -> Self {
        Self(deferred().into())
    }

    pub fn promise(&self) -> Handle {
        self.0.at(0)
    }

    pub fn settle(&self, outcome: Answer) {
        let settle = self.0.at(if outcome.is_ok() { 1 } else { 2 });
        let _ = settle.invoke(&Handle::absent(), &[outcome.unwrap_or_else(|thrown| thrown)]);
    }
}

/// Calls a JavaScript function when it is dropped.
pub struct Stop(pub Handle);

impl Drop for Stop {
    fn drop(&mut self) {
        let _ = self.0.invoke(&Handle::absent(), &[]);
    }
}

/// A Rust closure as a JavaScript function, which does nothing once this is dropped.
pub struct JsClosure {
    pub function: Handle,
    _revoke: Stop,
    _closure: Closure<dyn Fn(JsValue) -> JsValue>,
}

impl JsClosure {
    pub fn answering(run: Box<dyn Fn(Handle) -> Handle>) -> Self {
        let closure =
            Closure::<dyn Fn(JsValue) -> JsValue>::new(move |value: JsValue| run(value.into()).into());
        let pair = Handle::from(revocable(&closure));
        Self { function: pair.at(0), _revoke: Stop(pair.at(1)), _closure: closure }
    }

    pub fn new(run: Box<dyn Fn(Handle)>) -> Self {
        Self::answering(Box::new(move |value| {
            run(value);
            Handle::absent()
        }))
    }
}

/// A subscription made with a closure. It ends when this is dropped.
pub struct Watch {
    _stop: Stop,
    _listener: JsClosure,
}

impl Watch {
    /// `subscribe` takes the function, and returns the way to stop.
    pub fn new(subscribe: &dyn Fn(&JsValue) -> JsValue, run: Box<dyn Fn(Handle)>) -> Self {
        let listener = JsClosure::new(run);
        Self { _stop: Stop(subscribe(listener.function.js()).into()), _listener: listener }
    }
}
