//! What the npm package calls.

mod check;
mod page;
mod server;

use super::error::Error;
use super::js::{self, Task};
use crate::inner::protocol::Payload;
use wasm_bindgen::JsValue;

/// A fifth the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn promise(task: Task<Result<Payload, Error>>) -> JsValue {
    js::promise(Box::pin(async { task.await.map_err(Payload::from) })).into()
}

fn text(value: JsValue) -> Option<String> {
    Payload::from(value).text()
}
