//! What the guard saw inside the frame, as diagnostics.
//!
//! Threat: these reports come from the widget's realm, and a URL or an error's text there can hold
//! a capability. So only known words, an origin and a line number are kept. Cost: an error's text
//! needs the `scriptErrorText` option.

use crate::policy::Origin;
use crate::problem::clip;
use crate::protocol::Url;
use crate::{Json, Problem};

const DIRECTIVES: [(&str, &str); 11] = [
    ("script-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.script."),
    ("style-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.script."),
    ("worker-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.script."),
    ("img-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.media."),
    ("font-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.media."),
    ("media-src", "Declare the origin in the resource's csp.resourceDomains and add it to policy.media."),
    ("connect-src", "Declare the origin in the resource's csp.connectDomains and add it to policy.connect."),
    ("frame-src", "Declare the origin in the resource's csp.frameDomains and add it to policy.frame."),
    ("base-uri", "Declare the origin in the resource's csp.baseUriDomains and add it to policy.baseUri."),
    ("form-action", "A form can never navigate. The widget must handle submit itself."),
    ("object-src", "Plugins are never allowed."),
];

pub(super) fn violation(report: &Json) -> Problem {
    let directive = report.get("directive").text().unwrap_or_default();
    let found = DIRECTIVES.into_iter().find(|(name, _)| directive.starts_with(name));
    let (directive, fix) = found.unwrap_or(("default-src", "No option allows this kind of load."));
    let blocked = report.get("blocked").text().unwrap_or_default();
    let is_code = matches!(directive, "script-src" | "worker-src");
    let is_media = matches!(directive, "img-src" | "font-src" | "media-src");
    let origin =
        Url::parse(&blocked).and_then(|url| Origin::parse_any(&url.origin).ok()).map(|o| o.to_string());
    let (what, hint) = match blocked.split(':').next().unwrap_or_default() {
        _ if report.get("inherited").is_true() => {
            ("something", "The host page's own CSP binds a srcdoc widget too. Loosen it, or set sandboxUrl.")
        }
        "eval" => ("eval", "Add \"eval\" to policy.features."),
        "wasm-eval" => ("WebAssembly", "Add \"wasm\" to policy.features."),
        "blob" if is_code => ("a blob: URL", "Add \"blob-scripts\" to policy.features."),
        "data" if is_code => ("a data: URL", "Add \"data-scripts\" to policy.features."),
        "blob" if is_media => ("a blob: URL", "Add \"blob-media\" to policy.features."),
        "data" if is_media => ("a data: URL", "Leave policy.dataImages on."),
        "blob" | "data" => ("a local URL", "Only a whole policy.csp can allow this."),
        _ => (origin.as_deref().unwrap_or("a load"), fix),
    };
    Problem::new("csp-violation", &format!("{directive} blocked {what} in the widget."), hint)
}

pub(super) fn script_error(report: &Json, with_text: bool) -> Problem {
    const NAMES: [&str; 8] = [
        "TypeError",
        "ReferenceError",
        "SyntaxError",
        "RangeError",
        "EvalError",
        "SecurityError",
        "CompileError",
        "Error",
    ];
    let name = NAMES.into_iter().find(|name| report.get("name").is(name)).unwrap_or("error");
    let line = report.get("line").number().map(|line| line as u32).filter(|line| *line > 0);
    let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    let text =
        report.get("message").text().filter(|_| with_text).map(|text| format!(": {}", clip(&text, 500)));
    let hint = match name {
        "SecurityError" => "Storage and cookies need a site of the widget's own: set a wildcard sandboxUrl.",
        _ if with_text => "The widget's code must be corrected.",
        _ => "Set scriptErrorText to see the error's text, or open the browser's console.",
    };
    let message = format!("An uncaught {name} in the widget{place}{}", text.as_deref().unwrap_or("."));
    Problem::new("script-error", &message, hint)
}

pub(super) fn form_blocked() -> Problem {
    Problem::new(
        "form-blocked",
        "The widget has a form, whose submit event the sandbox holds back.",
        "Add \"forms\" to policy.features.",
    )
}
