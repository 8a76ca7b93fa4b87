//! The options of `mount`, `callFromModel` and `launch`.

use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Callback, Handle, Json, Options};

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
    /// From here on they are `mount`'s.
    pub tool: Option<String>,
    /// A `ui://` URI in place of the one that the tool names.
    pub resource_uri: Option<String>,
    /// A content item in place of the tool's resource.
    pub resource: Json,
    pub arguments: Json,
    pub result: Json,
    pub model_context: Json,
    pub is_held: bool,
    pub is_restored: bool,
    pub is_read_only: bool,
    /// One for each key that is no option.
    pub diagnostics: Vec<Problem>,
}

impl CallOptions {
    pub fn read(value: &Handle) -> Result<Self, Problem> {
        Self::of(&Options::new(value, ""))
    }

    /// An unknown key, or a wrong type for how a widget looks, only gets a diagnostic, since such calls work.
    pub(crate) fn of(options: &Options) -> Result<Self, Problem> {
        let copy = |name| {
            let value = options.json(name);
            Json::from(value.is_some().then(|| options.check(value.snapshot_object(name))))
        };
        let mut read = Self {
            title: options.get("title"),
            height: options.get("height").map(|height: f64| height as u32),
            is_lazy: options.is_on("lazy"),
            keeps_on_error: options.is_on("keepOnError"),
            on_progress: options.callback("onProgress"),
            diagnostics: options.take_problems(),
            container: options.handle("container"),
            signal: options.handle("signal"),
            key: options.handle("key"),
            wait_ms: options.get("timeoutMs"),
            tool: options.json("tool").text(),
            resource_uri: options.get("resourceUri"),
            resource: options.json("resource"),
            arguments: copy("arguments"),
            result: copy("result"),
            model_context: copy("modelContext"),
            is_held: options.is_on("held"),
            is_read_only: options.is_on("readOnly"),
            is_restored: options.is_on("restored"),
        };
        for key in options.unknown_keys().iter().rev() {
            read.diagnostics.insert(0, unknown(key));
        }
        options.first_problem().map(|()| read)
    }
}

fn unknown(key: &str) -> Problem {
    let message = format!("There is no option {}, so it is ignored.", quote(key));
    Problem::new("option-unknown", &message, "Check its spelling; docs/api.md lists the options.")
}
