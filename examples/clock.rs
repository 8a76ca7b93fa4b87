//! A Rust front end that shows a server's widget.
//! Build it with `cargo build --example clock --target wasm32-unknown-unknown`.
#![cfg(target_arch = "wasm32")]

use casement::{Client, ClientError, Error, Feature, Host, Placement, Policy, ToolCall};
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

const WIDGET: &str = r#"<p id="time"></p><script>
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  send({ id: 1, method: "ui/initialize", params: { appInfo: { name: "clock" }, protocolVersion: "2026-01-26" } });
  onmessage = ({ data: { id, method, params } }) => {
    if (id === 1) send({ method: "ui/notifications/initialized" });
    if (method === "ui/notifications/tool-result") time.textContent = params.content[0].text;
  };
</script>"#;

/// A server that lives in the page. A real client would send each of these over its connection.
struct Clock;

impl Client for Clock {
    async fn list_tools(&self, _cursor: Option<String>) -> Result<Value, ClientError> {
        Ok(json!({ "tools": [{ "name": "get-time", "_meta": { "ui": { "resourceUri": "ui://clock" } } }] }))
    }

    async fn read_resource(&self, uri: String) -> Result<Value, ClientError> {
        Ok(json!({ "contents": [{ "uri": uri, "mimeType": "text/html;profile=mcp-app", "text": WIDGET }] }))
    }

    async fn call_tool(&self, _call: ToolCall) -> Result<Value, ClientError> {
        let now = String::from(js_sys::Date::new_0().to_iso_string());
        Ok(json!({ "content": [{ "type": "text", "text": now }] }))
    }
}

/// Returns the result as the model may see it.
#[wasm_bindgen]
pub async fn show_clock(container: web_sys::Element) -> Result<String, Error> {
    let host = Host::builder("My chat", "1.0.0")
        .client(Clock)
        .policy(Policy::default().feature(Feature::Forms))
        .on_open_link(async |_url, _widget| false)
        .build()?;
    let call = ToolCall::new("get-time", Map::new());
    let outcome = host.call_from_model(&call, Some(Placement::inside(&container))).await?;
    if let Some(widget) = &outcome.widget {
        widget.ready().await?;
    }
    Ok(outcome.model_result.to_string())
}
