//! Records of who asked for what, the verdict and the rule. They hold names and origins, and never
//! arguments, results or `_meta`.

use super::jobs::Job;
use super::{Effect, Shared, WidgetProfile};
use crate::runtime::policy::{Action, Rule, describe, is_ui_uri};
use crate::runtime::problem::clip;
use crate::runtime::protocol::{Json, object};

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
    grant: Json,
}

impl<'a> Record<'a> {
    pub fn new(action: Action, verdict: Verdict) -> Self {
        Self { action, verdict, caller: "widget", tool: None, url: None, csp: None, grant: Json::absent() }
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

    pub fn grant(self, grant: Json) -> Self {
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
    pub(super) fn audit(&self, profile: Option<&WidgetProfile>, record: Record) {
        if self.settings.handlers.audit.is_none() {
            return;
        }
        let short = |text: &str| clip(text, 256);
        let widget = profile.filter(|profile| !profile.id.is_empty()).map(|profile| {
            object! { "id": short(&profile.id), "resourceUri": without_secrets(&profile.uri) }
        });
        self.scheduler.emit(Effect::Audit(object! {
            "server": self.settings.server.as_ref().map(super::Server::to_json),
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
    pub(super) fn audit(&self, profile: &WidgetProfile, record: Record) {
        self.shared.audit(Some(profile), record);
    }
}

pub(super) fn verdict(is_allowed: bool, rule: Rule) -> Verdict {
    if is_allowed { Ok(rule) } else { Err(rule) }
}
