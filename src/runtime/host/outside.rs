//! All that a host can have done. `web` does it in JavaScript, and the laws fake it.

use super::{Fault, Permit};
use crate::runtime::protocol::{Answer, Callback, Handle, Json};
use futures::future::LocalBoxFuture;
use std::rc::Rc;

/// Something that is under way. Dropping it withdraws what it asked for.
pub type Wait<T> = LocalBoxFuture<'static, T>;

pub type OnProgress = Rc<dyn Fn(Json)>;

/// Nothing that is asked of it needs a further check.
pub trait Outside {
    /// Milliseconds, on any steady clock.
    fn now(&self) -> f64;

    fn sleep_until(&self, due: f64) -> Wait<()>;

    /// Runs work that nobody may be waiting for, until it ends or the host closes.
    fn spawn(&self, work: Wait<()>);

    fn send(&self, permit: Permit, on_progress: Option<OnProgress>) -> Wait<Answer>;

    /// Calls the embedder's code. A `context` is the last argument, and gains a `signal` that aborts
    /// if the wait is dropped.
    fn consult(&self, callback: Callback, arguments: Vec<Handle>, context: Option<Json>) -> Wait<Answer>;

    /// SHA-256, in hexadecimal.
    fn digest(&self, text: &Json) -> Wait<Answer>;

    /// Waits until no other tab holds the lock of this name, and gives the function that releases it.
    fn lock(&self, name: String) -> Wait<Answer>;

    /// Calls a function that gives up a lock or a server's open question.
    fn release(&self, function: &Handle);

    /// The UTF-8 text in this base64.
    fn decode_blob(&self, base64: &Json) -> Option<Json>;

    /// A `File` of a resource's contents.
    fn make_file(&self, name: &str, content: &Json) -> Option<Handle>;

    fn report(&self, fault: &Fault);

    /// Takes a record for `onAudit`, without its time.
    fn audit(&self, record: Json);
}

/// The widget whose request a job serves.
pub trait Requester {
    /// The object that stands for it in handlers.
    fn handle(&self) -> Handle;

    fn progress(&self, step: Json);

    /// Whether the request is waiting for the user.
    fn hold(&self, is_held: bool);

    fn report(&self, fault: &Fault);

    /// Whether the user agrees, asked outside the widget's frame. It takes no "yes" for `deaf_ms`.
    fn confirm(&self, offer: &Offer, deaf_ms: u32) -> Wait<bool>;

    fn carry_out(&self, offer: &Offer);
}

/// What a widget may ask to have done in the page.
#[derive(Clone, Debug)]
pub enum Offer {
    Open(String),
    Save(Handle),
}
