use crate::Problem;
use crate::inner::host::Fault;
use crate::inner::protocol::{Field, Payload, payload};
use serde::Deserialize;
use std::fmt;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/error.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeError)]
    fn make_error(code: &str, message: &str, hint: &str, cause: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = isOurError)]
    fn is_our_error(value: &JsValue) -> bool;
}

/// A `CasementError`.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Payload);

#[derive(Default, Deserialize)]
struct Words {
    code: Field<String>,
    message: Field<String>,
    hint: Field<String>,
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
}

impl Diagnostic {
    pub(crate) fn read(value: &Payload) -> Self {
        let Words { code, message, hint } = value.shape();
        let [code, message, hint] = [code, message, hint].map(|text| text.given().unwrap_or_default());
        Self { code, message, hint }
    }

    pub(crate) fn to_payload(&self) -> Payload {
        payload! { "code": &self.code, "message": &self.message, "hint": &self.hint }
    }
}

impl From<&Fault> for Diagnostic {
    /// A client or a handler that throws one of our errors has said it best.
    fn from(fault: &Fault) -> Self {
        Self::read(&if is_our_error(fault.cause.js()) {
            fault.cause.clone()
        } else {
            (&fault.problem).into()
        })
    }
}

impl Error {
    /// Stable; every code is listed in `docs/errors.md`.
    pub fn code(&self) -> String {
        self.diagnostic().code
    }

    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::read(&self.0)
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
        Self(make_error(problem.code, &problem.message, &problem.hint, cause.js()).into())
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

impl From<Error> for Payload {
    fn from(error: Error) -> Self {
        error.0
    }
}
