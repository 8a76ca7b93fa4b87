//! The embedder's MCP client.

use super::js::Watch;
use crate::Problem;
use crate::runtime::host::{Permit, ServerOffers};
use crate::runtime::protocol::{
    Answer, Field, Function, Handle, Json, Listing, RpcError, ServerRequest, object, shapes,
};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/calls.js")]
extern "C" {
    #[wasm_bindgen(js_name = callToolOn1x)]
    fn call_tool_on_1x(client: &JsValue, params: &JsValue, options: &JsValue) -> JsValue;
}

/// One request on its way to a client.
pub struct Outgoing {
    pub permit: Permit,
    pub signal: Handle,
    /// A function, or absent.
    pub on_progress: Handle,
}

/// The host ends a late request through its signal. A client's own timer would also count the time
/// that the tab was frozen, so it gets the longest that a timer can take.
const CLIENT_TIMEOUT_MS: u32 = i32::MAX as u32;

pub trait Transport {
    /// What it returns may be a promise.
    fn start(&self, outgoing: Outgoing) -> Answer;

    fn offers(&self) -> ServerOffers;

    /// For a client that passes on the server's notifications by itself.
    fn subscribe(&self, _listener: Box<dyn Fn(Handle)>) -> Option<Watch> {
        None
    }
}

shapes! {
    struct Methods {
        call_tool: Field<Function> = "callTool",
        read_resource: Field<Function> = "readResource",
        list_tools: Field<Function> = "listTools",
        list_resources: Field<Function> = "listResources",
        list_resource_templates: Field<Function> = "listResourceTemplates",
        list_prompts: Field<Function> = "listPrompts",
    }

    struct Extras {
        subscribe: Field<Function> = "subscribe",
        get_server_capabilities: Field<Function> = "getServerCapabilities",
        /// Every 1.x client has these two, and only 2.x has the third.
        assert_capability_for_method: Field<Function> = "assertCapabilityForMethod",
        get_server_version: Field<Function> = "getServerVersion",
        get_protocol_era: Field<Function> = "getProtocolEra",
    }

    struct Capabilities {
        tools: Json = "tools",
        resources: Json = "resources",
        prompts: Json = "prompts",
    }
}

/// A JavaScript client, of either SDK generation or hand-made.
pub struct JsClient {
    object: Handle,
    is_1x: bool,
}

impl JsClient {
    /// `None` where no client is given.
    pub fn read(object: &Handle) -> Result<Option<Rc<dyn Transport>>, Problem> {
        if !object.is_some() {
            return Ok(None);
        }
        let (methods, extras): (Methods, Extras) = (object.shape(), object.shape());
        if [methods.list_tools, methods.read_resource, methods.call_tool]
            .into_iter()
            .any(|method| method.given().is_none())
        {
            return Err(Problem::option("client", "an MCP client with listTools, readResource and callTool"));
        }
        let is_1x = !extras.assert_capability_for_method.is_missing()
            && !extras.get_server_version.is_missing()
            && extras.get_protocol_era.is_missing();
        Ok(Some(Rc::new(Self { object: object.clone(), is_1x })))
    }
}

impl Transport for JsClient {
    fn start(&self, Outgoing { permit, signal, on_progress }: Outgoing) -> Answer {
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
        let methods: Methods = self.object.shape();
        let method = match request {
            ServerRequest::Call(_) if self.is_1x => {
                return Ok(call_tool_on_1x(self.object.js(), permit.params().js(), options.js()).into());
            }
            ServerRequest::Call(_) => methods.call_tool,
            ServerRequest::Read { .. } => methods.read_resource,
            ServerRequest::List { listing: Listing::Tools, .. } => methods.list_tools,
            ServerRequest::List { listing: Listing::Resources, .. } => methods.list_resources,
            ServerRequest::List { listing: Listing::Templates, .. } => methods.list_resource_templates,
            ServerRequest::List { listing: Listing::Prompts, .. } => methods.list_prompts,
        };
        let Function(method) = method.given().ok_or_else(|| Json::from(RpcError::unknown_method()))?;
        method.invoke(&self.object, &[permit.params().into(), options.into()])
    }

    fn offers(&self) -> ServerOffers {
        let ask = self.object.shape::<Extras>().get_server_capabilities.given();
        match ask
            .and_then(|Function(ask)| ask.invoke(&self.object, &[]).ok())
            .filter(|declared| declared.json().is_object())
        {
            Some(declared) => {
                let Capabilities { tools, resources, prompts } = declared.shape();
                ServerOffers {
                    tools: tools.is_some(),
                    resources: resources.is_some(),
                    prompts: prompts.is_some(),
                }
            }
            None => {
                let prompts = self.object.shape::<Methods>().list_prompts.given().is_some();
                ServerOffers { tools: true, resources: true, prompts }
            }
        }
    }

    fn subscribe(&self, listener: Box<dyn Fn(Handle)>) -> Option<Watch> {
        let Function(subscribe) = self.object.shape::<Extras>().subscribe.given()?;
        let start = |listener: &JsValue| {
            subscribe.invoke(&self.object, &[Handle::of(listener)]).unwrap_or_default().into()
        };
        Some(Watch::new(&start, listener))
    }
}
