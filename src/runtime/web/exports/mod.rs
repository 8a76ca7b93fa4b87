//! What the npm package calls.

mod check;
mod page;
mod server;

use super::error::Error;
use super::js::{self, Task};
use crate::runtime::protocol::{Handle, Json};
use wasm_bindgen::JsValue;

/// A fifth the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn promise(task: Task<Result<Json, Error>>) -> JsValue {
    js::promise(Box::pin(async { task.await.map(Handle::from).map_err(Handle::from) })).into()
}

fn text(value: JsValue) -> Option<String> {
    Json::from(value).text()
}
