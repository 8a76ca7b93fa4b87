//! The Content Security Policy that enforces a grant.

use super::{Approval, Feature, Origin, Policy, describe};
use crate::Problem;
use crate::runtime::problem::quote;

/// Directives that a whole policy string cannot set: the guards against navigation, and those
/// that a `<meta>` element cannot carry.
const KEPT_DIRECTIVES: [&str; 8] = [
    "frame-src",
    "form-action",
    "object-src",
    "base-uri",
    "frame-ancestors",
    "sandbox",
    "report-uri",
    "report-to",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Csp {
    /// For the frame around the widget, where `frame-src` stops the widget from navigating.
    /// It has no `base-uri`, which the widget would inherit before our `<base>` is in place.
    pub outer: String,
    pub inner: String,
}

impl Csp {
    /// With a problem for each source of a whole policy that names one of the `reserved` origins.
    pub(crate) fn enforcing(grant: &Approval, policy: &Policy, reserved: &[Origin]) -> (Self, Vec<Problem>) {
        let mut dropped = Vec::new();
        let loading = match &policy.csp {
            Some(whole) => from_whole(whole, reserved, &mut dropped),
            None => from_grant(grant, policy),
        };
        let outer =
            loading + &directive("frame-src", "", &grant.frame) + "; form-action 'none'; object-src 'none'";
        let outer = String::from(outer.strip_prefix("; ").unwrap_or(&outer));
        (Self { inner: outer.clone() + &directive("base-uri", "", &grant.base_uri), outer }, dropped)
    }
}

/// A site's name is a hash of this text, so any change to it loses what widgets have stored.
fn from_grant(grant: &Approval, policy: &Policy) -> String {
    let has = |feature| policy.has(feature) || grant.features.contains(&feature);
    let when = |feature: Feature, source: &'static str| if has(feature) { source } else { "" };
    // The sample lets the guard tell a library's test for eval from a use of it.
    let scripts = String::from(" 'unsafe-inline'")
        + if has(Feature::Eval) { " 'unsafe-eval'" } else { " 'report-sample'" }
        + when(Feature::Wasm, " 'wasm-unsafe-eval'")
        + when(Feature::BlobScripts, " blob:")
        + when(Feature::DataScripts, " data:");
    let local_media =
        String::from(if policy.no_data_images { "" } else { " data:" }) + when(Feature::BlobMedia, " blob:");
    directive("default-src", "", &[])
        + &directive("script-src", &scripts, &grant.script)
        + &directive("style-src", " 'unsafe-inline'", &grant.script)
        + &directive("img-src", &local_media, &grant.media)
        + &directive("font-src", &local_media, &grant.media)
        + &directive("media-src", &local_media, &grant.media)
        + &directive("connect-src", "", &grant.connect)
}

/// `'self'` is dropped, since in a srcdoc frame it means the host's origin.
fn from_whole(whole: &str, reserved: &[Origin], dropped: &mut Vec<Problem>) -> String {
    let mut kept = String::new();
    for mut words in whole.split(';').map(str::split_ascii_whitespace) {
        let name = words.next().unwrap_or_default().to_ascii_lowercase();
        if name.is_empty() || KEPT_DIRECTIVES.contains(&name.as_str()) {
            continue;
        }
        let mut sources = String::new();
        for source in words.filter(|source| !source.eq_ignore_ascii_case("'self'")) {
            if reserved.iter().any(|own| own.is_named_by(source)) {
                dropped.push(Problem::new(
                    "csp-source-dropped",
                    &format!("{} is left out of the policy.", quote(&describe(source))),
                    "It takes in the host's or the sandbox's origin, which no policy can grant.",
                ));
            } else {
                sources = sources + " " + source;
            }
        }
        kept += &directive(&name, &sources, &[]);
    }
    kept
}

/// A comma would start a second policy in a header.
pub(super) fn is_one_policy(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_whitespace() || (byte.is_ascii_graphic() && byte != b',');
    let is_named = |directive: &str| {
        let name = directive.split_ascii_whitespace().next().unwrap_or_default();
        name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    !text.trim_ascii().is_empty() && text.bytes().all(is_allowed) && text.split(';').all(is_named)
}

fn directive(name: &str, keywords: &str, origins: &[Origin]) -> String {
    let sources = origins.iter().fold(String::from(keywords), |all, origin| format!("{all} {origin}"));
    format!("; {name}{}", if sources.is_empty() { " 'none'" } else { &sources })
}
