//! A widget that the model and the user share: its tools, a panel, and later calls.

use super::*;
use crate::runtime::host::Settings;
use crate::runtime::link::Event;
use crate::runtime::protocol::DisplayMode;
use crate::runtime::session::{Input, WidgetRequest};

fn settings() -> Settings {
    in_page(json!({ "widgetTools": true }))
}

fn own_tools() -> Value {
    json!([
        { "name": "get", "annotations": { "readOnlyHint": true }, "_meta": { "key": SECRET } },
        { "name": "set", "description": "Sets it.", "inputSchema": { "type": "object", "properties": { "n": {} } } },
        { "name": "hidden", "description": SECRET, "_meta": { "ui": { "visibility": ["app"] } } },
    ])
}

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

impl Rig {
    /// The methods of the messages that the widget got since this was last called, with a member of each.
    fn heard(&mut self, widget: usize, member: &str) -> Vec<String> {
        let said = |sent: Value| {
            let method = sent["method"].as_str()?.rsplit('/').next()?.to_owned();
            Some(format!("{method} {}", sent["params"].pointer(member).unwrap_or(&Value::Null)))
        };
        self.widgets[widget].sent.drain(..).filter_map(said).collect()
    }

    fn settled(&self, widget: usize) -> Vec<Result<Value, String>> {
        let outcome = |effect: &Effect| match effect {
            Effect::Settled(_, outcome) => {
                Some(outcome.as_ref().map(value).map_err(|problem| problem.message.clone()))
            }
            _ => None,
        };
        self.widgets[widget].effects.iter().filter_map(outcome).collect()
    }
}

#[test]
fn ten_widgets_of_a_resource_offer_one_copy_of_the_tools_that_are_for_the_model() {
    let mut rig = Rig::new(settings());
    rig.live();
    let alone = rig.widget_tools(&own_tools());
    (0..9).for_each(|_| _ = rig.live());
    let together = rig.widget_tools(&own_tools());
    // Stored conversations hold these names, and stored answers their first part.
    assert_eq!(
        names(&alone),
        ["widget_beafc455_df45d9885a8da9f8_get", "widget_beafc455_df45d9885a8da9f8_set"]
    );
    assert_eq!(names(&together), names(&alone));
    assert_eq!(alone[1]["inputSchema"], own_tools()[1]["inputSchema"]);
    assert_eq!(together[1]["inputSchema"]["properties"]["_widget"]["enum"].as_array().unwrap().len(), 10);
    let description = alone[1]["description"].as_str().unwrap();
    assert!(
        description.starts_with("A tool of the widget \"show\" of \"Files\"")
            && description.ends_with(" Sets it.")
    );
    assert!(!json!(together).to_string().contains(SECRET));
}

#[test]
fn without_the_option_a_widget_offers_the_model_nothing() {
    let mut rig = Rig::new(in_page(json!({})));
    rig.live();
    assert!(rig.widget_tools(&own_tools()).is_empty());
}

#[test]
fn any_name_becomes_one_that_providers_take_and_none_takes_anothers_place() {
    let mut rig = Rig::new(settings());
    rig.live();
    let odd = ["a.b", "a b", "ab", "", "é", &"x".repeat(60), &"x".repeat(61)];
    let tools = rig.widget_tools(&json!(odd.map(|name| json!({ "name": name }))));
    assert_eq!(names(&tools).iter().collect::<std::collections::HashSet<_>>().len(), odd.len());
    for (name, own) in names(&tools).into_iter().zip(odd) {
        assert!(
            name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
            "{name}"
        );
        let judged = rig.judge_for_widget(json!({ "name": name }), &json!([{ "name": own }]), None);
        assert_eq!(judged.unwrap().unwrap().1["name"], own);
    }
}

#[test]
fn a_servers_tool_keeps_its_name() {
    let mut rig = Rig::new(settings());
    rig.tools[1]["name"] = json!("widget_beafc455_df45d9885a8da9f8_get");
    rig.live();
    assert_eq!(names(&rig.widget_tools(&own_tools())), ["widget_beafc455_df45d9885a8da9f8_set"]);
    assert_eq!(
        rig.judge_for_widget(json!({ "name": "widget_beafc455_df45d9885a8da9f8_get" }), &own_tools(), None),
        Ok(None)
    );
}

