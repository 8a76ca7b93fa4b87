//! What the embedder can do with a widget.

use super::Widget;
use crate::Problem;
use crate::inner::policy::Pages;
use crate::inner::protocol::declarations::Page;
use crate::inner::protocol::rpc::Named;
use crate::inner::protocol::{Change, DisplayMode, Payload, payload};
use crate::inner::session::{Input, WidgetRequest};
use crate::inner::web::error::Error;
use crate::inner::web::js::{self, Deferred};
use crate::inner::web::pump::Driver;

/// For promises that reject only with our own errors.
async fn outcome(promise: &Payload) -> Result<Payload, Error> {
    js::settled(promise, &[]).await.unwrap_or(Ok(Payload::absent())).map_err(Error)
}

impl Widget {
    /// Waits for the first handshake.
    pub async fn ready(&self) -> Result<(), Error> {
        outcome(&self.0.ready.promise()).await.map(drop)
    }

    pub fn send_partial_input(&self, arguments: &Payload) -> Result<(), Error> {
        self.input(Input::PartialArguments(arguments.snapshot_object("input")?));
        Ok(())
    }

    pub fn send_input(&self, arguments: &Payload) -> Result<(), Error> {
        self.input(Input::Arguments(arguments.snapshot_object("input")?));
        Ok(())
    }

    pub fn send_result(&self, result: &Payload) -> Result<(), Error> {
        self.input(Input::Result(result.snapshot_object("result")?));
        Ok(())
    }

    pub fn cancel(&self, reason: Option<&str>) {
        self.input(Input::Cancel(reason.into()));
    }

    pub fn notify(&self, method: &str, params: &Payload) -> Result<(), Error> {
        self.input(Input::Notify(method.into(), params.snapshot_object("params")?));
        Ok(())
    }

    pub fn server_changed(&self, change: Change) {
        self.input(Input::ServerChanged(change));
    }

    /// Returns the mode that resulted.
    pub fn set_display_mode(&self, mode: DisplayMode) -> DisplayMode {
        self.input(Input::SetMode(mode));
        self.0.pump.with(|session| session.mode()).unwrap_or_default()
    }

    /// Nothing while the widget is out of the page, since the user cannot see what it describes.
    pub fn model_context(&self) -> Option<Payload> {
        let update = self.0.pump.with(|session| session.model_context().clone())?;
        self.context_entry(&update).filter(|_| self.0.stage.slot.is_connected())
    }

    pub(super) fn context_entry(&self, update: &Payload) -> Option<Payload> {
        let names =
            payload! { "widgetId": self.id(), "key": &self.0.home.key, "tool": self.0.home.tool.as_ref() };
        (!update.entries().is_empty()).then(|| names.merged(update))
    }

    /// The tools that the widget itself offers.
    pub async fn list_tools(&self) -> Result<Payload, Error> {
        self.ready().await?;
        let (mut pages, mut cursor) = (Pages::of("tools"), None::<String>);
        loop {
            let Page { tools, next_cursor, .. } =
                self.ask(WidgetRequest::ListTools, payload! { "cursor": cursor }).await?.shape();
            cursor = pages.add(&tools, next_cursor.given())?;
            if pages.items.length() > self.0.home.connection.settings().limits.widget_tools {
                return Err(Problem::limit("The widget offers too many tools.", "widgetTools").into());
            }
            if cursor.is_none() {
                return Ok(Payload::list(
                    pages.items.items().filter(|tool| tool.shape::<Named>().name.is_string()),
                ));
            }
        }
    }

    pub async fn call_tool(&self, call: &Payload) -> Result<Payload, Error> {
        let call = call.snapshot_object("call")?;
        self.ready().await?;
        self.ask(WidgetRequest::CallTool, call).await
    }

    async fn ask(&self, request: WidgetRequest, params: Payload) -> Result<Payload, Error> {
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
