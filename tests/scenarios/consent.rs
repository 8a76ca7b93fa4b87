use super::*;
use crate::runtime::link::{Event, Posted};
use crate::runtime::policy::{Approval, Feature, Origin};

fn rig() -> Rig {
    Rig::new(with_consent(in_page(json!({ "policy": { "connect": ["https://own.example"] } }))))
}

impl Rig {
    /// Gives the one open question this answer, and returns it.
    fn decide(&mut self, answer: &str) -> Value {
        let [(id, operation)] = &self.operations[..] else {
            panic!("not one question: {:?}", self.operations)
        };
        let question = consulted(operation).unwrap().1.remove(0);
        self.answer(*id, Ok(answer.into()));
        self.settle();
        question
    }

    /// The hosts that a widget which asks for these may connect to, after the user's answer if any.
    fn connects(&mut self, hosts: &[&str], answer: Option<&str>) -> Vec<String> {
        let origins: Vec<_> = hosts.iter().map(|host| format!("https://{host}.example")).collect();
        self.meta = json!({ "ui": { "csp": { "connectDomains": origins } } });
        self.host.forget(None);
        let job = self.plan();
        answer.map(|answer| self.decide(answer));
        let granted = self.planned(job).setup.containment.grant.allowed.connect.clone();
        granted
            .iter()
            .map(|origin| origin.to_string().replace("https://", "").replace(".example", ""))
            .collect()
    }

    fn write(&mut self, widget: usize, id: u32) {
        self.ask(widget, id, "tools/call", json!({ "name": "write", "arguments": { "key": SECRET } }));
    }
}

#[test]
fn always_holds_for_a_grant_that_shrinks_and_not_for_one_that_grows() {
    let mut rig = rig();
    assert_eq!(rig.connects(&["own"], None), ["own"]);
    assert_eq!(rig.connects(&["own", "a"], Some("deny")), ["own"]);
    assert_eq!(rig.connects(&["a"], Some("once")), ["a"]);
    assert_eq!(rig.connects(&["a", "b"], Some("always")), ["a", "b"]);
    assert_eq!(rig.connects(&["b"], None), ["b"]);
    assert!(rig.connects(&["a", "b", "c"], Some("deny")).is_empty());
}

#[test]
fn the_hosts_own_origin_and_what_is_past_the_ceiling_are_never_asked() {
    assert!(rig().connects(&["chat"], None).is_empty());
    let mut settings = with_consent(in_page(json!({})));
    let connect = vec![Origin::parse("https://a.example").unwrap()];
    settings.consent.as_mut().unwrap().ceiling = Some(Approval { connect, ..Approval::default() });
    let mut rig = Rig::new(settings);
    assert!(rig.connects(&["b"], None).is_empty());
    assert_eq!(rig.connects(&["a", "b"], Some("once")), ["a"]);
}

#[test]
fn answers_stored_in_version_1_still_count() {
    let mut rig = rig();
    rig.store = json!(
        r#"{"version":1,"allowed":[{"id":"1","kind":"grant","grant":{"connect":["https://a.example"]}}]}"#
    );
    assert_eq!(rig.connects(&["a"], None), ["a"]);
}

#[test]
fn a_store_that_cannot_be_read_allows_nothing_and_a_later_version_is_left_alone() {
    let entry = r#"[{"id":"1","kind":"grant","grant":{"connect":["https://a.example"]}}]"#;
    for (stored, is_replaced) in [
        ("{".into(), true),
        (format!("{{\"allowed\":{entry}}}"), true),
        (format!("{{\"version\":2,\"allowed\":{entry}}}"), false),
    ] {
        let mut rig = rig();
        rig.store = json!(stored);
        assert!(rig.connects(&["a"], Some("deny")).is_empty());
        assert_eq!(rig.connects(&["a"], Some("always")), ["a"]);
        assert_eq!((rig.store != stored, rig.codes()[0]), (is_replaced, "consent-failed"));
    }
}

