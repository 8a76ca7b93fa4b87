//! The crate's API in a browser, as a Rust front end uses it.
#![cfg(target_arch = "wasm32")]

#[path = "../examples/clock.rs"]
mod clock;

use casement::{
    Answer, Client, ClientError, Consent, Dialect, DisplayMode, Host, Limits, Placement, Policy, Subject,
    ToolCall, Widget, WidgetState,
};
use serde_json::{Map, Value, json};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::*;
use web_sys::Element;

wasm_bindgen_test_configure!(run_in_browser);

/// Calls three tools in turn, and sends their answers as a message.
const WIDGET: &str = r#"<script>
  const waiting = [];
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const ask = (method, params) => new Promise((resolve) => send({ id: waiting.push(resolve), method, params }));
  onmessage = ({ data }) => (data.method ? data.id && send({ id: data.id, result: {} }) : waiting[data.id - 1](data));
  ask("ui/initialize", { appInfo: { name: "a" }, protocolVersion: "1" }).then(async () => {
    send({ method: "ui/notifications/initialized" });
    const answers = [];
    for (const name of ["hidden", "vetoed", "broken"]) answers.push(await ask("tools/call", { name }));
    const text = answers.map(({ result, error }) => result?.structuredContent.name ?? error.code).join(" ");
    ask("ui/message", { content: [{ type: "text", text }] });
  });
</script>"#;

#[derive(Clone, Default)]
struct Server(Rc<RefCell<Vec<String>>>);

/// Notes that the future which holds it was dropped.
struct Dropped(Server);

impl Drop for Dropped {
    fn drop(&mut self) {
        self.0.0.borrow_mut().push("dropped".into());
    }
}

impl Client for Server {
    async fn list_tools(&self, _cursor: Option<String>) -> Result<Value, ClientError> {
        Ok(json!({ "tools": [
            { "name": "show", "_meta": { "ui": { "resourceUri": "ui://a" } } },
            { "name": "hidden", "_meta": { "ui": { "visibility": ["app"] } } },
            { "name": "vetoed" }, { "name": "broken" }, { "name": "expired" }, { "name": "hangs" },
            { "name": "asks" }, { "name": "odd" },
        ] }))
    }

    async fn read_resource(&self, uri: String) -> Result<Value, ClientError> {
        Ok(json!({ "contents": [{ "uri": uri, "mimeType": "text/html;profile=mcp-app", "text": WIDGET }] }))
    }

    async fn call_tool(&self, call: ToolCall) -> Result<Value, ClientError> {
        self.0.borrow_mut().push(call.name.clone());
        match call.name.as_str() {
            "broken" => Err(ClientError::Server { code: 7, message: "No".into() }),
            "expired" => Err(ClientError::Unauthorized),
            "asks" => Ok(match call.input_responses {
                Some(responses) => json!({ "structuredContent": responses, "content": [] }),
                None => {
                    let params = json!({ "message": "Sure?", "requestedSchema": { "properties": {} } });
                    json!({ "resultType": "input_required", "inputRequests": { "ok": { "method": "elicitation/create", "params": params } } })
                }
            }),
            "odd" => Ok(json!({ "structuredContent": call.arguments })),
            "hangs" => {
                let _dropped = Dropped(self.clone());
                std::future::pending().await
            }
            name => Ok(json!({ "structuredContent": { "name": name }, "_meta": { "key": 1 } })),
        }
    }
}

fn container() -> Element {
    let document = web_sys::window().unwrap().document().unwrap();
    let container = document.create_element("div").unwrap();
    document.body().unwrap().append_child(&container).unwrap();
    container
}

async fn event(widget: &Widget, name: &str) {
    let heard = js_sys::Promise::new(&mut |resolve, _| {
        widget.events().add_event_listener_with_callback(name, &resolve).unwrap()
    });
    JsFuture::from(heard).await.unwrap();
}

fn call(name: &str) -> ToolCall {
    ToolCall::new(name, Map::new())
}

#[wasm_bindgen_test]
async fn the_example_shows_its_widget() {
    let container = container();
    assert!(clock::show_clock(container.clone()).await.unwrap().contains("\"type\":\"text\""));
    assert!(container.query_selector("iframe").unwrap().is_some());
}

