//! Records of who asked for what, the verdict and the rule. They hold names and origins, and never
//! arguments, results or `_meta`.

use super::{Host, Job, Server, WidgetProfile};
use crate::runtime::policy::{Action, Approval, Rule, describe, is_ui_uri};
use crate::runtime::problem::clip;
use crate::runtime::protocol::Json;
use serde::Serialize;

const LONGEST_TEXT: usize = 256;

/// The rule that allowed something, or the one that refused it.
pub(super) type Verdict = Result<Rule, Rule>;

#[derive(Serialize)]
pub(super) struct Record<'a> {
    server: Option<&'a Server>,
    caller: &'static str,
    widget: Option<Widget>,
    action: Action,
    tool: Option<String>,
    url: Option<String>,
    csp: Option<&'a String>,
    grant: Option<&'a Approval>,
    verdict: &'static str,
    rule: Rule,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Widget {
    id: String,
    resource_uri: String,
}

impl<'a> Record<'a> {
    pub fn new(action: Action, verdict: Verdict) -> Self {
        let (verdict, rule) = match verdict {
            Ok(rule) => ("allow", rule),
            Err(rule) => ("deny", rule),
        };
        let (server, widget, tool, url, csp, grant) = Default::default();
        Self { server, caller: "widget", widget, action, tool, url, csp, grant, verdict, rule }
    }

    /// For a request that is not a widget's.
    pub fn by(self, caller: &'static str) -> Self {
        Self { caller, ..self }
    }

    pub fn tool(self, name: &str) -> Self {
        Self { tool: Some(clip(name, LONGEST_TEXT)), ..self }
    }

    pub fn url(self, url: &str) -> Self {
        Self { url: Some(without_secrets(url)), ..self }
    }

    pub fn csp(self, csp: Option<&'a String>) -> Self {
        Self { csp, ..self }
    }

    pub fn grant(self, grant: &'a Approval) -> Self {
        Self { grant: Some(grant), ..self }
    }
}

/// A widget's address keeps its path. Any other may hold a secret there.
fn without_secrets(url: &str) -> String {
    let kept =
        if is_ui_uri(url) { url.split(['?', '#']).next().unwrap_or_default().into() } else { describe(url) };
    clip(&kept, LONGEST_TEXT)
}

impl Host {
    pub(super) fn audit(&self, profile: Option<&WidgetProfile>, record: Record) {
        if self.settings.handlers.audit.is_none() {
            return;
        }
        let widget = profile.filter(|profile| !profile.id.is_empty()).map(|profile| Widget {
            id: clip(&profile.id, LONGEST_TEXT),
            resource_uri: without_secrets(&profile.uri),
        });
        let record = Record { server: self.settings.server.as_ref(), widget, ..record };
        self.outside.audit(Json::of(&record).without_nulls());
    }
}

impl Job {
    pub(super) fn audit(&self, profile: &WidgetProfile, record: Record) {
        self.host.audit(Some(profile), record);
    }
}

pub(super) fn verdict(is_allowed: bool, rule: Rule) -> Verdict {
    if is_allowed { Ok(rule) } else { Err(rule) }
}
