use super::{Error, Theme, Widget, to_payload, to_value, to_values};
use crate::inner::host::{CallOptions, Gate, ToolList};
use crate::inner::protocol::{Payload, payload};
use crate::inner::web::page;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The `params` of a `tools/call`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCall {
    pub name: String,
    pub arguments: Map<String, Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Map<String, Value>>,
}

impl ToolCall {
    pub fn new(name: &str, arguments: Map<String, Value>) -> Self {
        Self { name: name.into(), arguments, meta: None }
    }

    pub(super) fn read(params: &Payload) -> Self {
        serde_json::from_value(to_value(params)).unwrap_or_default()
    }

    pub(super) fn to_payload(&self) -> Payload {
        to_payload(&json!(self))
    }
}

/// Where and how a widget is shown.
#[derive(Clone)]
#[must_use]
pub struct Placement(CallOptions);

impl Placement {
    /// `container` is an element or a shadow root.
    pub fn inside(container: &web_sys::Node) -> Self {
        Self(CallOptions { container: Payload::of(container), ..CallOptions::default() })
    }

    /// Your own name for the widget, such as the key of its view state.
    pub fn key(self, key: &str) -> Self {
        Self(CallOptions { key: key.into(), ..self.0 })
    }

    /// The frame's accessible name.
    pub fn title(self, title: &str) -> Self {
        Self(CallOptions { title: Some(title.into()), ..self.0 })
    }

    /// In pixels, until the widget reports its own.
    pub fn height(self, height: u32) -> Self {
        Self(CallOptions { height: Some(height), ..self.0 })
    }

    /// Runs the widget only while it is near the viewport.
    pub fn lazy(self) -> Self {
        Self(CallOptions { is_lazy: true, ..self.0 })
    }
}

#[non_exhaustive]
pub struct Outcome {
    /// It may hold a capability in `_meta`, so it is not for the model.
    pub result: Value,
    pub model_result: Value,
    pub widget: Option<Widget>,
}

/// The runtime for one MCP connection. Clones share it, and its widgets run until [`Host::close`].
#[derive(Clone)]
pub struct Host(pub(super) page::Host);

impl Host {
    /// The tools that the model may see.
    pub async fn model_tools(&self) -> Result<Vec<Value>, Error> {
        Ok(to_values(&self.0.tools(ToolList::ForModel).await?))
    }

    /// Calls a tool that the model may see, while its widget loads.
    pub async fn call_from_model(
        &self,
        call: &ToolCall,
        placement: Option<Placement>,
    ) -> Result<Outcome, Error> {
        let options = placement.map(|placement| placement.0).unwrap_or_default();
        let page::Called { result, model_result, widget, .. } =
            self.0.call(Gate::Model, &call.to_payload(), options).await?;
        Ok(Outcome {
            result: to_value(&result),
            model_result: to_value(&model_result),
            widget: widget.map(Widget),
        })
    }

    /// Shows a tool's widget, and calls no tool. Give the widget its input and result.
    pub async fn mount(&self, tool: &str, placement: Placement) -> Result<Widget, Error> {
        self.0.mount(CallOptions { tool: Some(tool.into()), ..placement.0 }).await.map(Widget)
    }

    /// Reads and parses a tool's widget ahead of need.
    pub async fn prefetch(&self, tool: &str) -> Result<(), Error> {
        self.0.prefetch(tool.into()).await
    }

    /// What each widget last told the model.
    pub fn model_context(&self) -> Vec<Value> {
        to_values(&self.0.model_context())
    }

    pub fn set_theme(&self, theme: Theme) -> Result<(), Error> {
        self.0.set_context(&payload! { "theme": theme.name() })
    }

    /// Changes members of the protocol's host context. `null` puts one back to its default.
    pub fn set_context(&self, changes: &Value) -> Result<(), Error> {
        self.0.set_context(&to_payload(changes))
    }

    /// Takes a notification from the server, as `{ method, params }`.
    pub fn notify(&self, notification: &Value) {
        self.0.notify(&to_payload(notification));
    }

    /// Tears down every widget. The client stays open.
    pub async fn close(&self) {
        self.0.close().await;
    }
}
