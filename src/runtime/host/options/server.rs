//! The options of a host that shows no widget.

use super::Settings;
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Handle, Json, Options};

const READ_BY_JAVASCRIPT: [&str; 4] = ["elicitation", "liveMeta", "secret", "store"];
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
    pub fn for_server(given: &Handle) -> Result<Self, Problem> {
        let options = Options::new(given, "");
        let settings = Self::of(&options);
        options.get::<String>("sandboxUrl");
        for name in READ_BY_JAVASCRIPT {
            options.json(name);
        }
        options.finish()?;
        let (name, expected) = match settings.fixed_policy() {
            _ if !settings.has_client => ("client", "an MCP client"),
            _ if settings.consent.is_some() => ("consent", "left out on a server: the page asks the user"),
            None => ("policy", "an object on a server, which cannot tell one widget from another"),
            Some(_) => {
                return Ok(Self { ignored: ignored(&given.json(), &options.json("policy")), ..settings });
            }
        };
        Err(Problem::option(name, expected))
    }
}

/// Whoever gives a server a page's option may believe that it protects them.
fn ignored(options: &Json, policy: &Json) -> Vec<Problem> {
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