#[wasm_bindgen(inline_js = r#"
const text = `<script>
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  send({ id: 1, method: "ui/initialize", params: { appInfo: { name: "a" }, protocolVersion: "1" } });
  onmessage = ({ data: { id, method, result } }) => {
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
  callTool: async ({ name }) => ({ structuredContent: { name } }),
});
"#)]
extern "C" {
    fn client() -> JsValue;
}

#[wasm_bindgen_test]
async fn a_javascript_client_serves_a_widget_whose_context_goes_with_its_host() {
    let (host, container) = (Host::builder("Test", "1").js_client(&client()).build().unwrap(), container());
    assert_eq!((host.tools().await.unwrap().len(), host.model_tools().await.unwrap().len()), (2, 1));
    let outcome = host.call_from_model(&call("show"), Some(Placement::inside(&container))).await.unwrap();
    event(&outcome.widget.unwrap(), "modelcontext").await;
    let frame = container.query_selector("iframe").unwrap().unwrap();
    assert_eq!(frame.get_attribute("sandbox").unwrap(), "allow-scripts");
    assert_eq!(host.model_context()[0]["structuredContent"]["name"], "hidden");
    host.close().await;
    assert_eq!((container.child_element_count(), host.model_context().len()), (0, 0));
}

#[wasm_bindgen_test]
async fn a_client_a_policy_and_a_handler_in_rust_serve_a_widget() {
    let (server, heard) = (Server::default(), Rc::new(RefCell::new(None)));
    let messages = heard.clone();
    let host = Host::builder("Test", "1")
        .client(server.clone())
        .policy(Policy::default().allow_call(async |call, _| call.name != "vetoed"))
        .display_modes(&[DisplayMode::Pip])
        .on_diagnostic(drop)
        .on_message(async move |content, from| messages.replace(Some((content, from.key))).is_none())
        .build()
        .unwrap();
    let outcome =
        host.call_from_model(&call("show"), Some(Placement::inside(&container()).key("k"))).await.unwrap();
    assert_eq!(
        (&outcome.result["_meta"], &outcome.model_result["_meta"]),
        (&json!({ "key": 1 }), &Value::Null)
    );
    let widget = outcome.widget.unwrap();
    event(&widget, "message").await;
    let (content, key) = heard.take().unwrap();
    assert_eq!((&content[0]["text"], key.as_deref()), (&json!("hidden -32000 7"), Some("k")));
    assert_eq!(*server.0.borrow(), ["show", "hidden", "broken"]);
    assert_eq!(widget.set_display_mode(DisplayMode::Fullscreen), DisplayMode::Inline);
    assert_eq!(widget.set_display_mode(DisplayMode::Pip), DisplayMode::Pip);
    host.close().await;
}

#[wasm_bindgen_test]
async fn each_failure_has_its_own_code_and_a_late_call_is_dropped() {
    let (server, mut limits) = (Server::default(), Limits::default());
    limits.call_ms = 500;
    let host = Host::builder("Test", "1").client(server.clone()).limits(limits).build().unwrap();
    let rows = [
        ("hidden", "tool-refused"),
        ("expired", "client-unauthorized"),
        ("hangs", "call-timeout"),
        ("broken", "client-failed"),
    ];
    for (name, code) in rows {
        assert_eq!(host.call_from_model(&call(name), None).await.err().unwrap().code(), code);
    }
    assert!(server.0.borrow().contains(&"dropped".into()));
}

#[wasm_bindgen_test]
async fn values_and_diagnostics_cross_into_rust_whole() {
    let host = Host::builder("Test", "1").client(Server::default()).build().unwrap();
    let odd =
        json!({ "__proto__": { "a": 1 }, "numbers": [0, -1, 0.5, 1e300], "none": null, "é😀": [[], {}] });
    let outcome = host.call_from_model(&ToolCall::new("odd", odd.as_object().unwrap().clone()), None).await;
    assert_eq!(outcome.unwrap().result["structuredContent"], odd);

    let heard = Rc::new(RefCell::new(Vec::new()));
    let fixes = heard.clone();
    let host = Host::builder("Test", "1")
        .on_diagnostic(move |diagnostic| fixes.borrow_mut().extend(diagnostic.fixes()))
        .build()
        .unwrap();
    let meta = json!({ "ui": { "csp": { "connectDomains": ["https://a.example"] } } });
    let content =
        json!({ "uri": "ui://a", "mimeType": "text/html;profile=mcp-app", "text": "<p>", "_meta": meta });
    host.mount_resource(&content, Placement::inside(&container())).await.unwrap();
    assert_eq!(*heard.borrow(), [json!({ "connect": ["https://a.example"] })]);
    host.close().await;
}

#[wasm_bindgen_test]
async fn a_tools_question_is_answered_in_rust() {
    let ask = async |asked: casement::Elicitation| match asked.request {
        casement::ElicitRequest::Form { message, .. }
            if message == "Sure?" && asked.tool["name"] == "asks" =>
        {
            casement::ElicitResult::Accept(Map::new())
        }
        _ => casement::ElicitResult::Decline,
    };
    let host = Host::builder("Test", "1").client(Server::default()).on_elicit(ask).build().unwrap();
    let outcome = host.call_from_model(&call("asks"), None).await.unwrap();
    assert_eq!(outcome.result["structuredContent"], json!({ "ok": { "action": "accept", "content": {} } }));
}

#[wasm_bindgen_test]
async fn consent_is_asked_kept_audited_and_revoked_in_rust() {
    let (server, audit) = (Server::default(), Rc::new(RefCell::new(Vec::new())));
    let ask = async |question: casement::Question| match question.subject {
        Subject::Call { app_only: true, .. } => Answer::Always,
        Subject::Call { .. } => Answer::Deny,
        _ => Answer::Once,
    };
    let records = audit.clone();
    let host = Host::builder("Test", "1")
        .client(server.clone())
        .consent(Consent::new(ask))
        .on_audit(move |record| {
            records
                .borrow_mut()
                .extend(record.tool.map(|tool| format!("{tool} {} {}", record.verdict, record.rule)))
        })
        .on_message(async |_, _| true)
        .build()
        .unwrap();
    event(&host.mount("show", Placement::inside(&container())).await.unwrap(), "message").await;
    assert_eq!(*server.0.borrow(), ["hidden"]);
    assert_eq!(*audit.borrow(), ["hidden allow user", "vetoed deny user", "broken deny user"]);
    let kept = host.consents().await.unwrap();
    assert_eq!(kept[0].tool.as_deref(), Some("hidden"));
    host.revoke(Some(&kept[0].id)).await.unwrap();
    assert_eq!(host.consents().await.unwrap(), []);
    host.close().await;
}

/// Offers one tool, which answers with the arguments of each call that the widget has been given.
const CANVAS: &str = r#"<script>
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const inputs = [];
  onmessage = ({ data: { id, method, params } }) => {
    if (!method) send({ method: "ui/notifications/initialized" });
    else if (method === "ui/notifications/tool-input") inputs.push(params.arguments.n);
    else if (method === "tools/list") send({ id, result: { tools: [{ name: "inputs", inputSchema: { type: "object" } }] } });
    else if (id !== undefined) send({ id, result: { content: [], structuredContent: { inputs }, _meta: { key: 1 } } });
  };
  send({ id: 1, method: "ui/initialize", params: { appInfo: { name: "a" }, protocolVersion: "1", appCapabilities: { tools: {} } } });
</script>"#;

#[wasm_bindgen_test]
async fn a_widget_from_a_dialect_is_shared_with_the_model_in_a_panel_and_starts_again() {
    let dialect = Dialect::default().content(|mut content| {
        content["text"] = CANVAS.into();
        content
    });
    let host =
        Host::builder("Test", "1").client(Server::default()).dialect(dialect).widget_tools().build().unwrap();
    let widget = host.mount("show", Placement::inside(&container())).await.unwrap();
    widget.send_input(&json!({ "n": 1 })).unwrap();
    widget.ready().await.unwrap();
    let panel = container();
    widget.present(Some(&panel)).unwrap();
    assert_eq!(js_sys::Reflect::get(widget.events(), &"panel".into()).unwrap(), JsValue::from(panel));
    widget.next_call().unwrap();
    widget.send_input(&json!({ "n": 2 })).unwrap();

    let tools = host.model_tools().await.unwrap();
    let own = call(tools.last().unwrap()["name"].as_str().unwrap());
    let seen = host.call_from_model(&own, None).await.unwrap().model_result;
    assert_eq!(seen, json!({ "content": [], "structuredContent": { "inputs": [1, 2] } }));

    widget.retry();
    assert_eq!(widget.state(), WidgetState::Loading);
    event(&widget, "ready").await;
    assert_eq!((widget.state(), widget.error().is_none()), (WidgetState::Ready, true));
    host.close().await;
}
