//! The srcdoc path: the widget inside a wrapper of ours, both on opaque origins.

use super::Link;
use super::markup::{FILL, NEUTRAL_BASE, escape, policy_element};
use crate::Problem;
use crate::runtime::protocol::Json;

const SHELL: &str = include_str!("shell.min.js");

impl Link {
    /// The wrapper's document. It is empty if the widget's has not been split.
    ///
    /// Threat: no CSP of its own stops a document from navigating, with data in the URL. Its parent's
    /// `frame-src` does. So the widget gets a parent that is ours. Cost: a second frame.
    pub(super) fn wrapper(&self) -> Json {
        let Some([before, after]) = self.document.escaped_halves() else { return "".into() };
        let grant = &self.containment.grant;
        let start = format!(
            "<!doctype html><html data-casement style=\"color-scheme:{}\">{NEUTRAL_BASE}{}<script>{SHELL}</script>\
             <iframe style=\"{FILL}\" title=\"Widget\" referrerpolicy=\"no-referrer\" sandbox=\"{}\" allow=\"{}\" srcdoc=\"",
            self.theme.name(),
            policy_element(&self.containment.csp.outer),
            grant.sandbox(false),
            grant.allow(),
        );
        Json::concat(&[&start.into(), before, &escape(&self.head().into()), after, &"\"></iframe>".into()])
    }
}

pub fn blocked_by_host_csp() -> Problem {
    Problem::new(
        "host-csp",
        "The host page's CSP blocks inline scripts or requires Trusted Types, and a srcdoc widget inherits it.",
        "Set sandboxUrl, so that widgets load from another origin. docs/deploy.md has the steps.",
    )
}

pub(super) fn base_blocked() -> Problem {
    Problem::new(
        "host-csp",
        "The host page's base-uri keeps Casement from hiding the page's URL from the widget.",
        "Add about: to the host page's base-uri, or set sandboxUrl.",
    )
}
