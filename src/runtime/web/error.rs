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
    /// What every diagnostic and error says.
    struct Words {
        code: Field<String> = "code",
        message: Field<String> = "message",
        hint: Field<String> = "hint",
    }
}

/// A diagnostic on its way to the embedder, with what their own code threw.
pub struct Report {
    pub code: String,
    /// The message and the hint.
    pub text: String,
    diagnostic: Json,
    cause: Handle,
}

impl Report {
    fn new(said: &Json, cause: Handle) -> Self {
        let diagnostic = said.only(&["code", "message", "hint", "fixes", "stopsScript", "tool"]).snapshot();
        let Words { code, message, hint } = diagnostic.shape();
        let [code, message, hint] = [code, message, hint].map(|text| text.given().unwrap_or_default());
        Self { code, text: format!("{message} {hint}"), diagnostic, cause }
    }

    /// A copy of its own for each taker.
    pub fn diagnostic(&self) -> Json {
        self.diagnostic.snapshot()
    }

    pub fn with_cause(&self) -> Handle {
        with_hidden(self.diagnostic().js(), object! { "cause": self.cause.json() }.js()).into()
    }
}

impl From<&Fault> for Report {
    /// A client or a handler that throws one of our errors has said it best.
    fn from(fault: &Fault) -> Self {
        let said = if is_our_error(fault.cause.js()) { fault.cause.json() } else { Json::of(&fault.problem) };
        Self::new(&said, fault.cause.clone())
    }
}

impl From<&Error> for Report {
    fn from(error: &Error) -> Self {
        Self::new(&error.0.json(), Handle::absent())
    }
}

impl From<&Problem> for Report {
    fn from(problem: &Problem) -> Self {
        Self::new(&Json::of(problem), Handle::absent())
    }
}

impl Error {
    /// Stable; every code is listed in `docs/errors.md`.
    pub fn code(&self) -> String {
        Report::from(self).code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Report::from(self).text)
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
        Self(error_of(Json::of(problem).js(), hidden.js()).into())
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
