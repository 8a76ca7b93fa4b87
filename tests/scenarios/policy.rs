//! What a policy grants, and what a widget may open or save.

use super::*;
use crate::runtime::policy::{Csp, Grant, Origin, Policy, Requested, Tools, check_link, safe_file_name};
use crate::runtime::protocol::Json;

pub(super) fn policy(options: Value) -> Policy {
    Policy::read(&handle(options)).unwrap()
}

/// What a resource with this `_meta.ui` gets, in a page on `chat.own.example`.
pub(super) fn grant(ui: Value, policy: &Policy) -> Grant {
    let host = Origin::parse("https://chat.own.example").unwrap();
    Grant::decide(&Requested::read(&Json::from(ui).shape()), policy, &Default::default(), &[host])
}

fn connect(asked: &[&str], approved: &[&str]) -> Vec<String> {
    let grant = grant(json!({ "csp": { "connectDomains": asked } }), &policy(json!({ "connect": approved })));
    grant.allowed.connect.iter().map(Origin::to_string).collect()
}

#[test]
fn the_default_policy_allows_inline_code_and_data_images_alone() {
    let expected = "default-src 'none'; script-src 'unsafe-inline' 'report-sample'; style-src 'unsafe-inline'; img-src data:; \
                    font-src data:; media-src data:; connect-src 'none'; frame-src 'none'; form-action 'none'; \
                    object-src 'none'; base-uri 'none'";
    assert_eq!(Csp::enforcing(&Default::default(), &Policy::default(), &[]).0.inner, expected);
}

#[test]
fn an_origin_as_people_write_it_is_the_clean_one() {
    for written in ["HTTPS://API.Example.com", "https://api.example.com/", " https://api.example.com:443\r\n"]
    {
        assert_eq!(connect(&[written], &[written]), ["https://api.example.com"]);
    }
}

#[test]
fn a_wildcard_yields_the_narrower_side() {
    let (wide, narrow) = ("https://*.a.example", "https://b.a.example");
    assert_eq!(connect(&[narrow], &[wide]), [narrow]);
    assert_eq!(connect(&[wide], &[narrow]), [narrow]);
    let outside =
        ["https://a.example", "https://ba.example", "https://b.a.example:8443", "wss://b.a.example"];
    assert!(connect(&outside, &[wide]).is_empty());
}

#[test]
fn the_hosts_own_origin_is_never_granted() {
    let origins = ["https://chat.own.example", "https://*.own.example", "wss://chat.own.example"];
    assert!(connect(&origins, &origins).is_empty());
    assert_eq!(connect(&["https://cdn.own.example"], &origins), ["https://cdn.own.example"]);
}

#[test]
fn plain_http_is_for_loopback_alone() {
    let local = ["http://localhost:3000", "ws://127.0.0.1:9", "http://a.localhost"];
    assert_eq!(connect(&local, &local), local);
    for text in
        ["http://a.example", "http://127.0.0.1.a.example", "https://*.com", "*", "https:", "a.example"]
    {
        assert!(Origin::parse(text).is_err(), "{text}");
    }
}

#[test]
fn visibility_binds_both_callers_and_a_repeated_name_gets_the_narrower() {
    let tool = |name: &str, visibility: Value| json!({ "name": name, "_meta": { "ui": { "visibility": visibility } } });
    let list = json!([
        tool("open", Value::Null),
        tool("app", json!(["app"])),
        tool("model", json!(["model"])),
        tool("nobody", json!([])),
        tool("misshapen", json!(7)),
        tool("twice", Value::Null),
        tool("twice", json!(["app"])),
    ]);
    let tools = Tools::read(&list.into());
    let names = ["open", "app", "model", "nobody", "misshapen", "twice", "unlisted"];
    let passing =
        |check: &dyn Fn(&str) -> bool| names.into_iter().filter(|name| check(name)).collect::<Vec<_>>();
    let by_widget = |policy: Policy| passing(&|name| tools.check_widget_call(name, &policy).is_ok());
    assert_eq!(passing(&|name| tools.check_model_call(name).is_ok()), ["open", "model"]);
    assert_eq!(by_widget(Policy::default()), ["open", "app", "twice"]);
    assert_eq!(by_widget(policy(json!({ "unlistedTools": true }))), ["open", "app", "twice", "unlisted"]);
}

#[test]
fn a_link_is_a_web_url_without_credentials() {
    assert_eq!(check_link(" HTTPS://a.example/b c").unwrap(), "https://a.example/b%20c");
    for text in ["java\nscript:alert(1)", "data:text/html,a", "https://user@a.example", "/path", "mailto:a@b"]
    {
        assert_eq!(check_link(text).unwrap_err().code, "link-refused");
    }
}

#[test]
fn a_file_name_stays_in_its_folder_and_shows_its_extension() {
    let rows = [
        ("../../a.txt", "a.txt"),
        ("..", "download"),
        ("NUL.txt", "_NUL.txt"),
        ("a\u{202e}fdp.exe", "afdp.exe"),
    ];
    for (given, safe) in rows {
        assert_eq!(safe_file_name(given), safe);
    }
    assert!(safe_file_name(&("é".repeat(300) + ".csv")).ends_with("é.csv"));
}