#[test]
fn a_call_goes_to_the_widget_that_it_names_or_the_one_on_show_or_the_latest() {
    let mut rig = Rig::new(settings());
    let [first, second, third] = [(); 3].map(|()| rig.live());
    let target = |rig: &mut Rig, arguments: Value| {
        let call = json!({ "name": "widget_beafc455_df45d9885a8da9f8_get", "arguments": arguments, "_meta": { "a/b": 1 }, "Name": "hidden" });
        rig.judge_for_widget(call, &own_tools(), None).map(Option::unwrap)
    };
    let sent = json!({ "name": "get", "arguments": { "n": 1 } });
    assert_eq!(target(&mut rig, json!({ "n": 1 })), Ok((third, sent.clone())));
    rig.give(second, Input::Present(true));
    assert_eq!(target(&mut rig, json!({ "n": 1 })), Ok((second, sent.clone())));
    assert_eq!(target(&mut rig, json!({ "n": 1, "_widget": "call-0" })), Ok((first, sent)));
    assert_eq!(target(&mut rig, json!({ "_widget": "call-9" })), Err("tool-unknown"));
}

#[test]
fn the_user_is_asked_before_the_model_writes_in_a_widget_and_each_verdict_is_audited() {
    let mut rig = Rig::new(with_consent(settings()));
    rig.live();
    let mut call = |name: &str, answer| {
        let call = json!({ "name": format!("widget_beafc455_df45d9885a8da9f8_{name}"), "arguments": { "key": SECRET } });
        rig.judge_for_widget(call, &own_tools(), answer).map(drop)
    };
    let verdicts = [
        call("get", None),
        call("hidden", None),
        call("set", Some("deny")),
        call("set", Some("always")),
        call("set", None),
    ];
    assert_eq!(verdicts, [Ok(()), Err("tool-unknown"), Err("tool-refused"), Ok(()), Ok(())]);
    let calls =
        rig.audits.iter().filter(|record| record["caller"] == "model" && record["widget"].is_object());
    let rules: Vec<_> =
        calls.map(|record| format!("{} {}", record["verdict"], record["rule"]).replace('"', "")).collect();
    assert_eq!(rules, ["allow visibility", "deny visibility", "deny user", "allow user", "allow stored"]);
    assert!(rig.store.to_string().contains("widget_beafc455_set"), "{}", rig.store);
    rig.assert_no_secret_is_reported();
}

#[test]
fn a_widget_cannot_call_the_tools_of_another() {
    let mut rig = Rig::new(settings());
    let [caller, other] = [rig.live(), rig.live()];
    rig.ask(caller, 1, "tools/call", json!({ "name": "widget_beafc455_df45d9885a8da9f8_get" }));
    assert!(rig.reply(caller, 1).unwrap()["error"].is_object() && rig.widgets[other].sent.is_empty());
}

fn call(ticket: u32) -> Input {
    Input::Ask(ticket, WidgetRequest::CallForModel, json!({ "name": "set" }).into())
}

#[test]
fn the_models_call_waits_for_a_start_and_is_never_sent_twice() {
    let mut rig = Rig::new(settings());
    let widget = rig.mount();
    rig.give(widget, Input::Result(json!({ "content": [] }).into()));
    rig.give(widget, call(1));
    rig.greet(widget);
    assert_eq!(rig.heard(widget, "/name"), ["tool-input null", "tool-result null", "call \"set\""]);
    assert!(!rig.widgets[widget].session.is_fresh());
    rig.happen(widget, Event::Port(0.into()));
    rig.greet(widget);
    assert_eq!(rig.heard(widget, "/name"), ["tool-input null", "tool-result null"]);
    assert!(matches!(&rig.settled(widget)[..], [Err(why)] if why.contains("has gone")));
    assert!(rig.widgets[widget].session.is_fresh());
}

#[test]
fn each_way_that_a_call_can_end_gives_the_model_plain_words() {
    type Ending = fn(&mut Rig);
    let rows: [(bool, Ending, &str); 5] = [
        (true, |rig| rig.pass(30_000.0), "did not answer in time"),
        (true, |rig| rig.give(0, Input::Withdraw(1)), "was cancelled"),
        (
            true,
            |rig| rig.say(0, json!({ "id": 1, "error": { "code": -32602, "message": "n is too big" } })),
            "n is too big",
        ),
        (false, |rig| rig.pass(10_000.0), "has not started"),
        (false, |rig| rig.give(0, Input::Close), "was closed"),
    ];
    for (is_live, end, words) in rows {
        let mut rig = Rig::new(settings());
        let widget = if is_live { rig.live() } else { rig.mount() };
        rig.give(widget, call(1));
        assert!(rig.settled(widget).is_empty());
        end(&mut rig);
        let said = format!("{:?}", rig.settled(widget));
        assert!(rig.settled(widget).len() == 1 && said.contains(words), "{said}");
        assert_eq!(
            rig.heard(widget, "/requestId").contains(&"cancelled 1".into()),
            is_live && !words.contains("big")
        );
    }
}

