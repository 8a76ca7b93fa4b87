//! The API of a Rust front end. Tools, arguments and results are `serde_json` values in MCP's own
//! shapes, so the types of any MCP library convert to and from them.

mod builder;
mod client;
mod host;
mod policy;
mod widget;

pub use crate::inner::policy::{Feature, Limits, Origin, Permission, SandboxFlag};
pub use crate::inner::protocol::DisplayMode;
pub use crate::inner::protocol::context::Theme;
pub use crate::inner::web::error::{Diagnostic, Error};
pub use builder::HostBuilder;
pub use client::{Client, ClientError};
pub use host::{Host, Outcome, Placement, ToolCall};
pub use policy::Policy;
pub use widget::{Widget, WidgetInfo};

use crate::inner::protocol::{Callback, Payload};
use crate::inner::web::js;
use serde_json::Value;

fn to_value(payload: &Payload) -> Value {
    payload.encoded().whole_text().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

fn to_values(list: &Payload) -> Vec<Value> {
    list.items().map(|item| to_value(&item)).collect()
}

fn to_payload(value: &Value) -> Payload {
    Payload::from(value.to_string()).decoded()
}

/// An async closure of a value and the widget that it came from.
fn handler<T: 'static, Answer: Into<Payload>>(
    read: fn(&Payload) -> T,
    run: impl AsyncFn(T, WidgetInfo) -> Answer + 'static,
) -> Option<Callback> {
    let run = std::rc::Rc::new(run);
    Some(Callback::new(move |arguments| {
        let [value, widget] = [0, 1].map(|index| Payload::from(arguments.get(index)));
        let (run, value, widget) = (run.clone(), read(&value), WidgetInfo::read(&widget));
        Ok(js::promise(Box::pin(async move { Ok(run(value, widget).await.into()) })))
    }))
}

fn text(value: &Payload) -> String {
    value.text().unwrap_or_default()
}
