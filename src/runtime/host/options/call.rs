//! The options of `mount`, `callFromModel` and `launch`.

use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Callback, Field, Function, Handle, Json};
use serde::Deserialize;

#[derive(Clone, Default)]
pub struct CallOptions {
    pub container: Handle,
    pub signal: Handle,
    pub key: Handle,
    pub title: Option<String>,
    pub height: Option<u32>,
    pub is_lazy: bool,
    pub keeps_on_error: bool,
    pub wait_ms: Option<u32>,
    pub on_progress: Option<Callback>,
    /// These six are `mount`'s.
    pub tool: Option<String>,
    pub resource_uri: Option<String>,
    pub resource: Json,
    pub arguments: Json,
    pub result: Json,
    pub model_context: Json,
    /// Only a server sets it; see [`crate::runtime::host::Request::Call`].
    pub relay: Json,
    /// One for each key that is no option.
    pub diagnostics: Vec<Problem>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Given {
    container: Handle,
    signal: Handle,
    key: Handle,
    title: Field<String>,
    height: Field<f64>,
    lazy: Field<bool>,
    keep_on_error: Field<bool>,
    timeout_ms: Field<u32>,
    on_progress: Field<Function>,
    tool: Field<String>,
    resource_uri: Field<String>,
    resource: Json,
    arguments: Json,
    result: Json,
    model_context: Json,
}

impl CallOptions {
    /// An unknown key or a wrong type only gets a diagnostic, since such calls work.
    pub fn read(value: &Handle) -> Result<Self, Problem> {
        let (given, unknown_keys): (Given, _) = value.json().shape_and_rest();
        let copy = |name, value: Json| {
            value.is_some().then(|| value.snapshot_object(name)).transpose().map(Json::from)
        };
        let mut diagnostics: Vec<_> = unknown_keys.iter().map(|key| unknown(key)).collect();
        fn or_note<T>(option: Result<Option<T>, Problem>, diagnostics: &mut Vec<Problem>) -> Option<T> {
            option.map_err(|problem| diagnostics.push(problem)).ok()?
        }
        let notes = &mut diagnostics;
        Ok(Self {
            container: given.container,
            signal: given.signal,
            key: given.key,
            title: or_note(given.title.option("title"), notes),
            height: or_note(given.height.option("height"), notes).map(|height| height as u32),
            is_lazy: or_note(given.lazy.option("lazy"), notes) == Some(true),
            keeps_on_error: or_note(given.keep_on_error.option("keepOnError"), notes) == Some(true),
            wait_ms: given.timeout_ms.option("timeoutMs")?,
            on_progress: or_note(Callback::option(given.on_progress, value, "onProgress"), notes),
            tool: given.tool.given(),
            resource_uri: given.resource_uri.option("resourceUri")?,
            resource: given.resource,
            arguments: copy("arguments", given.arguments)?,
            result: copy("result", given.result)?,
            model_context: copy("modelContext", given.model_context)?,
            relay: Json::absent(),
            diagnostics,
        })
    }
}

fn unknown(key: &str) -> Problem {
    let message = format!("There is no option {}, so it is ignored.", quote(key));
    Problem::new("option-unknown", &message, "Check its spelling; docs/api.md lists the options.")
}
