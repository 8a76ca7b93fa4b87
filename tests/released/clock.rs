//! A Rust front end that shows a server's widget.
//! Build it with `cargo build --example clock --target wasm32-unknown-unknown`.
#![cfg(target_arch = "wasm32")]

use casement::web::{Error, Host};
use casement::{Json, object};
use wasm_bindgen::prelude::*;

/// `client` is a connected MCP client. Returns the text that the model may see.
#[wasm_bindgen]
pub async fn show_clock(client: JsValue, container: web_sys::Element) -> Result<Option<String>, Error> {
    let host = Host::new(&object! {
        "hostInfo": object! { "name": "My chat", "version": "1.0.0" },
        "client": client,
    })?;
    let options = object! { "container": Json::of(&container) };
    let outcome = host.call_from_model(&object! { "name": "get-time" }, &options).await?;
    if let Some(widget) = &outcome.widget {
        widget.ready().await?;
    }
    Ok(outcome.model_result.stringify())
}
