//! What the embedder can do with a widget.

use super::Widget;
use crate::Problem;
use crate::runtime::protocol::{DisplayMode, Handle, Json, Options, object};
use crate::runtime::session::Input;
use crate::runtime::web::error::Error;
use crate::runtime::web::{js, layout};

impl Widget {
    /// Waits for the first handshake.
    pub async fn ready(&self) -> Result<(), Error> {
        js::settled(self.0.ready.promise()).await.map(drop).map_err(Error)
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

    /// Starts another call in the same frame. Its arguments and its result may follow later.
    pub fn next_call(&self, call: &Json) -> Result<(), Error> {
        let options = Options::new(&call.snapshot_object("call")?.into(), "call.");
        let (arguments, result) = (options.json("arguments"), options.json("result"));
        let is_restored = options.is_on("restored");
        options.finish()?;
        if [&arguments, &result].iter().any(|part| part.is_some() && !part.is_object()) {
            return Err(Problem::option("call", "{ arguments?, result? }, both objects").into());
        }
        self.input(Input::NextCall { is_restored });
        self.send_call(arguments, result);
        Ok(())
    }

    /// Gives it whichever of the two is there.
    pub fn send_call(&self, arguments: Json, result: Json) {
        if arguments.is_some() {
            self.input(Input::Arguments(arguments));
        }
        if result.is_some() {
            self.input(Input::Result(result));
        }
    }

    /// Shows it in the box of an element, or with none, in its own place again.
    pub fn present(&self, panel: &Handle) -> Result<(), Error> {
        if panel.is_some() {
            if !layout::is_element_in_page(panel.js()) {
                return Err(Problem::option("panel", "an element in the page, or null").into());
            }
            self.0.layout.set_presented_in(panel.js());
        }
        self.input(Input::Present(panel.is_some()));
        Ok(())
    }

    pub fn notify(&self, method: &str, params: &Json) -> Result<(), Error> {
        self.input(Input::Notify(method.into(), params.snapshot_object("params")?));
        Ok(())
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

    /// Tears the widget down, waiting for it no longer than the teardown limit.
    pub async fn close(&self) {
        self.input(Input::Close);
        let _ = js::settled(self.0.closed.promise()).await;
    }
}
