use super::*;

/// The name that `allowCall` is asked about behind a gateway, if it is asked at all.
fn asked_about(sent: &str) -> Option<Value> {
    let policy = json!({ "conventions": "contextforge", "unlistedTools": true });
    let mut rig = Rig::new(with_allow_call(in_page(json!({ "policy": policy }))));
    let listed = |prefix: &str, slug: &str, upstream: &str| {
        let meta = json!({ "ui": { "visibility": ["model", "app"] }, "casement/upstreamName": upstream, "casement/namePrefix": prefix });
        json!({ "name": format!("{prefix}{slug}"), "_meta": meta })
    };
    let more = [
        listed("shop-", "delete-all", "deleteAll"),
        listed("shop-", "find", "find"),
        listed("mail-", "find", "find"),
    ];
    rig.tools.as_array_mut().unwrap().extend(more);
    rig.meta = json!({ "ui": { "csp": { "connectDomains": [] }, "sandbox": ["allow-scripts"] } });
    let widget = rig.live();
    rig.say(widget, json!({ "id": 1, "method": "tools/call", "params": { "name": sent } }));
    let mut asked = None;
    while let Some((id, operation)) = rig.operations.first() {
        if let Some((_, shown)) = consulted(operation).filter(|(hook, _)| hook == "allowCall") {
            asked = Some(shown[0]["name"].clone());
        }
        let id = *id;
        let answer = rig.usual_answer(0).unwrap();
        rig.answer(id, Ok(answer.into()));
    }
    assert_eq!(asked.is_none(), rig.codes().contains(&"tool-refused"));
    asked
}

#[test]
fn the_policy_sees_a_gateways_tool_by_its_upstream_name_whichever_was_sent() {
    assert_eq!(asked_about("deleteAll"), Some(json!("deleteAll")));
    assert_eq!(asked_about("shop-delete-all"), Some(json!("deleteAll")));
    assert_eq!(asked_about("mail-find"), Some(json!("find")));
    assert_eq!(asked_about("app_only"), Some(json!("app_only")));
}

#[test]
fn a_name_that_does_not_tell_which_of_a_gateways_tools_it_means_is_refused() {
    assert_eq!(asked_about("shop-app-only"), None);
    assert_eq!(asked_about("find"), None);
}
