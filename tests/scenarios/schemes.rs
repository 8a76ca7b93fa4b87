//! A page and a proxy on a desktop shell's own schemes.

use super::*;
use crate::runtime::host::Settings;
use crate::runtime::policy::SandboxUrl;

const PAGE: &str = "tauri://localhost";

fn on_desktop(policy: Value) -> Settings {
    settings(json!({ "sandboxUrl": "widgets://proxy/", "policy": policy }), Some(PAGE))
}

#[test]
fn a_whole_policy_cannot_name_the_shells_schemes() {
    let named = "tauri://localhost TAURI: tauri://other localhost widgets: widgets://* widgets://proxy/a";
    let mut rig = Rig::new(on_desktop(json!({ "csp": format!("img-src {named} https: data:") })));
    let job = rig.plan();
    let plan = rig.planned(job);
    assert!(
        plan.setup.containment.csp.outer.starts_with("img-src https: data:;"),
        "{:?}",
        plan.setup.containment.csp
    );
    assert_eq!(plan.diagnostics.len(), 7);
}

#[test]
fn no_policy_and_no_user_can_grant_a_custom_scheme() {
    let custom = json!([PAGE, "widgets://proxy", "ipc://localhost", "ipc:"]);
    let mut rig =
        Rig::new(with_consent(on_desktop(json!({ "connect": custom, "script": custom, "frame": custom }))));
    rig.meta = json!({ "ui": { "csp": { "connectDomains": custom, "resourceDomains": custom, "frameDomains": custom } } });
    let job = rig.plan();
    assert!(rig.planned(job).setup.containment.grant.allowed.is_empty());
}

#[test]
fn a_proxy_on_a_custom_scheme_is_heard_only_on_that_origin() {
    let mut rig = Rig::new(on_desktop(json!({})));
    let widget = rig.mount();
    let ready = json!({ "method": "ui/notifications/sandbox-proxy-ready", "params": { "casement": 1 } });
    for (origin, handed) in [("null", 0), ("widgets://other", 0), ("widgets://proxy", 1)] {
        rig.post(widget, HOLDER, origin, ready.clone());
        assert_eq!(rig.widgets[widget].posted.len(), handed, "{origin}");
    }
}

#[test]
fn a_proxy_needs_an_origin_that_is_not_the_pages() {
    for url in
        ["tauri://localhost/p", "TAURI://LOCALHOST", "file://host/p", "data://a", "widgets:p", "w://a:b@c"]
    {
        assert!(SandboxUrl::read(url, PAGE).is_err(), "{url}");
    }
}
