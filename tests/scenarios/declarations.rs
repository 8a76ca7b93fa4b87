//! What a server declares, wherever it puts it, and what is said when that is not granted.

use super::*;
use crate::runtime::host::Plan;
use crate::runtime::problem::Fix;
use crate::runtime::protocol::{Listing, ServerRequest};

const API: &str = "https://api.example.com";

/// The plan for a resource that declares nothing itself, and whose list entry has this `_meta`.
fn planned_with_entry(tool_ui: Value, entry_meta: Value) -> Plan {
    let mut rig = Rig::new(in_page(json!({ "policy": { "connect": [API] } })));
    (rig.tools[0]["_meta"]["ui"], rig.meta) = (tool_ui, json!({}));
    rig.resources = json!([{ "uri": "ui://w", "_meta": entry_meta }]);
    let job = rig.plan();
    assert!(
        rig.requests
            .iter()
            .any(|request| matches!(request, ServerRequest::List { listing: Listing::Resources, .. }))
    );
    rig.planned(job)
}

#[test]
fn csp_on_the_list_entry_is_used_and_csp_on_the_tool_is_ignored_with_a_diagnostic() {
    let csp = json!({ "connectDomains": [API] });
    for uri in ["ui://w", "ui://w?v=2"] {
        let plan = planned_with_entry(json!({ "resourceUri": uri }), json!({ "ui": { "csp": csp } }));
        assert!(plan.setup.containment.csp.inner.contains(API) && plan.diagnostics.is_empty(), "{uri}");
    }
    let plan = planned_with_entry(json!({ "resourceUri": "ui://w", "csp": csp }), json!({}));
    assert!(!plan.setup.containment.csp.inner.contains(API));
    assert_eq!(plan.diagnostics[0].problem.code, "tool-meta-ignored");
}

#[test]
fn what_is_not_granted_is_named_with_the_option_that_would_grant_it() {
    let mut rig = Rig::new(in_page(json!({})));
    let resources = ["blob:", "https://cdn.example.com/lib/"];
    rig.meta = json!({ "ui": { "csp": { "connectDomains": ["https://API.example.com/"], "resourceDomains": resources } } });
    let widget = rig.live();
    let violation = json!({ "directive": "connect-src", "blocked": format!("{API}/a") });
    rig.say(widget, json!({ "method": "casement/violation", "params": violation }));
    let plan = &rig.widgets[widget].plan;
    assert!(!["example", "blob"].iter().any(|word| plan.setup.containment.csp.inner.contains(word)));
    let ([blob, path, refused], [blocked]) = (&plan.diagnostics[..], &rig.problems[..]) else {
        panic!("{:?}", plan.diagnostics)
    };
    assert!(blob.problem.message.contains("blob:") && blob.problem.hint.contains("policy.features"));
    assert!(path.problem.message.contains("path") && path.problem.fixes.is_empty());
    for problem in [&refused.problem, blocked] {
        assert!(problem.message.contains(API) && problem.hint.contains("policy.connect"));
        assert_eq!(problem.fixes, [Fix::Add("connect", API.into())]);
    }
}

#[test]
fn a_visibility_without_app_refuses_the_widget() {
    let mut rig = Rig::new(in_page(json!({})));
    rig.tools[1]["_meta"] = json!({ "ui": { "visibility": [] } });
    rig.tools[3]["_meta"] = json!({ "ui": { "visibility": ["model", "internal"] } });
    let widget = rig.live();
    for (id, name) in (1..).zip(["read", "model-only", "write"]) {
        rig.ask(widget, id, "tools/call", json!({ "name": name }));
    }
    assert_eq!(rig.calls(), ["write"]);
}

#[test]
fn an_unlisted_tool_needs_unlisted_tools() {
    for is_allowed in [false, true] {
        let mut rig = Rig::new(in_page(json!({ "policy": { "unlistedTools": is_allowed } })));
        let widget = rig.live();
        rig.ask(widget, 1, "tools/call", json!({ "name": "hidden" }));
        assert_eq!(rig.calls() == ["hidden"], is_allowed);
        assert_eq!(
            rig.problems.iter().any(|problem| problem.fixes == [Fix::Set("unlistedTools")]),
            !is_allowed
        );
    }
}
