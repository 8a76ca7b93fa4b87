//! The handlers of a [`HostBuilder`]. `docs/api.md` says what happens without each.

use super::{
    AuditRecord, Diagnostic, DisplayMode, HostBuilder, WidgetInfo, handler, listener, read, text, to_json,
};
use crate::runtime::protocol::content::Body;
use crate::runtime::protocol::{Json, Leaf};
use serde_json::Value;
use wasm_bindgen::JsValue;

macro_rules! deciders {
    ($($(#[$about:meta])* $name:ident($type:ty) => $field:ident, $read:expr;)*) => {$(
        $(#[$about])*
        pub fn $name(mut self, decide: impl AsyncFn($type, WidgetInfo) -> bool + 'static) -> Self {
            self.settings.handlers.$field = Some(handler($read, decide));
            self
        }
    )*};
}

macro_rules! listeners {
    ($($(#[$about:meta])* $name:ident => $field:ident;)*) => {$(
        $(#[$about])*
        pub fn $name(mut self, listen: impl Fn(Value, WidgetInfo) + 'static) -> Self {
            self.settings.handlers.$field = Some(listener(read, listen));
            self
        }
    )*};
}

impl HostBuilder {
    deciders! {
        /// Takes the content blocks of a message for the model. Without it, messages are not offered.
        on_message(Vec<Value>) => message, |message| read(&message.shape::<Body>().content);
        /// Without it, a prompt shows the URL.
        on_open_link(String) => open_link, text;
        on_update_model_context(Value) => model_context, read;
        on_request_display_mode(DisplayMode) => display_mode, |mode| Leaf::read(mode).unwrap_or_default();
        on_request_teardown(()) => teardown, |_| ();
        /// Takes a `File`, in place of the prompt of [`Self::downloads`].
        on_download(JsValue) => download, |file| file.js().clone();
    }

    listeners! {
        on_log => log;
        /// `{ method, params }`, for a method outside the protocol.
        on_notification => notification;
        /// Each message, without its payload.
        on_traffic => traffic;
    }

    /// Gives the result of a request for a completion, or `None` to refuse it.
    pub fn on_sampling(mut self, sample: impl AsyncFn(Value, WidgetInfo) -> Option<Value> + 'static) -> Self {
        let answer = async move |request, widget| {
            sample(request, widget).await.map_or(Json::from(false), |result| to_json(&result))
        };
        self.settings.handlers.sampling = Some(handler(read, answer));
        self
    }

    /// A store for widgets' view state, where `Value::Null` stands for none.
    pub fn view_state(
        self,
        load: impl AsyncFn(WidgetInfo) -> Value + 'static,
        save: impl AsyncFn(Value, WidgetInfo) -> bool + 'static,
    ) -> Self {
        let mut builder = self.read_only_view_state(load);
        builder.settings.handlers.save_state = Some(handler(read, save));
        builder
    }

    pub fn read_only_view_state(mut self, load: impl AsyncFn(WidgetInfo) -> Value + 'static) -> Self {
        // The widget is its only argument.
        let read_widget = |widget: &Json| WidgetInfo::read(&widget.clone().into());
        self.settings.handlers.load_state =
            Some(handler(read_widget, async move |widget, _| to_json(&load(widget).await)));
        self
    }

    /// Without it, diagnostics go to the console.
    pub fn on_diagnostic(mut self, listen: impl Fn(Diagnostic) + 'static) -> Self {
        self.settings.handlers.diagnostic = Some(listener(read, move |diagnostic, _| listen(diagnostic)));
        self
    }

    pub fn on_audit(mut self, listen: impl Fn(AuditRecord) + 'static) -> Self {
        self.settings.handlers.audit = Some(listener(read, move |record, _| listen(record)));
        self
    }
}
