use super::{Error, read};
use crate::runtime::web::error::Report;
use serde::Deserialize;
use serde_json::Value;

/// Something that was refused or went wrong while the host goes on.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Stable; every code is listed in `docs/errors.md`.
    pub code: String,
    pub message: String,
    /// What to change for a different outcome.
    pub hint: String,
    /// One of the widget's scripts did not run, so it may never start.
    pub stops_script: bool,
    /// The tool that it is about, where there is no widget to name.
    pub tool: Option<String>,
    fixes: Vec<Value>,
}

impl Diagnostic {
    /// Policies, in their JSON form, that would each lift this refusal.
    pub fn fixes(&self) -> Vec<Value> {
        self.fixes.clone()
    }
}

impl Error {
    pub fn diagnostic(&self) -> Diagnostic {
        read(&Report::from(self).diagnostic())
    }
}
