use crate::{Json, Problem};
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
pub struct Error(Json);

impl Error {
    /// Stable; every code is listed in `docs/errors.md`.
    pub fn code(&self) -> String {
        self.0.get("code").text().unwrap_or_default()
    }

    /// `{ code, message, hint }`.
    pub fn to_json(&self) -> Json {
        ["code", "message", "hint"].into_iter().fold(Json::object(), |all, key| all.set(key, self.0.get(key)))
    }

    pub(super) fn ours(thrown: &Json) -> Option<Self> {
        is_our_error(thrown.js()).then(|| Self(thrown.clone()))
    }

    /// What others throw may quote a header or a result, so it is the cause and never the message.
    pub(super) fn caused(problem: &Problem, cause: &Json) -> Self {
        let wrap = || Self(make_error(problem.code, &problem.message, &problem.hint, cause.js()).into());
        Self::ours(cause).unwrap_or_else(wrap)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::caused(&problem, &Json::absent())
    }
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl From<Error> for Json {
    fn from(error: Error) -> Self {
        error.0
    }
}

/// How a call into the embedder's code went wrong.
#[derive(Debug)]
pub(super) enum Failure {
    Threw(Json),
    Aborted,
    TimedOut,
}

impl Failure {
    /// `who` names what was called.
    pub fn blame(self, code: &'static str, who: &str) -> Error {
        match self {
            Self::Threw(cause) => {
                let number = cause.get("code").number().map(|code| format!(" with code {}", code as i32));
                let message = format!("{who} failed{}.", number.unwrap_or_default());
                Error::caused(&Problem::new(code, &message, "See this error's cause."), &cause)
            }
            Self::Aborted => Problem::new(
                "aborted",
                "The signal was aborted, or the host was closed.",
                "Nothing needs to change.",
            )
            .into(),
            Self::TimedOut => Problem::new(
                "call-timeout",
                &format!("{who} gave no answer in time."),
                "Raise limits.callMs.",
            )
            .into(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Threw(error.0)
    }
}
