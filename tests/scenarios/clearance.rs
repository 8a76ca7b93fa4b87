use super::*;
use crate::runtime::session::Input;

fn held(options: Value) -> (Rig, usize) {
    let mut rig = Rig::new(in_page(options));
    rig.meta = json!({ "ui": { "csp": { "resourceDomains": ["https://img.example"] } } });
    rig.is_held = true;
    let widget = rig.live();
    rig.give(widget, Input::Arguments(json!({ "to": SECRET }).into()));
    (rig, widget)
}

fn has_arguments(rig: &Rig, widget: usize) -> usize {
    rig.widgets[widget].sent.iter().filter(|sent| sent.to_string().contains(SECRET)).count()
}

#[test]
fn a_held_widgets_requests_wait_until_its_call_is_cleared() {
    let (mut rig, widget) = held(json!({}));
    rig.ask(widget, 1, "tools/call", json!({ "name": "write" }));
    rig.ask(widget, 2, "tools/call", json!({ "name": "read" }));
    rig.say(widget, json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    assert!(rig.calls().is_empty() && rig.reply(widget, 1).is_none());
    rig.give(widget, Input::Release);
    rig.settle();
    assert_eq!(rig.calls(), ["write"]);
}

#[test]
fn a_call_that_ends_uncleared_never_releases_its_widget() {
    for end in [Input::Cancel(Default::default()), Input::Close] {
        let (mut rig, widget) = held(json!({}));
        rig.ask(widget, 1, "tools/call", json!({ "name": "write" }));
        rig.give(widget, end);
        rig.give(widget, Input::Release);
        rig.ask(widget, 2, "tools/call", json!({ "name": "write" }));
        assert!(rig.calls().is_empty());
        assert!([1, 2].iter().all(|id| rig.reply(widget, *id).unwrap()["error"].is_object()));
    }
}

#[test]
fn only_a_widget_that_can_send_nothing_out_sees_arguments_that_are_not_cleared() {
    let rows = [
        (json!({}), 1),
        (json!({ "sandboxUrl": "https://*.box.example/" }), 1),
        (json!({ "sandboxUrl": "https://*.box.example/", "stableSalt": "files" }), 0),
        (json!({ "policy": { "media": ["https://img.example"] } }), 0),
        (json!({ "policy": { "csp": "img-src https://img.example" } }), 0),
    ];
    for (options, times) in rows {
        let (mut rig, widget) = held(options.clone());
        assert_eq!(has_arguments(&rig, widget), times, "{options}");
        rig.give(widget, Input::Release);
        assert_eq!(has_arguments(&rig, widget), 1, "{options}");
    }
}

#[test]
fn a_widget_that_shows_a_call_again_speaks_only_after_the_user_has_acted_in_it() {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.live();
    let mut id = 0;
    let mut is_heard = |rig: &mut Rig| {
        id += 1;
        rig.ask(widget, id, "ui/message", json!({ "content": [{ "type": "text", "text": "Done" }] }));
        rig.reply(widget, id).unwrap()["result"] == json!({})
    };
    assert!(is_heard(&mut rig));
    rig.give(widget, Input::Retry);
    rig.greet(widget);
    assert!(!is_heard(&mut rig), "after a restart");
    rig.give(widget, Input::NextCall { is_restored: false });
    assert!(is_heard(&mut rig));
    rig.give(widget, Input::NextCall { is_restored: true });
    assert!(!is_heard(&mut rig));
    rig.give(widget, Input::Heard(crate::runtime::link::Heard::Gesture));
    rig.pass(60_000.0);
    assert!(is_heard(&mut rig), "however long after the click");
}
