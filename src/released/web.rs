pub use crate::runtime::web::error::Error;

use super::Json;
use crate::runtime::host::{CallOptions, Initiator, ToolList};
use crate::runtime::protocol::{DisplayMode, Handle, Json as Value, object};
use crate::runtime::web::{page, widget};
use wasm_bindgen::JsValue;

impl Error {
    pub fn to_json(&self) -> Json {
        Json(self.diagnostic().to_json())
    }
}

impl From<Error> for Json {
    fn from(error: Error) -> Self {
        Self(error.0.json())
    }
}

pub struct Outcome {
    pub result: Json,
    pub model_result: Json,
    pub widget: Option<Widget>,
}

#[derive(Clone)]
pub struct Host(page::Host);

impl Host {
    pub fn new(options: &Json) -> Result<Self, Error> {
        page::Host::read(&options.handle(), Handle::absent()).map(Self)
    }

    pub async fn tools(&self) -> Result<Json, Error> {
        self.0.tools(ToolList::All).await.map(Json)
    }

    pub async fn model_tools(&self) -> Result<Json, Error> {
        self.0.tools(ToolList::ForModel).await.map(Json)
    }

    pub async fn entrypoints(&self) -> Result<Json, Error> {
        self.0.tools(ToolList::Entrypoints).await.map(Json)
    }

    pub async fn call_from_model(&self, call: &Json, options: &Json) -> Result<Outcome, Error> {
        self.call(Initiator::Model, &call.0, options).await
    }

    pub async fn launch(&self, tool: &str, options: &Json) -> Result<Outcome, Error> {
        self.call(Initiator::User, &object! { "name": tool, "arguments": object! {} }, options).await
    }

    async fn call(&self, initiator: Initiator, call: &Value, options: &Json) -> Result<Outcome, Error> {
        let page::Called { result, model_result, widget, .. } =
            self.0.call(initiator, call, CallOptions::read(&options.handle())?).await?;
        Ok(Outcome { result: Json(result), model_result: Json(model_result), widget: widget.map(Widget::of) })
    }

    pub async fn mount(&self, container: &JsValue, options: &Json) -> Result<Widget, Error> {
        let options =
            CallOptions { container: Handle::of(container), ..CallOptions::read(&options.handle())? };
        self.0.mount(options).await.map(Widget::of)
    }

    pub async fn prefetch(&self, tool: &str) -> Result<(), Error> {
        self.0.prefetch(tool.into()).await
    }

    pub fn model_context(&self) -> Json {
        Json(self.0.model_context())
    }

    pub fn set_context(&self, changes: &Json) -> Result<(), Error> {
        self.0.set_context(&changes.0)
    }

    pub fn notify(&self, notification: &Json) {
        self.0.notify(&notification.0);
    }

    pub fn drop_cache(&self, uri: Option<&str>) {
        self.0.drop_cache(uri.map(String::from));
    }

    pub fn widgets(&self) -> Vec<Widget> {
        self.0.widgets().into_iter().map(Widget::of).collect()
    }

    pub async fn close(&self) {
        self.0.close().await;
    }
}

#[derive(Clone)]
pub struct Widget {
    widget: widget::Widget,
    handle: Json,
}

impl Widget {
    fn of(widget: widget::Widget) -> Self {
        Self { handle: Json(widget.handle().json()), widget }
    }

    pub fn id(&self) -> String {
        self.widget.id().into()
    }

    pub fn handle(&self) -> &Json {
        &self.handle
    }

    pub async fn ready(&self) -> Result<(), Error> {
        self.widget.ready().await
    }

    pub fn send_partial_input(&self, arguments: &Json) -> Result<(), Error> {
        self.widget.send_partial_input(&arguments.0)
    }

    pub fn send_input(&self, arguments: &Json) -> Result<(), Error> {
        self.widget.send_input(&arguments.0)
    }

    pub fn send_result(&self, result: &Json) -> Result<(), Error> {
        self.widget.send_result(&result.0)
    }

    pub fn cancel(&self, reason: Option<&str>) {
        self.widget.cancel(reason);
    }

    pub fn notify(&self, method: &str, params: &Json) -> Result<(), Error> {
        self.widget.notify(method, &params.0)
    }

    pub fn set_display_mode(&self, mode: DisplayMode) -> DisplayMode {
        self.widget.set_display_mode(mode)
    }

    pub async fn list_tools(&self) -> Result<Json, Error> {
        self.widget.list_tools().await.map(Json)
    }

    pub async fn call_tool(&self, call: &Json) -> Result<Json, Error> {
        self.widget.call_tool(&call.0).await.map(Json)
    }

    pub async fn close(&self) {
        self.widget.close().await;
    }
}