#[test]
fn a_lazy_widget_does_not_rest_once_the_user_or_the_model_has_worked_in_it() {
    type Work = fn(&mut Rig);
    let rows: [(Work, bool); 3] = [
        (|_| (), true),
        (|rig| rig.give(0, call(1)), false),
        (|rig| rig.happen(0, Event::Port(PROOF.into())), false),
    ];
    for (work, rests) in rows {
        let mut rig = Rig::new(settings());
        let widget = rig.live();
        work(&mut rig);
        rig.give(widget, Input::Rest);
        assert_eq!(rig.heard(widget, "/none").contains(&"resource-teardown null".into()), rests);
    }
}

#[test]
fn a_widget_in_a_panel_is_told_its_mode_and_size_and_cannot_force_its_way_back() {
    let mut rig = Rig::new(settings());
    let widget = rig.live();
    let mut show = |input, width, height| {
        rig.give(widget, input);
        rig.give(widget, Input::Measured { width, height });
        let told = rig.widgets[widget].sent.pop().unwrap()["params"].clone();
        (told["displayMode"].clone(), told["containerDimensions"]["height"].clone())
    };
    assert_eq!(show(Input::Present(true), 400, 700), (json!("fullscreen"), json!(700)));
    assert_eq!(show(Input::Present(false), 600, 150), (json!("inline"), Value::Null));
    rig.ask(widget, 1, "ui/request-display-mode", json!({ "mode": "fullscreen" }));
    assert_eq!(rig.codes(), ["gesture-needed"]);
    rig.give(widget, Input::Present(true));
    rig.ask(widget, 2, "ui/request-display-mode", json!({ "mode": "inline" }));
    assert!(!rig.widgets[widget].session.is_presented());
}

#[test]
fn a_widget_that_knows_only_inline_mode_gets_the_panels_size_in_that_mode() {
    let mut rig = Rig::new(settings());
    rig.meta = json!({ "ui": { "availableDisplayModes": ["inline"] } });
    let widget = rig.live();
    rig.give(widget, Input::Present(true));
    rig.give(widget, Input::Measured { width: 400, height: 700 });
    assert_eq!(
        rig.widgets[widget].sent[0]["params"],
        json!({ "containerDimensions": { "width": 400, "height": 700 } })
    );
    rig.give(widget, Input::SetMode(DisplayMode::Inline));
    assert!(!rig.widgets[widget].session.is_presented());
}

#[test]
fn each_call_reaches_the_widget_once_and_a_new_document_gets_the_latest() {
    let mut rig = Rig::new(settings());
    let widget = rig.mount();
    let give = |rig: &mut Rig, n: u32, has_result: bool| {
        (n > 1).then(|| rig.give(widget, Input::NextCall { is_restored: false }));
        rig.give(widget, Input::Arguments(json!({ "n": n }).into()));
        has_result.then(|| rig.give(widget, Input::Result(json!({ "arguments": { "n": n } }).into())));
    };
    let restart = |rig: &mut Rig| {
        rig.happen(widget, Event::Port(0.into()));
        rig.greet(widget);
        rig.heard(widget, "/arguments/n")
    };
    (1..3).for_each(|n| give(&mut rig, n, true));
    rig.greet(widget);
    give(&mut rig, 3, true);
    let all: Vec<_> = (1..4).flat_map(|n| [format!("tool-input {n}"), format!("tool-result {n}")]).collect();
    assert_eq!(rig.heard(widget, "/arguments/n"), all);
    assert_eq!(restart(&mut rig), all[4..]);
    give(&mut rig, 4, false);
    rig.widgets[widget].sent.clear();
    assert_eq!(restart(&mut rig), ["tool-input 3", "tool-result 3", "tool-input 4"]);
}

#[test]
fn a_second_input_that_cannot_be_delivered_is_reported() {
    let mut rig = Rig::new(settings());
    let widget = rig.live();
    for (n, reports) in [(1, 0), (1, 0), (2, 1)] {
        rig.give(widget, Input::Arguments(json!({ "n": n }).into()));
        assert_eq!(rig.codes(), vec!["input-dropped"; reports]);
    }
}
