//! The API of a Rust front end. Tools, arguments and results are `serde_json` values in MCP's own
//! shapes, so the types of any MCP library convert to and from them.

mod builder;
mod client;
mod consent;
mod diagnostic;
mod elicit;
mod handlers;
mod host;
mod policy;
mod widget;

pub use crate::runtime::host::{Calls, Labels as Strings, ModelResult};
pub use crate::runtime::policy::vendors::{Brand, Conventions, Corner};
pub use crate::runtime::policy::{Feature, Limits, Origin, Permission, SandboxFlag};
pub use crate::runtime::protocol::DisplayMode;
pub use crate::runtime::protocol::content::ContentType;
pub use crate::runtime::protocol::context::Theme;
pub use crate::runtime::web::error::Error;
pub use builder::{Dialect, HostBuilder};
pub use client::{Client, ClientError};
pub use consent::{Answer, AuditRecord, Consent, ConsentStore, Grant, Question, StoredConsent, Subject};
pub use diagnostic::Diagnostic;
pub use elicit::{ElicitRequest, ElicitResult, Elicitation};
pub use host::{Host, Outcome, Placement, ToolCall};
pub use policy::Policy;
pub use widget::{Widget, WidgetInfo, WidgetState};

use crate::runtime::protocol::{Callback, Handle, Json, shapes};
use crate::runtime::web::js;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The library recurses, and a full stack would end every widget.
const DEEPEST: u32 = 256;

/// It reads a snapshot, since the library does not catch what a getter throws.
fn try_read<T: DeserializeOwned>(json: &Json) -> Option<T> {
    let copy = Some(json.snapshot()).filter(|copy| copy.is_within(DEEPEST, u32::MAX))?;
    serde_wasm_bindgen::from_value(copy.into()).ok()
}

fn read<T: DeserializeOwned + Default>(json: &Json) -> T {
    try_read(json).unwrap_or_default()
}

/// These values have a server's keys, which [`Json::of`] does not take.
fn to_json(value: &impl Serialize) -> Json {
    Json::from(serde_json::to_string(value).ok()).decoded()
}

fn argument(arguments: &[Handle], index: usize) -> Handle {
    arguments.get(index).cloned().unwrap_or_default()
}

shapes! {
struct Signalled {
signal: Handle = "signal",
}
}

/// A promise of the user's answer. `asking` is dropped when the signal in `context` aborts.
fn withdrawable(context: &Handle, asking: impl Future<Output = Json> + 'static) -> Handle {
    let withdrawn = js::aborted(&[context.shape::<Signalled>().signal]);
    js::promise(Box::pin(js::until(withdrawn, Box::pin(async { Ok(asking.await.into()) }))))
}

/// An async closure of a value and the widget that it came from.
fn handler<T: 'static, Answer: Into<Json>>(
    read: fn(&Json) -> T,
    run: impl AsyncFn(T, WidgetInfo) -> Answer + 'static,
) -> Callback {
    let run = std::rc::Rc::new(run);
    Callback::new(move |arguments| {
        let (run, value) = (run.clone(), read(&argument(arguments, 0).json()));
        let widget = WidgetInfo::read(&argument(arguments, 1));
        Ok(js::promise(Box::pin(async move { Ok(run(value, widget).await.into().into()) })))
    })
}

/// The same for a closure that is only told.
fn listener<T: 'static>(read: fn(&Json) -> T, listen: impl Fn(T, WidgetInfo) + 'static) -> Callback {
    Callback::new(move |arguments| {
        listen(read(&argument(arguments, 0).json()), WidgetInfo::read(&argument(arguments, 1)));
        Ok(Handle::absent())
    })
}

fn text(value: &Json) -> String {
    value.text().unwrap_or_default()
}
