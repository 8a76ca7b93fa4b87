//! What the embedder can do with a widget.

use super::Widget;
use crate::Problem;
use crate::runtime::policy::Pages;
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::rpc::Named;
use crate::runtime::protocol::{Change, DisplayMode, Handle, Json, object};
use crate::runtime::session::{Input, WidgetRequest};
use crate::runtime::web::error::Error;
use crate::runtime::web::event_loop::Driver;
use crate::runtime::web::js::{self, Deferred};

/// For promises that reject only with our own errors.
async fn outcome(promise: &Handle) -> Result<Json, Error> {
    js::settled(promise, &[]).await.unwrap_or(Ok(Handle::absent())).map(|value| value.json()).map_err(Error)
}

impl Widget {
    /// Waits for the first handshake.
    pub async fn ready(&self) -> Result<(), Error> {
        outcome(&self.0.ready.promise()).await.map(drop)
    }

    pub fn send_partial_input(&self, arguments: &Json) -> Result<(), Error> {
        self.input(Input::PartialArguments(arguments.snapshot_object("input")?));
        Ok(())
    }

    pub fn send_input(&self, arguments: &Json) -> Result<(), Error> {
        self.input(Input::Arguments(arguments.snapshot_object("input")?));
        Ok(())
    }

    pub fn send_result(&self, result: &Json) -> Result<(), Error> {
        self.input(Input::Result(result.snapshot_object("result")?));
        Ok(())
    }

    pub fn cancel(&self, reason: Option<&str>) {
        self.input(Input::Cancel(reason.into()));
    }

    pub fn notify(&self, method: &str, params: &Json) -> Result<(), Error> {
        self.input(Input::Notify(method.into(), params.snapshot_object("params")?));
        Ok(())
    }

    pub fn server_changed(&self, change: Change) {
        self.input(Input::ServerChanged(change));
    }

    /// Returns the mode that resulted.
    pub fn set_display_mode(&self, mode: DisplayMode) -> DisplayMode {
        self.input(Input::SetMode(mode));
        self.0.event_loop.with(|session| session.mode()).unwrap_or_default()
    }

    pub fn has_model_context(&self) -> bool {
        self.0.event_loop.with(|session| session.context_for_model(true)).flatten().is_some()
    }

    /// Its entry in `host.modelContext()`, and the time of that.
    pub fn model_context(&self) -> Option<(f64, Json)> {
        let (at, update) =
            self.0.event_loop.with(|session| session.context_for_model(self.0.layout.is_in_page()))??;
        let names = object! { "widgetId": self.id(), "key": self.0.parent.key.json(), "tool": self.0.parent.tool.as_ref() };
        Some((at, names.merged(&update)))
    }

    /// The tools that the widget itself offers.
    pub async fn list_tools(&self) -> Result<Json, Error> {
        self.ready().await?;
        let (mut pages, mut cursor) = (Pages::of("tools"), None::<String>);
        loop {
            let Page { tools, next_cursor, .. } =
                self.ask(WidgetRequest::ListTools, object! { "cursor": cursor }).await?.shape();
            cursor = pages.add(&tools, next_cursor.given())?;
            if pages.items().len() > self.0.parent.connection.settings().limits.widget_tools as usize {
                return Err(Problem::limit("The widget offers too many tools.", "widgetTools").into());
            }
            if cursor.is_none() {
                return Ok(Json::list(
                    pages.items().iter().filter(|tool| tool.shape::<Named>().name.is_string()),
                ));
            }
        }
    }

    pub async fn call_tool(&self, call: &Json) -> Result<Json, Error> {
        let call = call.snapshot_object("call")?;
        self.ready().await?;
        self.ask(WidgetRequest::CallTool, call).await
    }

    async fn ask(&self, request: WidgetRequest, params: Json) -> Result<Json, Error> {
        let (ticket, answer) = (self.0.last_asked.get().wrapping_add(1), Deferred::new());
        self.0.last_asked.set(ticket);
        self.0.asked.borrow_mut().push((ticket, answer.clone()));
        self.input(Input::Ask(ticket, request, params));
        outcome(&answer.promise()).await
    }

    pub fn start_closing(&self) {
        self.input(Input::Close);
    }

    /// Tears the widget down, waiting for it no longer than the teardown limit.
    pub async fn close(&self) {
        self.start_closing();
        let _ = outcome(&self.0.closed.promise()).await;
    }
}
