use super::*;
use crate::runtime::host::Lane;
use crate::runtime::protocol::Json;

fn rig() -> Rig {
    let options = json!({ "allowedOrigins": ["https://App.example/"], "limits": { "callsInFlight": 1, "messageBytes": 100 } });
    Rig::new(on_server(options))
}

fn status(rig: &mut Rig, changes: Value) -> u32 {
    let head = json!({ "method": "POST", "url": "http://inside/api", "host": "chat.example", "contentType": "Application/JSON; charset=utf-8" });
    let head = Json::from(head).merged(&changes.into());
    rig.host.accept(head.shape()).map_or_else(|refusal| refusal.status, |_| 200)
}

#[test]
fn a_request_is_judged_before_its_body_is_read() {
    let rows = [
        (json!({}), 200),
        (json!({ "origin": HOST }), 200),
        (json!({ "origin": "https://app.example", "fetchSite": "cross-site" }), 200),
        (json!({ "origin": "https://evil.example" }), 403),
        (json!({ "origin": "https://chat.example.evil.example" }), 403),
        (json!({ "origin": "null", "fetchSite": "same-origin" }), 403),
        (json!({ "method": "GET", "fetchSite": "same-site" }), 403),
        (json!({ "method": "PUT" }), 405),
        (json!({ "contentType": "text/plain" }), 415),
        (json!({ "contentLength": "101" }), 413),
    ];
    for (changes, expected) in rows {
        assert_eq!(status(&mut rig(), changes.clone()), expected, "{changes}");
    }
}

#[test]
fn a_request_holds_a_place_in_its_own_lane_until_it_is_released() {
    let rig = rig();
    let take = |lane| rig.host.take_place(lane).is_ok();
    assert_eq!([Lane::Call, Lane::Call, Lane::Read, Lane::Read].map(take), [true, false, true, false]);
    rig.host.release(Lane::Call);
    assert_eq!([Lane::Read, Lane::Call].map(take), [false, true]);
}

#[test]
fn a_page_learns_only_the_address_of_a_model_only_tools_widget() {
    let mut rig = rig();
    let job = rig.route(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }));
    rig.settle();
    let address =
        json!({ "name": "show", "_meta": { "ui": { "resourceUri": "ui://w", "visibility": ["model"] } } });
    assert_eq!(job.outcome().unwrap()["tools"], json!([rig.tools[1], rig.tools[2], address]));
}

#[test]
fn prompts_are_listed_only_if_the_policy_says_so() {
    for prompts in [false, true] {
        let mut rig = Rig::new(on_server(json!({ "policy": { "prompts": prompts } })));
        rig.route(json!({ "jsonrpc": "2.0", "id": 1, "method": "prompts/list" }));
        assert_eq!(rig.requests.len(), usize::from(prompts));
    }
}

#[test]
fn an_option_that_protects_only_a_page_is_reported_on_a_server() {
    let options =
        json!({ "sandboxUrl": "https://box.example/", "policy": { "connect": [], "prompts": true } });
    let said: Vec<_> = on_server(options)
        .ignored
        .iter()
        .map(|problem| (problem.code, problem.message.split('"').nth(1).unwrap().to_owned()))
        .collect();
    assert_eq!(said, [("option-ignored", "sandboxUrl".into()), ("option-ignored", "policy.connect".into())]);
}

#[test]
fn an_option_of_the_route_is_reported_in_a_page() {
    let codes = |options| in_page(options).ignored.iter().map(|problem| problem.code).collect::<Vec<_>>();
    assert_eq!(codes(json!({ "allowedOrigins": ["https://chat.example"] })), ["option-ignored"]);
    assert!(codes(json!({})).is_empty());
}
