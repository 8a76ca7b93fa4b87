//! What `casement check` adds to a [`super::Plan`]: the mistakes that a host passes over in silence,
//! and how much each problem matters.

use crate::Problem;
use crate::runtime::protocol::declarations::{Meta, ToolUi};
use crate::runtime::protocol::{Json, words};

words! {
    Severity {
        Error = "error",
        Warning = "warning",
        Refusal = "refusal",
    }
}

impl Severity {
    /// For a problem that still lets the widget be shown. A refusal is the policy's doing.
    pub fn of(problem: &Problem) -> Self {
        match problem.code {
            "origin-malformed" | "tool-meta-ignored" | "visibility-invalid" => Self::Error,
            "origin-refused" | "permission-refused" | "sandbox-flag-refused" | "page-refused" => {
                Self::Refusal
            }
            _ => Self::Warning,
        }
    }
}

/// A host reads a wrong visibility as naming fewer callers, so the tool just goes missing.
pub fn visibility_problem(definition: &Json) -> Option<Problem> {
    let list = Meta::of(definition).ui.shape::<ToolUi>().visibility;
    let (code, message) = if !list.is_some() {
        return None;
    } else if !list.is_array() || list.items().any(|who| !who.is("model") && !who.is("app")) {
        ("visibility-invalid", "The tool's visibility is not a list of \"model\" and \"app\".")
    } else if list.length() == 0 {
        ("visibility-empty", "The tool's visibility is empty, so nobody can call it.")
    } else {
        return None;
    };
    Some(Problem::new(
        code,
        message,
        "Set _meta.ui.visibility to [\"model\"], [\"app\"] or both, or leave it out.",
    ))
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn severity(visibility: Value) -> Option<Severity> {
        let definition = json!({ "name": "t", "_meta": { "ui": { "visibility": visibility } } });
        visibility_problem(&definition.into()).as_ref().map(Severity::of)
    }

    #[test]
    fn a_visibility_must_be_a_list_of_known_callers() {
        for good in [json!(null), json!(["app"]), json!(["model", "app"])] {
            assert_eq!(severity(good), None);
        }
        for bad in [json!("app"), json!(["App"]), json!(["model", 1]), json!({})] {
            assert_eq!(severity(bad), Some(Severity::Error));
        }
        assert_eq!(severity(json!([])), Some(Severity::Warning));
    }
}
