//! The API of a Rust front end. Tools, arguments and results are `serde_json` values in MCP's own
//! shapes, so the types of any MCP library convert to and from them.

mod builder;
mod client;
mod consent;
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
pub use crate::runtime::web::error::{Diagnostic, Error};
pub use builder::{Dialect, HostBuilder};
pub use client::{Client, ClientError};
pub use consent::{Answer, AuditRecord, Consent, ConsentStore, Grant, Question, StoredConsent, Subject};
pub use elicit::{ElicitRequest, ElicitResult, Elicitation};
pub use host::{Host, Outcome, Placement, ToolCall};
pub use policy::Policy;
pub use widget::{Widget, WidgetInfo, WidgetState};

use crate::runtime::protocol::{Callback, Handle, Json};
use crate::runtime::web::js;
use serde_json::Value;

fn to_value(json: &Json) -> Value {
    json.encoded().whole_text().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

fn to_values(list: &Json) -> Vec<Value> {
    list.items().map(|item| to_value(&item)).collect()
}

fn to_json(value: &Value) -> Json {
    Json::from(value.to_string()).decoded()
}

fn argument(arguments: &[Handle], index: usize) -> Handle {
    arguments.get(index).cloned().unwrap_or_default()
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

impl Diagnostic {
    /// Policies, in their JSON form, that would each lift this refusal.
    pub fn fixes(&self) -> Vec<Value> {
        to_values(&Json::from(self.fixes.as_ref()).decoded())
    }
}

fn text(value: &Json) -> String {
    value.text().unwrap_or_default()
}
