//! What the guard saw inside the frame, as diagnostics.
//!
//! Threat: these reports come from the widget's realm, and a URL or an error's text there can hold
//! a capability. So only known words, an origin and a line number are kept. Cost: an error's text
//! and a file's path need the `scriptErrorText` option.

use super::Setup;
use crate::Problem;
use crate::runtime::policy::{Feature, Origin};
use crate::runtime::problem::{clip, mentions};
use crate::runtime::protocol::{Field, Json, Url, shapes};

shapes! {
    pub(super) struct Violation {
        directive: Field<String> = "directive",
        blocked: Field<String> = "blocked",
        /// The policy that blocked it is the host page's.
        inherited: Field<bool> = "inherited",
    }

    pub(super) struct ScriptError {
        name: Json = "name",
        message: Field<String> = "message",
        line: Field<f64> = "line",
        /// The address of the script, unless it is part of the resource.
        file: Field<String> = "file",
        /// The line is counted from the start of a script that the browser did not name.
        in_script: Field<bool> = "inScript",
    }
}

const DIRECTIVES: [&str; 11] = [
    "script-src",
    "style-src",
    "worker-src",
    "img-src",
    "font-src",
    "media-src",
    "connect-src",
    "frame-src",
    "base-uri",
    "form-action",
    "object-src",
];

/// A load from `origin`, with what would let it through `directive`.
fn blocked_load(directive: &str, origin: Option<Origin>, setup: &Setup) -> Problem {
    let (requested, allowed) = (&setup.resource.requested, &setup.containment.grant.allowed);
    let name = origin.as_ref().map(Origin::to_string);
    let problem = |hint: &str| blocked(directive, name.as_deref().unwrap_or("a load"), hint);
    let (declared, granted, key, list) = match directive {
        "script-src" | "style-src" | "worker-src" => {
            (&requested.resource, &allowed.script, "resourceDomains", "script")
        }
        "img-src" | "font-src" | "media-src" => {
            (&requested.resource, &allowed.media, "resourceDomains", "media")
        }
        "connect-src" => (&requested.connect, &allowed.connect, "connectDomains", "connect"),
        "frame-src" => (&requested.frame, &allowed.frame, "frameDomains", "frame"),
        "base-uri" => (&requested.base_uri, &allowed.base_uri, "baseUriDomains", "baseUri"),
        "form-action" => return problem("A form can never navigate. The widget must handle submit itself."),
        "object-src" => return problem("Plugins are never allowed."),
        _ => return problem("No option allows this kind of load."),
    };
    let is_in = |list: &[Origin], origin: &Origin| list.iter().any(|entry| entry.covers(origin));
    match origin.filter(|origin| is_in(declared, origin)) {
        _ if setup.has_whole_csp && !matches!(list, "frame" | "baseUri") => {
            problem("Add the origin to policy.csp, and any that it redirects to.")
        }
        // A browser names only the first address, so that a page cannot learn where it led.
        Some(origin) if is_in(granted, &origin) => problem(&format!(
            "This origin is granted, so it must redirect to one that is not. The browser's network panel \
                 shows which. Declare that in the resource's csp.{key} and add it to policy.{list}."
        )),
        Some(origin) => {
            let hint = format!(
                "The resource asks for this origin, but it is not approved. Add it to policy.{list}."
            );
            problem(&hint).or_add(list, &origin.to_string())
        }
        None => {
            problem(&format!("Declare the origin in the resource's csp.{key} and add it to policy.{list}."))
        }
    }
}

fn blocked(directive: &str, what: &str, hint: &str) -> Problem {
    Problem::new("csp-violation", &format!("{directive} blocked {what} in the widget."), hint)
        .stopping_script(directive == "script-src")
}

