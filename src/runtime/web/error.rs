use crate::Problem;
use crate::runtime::host::Fault;
use crate::runtime::protocol::{Field, Handle, Json, object, shapes};
use std::fmt;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/error.js")]
extern "C" {
    #[wasm_bindgen(js_name = errorOf)]
    fn error_of(problem: &JsValue, hidden: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = withHidden)]
    fn with_hidden(object: &JsValue, hidden: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = isOurError)]
    fn is_our_error(value: &JsValue) -> bool;
}

/// A `CasementError`.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Handle);

shapes! {
    struct Words {
        code: Field<String> = "code",
        message: Field<String> = "message",
        hint: Field<String> = "hint",
        fixes: Json = "fixes",
        stops_script: Field<bool> = "stopsScript",
        tool: Field<String> = "tool",
    }
}

/// Something that was refused or went wrong while the host goes on.
#[derive(Clone, Debug, PartialEq)]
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
    /// As JSON text, so that a diagnostic can still be sent between threads.
    pub(crate) fixes: Option<String>,
}

impl Diagnostic {
    pub(crate) fn read(value: &Json) -> Self {
        let Words { code, message, hint, fixes, stops_script, tool } = value.shape();
        let [code, message, hint] = [code, message, hint].map(|text| text.given().unwrap_or_default());
        Self {
            code,
            message,
            hint,
            stops_script: stops_script.given() == Some(true),
            tool: tool.given(),
            fixes: fixes.encoded().text(),
        }
    }

    pub(crate) fn to_json(&self) -> Json {
        object! {
            "code": &self.code,
            "message": &self.message,
            "hint": &self.hint,
            "fixes": Json::from(self.fixes.as_ref()).decoded(),
            "stopsScript": self.stops_script.then_some(true),
            "tool": self.tool.as_ref(),
        }
    }
}

/// A diagnostic on its way to the embedder, with what their own code threw.
pub struct Report {
    pub diagnostic: Diagnostic,
    cause: Handle,
}

impl Report {
    pub fn to_js(&self) -> Handle {
        with_hidden(self.diagnostic.to_json().js(), object! { "cause": self.cause.json() }.js()).into()
    }
}

impl From<&Fault> for Report {
    /// A client or a handler that throws one of our errors has said it best.
    fn from(fault: &Fault) -> Self {
        let said = if is_our_error(fault.cause.js()) { fault.cause.json() } else { (&fault.problem).into() };
        Self { diagnostic: Diagnostic::read(&said), cause: fault.cause.clone() }
    }
}

impl From<&Error> for Report {
    fn from(error: &Error) -> Self {
        Self { diagnostic: error.diagnostic(), cause: Handle::absent() }
    }
}

impl From<&Problem> for Report {
    fn from(problem: &Problem) -> Self {
        Self { diagnostic: Diagnostic::read(&problem.into()), cause: Handle::absent() }
    }
}

impl Error {
    /// Stable; every code is listed in `docs/errors.md`.
    pub fn code(&self) -> String {
        self.diagnostic().code
    }

    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::read(&self.0.json())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic { message, hint, .. } = self.diagnostic();
        write!(out, "{message} {hint}")
    }
}

impl std::error::Error for Error {}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (problem, cause) = (&fault.problem, &fault.cause);
        if is_our_error(cause.js()) {
            return Self(cause.clone());
        }
        let hidden = object! { "cause": cause.json(), "serverMessage": fault.server_message() };
        Self(error_of(Json::from(problem).js(), hidden.js()).into())
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Fault::from(problem).into()
    }
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl From<Error> for Handle {
    fn from(error: Error) -> Self {
        error.0
    }
}
