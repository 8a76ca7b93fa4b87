//! `createServerHost`: the same host as a page's, with no DOM.

use super::{promise, text};
use crate::runtime::host::{CallOptions, Head, Initiator, Lane, Refusal, Settings, ToolList, read_call};
use crate::runtime::protocol::{Callback, Change, Handle, Json, object};
use crate::runtime::web::client::{Adapter, transport};
use crate::runtime::web::connection::{Connection, signals_of};
use crate::runtime::web::error::{Error, Report};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = refusalOfPost)]
pub fn refusal_of_post(head: JsValue) -> JsValue {
    let refusal = Json::from(head).shape::<Head>().refusal_of_post();
    Json::from(refusal.map(|(status, problem)| Json::of(&problem).with("status", status.into()))).into()
}

#[wasm_bindgen]
pub struct ServerCore(Connection);

#[wasm_bindgen]
impl ServerCore {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, adapter: Option<Adapter>) -> Result<ServerCore, Error> {
        let settings = Settings::for_server(&options.into())?;
        let client = transport(&settings.client, adapter)?;
        Ok(Self(Connection::new(settings, client)))
    }

    pub fn tools(&self, list: ToolList) -> JsValue {
        let (connection, job) = (self.0.clone(), self.0.host.job());
        promise(Box::pin(async move { Ok(connection.run(&[], Box::pin(job.list_tools(list))).await?) }))
    }

    #[wasm_bindgen(js_name = callFromModel)]
    pub fn call_from_model(
        &self,
        call: JsValue,
        options: JsValue,
        relay: JsValue,
        record: JsValue,
    ) -> JsValue {
        let (connection, options) = (self.0.clone(), CallOptions::read(&options.into()));
        promise(Box::pin(async move {
            let (options, relay) = (options?, Json::from(relay).snapshot());
            connection.note(&options.diagnostics);
            let signals = signals_of(&options)?;
            let job = connection.job_with(options.on_progress).with_call_record(callback(record));
            let judging = job.judge(Initiator::Model, read_call(&call.into())?);
            let permitted = connection.run(&signals, Box::pin(judging)).await?;
            let tool = &permitted.tool;
            let result =
                connection.run(&signals, Box::pin(job.call(&permitted, options.wait_ms, relay))).await?;
            let seen = connection.settings().model_result(Some(tool), &result, tool.widget().is_some());
            Ok(object! { "modelResult": seen, "result": result })
        }))
    }

    #[wasm_bindgen(js_name = needsApproval)]
    pub fn needs_approval(&self, call: JsValue) -> JsValue {
        let connection = self.0.clone();
        promise(Box::pin(async move {
            let (job, call) = (connection.host.job(), read_call(&call.into())?);
            Ok(connection.run(&[], Box::pin(job.model_needs_approval(call))).await?.into())
        }))
    }

    #[wasm_bindgen(js_name = modelResult)]
    pub fn model_result(&self, tool: JsValue, result: JsValue) -> JsValue {
        let (tool, result) = (text(tool).unwrap_or_default(), Json::from(result).snapshot());
        self.0.host.model_result(&tool, &result).into()
    }

    pub fn admit(&self, head: JsValue) -> JsValue {
        let answer = match self.0.host.accept(Json::from(head).shape()) {
            Ok(origin) => {
                object! { "bodyBytes": self.0.settings().limits.message_bytes, "corsOrigin": origin }
            }
            Err(Refusal { status, problem, cors_origin }) => {
                object! { "refusal": Json::of(&problem).with("status", status.into()), "corsOrigin": cors_origin }
            }
        };
        answer.into()
    }

    /// Gives the refusal, if there is no place.
    #[wasm_bindgen(js_name = takePlace)]
    pub fn take_place(&self, is_read: bool) -> JsValue {
        let refusal = self.0.host.take_place(lane(is_read)).err();
        Json::from(refusal.map(|problem| Json::of(&problem).with("status", 429.into()))).into()
    }

    pub fn release(&self, is_read: bool) {
        self.0.host.release(lane(is_read));
    }

    pub fn serve(&self, text: JsValue, options: JsValue, record: JsValue) -> JsValue {
        let (connection, options) = (self.0.clone(), CallOptions::read(&options.into()).unwrap_or_default());
        promise(Box::pin(async move {
            let signals = signals_of(&options)?;
            let (job, text) = (
                connection.job_with(options.on_progress).with_call_record(callback(record)),
                Json::from(text),
            );
            Ok(match connection.run(&signals, Box::pin(job.route(&text))).await {
                Ok(result) => object! { "result": result },
                Err(fault) => {
                    let report = fault.is_news.then(|| Report::from(&fault));
                    // A refusal is the page's to report.
                    if let Some(report) = report.as_ref().filter(|_| fault.is_failure()) {
                        connection.diagnose(report, Handle::absent());
                    }
                    let problem = report.map(|report| report.diagnostic());
                    object! { "error": fault.reply.clone(), "problem": problem }
                }
            })
        }))
    }

    pub fn notify(&self, notification: JsValue) {
        if let Some((change, uri)) = Change::read(&notification.into()) {
            self.0.host.changed(change, uri.as_deref());
        }
    }

    #[wasm_bindgen(js_name = dropCache)]
    pub fn drop_cache(&self, uri: JsValue) {
        self.0.host.forget(text(uri).as_deref());
    }

    pub fn close(&self) {
        self.0.close();
    }
}

fn lane(is_read: bool) -> Lane {
    if is_read { Lane::Read } else { Lane::Call }
}

fn callback(function: JsValue) -> Callback {
    Callback::method(function.into(), &Handle::absent())
}
