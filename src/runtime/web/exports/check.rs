//! `casement check`: each widget is planned as a page's host would plan it, and none is shown.

use super::promise;
use crate::runtime::host::check::{Severity, visibility_problem};
use crate::runtime::host::{CallOptions, Fault, Launch, Settings, ToolList};
use crate::runtime::protocol::declarations::ToolDefinition;
use crate::runtime::protocol::{Json, object};
use crate::runtime::web::client::{adapt, transport};
use crate::runtime::web::connection::Connection;
use crate::runtime::web::error::Error;
use wasm_bindgen::prelude::*;

/// Takes the options of `createHost`. Resolves to `{ name, uri, findings }` for each tool.
#[wasm_bindgen(js_name = checkTools)]
pub fn check_tools(options: JsValue) -> JsValue {
    promise(Box::pin(async move {
        let settings = Settings::for_page(&options.into(), String::new())?;
        let client = transport(&settings.client, adapt(settings.client.js()))?;
        let job = Connection::new(settings, client).host.job();
        let mut checked = Vec::new();
        for definition in job.list_tools(ToolList::All).await?.items() {
            let name = definition.shape::<ToolDefinition>().name.text();
            let options = CallOptions { tool: name.clone(), ..CallOptions::default() };
            let (mut uri, mut findings) = (Json::absent(), Vec::new());
            let mut faults = Vec::from_iter(visibility_problem(&definition).map(Fault::from));
            match job.plan(&Launch { options, ..Launch::default() }).await {
                Ok(mut plan) => {
                    uri = plan.profile.uri.as_str().into();
                    faults.append(&mut plan.diagnostics);
                }
                Err(fault) if fault.problem.code != "no-widget" => {
                    findings.push(finding(Severity::Error, fault))
                }
                Err(_) => {}
            }
            for fault in faults {
                findings.push(finding(Severity::of(&fault.problem), fault));
            }
            checked.push(object! { "name": name, "uri": uri, "findings": Json::list(findings) });
        }
        Ok(Json::list(checked))
    }))
}

fn finding(severity: Severity, fault: Fault) -> Json {
    object! { "severity": severity.name(), "error": Error::from(fault).0.json() }
}
