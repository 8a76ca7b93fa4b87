//! The embedder's MCP client.

use super::js::{self, JsClosure, Watch};
use crate::Problem;
use crate::runtime::host::{OnProgress, Permit, ServerOffers, Wait};
use crate::runtime::protocol::{Answer, Handle, Json, ServerRequest, object, shapes};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/adapter.js")]
extern "C" {
    /// A JavaScript client, in the one form that `adapter.js` gives them all.
    pub type Adapter;
    pub fn adapt(client: &JsValue) -> Option<Adapter>;
    #[wasm_bindgen(method)]
    fn request(this: &Adapter, method: &str, params: &JsValue, options: &JsValue) -> JsValue;
    #[wasm_bindgen(method, catch, js_name = offers)]
    fn declared(this: &Adapter) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = subscribe)]
    fn listen(this: &Adapter, listener: &JsValue) -> Result<JsValue, JsValue>;
}

/// The host ends a late request through its signal. A client's own timer would also count the time
/// that the tab was frozen, so it gets the longest that a timer can take.
const CLIENT_TIMEOUT_MS: u32 = i32::MAX as u32;

pub trait Transport {
    fn send(self: Rc<Self>, permit: Permit, on_progress: Option<OnProgress>) -> Wait<Answer>;

    fn offers(&self) -> ServerOffers;

    /// For a client that passes on the server's notifications by itself.
    fn subscribe(&self, _listener: Box<dyn Fn(Handle)>) -> Option<Watch> {
        None
    }
}

shapes! {
    struct Capabilities {
        tools: Json = "tools",
        resources: Json = "resources",
        prompts: Json = "prompts",
    }
}

/// `adapter` is what became of the option `client` or `connect`.
pub fn transport(client: &Handle, adapter: Option<Adapter>) -> Result<Option<Rc<dyn Transport>>, Problem> {
    match adapter {
        Some(adapter) => Ok(Some(Rc::new(adapter))),
        None if client.is_some() => {
            Err(Problem::option("client", "an MCP client with listTools, readResource and callTool"))
        }
        None => Ok(None),
    }
}

impl Adapter {
    fn start(&self, permit: &Permit, signal: Handle, on_progress: Handle) -> Handle {
        let request = permit.request();
        let options = object! {
            "signal": signal.json(),
            "timeout": CLIENT_TIMEOUT_MS,
            "caller": permit.caller(),
            "allowInputRequired": permit.takes_questions().then_some(true),
            "onprogress": on_progress.json(),
            "resetTimeoutOnProgress": on_progress.is_some().then_some(true),
            // The host knows when to forget, so it is the only one to keep an answer.
            "cacheMode": (!matches!(request, ServerRequest::Call(_))).then_some("refresh"),
        };
        self.request(request.method().name(), permit.params().js(), options.js()).into()
    }
}

impl Transport for Adapter {
    fn send(self: Rc<Self>, permit: Permit, on_progress: Option<OnProgress>) -> Wait<Answer> {
        Box::pin(async move {
            let listener =
                on_progress.map(|tell| JsClosure::new(Box::new(move |step| tell(step.json().snapshot()))));
            let on_progress = listener.as_ref().map(|listener| listener.function.clone()).unwrap_or_default();
            js::withdrawable(Box::new(move |signal| Ok(self.start(&permit, signal, on_progress)))).await
        })
    }

    fn offers(&self) -> ServerOffers {
        let Capabilities { tools, resources, prompts } = Json::from(self.declared().ok()).shape();
        ServerOffers { tools: tools.is_some(), resources: resources.is_some(), prompts: prompts.is_some() }
    }

    fn subscribe(&self, listener: Box<dyn Fn(Handle)>) -> Option<Watch> {
        Some(Watch::new(&|listener| self.listen(listener).unwrap_or_default(), listener))
    }
}
