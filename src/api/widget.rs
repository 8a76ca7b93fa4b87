use super::{DisplayMode, Error, ToolCall, read, to_json};
use crate::runtime::protocol::{Field, Handle, Json, shapes};
use crate::runtime::session::Input;
use crate::runtime::web::widget;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::{Element, EventTarget};

pub use crate::runtime::session::State as WidgetState;

/// Which widget a request is from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WidgetInfo {
    pub id: String,
    pub resource_uri: String,
    /// The tool that opened it.
    pub tool: Option<String>,
    pub key: Option<String>,
}

shapes! {
    struct Members {
        id: Field<String> = "id",
        resource_uri: Field<String> = "resourceUri",
        tool: Field<String> = "tool",
        key: Field<String> = "key",
    }

    struct Health {
        state: Field<WidgetState> = "state",
        error: Handle = "error",
    }
}

impl WidgetInfo {
    pub(super) fn read(handle: &Handle) -> Self {
        let Members { id, resource_uri, tool, key } = handle.shape();
        let [id, resource_uri] = [id, resource_uri].map(|text| text.given().unwrap_or_default());
        Self { id, resource_uri, tool: tool.given(), key: key.given() }
    }
}

/// One widget. Clones share it. It runs until it or its host is closed.
#[derive(Clone)]
pub struct Widget(pub(super) widget::Widget);

impl Widget {
    pub fn info(&self) -> WidgetInfo {
        WidgetInfo::read(self.0.handle())
    }

    /// Where the events of `docs/api.md` are dispatched.
    pub fn events(&self) -> &EventTarget {
        self.0.handle().js().unchecked_ref()
    }

    /// The event `statechange` tells when it changes.
    pub fn state(&self) -> WidgetState {
        self.0.handle().shape::<Health>().state.given().unwrap_or_default()
    }

    /// Why it is stalled.
    pub fn error(&self) -> Option<Error> {
        Some(self.0.handle().shape::<Health>().error).filter(Handle::is_some).map(Error)
    }

    /// Starts it again in a new frame, with its launch and its view state.
    pub fn retry(&self) {
        self.0.input(Input::Retry);
    }

    /// Waits for the first handshake.
    pub async fn ready(&self) -> Result<(), Error> {
        self.0.ready().await
    }

    pub fn send_partial_input(&self, arguments: &Value) -> Result<(), Error> {
        self.0.send_partial_input(&to_json(arguments))
    }

    pub fn send_input(&self, arguments: &Value) -> Result<(), Error> {
        self.0.send_input(&to_json(arguments))
    }

    pub fn send_result(&self, result: &Value) -> Result<(), Error> {
        self.0.send_result(&to_json(result))
    }

    /// Ends [`super::Placement::held`]. A result does too.
    pub fn release(&self) {
        self.0.input(Input::Release);
    }

    /// Starts another call of its tool in the same frame. Give it its input and result as before.
    pub fn next_call(&self) -> Result<(), Error> {
        self.0.next_call(&Json::object())
    }

    /// Shows it in the box of an element of yours, with no reload. `None` takes it back.
    pub fn present(&self, panel: Option<&Element>) -> Result<(), Error> {
        self.0.present(&panel.map(|panel| Handle::of(panel)).unwrap_or_default())
    }

    pub fn cancel(&self, reason: Option<&str>) {
        self.0.input(Input::Cancel(reason.into()));
    }

    /// Sends a notification outside the protocol.
    pub fn notify(&self, method: &str, params: &Value) -> Result<(), Error> {
        self.0.notify(method, &to_json(params))
    }

    /// Returns the mode that resulted.
    pub fn set_display_mode(&self, mode: DisplayMode) -> DisplayMode {
        self.0.set_display_mode(mode)
    }

    /// The tools that the widget itself offers.
    pub async fn list_tools(&self) -> Result<Vec<Value>, Error> {
        Ok(read(&self.0.list_tools().await?))
    }

    pub async fn call_tool(&self, call: &ToolCall) -> Result<Value, Error> {
        Ok(read(&self.0.call_tool(&to_json(call)).await?))
    }

    /// Tears the widget down, waiting for it no longer than the teardown limit.
    pub async fn close(&self) {
        self.0.close().await;
    }
}
