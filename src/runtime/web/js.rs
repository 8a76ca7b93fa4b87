//! Promises, signals and functions, in forms that cannot throw into Rust or outlive it.

use crate::runtime::host::Wait;
use crate::runtime::protocol::{Answer, Callback, Handle};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use gloo_timers::future::TimeoutFuture;
use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortController;

const SLEPT_MS: f64 = 100.0;
const LONGEST_GRACE_MS: f64 = 1000.0;

#[wasm_bindgen(module = "/src/js/shared/calls.js")]
extern "C" {
    #[wasm_bindgen(js_name = whenSettled)]
    fn when_settled(value: &JsValue, listener: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = whenAborted)]
    fn when_aborted(signals: &JsValue, listener: &JsValue) -> JsValue;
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

pub fn spawn(task: Wait<()>) {
    spawn_local(task);
}

/// A task that runs until it ends or this is dropped.
pub struct Running(AbortHandle);

impl Running {
    pub fn start(task: Wait<()>) -> Self {
        let (task, handle) = abortable(task);
        spawn(task.map(drop).boxed_local());
        Self(handle)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Starts a task, and gives a promise of its outcome.
pub fn promise(task: Wait<Answer>) -> Handle {
    let outcome = Deferred::default();
    let promise = outcome.promise();
    spawn(Box::pin(async move { outcome.settle(task.await) }));
    promise
}

/// A promise of nothing.
pub fn nothing() -> Handle {
    promise(Box::pin(async { Ok(Handle::absent()) }))
}

/// Waits for the first value that a listener is given. Unlike `JsFuture`, it keeps nothing once it
/// is dropped, even if that value never comes.
fn first_heard(subscribe: &dyn Fn(&JsValue) -> JsValue) -> Wait<Handle> {
    let (sender, receiver) = oneshot::channel();
    let sender = Cell::new(Some(sender));
    let hear = move |value| {
        if let Some(sender) = sender.take() {
            let _ = sender.send(value);
        }
    };
    let watch = Watch::new(subscribe, Box::new(hear));
    Box::pin(async move {
        let _watch = watch;
        receiver.await.unwrap_or_default()
    })
}

/// Waits for a value that may be a promise.
pub fn settled(value: Handle) -> Wait<Answer> {
    let heard = first_heard(&|listener| when_settled(value.js(), listener));
    Box::pin(heard.map(|pair| if pair.at(0).json().is_truthy() { Ok(pair.at(1)) } else { Err(pair.at(1)) }))
}

/// The outcome of `work`, unless `end` comes first. `work` is then dropped, and takes no further step.
pub fn until<T, E>(
    mut end: Wait<E>,
    mut work: LocalBoxFuture<'_, Result<T, E>>,
) -> impl Future<Output = Result<T, E>> {
    poll_fn(move |context| match end.poll_unpin(context) {
        Poll::Ready(why) => Poll::Ready(Err(why)),
        Poll::Pending => work.poll_unpin(context),
    })
}

/// Waits until one of the signals has aborted.
pub fn aborted(signals: &[Handle]) -> Wait<Handle> {
    first_heard(&|listener| when_aborted(Handle::list(signals).js(), listener))
}

/// Waits for what `start` returns. The signal that it is given aborts if the wait is dropped first.
pub fn withdrawable(start: Box<dyn FnOnce(Handle) -> Answer>) -> Wait<Answer> {
    struct Unanswered(Option<Abort>);

    impl Drop for Unanswered {
        fn drop(&mut self) {
            self.0.iter().for_each(Abort::abort);
        }
    }

    Box::pin(async move {
        let abort = Abort::new();
        let returned = start(abort.signal())?;
        let mut unanswered = Unanswered(Some(abort));
        let answer = settled(returned).await;
        unanswered.0.take();
        answer
    })
}

/// A timer that fires very late has slept with its tab, and so have the answers that came in time.
/// They get a moment to be heard first.
pub async fn sleep_until(due: f64) {
    TimeoutFuture::new((due - now()).ceil() as u32).await;
    let late_ms = now() - due;
    if late_ms > SLEPT_MS {
        TimeoutFuture::new(late_ms.min(LONGEST_GRACE_MS) as u32).await;
    }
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

impl Default for Deferred {
    fn default() -> Self {
        Self(deferred().into())
    }
}

impl Deferred {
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