#[test]
fn a_widget_loses_a_revoked_grant_even_if_it_has_not_started() {
    let mut rig = rig();
    rig.connects(&["a"], Some("always"));
    let job = rig.plan();
    let grant = rig.planned(job).by_user.unwrap();
    let stored: Value = serde_json::from_str(rig.store.as_str().unwrap()).unwrap();
    let mut revoke = |id: &str| {
        let id = Some(id.into());
        rig.start(async move |job| job.revoke(id).await);
        rig.settle();
        grant.replacement()
    };
    assert!(revoke("another").is_none());
    assert!(revoke(stored["allowed"][0]["id"].as_str().unwrap()).unwrap().grant.allowed.is_empty());
    assert!(rig.store.is_null() && !rig.is_locked && rig.unlocked_writes == 0);

    let job = rig.plan();
    rig.decide("once");
    assert!(rig.planned(job).by_user.unwrap().replacement().is_none(), "a later answer stands");
}

#[test]
fn ten_widgets_make_one_question_and_the_deadline_waits_for_it() {
    let mut rig = rig();
    let widgets = [(); 10].map(|()| rig.live());
    widgets.iter().for_each(|widget| rig.write(*widget, 1));
    rig.pass(3_600_000.0);
    assert_eq!(rig.decide("once")["arguments"]["key"], SECRET);
    assert_eq!(rig.calls(), ["write"; 10]);
    assert!(widgets.iter().all(|widget| rig.reply(*widget, 1).unwrap().get("result").is_some()));
    rig.assert_no_secret_is_reported();
}

#[test]
fn once_runs_one_call_of_a_widget_and_a_question_goes_with_its_call() {
    let mut rig = rig();
    let widget = rig.live();
    rig.write(widget, 1);
    rig.write(widget, 2);
    assert_eq!(rig.operations.len(), 2);
    rig.say(widget, json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    rig.decide("once");
    assert_eq!(rig.calls(), ["write"]);
}

#[test]
fn always_holds_for_a_tool_until_its_description_changes() {
    let mut rig = rig();
    let widget = rig.live();
    rig.write(widget, 1);
    rig.decide("always");
    rig.write(widget, 2);
    rig.tools[2]["description"] = json!("Deletes everything");
    rig.tools_changed();
    rig.write(widget, 3);
    rig.decide("deny");
    let calls = rig.audits.iter().filter(|record| record["action"] == "call");
    let verdicts: Vec<_> =
        calls.map(|record| format!("{} {}", record["verdict"], record["rule"]).replace('"', "")).collect();
    assert_eq!(verdicts, ["allow user", "allow stored", "deny user"]);
    assert_eq!(rig.calls().len(), 2);
    rig.assert_no_secret_is_reported();
}

#[test]
fn one_gesture_stands_behind_one_message() {
    let mut rig = rig();
    let widget = rig.live();
    rig.happen(widget, Event::Port(PROOF.into()));
    for id in [1, 2] {
        rig.ask(widget, id, "ui/message", json!({ "content": [{ "type": "text", "text": "Hi" }] }));
    }
    assert_eq!(rig.decide("deny")["action"], "message");
    assert_eq!(
        [1, 2].map(|id| rig.reply(widget, id).unwrap()["result"].clone()),
        [json!({}), json!({ "isError": true })]
    );
}

#[test]
fn one_gesture_stands_behind_one_message_where_there_is_no_guard() {
    let mut rig =
        Rig::new(with_consent(in_page(json!({ "policy": { "pageOrigins": ["https://page.example"] } }))));
    rig.meta["scope3/widget-page"] = json!({ "url": "https://page.example/" });
    let widget = rig.mount();
    let greeting = json!({ "appInfo": { "name": "a" }, "protocolVersion": "1" });
    let message = json!({ "content": [{ "type": "text", "text": "Hi" }] });
    for (id, method, params) in
        [(0, "ui/initialize", &greeting), (1, "ui/message", &message), (2, "ui/message", &message)]
    {
        let data = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).into();
        let (source, origin) = (handle(HOLDER), "https://page.example".into());
        rig.happen(
            widget,
            Event::Posted(Posted { source, origin, data, port: Default::default(), user_acted: true }),
        );
        rig.settle();
    }
    assert_eq!(rig.decide("deny")["action"], "message");
    assert_eq!(rig.reply(widget, 1).unwrap()["result"], json!({}));
}

#[test]
fn a_call_that_waits_for_the_user_gets_progress_that_keeps_its_sdk_waiting() {
    let mut rig = rig();
    let widget = rig.live();
    rig.ask(widget, 1, "tools/call", json!({ "name": "write", "_meta": { "progressToken": 1 } }));
    (0..40).for_each(|_| rig.pass(2000.0));
    rig.decide("once");
    rig.pass(2000.0);
    let steps: Vec<_> =
        rig.widgets[widget].sent.iter().filter_map(|sent| sent["params"]["progress"].as_f64()).collect();
    assert!(steps.len() == 40 && steps.is_sorted_by(|a, b| a < b) && steps[39] < 0.001, "{steps:?}");
    assert!(rig.reply(widget, 1).unwrap()["result"].is_object());
}

