//! The crate's public API in a browser, as a Rust front end uses it.
#![cfg(target_arch = "wasm32")]

use casement::protocol::DisplayMode;
use casement::web::Host;
use casement::{Json, object};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::*;
use web_sys::Element;

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen(inline_js = r#"
const text = `<script>
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  send({ id: 1, method: "ui/initialize", params: { appInfo: { name: "a" }, protocolVersion: "1" } });
  onmessage = ({ data: { id, method, params, result } }) => {
    if (id === 1) send({ method: "ui/notifications/initialized" });
    if (method === "ui/notifications/tool-result") send({ id: 2, method: "tools/call", params: { name: "hidden" } });
    if (id === 2) send({ id: 3, method: "ui/update-model-context", params: result });
    if (method === "ui/resource-teardown") send({ id, result: {} });
  };
</script>`;
export const client = () => ({
  listTools: async () => ({ tools: [
    { name: "show", _meta: { ui: { resourceUri: "ui://a" } } },
    { name: "hidden", _meta: { ui: { visibility: ["app"] } } },
  ] }),
  readResource: async ({ uri }) => ({ contents: [{ uri, text, mimeType: "text/html;profile=mcp-app" }] }),
  callTool: async ({ name }) => ({ structuredContent: { name }, _meta: { key: 1 } }),
});
export const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
"#)]
extern "C" {
    fn client() -> JsValue;
    fn next(target: &JsValue, event: &str) -> js_sys::Promise;
}

fn host() -> (Host, Element) {
    let document = web_sys::window().unwrap().document().unwrap();
    let container = document.create_element("div").unwrap();
    document.body().unwrap().append_child(&container).unwrap();
    let options = object! {
        "hostInfo": object! { "name": "Test", "version": "1" },
        "client": client(),
        "context": object! { "availableDisplayModes": Json::list(["inline", "pip"]) },
    };
    (Host::new(&options).unwrap(), container)
}

#[wasm_bindgen_test]
async fn a_model_call_shows_a_widget_that_calls_its_own_tool() {
    let (host, container) = host();
    let options = object! { "container": Json::of(&container) };
    let outcome = host.call_from_model(&object! { "name": "show" }, &options).await.unwrap();
    assert!(outcome.result.get("_meta").is_some() && outcome.model_result.get("_meta").is_absent());
    JsFuture::from(next(outcome.widget.unwrap().handle().js(), "modelcontext")).await.unwrap();
    assert!(host.model_context().get("0").get("structuredContent").get("name").is("hidden"));
    host.close().await;
    assert_eq!((container.child_element_count(), host.model_context().length()), (0, 0));
}

#[wasm_bindgen_test]
async fn the_model_cannot_see_or_call_an_app_only_tool() {
    let (host, _) = host();
    assert_eq!((host.tools().await.unwrap().length(), host.model_tools().await.unwrap().length()), (2, 1));
    let refusal = host.call_from_model(&object! { "name": "hidden" }, &Json::absent()).await.err().unwrap();
    assert_eq!(refusal.code(), "tool-refused");
}

#[wasm_bindgen_test]
async fn a_mounted_widget_is_sandboxed_and_takes_only_offered_modes() {
    let (host, container) = host();
    let widget = host.mount(&container, &object! { "tool": "show" }).await.unwrap();
    widget.ready().await.unwrap();
    let frame = container.query_selector("iframe").unwrap().unwrap();
    assert_eq!(frame.get_attribute("sandbox").unwrap(), "allow-scripts");
    assert_eq!(widget.set_display_mode(DisplayMode::Fullscreen), DisplayMode::Inline);
    assert_eq!(widget.set_display_mode(DisplayMode::Pip), DisplayMode::Pip);
    widget.close().await;
    assert!(host.widgets().is_empty());
}

#[wasm_bindgen_test]
fn json_handles_measure_utf8_and_survive_a_cycle() {
    let text = Json::from("é");
    assert!(text.fits(4) && !text.fits(3));
    let cycle = Json::object();
    cycle.clone().set("self", cycle.clone());
    assert_eq!(cycle.stringify(), None);
    assert!(!cycle.fits(u32::MAX));
}
