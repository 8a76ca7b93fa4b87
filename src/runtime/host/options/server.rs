//! The options of a host that shows no widget.

use super::{PolicySource, Settings};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::Json;

pub(super) const READ_BY_JAVASCRIPT: [&str; 4] = ["elicitation", "liveMeta", "secret", "store"];
const OPTIONS: &[&str] = &[
    "hostInfo",
    "server",
    "client",
    "connect",
    "elicitation",
    "liveMeta",
    "secret",
    "store",
    "user",
    "policy",
    "limits",
    "dialects",
    "modelResult",
    "cacheResources",
    "allowedOrigins",
    "wasm",
    "onDiagnostic",
    "onAudit",
    "onElicit",
];
const POLICY: [&str; 6] =
    ["unlistedTools", "prompts", "conventions", "allowCall", "allowRead", "needsApproval"];

impl Settings {
    pub(super) fn check_for_server(&self) -> Result<(), Problem> {
        match &self.policy {
            _ if !self.has_client => Err(Problem::option("client", "an MCP client")),
            _ if self.consent.is_some() => {
                Err(Problem::option("consent", "left out on a server: the page asks the user"))
            }
            PolicySource::PerResource(..) => Err(Problem::option(
                "policy",
                "an object on a server, which cannot tell one widget from another",
            )),
            PolicySource::Fixed(_) => Ok(()),
        }
    }
}

/// Whoever gives a server a page's option may believe that it protects them.
pub(super) fn ignored(options: &Json, policy: &Json) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (prefix, given, known) in [("", options, OPTIONS), ("policy.", policy, &POLICY[..])] {
        for key in given.keys_outside(known) {
            let message = format!(
                "{} means nothing on a server, which shows no widget.",
                quote(&(String::from(prefix) + &key))
            );
            problems.push(Problem::new("option-ignored", &message, "Give it to the page's host."));
        }
    }
    problems
}

pub(super) fn no_route() -> Problem {
    let message = "\"allowedOrigins\" means nothing in a page, which has no route.";
    Problem::new("option-ignored", message, "Give it to the server's host.")
}
