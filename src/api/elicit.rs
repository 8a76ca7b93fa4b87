//! A tool's questions. `docs/calls.md` describes them.

use super::{HostBuilder, WidgetInfo, argument, read, to_json, try_read, withdrawable};
use crate::runtime::protocol::{Callback, Handle, Json, shapes};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::rc::Rc;

/// All of it is a server's text.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "mode", rename_all = "lowercase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum ElicitRequest {
    Form { message: String, requested_schema: Value },
    Url { message: String, url: String },
}

#[non_exhaustive]
pub struct Elicitation {
    pub request: ElicitRequest,
    /// The tool's name, title, description and annotations.
    pub tool: Value,
    /// The widget that made the call.
    pub widget: Option<WidgetInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", content = "content", rename_all = "lowercase")]
pub enum ElicitResult {
    /// With a form's values. For an address, with none.
    Accept(Map<String, Value>),
    Decline,
    Cancel,
}

shapes! {
    struct Context {
        tool: Json = "tool",
        widget: Handle = "widget",
    }
}

impl HostBuilder {
    /// Puts a tool's question to the user. The future of one that is withdrawn is dropped.
    pub fn on_elicit(mut self, ask: impl AsyncFn(Elicitation) -> ElicitResult + 'static) -> Self {
        let ask = Rc::new(ask);
        self.settings.handlers.elicit = Some(Callback::new(move |arguments| {
            let request = try_read(&argument(arguments, 0).json());
            let Context { tool, widget } = argument(arguments, 1).shape();
            let (ask, widget) = (ask.clone(), widget.is_some().then(|| WidgetInfo::read(&widget)));
            let asked =
                Elicitation { request: request.ok_or_else(Handle::absent)?, tool: read(&tool), widget };
            Ok(withdrawable(&argument(arguments, 1), async move { to_json(&ask(asked).await) }))
        }));
        self
    }
}
