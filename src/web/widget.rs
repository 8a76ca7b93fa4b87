//! A mounted widget: its public methods. [`super::driver`] runs its session.

use super::Error;
use super::client::all_pages;
use super::driver::Inner;
use super::js::{self, Deferred, Patience};
use crate::protocol::DisplayMode;
use crate::session::Input;
use crate::{Json, Problem};
use std::rc::Rc;

/// One widget. Clones share it. It runs until it or its host is closed.
#[derive(Clone)]
pub struct Widget(pub(super) Rc<Inner>);

impl Widget {
    pub fn id(&self) -> String {
        format!("widget-{}", self.number())
    }

    pub(super) fn number(&self) -> u32 {
        self.0.number
    }

    /// The `EventTarget` that handlers are given, with the properties and events of `docs/api.md`.
    pub fn handle(&self) -> &Json {
        &self.0.handle
    }

    /// Waits for the first handshake.
    pub async fn ready(&self) -> Result<(), Error> {
        let outcome = Patience::endless().wait(Ok(self.0.ready.promise())).await;
        outcome.map(drop).map_err(|failure| failure.blame("widget-closed", "The widget"))
    }

    pub fn send_partial_input(&self, arguments: &Json) -> Result<(), Error> {
        self.input(Input::PartialArguments(js::snapshot("input", arguments)?));
        Ok(())
    }

    pub fn send_input(&self, arguments: &Json) -> Result<(), Error> {
        self.input(Input::Arguments(js::snapshot("input", arguments)?));
        Ok(())
    }

    pub fn send_result(&self, result: &Json) -> Result<(), Error> {
        self.input(Input::Result(js::snapshot("result", result)?));
        Ok(())
    }

    pub fn cancel(&self, reason: Option<&str>) {
        self.input(Input::Cancel(reason.into()));
    }

    /// Sends a notification outside the protocol. It is dropped unless the widget is initialized.
    pub fn notify(&self, method: &str, params: &Json) -> Result<(), Error> {
        self.input(Input::Notify(method.into(), js::snapshot("params", params)?));
        Ok(())
    }

    /// Returns the mode that resulted.
    pub fn set_display_mode(&self, mode: DisplayMode) -> DisplayMode {
        self.input(Input::SetMode(mode));
        self.0.session.borrow().mode()
    }

    pub(super) fn model_context(&self) -> Json {
        self.0.session.borrow().model_context().clone()
    }

    /// The tools that the widget itself offers.
    pub async fn list_tools(&self) -> Result<Json, Error> {
        self.ready().await?;
        let most = self.0.host.0.options.limits.widget_tools;
        let tools =
            all_pages(&|params| Ok(self.ask("tools/list", params)), "tools", most, &Patience::endless())
                .await;
        let tools = tools.map_err(|failure| failure.blame("widget-tool-failed", "The widget"))?;
        if tools.length() > most {
            return Err(Problem::limit("The widget offers too many tools.", "widgetTools").into());
        }
        Ok(Json::list(tools.items().filter(|tool| tool.get("name").is_string())))
    }

    pub async fn call_tool(&self, call: &Json) -> Result<Json, Error> {
        let call = js::snapshot("call", call)?;
        self.ready().await?;
        let result = Patience::endless().wait(Ok(self.ask("tools/call", call))).await;
        result.map_err(|failure| failure.blame("widget-tool-failed", "The widget"))
    }

    fn ask(&self, method: &'static str, params: Json) -> Json {
        let (ticket, answer) = (self.0.last_ticket.get().wrapping_add(1), Deferred::new());
        self.0.last_ticket.set(ticket);
        self.0.asked.borrow_mut().push((ticket, answer.clone()));
        self.input(Input::Ask(ticket, method, params));
        answer.promise()
    }

    /// Tears the widget down, waiting for it no longer than the teardown limit.
    pub async fn close(&self) {
        self.input(Input::Close);
        let _ = Patience::endless().wait(Ok(self.0.closed.promise())).await;
    }
}