#[test]
fn the_user_can_grant_a_declared_feature_only_if_the_product_offers_it() {
    let planned = |offered: &[Feature], policy: Value, answer: Option<&str>| {
        let mut settings = with_consent(in_page(json!({ "policy": policy })));
        settings.consent.as_mut().unwrap().features = offered.into();
        let mut rig = Rig::new(settings);
        rig.meta = json!({ "ui": { "csp": { "resourceDomains": ["blob:"] } } });
        let mut job = rig.plan();
        if let Some(answer) = answer {
            assert_eq!(rig.decide(answer)["grant"]["features"], json!(["blob-scripts"]));
        }
        if answer == Some("always") {
            job = rig.plan();
        }
        let plan = rig.planned(job);
        assert!(!plan.setup.containment.csp.inner.contains("'unsafe-eval'"));
        (plan.setup.containment.csp.inner.contains("blob:"), plan.diagnostics.len())
    };
    let offered = [Feature::BlobScripts, Feature::Eval];
    assert_eq!(planned(&[], json!({}), None), (false, 1));
    assert_eq!(planned(&offered, json!({}), Some("deny")), (false, 1));
    assert_eq!(planned(&offered, json!({}), Some("always")), (true, 0));
    assert_eq!(planned(&offered, json!({ "features": ["blob-scripts"] }), None), (true, 0));
}

#[test]
fn one_answer_covers_the_app_only_tools_of_one_widget_until_a_revocation() {
    let mut rig = rig();
    let app_only = |name| json!({ "name": name, "_meta": { "ui": { "visibility": ["app"] } } });
    rig.tools.as_array_mut().unwrap().extend([app_only("poll"), app_only("push")]);
    let (widget, other) = (rig.live(), rig.live());
    let call = |rig: &mut Rig, widget, id, name| rig.ask(widget, id, "tools/call", json!({ "name": name }));
    call(&mut rig, widget, 1, "poll");
    call(&mut rig, widget, 2, "push");
    rig.answer(rig.operations[0].0, Ok("widget".into()));
    rig.settle();
    call(&mut rig, widget, 3, "poll");
    assert_eq!((rig.calls(), rig.operations.len()), (vec!["poll", "push", "poll"], 0));

    call(&mut rig, other, 1, "poll");
    assert_eq!(rig.decide("deny")["appOnly"], true);
    for id in [4, 5] {
        call(&mut rig, widget, id, "write");
        assert_eq!(rig.decide("widget")["appOnly"], Value::Null);
    }
    rig.start(async move |job| job.revoke(None).await);
    rig.settle();
    call(&mut rig, widget, 6, "poll");
    rig.decide("deny");
}

#[test]
fn only_a_widgets_call_that_may_write_is_asked_and_new_annotations_ask_again() {
    let mut rig = rig();
    let widget = rig.live();
    for (id, name) in (1..).zip(["read", "model-only"]) {
        rig.ask(widget, id, "tools/call", json!({ "name": name }));
    }
    assert!(rig.judge_for_model(json!({ "name": "write" })).is_ok() && rig.operations.is_empty());
    for (id, answer) in (3..).zip(["deny", "once", "always"]) {
        rig.write(widget, id);
        assert_eq!(rig.decide(answer)["tool"]["name"], "write");
    }
    rig.tools[2]["annotations"] = json!({ "destructiveHint": true });
    rig.tools_changed();
    rig.write(widget, 6);
    rig.decide("deny");
    assert_eq!(rig.reply(widget, 6).unwrap()["error"]["code"], -32000);
    assert_eq!(rig.calls(), ["read", "write", "write"]);
}

#[test]
fn ten_widgets_that_ask_for_one_grant_make_one_question() {
    let mut rig = rig();
    rig.meta = json!({ "ui": { "csp": { "connectDomains": ["https://a.example"] } } });
    let jobs = [(); 10].map(|()| rig.plan());
    rig.decide("once");
    assert_eq!(jobs.map(|job| rig.planned(job).setup.containment.grant.allowed.connect.len()), [1; 10]);
}
