//! Whatever text comes as a message, an origin or a policy, only its allowed form is let through.

use super::rig::{handle, value};
use crate::runtime::policy::{Csp, Grant, Origin, Policy, Requested, SandboxUrl, check_link, safe_file_name};
use crate::runtime::protocol::rpc::{leading_id, summarize};
use crate::runtime::protocol::{Json, Message, Url};
use serde_json::json;

pub fn envelope(text: &str) {
    let id = leading_id(text);
    assert!(id.is_absent() || id.is_string() || id.number().is_some());
    let message = Json::from(text).decoded();
    let sent = value(&message);
    assert!(summarize(&message).fits(4096), "a summary holds no payload");
    match Message::read(&message) {
        Ok(Message::Request { id, params, .. }) => {
            assert!(params.is_object() && (id.is_string() || id.number().is_some()));
        }
        Ok(Message::Notification { params, .. }) => {
            assert!(params.is_object() && sent.get("id").is_none())
        }
        Ok(Message::Response { .. }) => assert!(sent.get("method").is_none()),
        Err(malformed) => assert!(!malformed.id.is_some() || value(&malformed.id) == sent["id"]),
    }
}

pub fn origin(text: &str) {
    if let Ok(origin) = Origin::parse(text) {
        let written = origin.to_string();
        assert!(written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/*.-".contains(&byte)));
        assert_eq!(Origin::parse(&written), Ok(origin));
        // The URL parser is the judge of where a plain-text origin really is.
        if let (true, Ok(url)) = (written.starts_with("http:"), url::Url::parse(&written.replace('*', "a"))) {
            let is_loopback = match url.host() {
                Some(url::Host::Ipv4(address)) => address.is_loopback(),
                Some(url::Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
                _ => false,
            };
            assert!(is_loopback, "{written}");
        }
    }
    if let Ok(link) = check_link(text) {
        assert!(Url::parse(&link).is_some_and(|url| url.is_web() && !url.has_credentials));
    }
    if let Ok(sandbox) = SandboxUrl::read(text, "https://host.example") {
        assert!(Url::parse(&sandbox.href("host")).is_none_or(|url| url.origin != "https://host.example"));
    }
    let name = safe_file_name(text);
    assert!(
        !name.is_empty() && name.len() <= 201 && !name.starts_with('.') && !name.contains(['/', '\\', '\0'])
    );
}

/// `asked` and `approved` are lists of origins; `whole` is a `policy.csp`.
pub fn csp(asked: &[&str], approved: &[&str], whole: Option<&str>) {
    let host = Origin::parse("https://host.a.example").unwrap();
    let mut options = json!({ "connect": approved, "media": approved, "frame": approved });
    whole.inspect(|whole| options["csp"] = json!(whole));
    let Ok(policy) = Policy::read(&handle(options)) else { return };
    let ui = json!({ "csp": { "connectDomains": asked, "resourceDomains": asked, "frameDomains": asked } });
    let (requested, reserved) = (Requested::read(&Json::from(ui).shape()), [host.clone()]);
    let grant = Grant::decide(&requested, &policy, &Default::default(), &reserved);
    let (Csp { inner, outer }, _) = Csp::enforcing(&grant.allowed, &policy, &reserved);
    assert!(inner.starts_with(&outer) && !inner.contains([',', '\n', '\r']));

    let directives: Vec<Vec<_>> = inner.split(';').map(|part| part.split_whitespace().collect()).collect();
    let sources = |name: &str| {
        let found: Vec<_> = directives.iter().filter(|words| words[0].eq_ignore_ascii_case(name)).collect();
        assert_eq!(found.len(), 1, "{name} in {inner}");
        found[0][1..].to_vec()
    };
    for name in ["form-action", "object-src", "base-uri"] {
        assert_eq!(sources(name), ["'none'"]);
    }
    assert!(!directives.concat().iter().any(|word| word.eq_ignore_ascii_case("'self'")), "{inner}");
    let mut granted = sources("frame-src");
    if whole.is_none() {
        assert_eq!(
            sources("script-src"),
            ["'unsafe-inline'", "'report-sample'"],
            "media approval serves no script"
        );
        granted.extend(sources("connect-src").into_iter().chain(sources("img-src")));
    }
    for source in granted.into_iter().filter(|source| !matches!(*source, "'none'" | "data:")) {
        let source = Origin::parse(source).unwrap();
        let covers =
            |list: &[&str]| list.iter().any(|entry| Origin::parse(entry).is_ok_and(|o| o.covers(&source)));
        assert!(covers(asked) && covers(approved) && !source.covers(&host), "{source} in {inner}");
    }
}
