use super::{Error, StoredConsent, Theme, Widget, listener, read, to_json};
use crate::runtime::host::{CallOptions, Initiator, ToolList};
use crate::runtime::protocol::{Handle, Json, object};
use crate::runtime::web::page;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The `params` of a `tools/call`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolCall {
    pub name: String,
    pub arguments: Map<String, Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Map<String, Value>>,
    /// A host sets these two when it sends a call again with the user's answers. It takes them from nobody.
    #[serde(rename = "inputResponses", skip_serializing_if = "Option::is_none")]
    pub input_responses: Option<Map<String, Value>>,
    #[serde(rename = "requestState", skip_serializing_if = "Option::is_none")]
    pub request_state: Option<String>,
}

impl ToolCall {
    pub fn new(name: &str, arguments: Map<String, Value>) -> Self {
        Self { name: name.into(), arguments, ..Self::default() }
    }
}

/// Where and how a widget is shown.
#[derive(Clone)]
#[must_use]
pub struct Placement(CallOptions);

impl Placement {
    /// `container` is an element or a shadow root.
    pub fn inside(container: &web_sys::Node) -> Self {
        Self(CallOptions { container: Handle::of(container), ..CallOptions::default() })
    }

    /// Your own name for the widget, such as the key of its view state.
    pub fn key(self, key: &str) -> Self {
        Self(CallOptions { key: Json::from(key).into(), ..self.0 })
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

    /// Keeps the widget when its call fails.
    pub fn keep_on_error(self) -> Self {
        Self(CallOptions { keeps_on_error: true, ..self.0 })
    }

    /// How long the call may stay silent, in place of the limit.
    pub fn timeout_ms(self, wait_ms: u32) -> Self {
        Self(CallOptions { wait_ms: Some(wait_ms), ..self.0 })
    }

    /// Asks a JavaScript client's server for progress.
    pub fn on_progress(self, listen: impl Fn(Value) + 'static) -> Self {
        Self(CallOptions { on_progress: Some(listener(read, move |step, _| listen(step))), ..self.0 })
    }

    /// For [`Host::mount`]: the call may yet be denied. No request of the widget is served until [`Widget::release`].
    pub fn held(self) -> Self {
        Self(CallOptions { is_held: true, ..self.0 })
    }

    /// For [`Host::mount`]: the call is from a saved conversation, so the widget sends no message until the user acts in it.
    pub fn restored(self) -> Self {
        Self(CallOptions { is_restored: true, ..self.0 })
    }

    /// For [`Host::mount`]: the call is another user's, so the widget reaches neither the server nor the model.
    pub fn read_only(self) -> Self {
        Self(CallOptions { is_read_only: true, ..self.0 })
    }

    /// For [`Host::mount`]: what the widget told the model before the conversation was saved.
    pub fn model_context(self, saved: &Value) -> Self {
        Self(CallOptions { model_context: to_json(saved), ..self.0 })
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
        Ok(read(&self.0.clone().tools(ToolList::ForModel).await?))
    }

    /// Calls a tool that the model may see, while its widget loads.
    pub async fn call_from_model(
        &self,
        call: &ToolCall,
        placement: Option<Placement>,
    ) -> Result<Outcome, Error> {
        self.call(Initiator::Model, call, placement).await
    }

    /// Every tool, app-only ones too. It is not for the model.
    pub async fn tools(&self) -> Result<Vec<Value>, Error> {
        Ok(read(&self.0.clone().tools(ToolList::All).await?))
    }

    /// `{ type, tool }` for each tool that a user may launch.
    pub async fn entrypoints(&self) -> Result<Vec<Value>, Error> {
        Ok(read(&self.0.clone().tools(ToolList::Entrypoints).await?))
    }

    pub async fn launch(&self, tool: &str, placement: Placement) -> Result<Outcome, Error> {
        self.call(Initiator::User, &ToolCall::new(tool, Map::new()), Some(placement)).await
    }

    async fn call(
        &self,
        initiator: Initiator,
        call: &ToolCall,
        placement: Option<Placement>,
    ) -> Result<Outcome, Error> {
        let options = placement.map(|placement| placement.0).unwrap_or_default();
        let page::Called { result, model_result, widget, .. } =
            self.0.call(initiator, &to_json(call), options).await?;
        Ok(Outcome { result: read(&result), model_result: read(&model_result), widget: widget.map(Widget) })
    }

    /// Shows a tool's widget, and calls no tool. Give the widget its input and result.
    pub async fn mount(&self, tool: &str, placement: Placement) -> Result<Widget, Error> {
        self.0.mount(CallOptions { tool: Some(tool.into()), ..placement.0 }).await.map(Widget)
    }

    /// The same for a widget that is known only by its `ui://` URI.
    pub async fn mount_uri(&self, uri: &str, placement: Placement) -> Result<Widget, Error> {
        self.0.mount(CallOptions { resource_uri: Some(uri.into()), ..placement.0 }).await.map(Widget)
    }

    /// The same for a content item of a resource.
    pub async fn mount_resource(&self, content: &Value, placement: Placement) -> Result<Widget, Error> {
        self.0.mount(CallOptions { resource: to_json(content), ..placement.0 }).await.map(Widget)
    }

    /// The user's "always" answers for this server.
    pub async fn consents(&self) -> Result<Vec<StoredConsent>, Error> {
        Ok(read(&self.0.clone().consents().await?))
    }

    /// Forgets one of those, or all. A widget that loses a grant starts again without it.
    pub async fn revoke(&self, id: Option<&str>) -> Result<(), Error> {
        self.0.revoke(id.map(String::from)).await
    }

    /// Forgets one resource, or all of them and the tool list.
    pub fn drop_cache(&self, uri: Option<&str>) {
        self.0.drop_cache(uri);
    }

    /// Reads and parses a tool's widget ahead of need.
    pub async fn prefetch(&self, tool: &str) -> Result<(), Error> {
        self.0.prefetch(tool.into()).await
    }

    /// What each widget last told the model.
    pub fn model_context(&self) -> Vec<Value> {
        read(&self.0.model_context())
    }

    pub fn set_theme(&self, theme: Theme) -> Result<(), Error> {
        self.0.set_context(&object! { "theme": theme.name() })
    }

    /// Changes members of the protocol's host context. `null` puts one back to its default.
    pub fn set_context(&self, changes: &Value) -> Result<(), Error> {
        self.0.set_context(&to_json(changes))
    }

    /// Takes a notification from the server, as `{ method, params }`.
    pub fn notify(&self, notification: &Value) {
        self.0.notify(&to_json(notification));
    }

    /// Tears down every widget. The client stays open.
    pub async fn close(&self) {
        self.0.close().await;
    }
}
