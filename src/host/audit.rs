//! Records of who asked for what, the verdict and the rule. They hold names and origins, and never
//! arguments, results or `_meta`.

use super::jobs::Job;
use super::{Effect, Guest, Shared};
use crate::inner::policy::{Action, Rule, describe, is_ui_uri};
use crate::inner::problem::clip;
use crate::inner::protocol::{Payload, payload};

/// The rule that allowed something, or the one that refused it.
pub(super) type Verdict = Result<Rule, Rule>;

pub(super) struct Record<'a> {
    action: Action,
    verdict: Verdict,
    /// For a request that is not a widget's.
    caller: &'static str,
    tool: Option<&'a str>,
    url: Option<&'a str>,
    csp: Option<&'a String>,
    grant: Payload,
}

impl<'a> Record<'a> {
    pub fn new(action: Action, verdict: Verdict) -> Self {
        Self { action, verdict, caller: "widget", tool: None, url: None, csp: None, grant: Payload::absent() }
    }

    pub fn by(self, caller: &'static str) -> Self {
        Self { caller, ..self }
    }

    pub fn tool(self, name: &'a str) -> Self {
        Self { tool: Some(name), ..self }
    }

    pub fn url(self, url: &'a str) -> Self {
        Self { url: Some(url), ..self }
    }

    pub fn csp(self, csp: Option<&'a String>) -> Self {
        Self { csp, ..self }
    }

    pub fn grant(self, grant: Payload) -> Self {
        Self { grant, ..self }
    }
}

/// A widget's address keeps its path. Any other may hold a secret there.
fn without_secrets(url: &str) -> String {
    let kept =
        if is_ui_uri(url) { url.split(['?', '#']).next().unwrap_or_default().into() } else { describe(url) };
    clip(&kept, 256)
}

impl Shared {
    pub(super) fn audit(&self, guest: Option<&Guest>, record: Record) {
        if self.settings.handlers.audit.is_none() {
            return;
        }
        let short = |text: &str| clip(text, 256);
        let widget = guest.filter(|guest| !guest.id.is_empty()).map(|guest| {
            payload! { "id": short(&guest.id), "resourceUri": without_secrets(&guest.uri) }
        });
        self.desk.emit(Effect::Audit(payload! {
            "server": self.settings.server.as_ref().map(super::Server::to_payload),
            "caller": record.caller,
            "widget": widget,
            "action": record.action.name(),
            "tool": record.tool.map(short),
            "url": record.url.map(without_secrets),
            "csp": record.csp,
            "grant": record.grant,
            "verdict": if record.verdict.is_ok() { "allow" } else { "deny" },
            "rule": record.verdict.unwrap_or_else(|rule| rule).name(),
        }));
    }
}

impl Job {
    pub(super) fn audit(&self, guest: &Guest, record: Record) {
        self.shared.audit(Some(guest), record);
    }
}

pub(super) fn verdict(is_allowed: bool, rule: Rule) -> Verdict {
    if is_allowed { Ok(rule) } else { Err(rule) }
}
