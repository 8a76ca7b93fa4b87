//! What the npm package calls.

#[cfg(feature = "server-api")]
mod check;
#[cfg(feature = "server-api")]
mod ledger;
#[cfg(feature = "page-api")]
mod page;
#[cfg(feature = "server-api")]
mod server;

use super::error::Error;
use super::js;
use crate::runtime::host::Wait;
use crate::runtime::protocol::{Handle, Json, Loss};
use wasm_bindgen::prelude::*;

/// A fifth the size of the standard allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// For the option `connect`: "unsent", "may-have-run", or nothing if the connection still serves.
#[wasm_bindgen(js_name = lossOf)]
pub fn loss_of(thrown: JsValue) -> JsValue {
    Json::from(Loss::of(&thrown.into()).map(Loss::name)).js().clone()
}

fn promise(task: Wait<Result<Json, Error>>) -> JsValue {
    js::promise(Box::pin(async { task.await.map(Handle::from).map_err(Handle::from) })).into()
}

fn text(value: JsValue) -> Option<String> {
    Json::from(value).text()
}