pub(super) fn violation(report: Violation, setup: &Setup) -> Problem {
    let directive = report.directive.given().unwrap_or_default();
    let directive = DIRECTIVES.into_iter().find(|name| directive.starts_with(name)).unwrap_or("default-src");
    let address = report.blocked.given().unwrap_or_default();
    let is_code = matches!(directive, "script-src" | "worker-src");
    let is_media = matches!(directive, "img-src" | "font-src" | "media-src");
    let lacks = |what, feature: Feature| {
        blocked(directive, what, &format!("Add \"{}\" to policy.features.", feature.name()))
            .or_add("features", feature.name())
    };
    match address.split(':').next().unwrap_or_default() {
        _ if report.inherited.given() == Some(true) => {
            let hint = "The host page's own CSP binds a srcdoc widget too. Loosen it, or set sandboxUrl.";
            blocked(directive, "something", hint)
        }
        "eval" => lacks("eval", Feature::Eval),
        "wasm-eval" => lacks("WebAssembly", Feature::Wasm),
        "blob" if is_code => lacks("a blob: URL", Feature::BlobScripts),
        "data" if is_code => lacks("a data: URL", Feature::DataScripts),
        "blob" if is_media => lacks("a blob: URL", Feature::BlobMedia),
        "data" if is_media => {
            blocked(directive, "a data: URL", "Leave policy.dataImages on.").or_set("dataImages")
        }
        "blob" | "data" => blocked(directive, "a local URL", "Only a whole policy.csp can allow this."),
        _ => {
            let origin = Url::parse(&address).and_then(|url| Origin::parse_any(&url.origin).ok());
            blocked_load(directive, origin, setup)
        }
    }
}

/// A file that the widget loads: its origin, or with `scriptErrorText` all but its query.
pub(super) fn file_name(address: &str, setup: &Setup) -> Option<String> {
    let url = Url::parse(address)?;
    let origin = Origin::parse_any(&url.origin).ok()?.to_string();
    let path = url.href.strip_prefix(&url.origin).filter(|_| setup.script_error_text);
    Some(origin + &clip(path.and_then(|path| path.split(['?', '#']).next()).unwrap_or_default(), 200))
}

pub(super) fn script_error(report: ScriptError, setup: &Setup) -> Problem {
    let said = report.message.given();
    let says = |words| said.as_ref().is_some_and(|text| mentions(text, words));
    let is_withheld = said.as_deref() == Some("Script error.");
    // Each engine's words for reading another origin's window have this in them.
    let is_about_another_frame = says("cross-origin");
    let is_about_address = says("URL");
    let with_text = setup.script_error_text;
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
    let name = NAMES.into_iter().find(|name| report.name.is(name)).unwrap_or("error");
    let line = report.line.given().map(|line| line as u32).filter(|line| *line > 0);
    let file =
        report.file.given().map(|file| file_name(&file, setup).unwrap_or_else(|| "a local URL".into()));
    let script = match &file {
        Some(file) => format!(" in a script from {file}"),
        None if report.in_script.given() == Some(true) => " of one of its scripts".into(),
        None => String::new(),
    };
    let place = line.map(|line| format!(" at line {line}")).unwrap_or_default() + &script;
    let text = said.filter(|_| with_text && !is_withheld).map(|text| format!(": {}", clip(&text, 500)));
    let hint = match name {
        "SecurityError" if is_about_another_frame => {
            "No widget can reach the page around it, so it must do without."
        }
        "SecurityError" if setup.has_own_site() => {
            "The widget has a site of its own. If it uses storage or cookies, this browser is set to block them in third-party frames."
        }
        "SecurityError" => "IndexedDB and caches need a site of the widget's own: set a wildcard sandboxUrl.",
        "TypeError" if is_about_address && !setup.has_own_site() => {
            "The widget's own address is about:srcdoc, against which no URL resolves. It must use an absolute one. Or set a wildcard sandboxUrl, which gives it an address."
        }
        _ if is_withheld && file.is_some() => {
            "The browser withholds this script's errors. Give its tag crossorigin=\"anonymous\", and serve it with CORS headers."
        }
        _ if is_withheld => {
            "The browser withholds the error. Give each <script src> crossorigin=\"anonymous\". Safari tells more of a <script type=\"module\">, and on a site of the widget's own."
        }
        _ if with_text => "The widget's code must be corrected.",
        _ => "Set scriptErrorText to see the error's text, or open the browser's console.",
    };
    let message = format!("An uncaught {name} in the widget{place}{}", text.as_deref().unwrap_or("."));
    Problem::new("script-error", &message, hint).stopping_script(true)
}

pub(super) fn form_blocked() -> Problem {
    Problem::new(
        "form-blocked",
        "The widget tried to send a form to an address, which no widget may do.",
        "The widget must handle the submit event itself, for example by calling a tool.",
    )
}
