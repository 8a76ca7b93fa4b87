//! What the npm package calls. Widgets go by number, so that JavaScript has nothing to free.

use super::js::{self, Task};
use super::{Error, Host, Outcome};
use crate::policy::Tools;
use crate::protocol::DisplayMode;
use crate::session::Input;
use crate::{Json, Problem, object};
use wasm_bindgen::prelude::*;

/// A fifth the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen]
pub struct Core(Host);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, make_handle: JsValue) -> Result<Core, JsValue> {
        Ok(Self(Host::with_handles(&options.into(), make_handle.into())?))
    }

    /// One entry for every method of the host, since each export costs bytes on both sides.
    pub fn host(&self, method: &str, first: JsValue, second: JsValue) -> Result<JsValue, JsValue> {
        let (host, first, second) = (self.0.clone(), Json::from(first), Json::from(second));
        let name = first.text().unwrap_or_default();
        let task: Task<Result<Json, Error>> = match method {
            "modelContext" => return Ok(host.model_context().into()),
            "setContext" => return Ok(host.set_context(&first).map(|()| JsValue::UNDEFINED)?),
            "notify" => {
                host.notify(&first);
                return Ok(JsValue::UNDEFINED);
            }
            "dropCache" => {
                host.drop_cache(first.text().as_deref());
                return Ok(JsValue::UNDEFINED);
            }
            "tools" => Box::pin(async move { host.tools().await }),
            "modelTools" => Box::pin(async move { host.model_tools().await }),
            "entrypoints" => Box::pin(async move { host.entrypoints().await }),
            "prefetch" => Box::pin(async move { host.prefetch(&name).await.map(|()| Json::absent()) }),
            "mount" => Box::pin(async move { Ok(host.mount(first.js(), &second).await?.handle().clone()) }),
            "launch" => Box::pin(async move { host.launch(&name, &second).await.map(outcome) }),
            "callFromModel" => Box::pin(async move {
                host.call_through(Tools::check_model_call, &first, &second).await.map(outcome)
            }),
            _ => {
                host.start_closing();
                Box::pin(async move {
                    host.close().await;
                    Ok(Json::absent())
                })
            }
        };
        Ok(js::promise(task).into())
    }

    /// A widget that has gone ignores what it is sent.
    pub fn widget(
        &self,
        number: u32,
        method: &str,
        first: JsValue,
        second: JsValue,
    ) -> Result<JsValue, JsValue> {
        let (first, second) = (Json::from(first), Json::from(second));
        let Some(widget) = self.0.widget(number) else {
            let gone = Problem::new(
                "widget-closed",
                "The widget is closed, and its tools with it.",
                "Mount it again.",
            );
            return if matches!(method, "listTools" | "callTool") {
                Err(Error::from(gone).into())
            } else {
                Ok(JsValue::UNDEFINED)
            };
        };
        match method {
            "sendPartialInput" => widget.send_partial_input(&first)?,
            "sendInput" => widget.send_input(&first)?,
            "sendResult" => widget.send_result(&first)?,
            "cancel" => widget.cancel(first.text().as_deref()),
            "notify" => widget.notify(&first.text().unwrap_or_default(), &second)?,
            "setDisplayMode" => {
                let mode = DisplayMode::read(&first)
                    .ok_or_else(|| Error::from(Problem::option("mode", "a display mode")))?;
                widget.set_display_mode(mode);
            }
            "listTools" => return Ok(js::promise(Box::pin(async move { widget.list_tools().await })).into()),
            "callTool" => {
                return Ok(js::promise(Box::pin(async move { widget.call_tool(&first).await })).into());
            }
            _ => widget.input(Input::Close),
        }
        Ok(JsValue::UNDEFINED)
    }
}

fn outcome(Outcome { result, model_result, widget }: Outcome) -> Json {
    object! { "result": result, "modelResult": model_result, "widget": widget.as_ref().map(super::Widget::handle) }
}
