//! What a server or a widget can make the host spend.

use super::*;
use crate::runtime::host::ToolList;
use crate::runtime::link::Event;

/// Lists the tools from these pages, each of which takes `page_ms`. Gives their count or an error's code.
fn listing(page_ms: f64, page: impl Fn(u32) -> Value) -> (Result<usize, &'static str>, Rig) {
    let mut rig = Rig::new(in_page(json!({})));
    let (job, mut number) = (rig.list(ToolList::All), 0);
    while let Some(&(id, _)) = rig.operations.first() {
        rig.pass(page_ms);
        rig.answer(id, Ok(page(number).into()));
        number += 1;
    }
    let outcome =
        job.outcome().map(|list| list.as_array().unwrap().len()).map_err(|fault| fault.problem.code);
    (outcome, rig)
}

#[test]
fn all_the_pages_of_a_list_share_one_deadline() {
    let (outcome, rig) = listing(25_000.0, |number| json!({ "tools": [], "nextCursor": number.to_string() }));
    assert_eq!((outcome, rig.requests.len()), (Err("call-timeout"), 3));
}

#[test]
fn a_list_is_followed_to_its_end_and_refused_if_it_has_none() {
    let three = |n: u32| json!({ "tools": [{ "name": n.to_string() }], "nextCursor": (n < 2).then(|| n.to_string()) });
    assert_eq!(listing(0.0, three).0, Ok(3));
    assert_eq!(listing(0.0, |_| json!({ "tools": [], "nextCursor": "same" })).0, Err("list-invalid"));
    assert_eq!(
        listing(0.0, |n| json!({ "tools": [], "nextCursor": n.to_string() })).0,
        Err("limit-exceeded")
    );
    assert_eq!(listing(0.0, |_| json!({ "tools": vec![0; 20_001] })).0, Err("limit-exceeded"));
}

#[test]
fn a_tool_with_a_name_past_the_bound_costs_only_itself() {
    let tools = [256, 257, 60_000].map(|length| json!({ "name": "x".repeat(length) }));
    let (outcome, rig) = listing(0.0, |_| json!({ "tools": tools }));
    assert_eq!((outcome, rig.codes()), (Ok(1), vec!["limit-exceeded"]));
}

#[test]
fn a_widget_that_floods_is_removed_whatever_it_sends() {
    let messages = [
        json!({ "id": 1, "method": "ping" }),
        json!({ "method": "notifications/message", "params": { "level": "info" } }),
        json!({ "method": "ui/notifications/size-changed", "params": { "height": 9 } }),
        json!({ "id": 1, "result": {} }),
        json!({ "id": [] }),
    ];
    for message in messages {
        let mut rig = Rig::new(in_page(json!({ "limits": { "trafficPerWindow": 50, "logsPerWindow": 10 } })));
        let [slow, fast] = [rig.live(), rig.live()];
        for _ in 0..100 {
            rig.say(fast, message.clone());
        }
        for _ in 0..100 {
            rig.say(slow, message.clone());
            rig.pass(1000.0);
        }
        let failure = |widget: usize| {
            rig.widgets[widget].effects.iter().find_map(|effect| match effect {
                Effect::Closed(problem) => Some(problem.as_ref()?.code),
                _ => None,
            })
        };
        assert_eq!([slow, fast].map(failure), [None, Some("widget-flooded")], "{message}");
    }
}

#[test]
fn calls_that_the_server_answers_are_no_flood() {
    let mut rig = Rig::new(in_page(json!({ "limits": { "trafficPerWindow": 50 } })));
    let widget = rig.live();
    (0..200).for_each(|id| rig.ask(widget, id, "tools/call", json!({ "name": "read" })));
    assert_eq!(rig.calls().len(), 200);
    rig.happen(widget, Event::Port(PROOF.into()));
    assert!(!rig.widgets[widget].is_closed);
}

#[test]
fn progress_extends_the_models_call_up_to_the_ceiling_and_a_late_call_is_withdrawn() {
    let mut rig = Rig::new(in_page(json!({ "limits": { "callMs": 100, "callCeilingMs": 350 } })));
    let call = rig.judge_for_model(json!({ "name": "read" })).unwrap();
    let job = rig.start(async move |job| {
        job.with_progress(Some(std::rc::Rc::new(drop))).call(&call, None, Default::default()).await
    });
    for _ in 0..4 {
        rig.progress(rig.operations[0].0, json!({ "progress": 1 }));
        rig.pass(90.0);
    }
    assert_eq!((job.outcome().unwrap_err().problem.code, rig.operations.len()), ("call-timeout", 0));
}
