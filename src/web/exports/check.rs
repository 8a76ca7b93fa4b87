//! `casement check`: each widget is planned as a page's host would plan it, and none is shown.

use super::promise;
use crate::inner::host::check::{Severity, visibility_problem};
use crate::inner::host::{Fault, Launch, Outcome, Place, Request, Settings, ToolList};
use crate::inner::protocol::declarations::ToolDefinition;
use crate::inner::protocol::{Payload, payload};
use crate::inner::web::client::JsClient;
use crate::inner::web::connection::Connection;
use crate::inner::web::error::Error;
use wasm_bindgen::prelude::*;

/// Takes the options of `createHost`. Resolves to `{ name, uri, findings }` for each tool.
#[wasm_bindgen(js_name = checkTools)]
pub fn check_tools(options: JsValue) -> JsValue {
    promise(Box::pin(async move {
        let settings = Settings::read(&options.into(), Place::Page { origin: String::new() })?;
        let client = JsClient::read(&settings.client)?;
        let connection = Connection::new(settings, client);
        let mut checked = Payload::array();
        for definition in connection.value(Request::Tools(ToolList::All), &[], None).await?.items() {
            let name = definition.shape::<ToolDefinition>().name.given();
            let launch = Launch { tool_name: name.clone(), ..Launch::default() };
            let (mut uri, mut findings) = (Payload::absent(), Payload::array());
            let mut faults = Vec::from_iter(visibility_problem(&definition).map(Fault::from));
            match connection.request(Request::Plan(Box::new(launch)), &[], None).await {
                Ok(Outcome::Plan(mut plan)) => {
                    uri = plan.guest.uri.as_str().into();
                    faults.append(&mut plan.diagnostics);
                }
                Err(fault) if fault.problem.code != "no-widget" => {
                    findings = findings.push(finding(Severity::Error, fault))
                }
                _ => {}
            }
            for fault in faults {
                findings = findings.push(finding(Severity::of(&fault.problem), fault));
            }
            checked = checked.push(payload! { "name": name, "uri": uri, "findings": findings });
        }
        Ok(checked)
    }))
}

fn finding(severity: Severity, fault: Fault) -> Payload {
    payload! { "severity": severity.name(), "error": Error::from(fault) }
}
