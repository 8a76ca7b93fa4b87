//! `createHost`. Widgets go by number, so that JavaScript has nothing to free for them.

use super::{promise, text};
use crate::Problem;
use crate::runtime::host::{CallOptions, Initiator, ToolList};
use crate::runtime::protocol::{DisplayMode, Handle, Json, Leaf, object};
use crate::runtime::session::Input;
use crate::runtime::web::client::Adapter;
use crate::runtime::web::error::Error;
use crate::runtime::web::page::{Called, Host};
use crate::runtime::web::widget::Widget;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Core(Host);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: JsValue,
        adapter: Option<Adapter>,
        users_store: JsValue,
        make_handle: JsValue,
    ) -> Result<Core, Error> {
        Host::read(&options.into(), adapter, &users_store.into(), make_handle.into()).map(Self)
    }

    pub fn tools(&self, list: ToolList) -> JsValue {
        promise(Box::pin(self.0.clone().tools(list)))
    }

    #[wasm_bindgen(js_name = widgetTools)]
    pub fn widget_tools(&self) -> JsValue {
        promise(Box::pin(self.0.clone().widget_tools(Json::absent())))
    }

    #[wasm_bindgen(js_name = callFromModel)]
    pub fn call_from_model(&self, call: JsValue, options: JsValue) -> JsValue {
        self.call(Initiator::Model, call.into(), options.into())
    }

    pub fn launch(&self, tool: JsValue, options: JsValue) -> JsValue {
        let call = object! { "name": text(tool).unwrap_or_default(), "arguments": object! {} };
        self.call(Initiator::User, call, options.into())
    }

    pub fn mount(&self, container: JsValue, options: JsValue) -> JsValue {
        let (host, options) = (self.0.clone(), CallOptions::read(&options.into()));
        promise(Box::pin(async move {
            Ok(host.mount(CallOptions { container: container.into(), ..options? }).await?.handle().json())
        }))
    }

    pub fn elicit(&self, asked: JsValue, options: JsValue) -> JsValue {
        let (host, options) = (self.0.clone(), CallOptions::read(&options.into()));
        promise(Box::pin(async move { host.elicit(asked.into(), options?).await }))
    }

    pub fn prefetch(&self, tool: JsValue) -> JsValue {
        let host = self.0.clone();
        promise(Box::pin(async move {
            host.prefetch(text(tool).unwrap_or_default()).await.map(|()| Json::absent())
        }))
    }

    pub fn consents(&self) -> JsValue {
        promise(Box::pin(self.0.clone().consents()))
    }

    pub fn revoke(&self, id: JsValue) -> JsValue {
        let host = self.0.clone();
        let id = (!id.is_undefined()).then(|| text(id).ok_or_else(|| Problem::option("id", "a string")));
        promise(Box::pin(async move { host.revoke(id.transpose()?).await.map(|()| Json::absent()) }))
    }

    pub fn revoked(&self, grant: JsValue) {
        self.0.revoked_elsewhere(&grant.into());
    }

    #[wasm_bindgen(js_name = modelContext)]
    pub fn model_context(&self) -> JsValue {
        self.0.model_context().into()
    }

    #[wasm_bindgen(js_name = setContext)]
    pub fn set_context(&self, changes: JsValue) -> Result<(), Error> {
        self.0.set_context(&changes.into())
    }

    pub fn notify(&self, notification: JsValue) {
        self.0.notify(&notification.into());
    }

    #[wasm_bindgen(js_name = dropCache)]
    pub fn drop_cache(&self, uri: JsValue) {
        self.0.drop_cache(text(uri).as_deref());
    }

    pub fn close(&self) -> JsValue {
        let closing = self.0.close();
        promise(Box::pin(async move {
            closing.await;
            Ok(Json::absent())
        }))
    }

    // A widget that has gone ignores what it is sent.

    #[wasm_bindgen(js_name = sendPartialInput)]
    pub fn send_partial_input(&self, widget: u32, input: JsValue) -> Result<(), Error> {
        self.0.widget(widget).map_or(Ok(()), |widget| widget.send_partial_input(&input.into()))
    }

    #[wasm_bindgen(js_name = sendInput)]
    pub fn send_input(&self, widget: u32, input: JsValue) -> Result<(), Error> {
        self.0.widget(widget).map_or(Ok(()), |widget| widget.send_input(&input.into()))
    }

    #[wasm_bindgen(js_name = sendResult)]
    pub fn send_result(&self, widget: u32, result: JsValue) -> Result<(), Error> {
        self.0.widget(widget).map_or(Ok(()), |widget| widget.send_result(&result.into()))
    }

    #[wasm_bindgen(js_name = nextCall)]
    pub fn next_call(&self, widget: u32, call: JsValue) -> Result<(), Error> {
        self.running(widget)?.next_call(&call.into())
    }

    pub fn present(&self, widget: u32, panel: JsValue) -> Result<(), Error> {
        match Handle::from(panel) {
            panel if panel.is_some() => self.running(widget)?.present(&panel),
            none => self.0.widget(widget).map_or(Ok(()), |widget| widget.present(&none)),
        }
    }

    pub fn release(&self, widget: u32) {
        self.tell(widget, Input::Release);
    }

    pub fn cancel(&self, widget: u32, reason: JsValue) {
        self.tell(widget, Input::Cancel(text(reason).into()));
    }

    #[wasm_bindgen(js_name = notifyWidget)]
    pub fn notify_widget(&self, widget: u32, method: JsValue, params: JsValue) -> Result<(), Error> {
        self.0
            .widget(widget)
            .map_or(Ok(()), |widget| widget.notify(&text(method).unwrap_or_default(), &params.into()))
    }

    #[wasm_bindgen(js_name = setDisplayMode)]
    pub fn set_display_mode(&self, widget: u32, mode: JsValue) -> Result<(), Error> {
        if let Some(widget) = self.0.widget(widget) {
            let mode = <DisplayMode as Leaf>::read(&mode.into());
            widget.set_display_mode(mode.ok_or_else(|| Problem::option("mode", "a display mode"))?);
        }
        Ok(())
    }

    #[wasm_bindgen(js_name = listWidgetTools)]
    pub fn list_widget_tools(&self, widget: u32) -> JsValue {
        let widget = self.running(widget);
        promise(Box::pin(async move { widget?.list_tools().await }))
    }

    #[wasm_bindgen(js_name = callWidgetTool)]
    pub fn call_widget_tool(&self, widget: u32, call: JsValue) -> JsValue {
        let widget = self.running(widget);
        promise(Box::pin(async move { widget?.call_tool(&call.into()).await }))
    }

    pub fn retry(&self, widget: u32) {
        self.tell(widget, Input::Retry);
    }

    #[wasm_bindgen(js_name = closeWidget)]
    pub fn close_widget(&self, widget: u32) {
        self.0.close_widget(widget);
    }
}

impl Core {
    fn tell(&self, widget: u32, input: Input) {
        if let Some(widget) = self.0.widget(widget) {
            widget.input(input);
        }
    }

    fn call(&self, initiator: Initiator, call: Json, options: Handle) -> JsValue {
        let (host, options) = (self.0.clone(), CallOptions::read(&options));
        promise(Box::pin(async move {
            let Called { result, model_result, widget, shown } =
                host.call(initiator, &call, options?).await?;
            let widget = widget.as_ref().map(|widget| widget.handle().json());
            Ok(
                object! { "result": result, "modelResult": model_result, "widget": widget, "shown": shown.json() },
            )
        }))
    }

    fn running(&self, widget: u32) -> Result<Widget, Problem> {
        let message = "The widget is closed.";
        self.0.widget(widget).ok_or_else(|| Problem::new("widget-closed", message, "Mount it again."))
    }
}
