//! `createServerHost`: the same host as a page's, with no DOM.

use super::{promise, text};
use crate::inner::host::{CallOptions, Gate, Input, Place, Refusal, Request, Settings, ToolList};
use crate::inner::protocol::{Change, Payload, payload};
use crate::inner::web::client::JsClient;
use crate::inner::web::connection::{Connection, signals_of};
use crate::inner::web::error::{Diagnostic, Error};
use crate::inner::web::pump::Driver;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct ServerCore(Connection);

#[wasm_bindgen]
impl ServerCore {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Result<ServerCore, Error> {
        let settings = Settings::read(&options.into(), Place::Server)?;
        let client = JsClient::read(&settings.client)?;
        Ok(Self(Connection::new(settings, client)))
    }

    pub fn tools(&self) -> JsValue {
        self.list(ToolList::All)
    }

    #[wasm_bindgen(js_name = modelTools)]
    pub fn model_tools(&self) -> JsValue {
        self.list(ToolList::ForModel)
    }

    #[wasm_bindgen(js_name = callFromModel)]
    pub fn call_from_model(&self, call: JsValue, options: JsValue) -> JsValue {
        let (connection, options) = (self.0.clone(), CallOptions::read(&options.into()));
        promise(Box::pin(async move {
            let options = options?;
            connection.note(&options.diagnostics);
            let signals = signals_of(&options)?;
            let admitted = connection.admit(Gate::Model, &call.into(), &signals).await?;
            let has_widget = admitted.tool.widget().is_some();
            let result = connection.call(admitted, &options, &signals).await?;
            Ok(
                payload! { "modelResult": connection.settings().model_result(&result, has_widget), "result": result },
            )
        }))
    }

    #[wasm_bindgen(js_name = modelResult)]
    pub fn model_result(&self, tool: JsValue, result: JsValue) -> JsValue {
        let (tool, result) = (text(tool).unwrap_or_default(), Payload::from(result).snapshot());
        Payload::from(self.0.pump().with(|host| host.model_result(&tool, &result))).into()
    }

    pub fn admit(&self, head: JsValue) -> JsValue {
        let head = Payload::from(head).shape();
        let answer = self.0.pump().with(|host| match host.admit(head) {
            Ok(origin) => {
                payload! { "bodyBytes": self.0.settings().limits.message_bytes, "corsOrigin": origin }
            }
            Err(Refusal { status, problem, cors_origin }) => {
                payload! { "refusal": Payload::from(&problem).set("status", status.into()), "corsOrigin": cors_origin }
            }
        });
        // Passes on the audit record of a refusal.
        self.0.input(Input::Tick);
        Payload::from(answer).into()
    }

    pub fn release(&self) {
        self.0.input(Input::Release);
    }

    pub fn serve(&self, text: JsValue, options: JsValue) -> JsValue {
        let (connection, options) = (self.0.clone(), CallOptions::read(&options.into()).unwrap_or_default());
        promise(Box::pin(async move {
            let signals = signals_of(&options)?;
            Ok(match connection.value(Request::Route(text.into()), &signals, options.on_progress).await {
                Ok(result) => payload! { "result": result },
                Err(fault) => {
                    let problem = fault.is_news.then(|| Diagnostic::from(&fault).to_payload());
                    payload! { "error": fault.reply.clone(), "problem": problem }
                }
            })
        }))
    }

    pub fn notify(&self, notification: JsValue) {
        if let Some((change, uri)) = Change::read(&notification.into()) {
            self.0.input(Input::Changed(change, uri));
        }
    }

    #[wasm_bindgen(js_name = dropCache)]
    pub fn drop_cache(&self, uri: JsValue) {
        self.0.input(Input::Forget(text(uri)));
    }

    pub fn close(&self) {
        self.0.input(Input::Close);
    }
}

impl ServerCore {
    fn list(&self, list: ToolList) -> JsValue {
        let connection = self.0.clone();
        promise(Box::pin(async move { Ok(connection.value(Request::Tools(list), &[], None).await?) }))
    }
}
