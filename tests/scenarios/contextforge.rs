//! The ContextForge gateway's conventions, under `policy.conventions`.

use super::policy::{grant, policy as standard};
use super::*;
use crate::runtime::policy::{Policy, Resource, Tools};
use crate::runtime::protocol::declarations::Meta;

const UI: &str = "io.modelcontextprotocol/ui";

fn gateway(mut options: Value) -> Policy {
    options["conventions"] = "contextforge".into();
    standard(options)
}

fn tools(mut tool: Value) -> Tools {
    tool["name"] = "tool".into();
    Tools::read(&json!([tool]).into())
}

/// Whether the model, and whether a widget, may call the tool.
fn callers(tool: Value, policy: &Policy) -> (bool, bool) {
    let tools = tools(tool);
    let allowed = (tools.check_model_call("tool").is_ok(), tools.check_widget_call("tool", policy).is_ok());
    assert_eq!(allowed, (tools.for_model().length() == 1, tools.for_widget(policy).length() == 1));
    allowed
}

#[test]
fn an_audience_counts_under_either_name_and_wherever_the_gateway_keeps_it() {
    let rows = [
        (json!(["model"]), (true, false)),
        (json!(["app"]), (false, true)),
        (json!("app"), (false, true)),
        (json!(["model", "app"]), (true, true)),
        (json!([]), (false, false)),
    ];
    for (audience, expected) in rows {
        for ui in [json!({ "audience": audience }), json!({ "visibility": audience })] {
            for tool in [
                json!({ "_meta": { "ui": ui } }),
                json!({ "extensionMetadata": { UI: ui } }),
                json!({ "extension_metadata": { UI: ui } }),
            ] {
                assert_eq!(callers(tool.clone(), &gateway(json!({}))), expected, "{tool}");
            }
        }
    }
}

#[test]
fn no_audience_means_model_only_here_and_both_elsewhere() {
    let policy = gateway(json!({ "unlistedTools": true }));
    for tool in [json!({}), json!({ "extensionMetadata": { UI: { "resourceUri": "ui://w" } } })] {
        assert_eq!(callers(tool.clone(), &policy), (true, false));
        assert_eq!(callers(tool, &standard(json!({}))), (true, true));
    }
}

#[test]
fn a_tool_that_the_gateway_hides_is_open_to_widgets_and_never_to_the_model() {
    let (listed, policy) = (tools(json!({})), gateway(json!({ "unlistedTools": true })));
    assert!(listed.check_widget_call("hidden", &policy).is_ok());
    assert_eq!(listed.check_model_call("hidden").unwrap_err().code, "tool-unknown");
}

#[test]
fn a_nested_resource_uri_wins_by_being_there() {
    let uri = |ui: Value| {
        let tool = json!({ "extensionMetadata": { UI: ui }, "_meta": { "ui/resourceUri": "ui://flat" } });
        tools(tool).find("tool").unwrap().resource_uri().map_err(|problem| problem.code)
    };
    assert_eq!(uri(json!({ "resource_uri": "ui://snake" })), Ok(Some("ui://snake".into())));
    assert_eq!(uri(json!({})), Ok(Some("ui://flat".into())));
    assert_eq!(uri(json!({ "resourceUri": "" })), Err("resource-invalid"));
}

#[test]
fn snake_case_keys_and_permission_tokens_are_read() {
    let ui = json!({
        "csp": { "connect_domains": ["https://api.example.com"] },
        "permissions": ["clipboard-write", "camera", "usb"],
    });
    let item = json!({ "extension_metadata": { UI: ui } }).into();
    let policy =
        gateway(json!({ "connect": ["https://api.example.com"], "permissions": ["clipboardWrite"] }));
    let granted = grant(value(&Meta::of(&item).ui), &policy);
    assert_eq!(granted.allowed.connect[0].to_string(), "https://api.example.com");
    assert_eq!(granted.allow(), "clipboard-write");
}

#[test]
fn sources_that_the_gateway_rejects_are_not_granted_even_if_approved() {
    let wildcard = "https://*.example.com";
    for source in ["*", wildcard, "javascript:", "file:", "data:", "'unsafe-inline'", "'unsafe-eval'"] {
        let approved = json!([source, wildcard]);
        let policy =
            json!({ "connect": approved, "script": approved, "frame": approved, "baseUri": approved });
        let asked = json!([source, "https://a.example.com"]);
        let csp = json!({ "connectDomains": asked, "resourceDomains": asked, "frameDomains": asked, "baseUriDomains": asked });
        let granted = grant(json!({ "csp": csp }), &gateway(policy.clone()));
        let allowed = granted.allowed;
        for origins in [allowed.connect, allowed.media, allowed.script, allowed.frame, allowed.base_uri] {
            assert_eq!(
                origins.iter().map(ToString::to_string).collect::<Vec<_>>(),
                ["https://a.example.com"],
                "{source}"
            );
        }
        assert_eq!(granted.refusals.len(), 4, "{source}");
        let elsewhere = grant(json!({ "csp": csp }), &standard(policy));
        assert_eq!(elsewhere.allowed.connect.iter().any(|origin| origin.is_wildcard()), source == wildcard);
    }
}

#[test]
fn a_sandbox_token_needs_both_the_request_and_the_approval() {
    let ui = json!({ "sandbox": ["allow-scripts", "allow-forms", "allow-modals"] });
    assert_eq!(grant(ui.clone(), &gateway(json!({}))).sandbox(false), "allow-scripts");
    let granted = grant(ui, &gateway(json!({ "sandbox": ["allow-forms", "allow-downloads"] })));
    assert_eq!(granted.sandbox(false), "allow-scripts allow-forms");
    assert!(matches!(&granted.refusals[..], [refusal] if refusal.message.contains("allow-modals")));
}

#[test]
fn same_origin_and_popups_can_be_neither_approved_nor_granted() {
    let widest = gateway(json!({ "sandbox": ["allow-forms", "allow-modals", "allow-downloads"] }));
    for token in
        ["allow-same-origin", "allow-popups", "allow-popups-to-escape-sandbox", "allow-forms allow-popups"]
    {
        assert!(Policy::read(&handle(json!({ "sandbox": [token] }))).is_err(), "{token}");
        let granted = grant(json!({ "sandbox": [token] }), &widest);
        assert_eq!(
            (granted.sandbox(false).as_str(), granted.refusals[0].code),
            ("allow-scripts", "sandbox-flag-refused")
        );
    }
}

#[test]
fn a_resource_without_csp_or_sandbox_is_refused_here_only() {
    let (csp, sandbox) = (json!({ "connectDomains": [] }), json!(["allow-scripts"]));
    let check = |ui: &Value, policy: Policy| policy.conventions.check(&Resource::read(&ui.clone().into()));
    assert_eq!(check(&json!({ "csp": csp, "sandbox": sandbox }), gateway(json!({}))), Ok(()));
    for ui in [
        json!(null),
        json!({ "csp": csp }),
        json!({ "sandbox": sandbox }),
        json!({ "csp": {}, "sandbox": sandbox }),
        json!({ "csp": csp, "sandbox": [] }),
    ] {
        assert!(check(&ui, gateway(json!({}))).unwrap_err().message.contains("csp and sandbox"), "{ui}");
        assert_eq!(check(&ui, standard(json!({}))), Ok(()));
    }
}
