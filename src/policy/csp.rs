//! The Content Security Policy that enforces a grant.

use super::{Grant, Origin, Policy};
use crate::Json;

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

#[derive(Clone, Debug, PartialEq)]
pub struct Csp {
    /// For the frame around the widget, where `frame-src` stops the widget from navigating.
    /// It has no `base-uri`, which the widget would inherit before our `<base>` is in place.
    pub outer: String,
    pub inner: String,
}

impl Csp {
    pub fn build(grant: &Grant, policy: &Policy) -> Self {
        let loading = policy.csp.as_deref().map_or_else(|| from_grant(grant, policy), from_whole);
        let outer =
            loading + &directive("frame-src", "", &grant.frame) + "; form-action 'none'; object-src 'none'";
        let outer = String::from(outer.strip_prefix("; ").unwrap_or(&outer));
        Self { inner: outer.clone() + &directive("base-uri", "", &grant.base_uri), outer }
    }
}

fn from_grant(grant: &Grant, policy: &Policy) -> String {
    let when = |feature: &str, source: &'static str| if policy.has(feature) { source } else { "" };
    // The sample lets the guard tell a library's test for eval from a use of it.
    let scripts = String::from(" 'unsafe-inline'")
        + if policy.has("eval") { " 'unsafe-eval'" } else { " 'report-sample'" }
        + when("wasm", " 'wasm-unsafe-eval'")
        + when("blob-scripts", " blob:")
        + when("data-scripts", " data:");
    let local_media =
        String::from(if policy.no_data_images { "" } else { " data:" }) + when("blob-media", " blob:");
    directive("default-src", "", &[])
        + &directive("script-src", &scripts, &grant.script)
        + &directive("style-src", " 'unsafe-inline'", &grant.script)
        + &directive("img-src", &local_media, &grant.media)
        + &directive("font-src", &local_media, &grant.media)
        + &directive("media-src", &local_media, &grant.media)
        + &directive("connect-src", "", &grant.connect)
}

/// `'self'` is dropped, since in a srcdoc frame it means the host's origin.
fn from_whole(whole: &str) -> String {
    let mut kept = String::new();
    for mut words in whole.split(';').map(str::split_ascii_whitespace) {
        let name = words.next().unwrap_or_default().to_ascii_lowercase();
        if !name.is_empty() && !KEPT_DIRECTIVES.contains(&name.as_str()) {
            let sources = words.filter(|source| !source.eq_ignore_ascii_case("'self'"));
            kept += &directive(&name, &sources.fold(String::new(), |all, source| all + " " + source), &[]);
        }
    }
    kept
}

/// A comma would start a second policy in a header.
pub(super) fn check_whole(value: &Json) -> Option<String> {
    let is_allowed = |byte: u8| byte.is_ascii_whitespace() || (byte.is_ascii_graphic() && byte != b',');
    let is_named = |directive: &str| {
        let name = directive.split_ascii_whitespace().next().unwrap_or_default();
        name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    value.text().filter(|text| {
        !text.trim_ascii().is_empty() && text.bytes().all(is_allowed) && text.split(';').all(is_named)
    })
}

fn directive(name: &str, keywords: &str, origins: &[Origin]) -> String {
    let sources = origins.iter().fold(String::from(keywords), |all, origin| format!("{all} {origin}"));
    format!("; {name}{}", if sources.is_empty() { " 'none'" } else { &sources })
}
