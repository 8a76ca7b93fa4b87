//! A session by itself, in cases whose timing a browser test cannot pin down.

use super::*;
use crate::runtime::link::Heard;
use crate::runtime::policy::Limits;
use crate::runtime::protocol::Json;
use crate::runtime::session::{Input, Offers, Service, Session, Setup, Ticket};

/// The effects of an input, less the changes of status.
fn give(session: &mut Session, now: f64, input: Input) -> Vec<Effect> {
    let mut effects = session.handle(now, input);
    effects.retain(|effect| !matches!(effect, Effect::Status(_)));
    effects
}

fn post(session: &mut Session, now: f64, mut message: Value) -> Vec<Effect> {
    message["jsonrpc"] = json!("2.0");
    give(session, now, Input::Heard(Heard::Message { message: message.into(), by_window: false }))
}

fn ask(session: &mut Session, now: f64, id: u32, method: &str, params: Value) -> Vec<Effect> {
    post(session, now, json!({ "id": id, "method": method, "params": params }))
}

fn live() -> Session {
    let offers =
        Offers { tools: true, model_context: true, load_state: true, save_state: true, ..Offers::default() };
    let limits = Limits { pulse_ms: 0, ..Limits::default() };
    let mut session = Session::new(Setup { offers, limits, ..Setup::default() }, Default::default());
    give(&mut session, 0.0, Input::Started);
    let greeting = json!({ "appInfo": { "name": "a" }, "protocolVersion": "1" });
    let load = ticket(&ask(&mut session, 0.0, 0, "ui/initialize", greeting));
    give(&mut session, 0.0, Input::Answer(load, Ok(Json::null())));
    assert_eq!(post(&mut session, 0.0, json!({ "method": "ui/notifications/initialized" })), [Effect::Ready]);
    session
}

fn ticket(effects: &[Effect]) -> Ticket {
    let served = effects
        .iter()
        .find_map(|effect| if let Effect::Serve { ticket, .. } = effect { Some(*ticket) } else { None });
    served.expect("something is served")
}

/// The id and the error code of each reply.
fn replies(effects: &[Effect]) -> Vec<(f64, Option<f64>)> {
    let sent = effects
        .iter()
        .filter_map(|effect| if let Effect::Send(message) = effect { Some(value(message)) } else { None });
    sent.filter_map(|message| Some((message["id"].as_f64()?, message["error"]["code"].as_f64()))).collect()
}

#[test]
fn a_call_times_out_at_its_deadline_and_its_late_answer_is_dropped() {
    let mut session = live();
    let call = ticket(&ask(&mut session, 5.0, 1, "tools/call", json!({ "name": "a" })));
    assert_eq!(session.deadline(), Some(60_005.0));
    assert_eq!(give(&mut session, 60_004.0, Input::Tick), []);
    let effects = give(&mut session, 60_005.0, Input::Tick);
    assert!(effects.contains(&Effect::Abort(call)));
    assert_eq!(replies(&effects), [(1.0, Some(-32001.0))]);
    assert_eq!(give(&mut session, 60_006.0, Input::Answer(call, Ok(Json::object()))), []);
}

#[test]
fn a_repeated_id_is_refused_and_the_first_call_goes_on() {
    let mut session = live();
    let call = ticket(&ask(&mut session, 0.0, 1, "tools/call", json!({ "name": "a" })));
    assert_eq!(replies(&ask(&mut session, 0.0, 1, "ping", json!({}))), [(1.0, Some(-32600.0))]);
    assert_eq!(replies(&give(&mut session, 0.0, Input::Answer(call, Ok(Json::object())))), [(1.0, None)]);
}

#[test]
fn an_answer_for_an_earlier_document_never_reaches_the_next() {
    let mut session = live();
    let old = ticket(&ask(&mut session, 0.0, 1, "tools/call", json!({ "name": "a" })));
    assert!(give(&mut session, 0.0, Input::Heard(Heard::SecondDocument)).contains(&Effect::Abort(old)));
    give(&mut session, 0.0, Input::Started);
    ask(&mut session, 0.0, 1, "tools/call", json!({ "name": "b" }));
    assert_eq!(give(&mut session, 0.0, Input::Answer(old, Ok(Json::object()))), []);
}

#[test]
fn links_are_limited_over_a_sliding_window() {
    let mut session = live();
    let mut open = |now: f64, id| {
        replies(&ask(&mut session, now, id, "ui/open-link", json!({ "url": "https://a.example" })))
    };
    for id in 1..=10 {
        assert_eq!(open(f64::from(id) * 100.0, id), []);
    }
    assert_eq!(open(10_099.0, 11), [(11.0, Some(-32000.0))]);
    assert_eq!(open(10_100.0, 12), []);
    assert_eq!(open(10_101.0, 13), [(13.0, Some(-32000.0))]);
}

#[test]
fn the_last_model_context_wins_whichever_handler_ends_first() {
    let mut session = live();
    let update = |n| json!({ "structuredContent": { "n": n } });
    let tickets = [1, 2].map(|n| ticket(&ask(&mut session, 0.0, n, "ui/update-model-context", update(n))));
    for ticket in tickets.into_iter().rev() {
        give(&mut session, 0.0, Input::Answer(ticket, Ok(Json::absent())));
    }
    assert_eq!(value(&session.context_for_model(true).unwrap().1), update(2));
}

#[test]
fn waiting_saves_collapse_to_the_newest_and_teardown_waits_for_it() {
    let mut session = live();
    let mut save = |n| ask(&mut session, 0.0, n, "ui/set-view-state", json!({ "state": { "n": n } }));
    let first = ticket(&save(1));
    assert_eq!([save(2), save(3)], [[], []]);
    give(&mut session, 0.0, Input::Close);
    assert_eq!(post(&mut session, 0.0, json!({ "id": "casement-teardown", "result": {} })), []);
    let effects = give(&mut session, 0.0, Input::Answer(first, Ok(Json::absent())));
    let last = ticket(&effects);
    let service = Service::SaveState(json!({ "n": 3 }).into());
    assert!(effects.contains(&Effect::Serve { ticket: last, service, user_acted: false }));
    let effects = give(&mut session, 0.0, Input::Answer(last, Ok(Json::absent())));
    assert_eq!(replies(&effects), [(2.0, None), (3.0, None)]);
    assert_eq!(effects.last(), Some(&Effect::Closed(None)));
}

#[test]
fn a_silent_widget_is_closed_after_the_teardown_limit() {
    let mut session = live();
    give(&mut session, 0.0, Input::Close);
    assert_eq!(give(&mut session, 799.0, Input::Tick), []);
    assert_eq!(give(&mut session, 800.0, Input::Tick), [Effect::Closed(None)]);
}

#[test]
fn a_save_and_a_teardown_that_expire_in_one_tick_close_the_widget_once() {
    let mut session = live();
    ask(&mut session, 0.0, 1, "ui/set-view-state", json!({ "state": {} }));
    give(&mut session, 0.0, Input::Close);
    post(&mut session, 0.0, json!({ "id": "casement-teardown", "result": {} }));
    let effects = give(&mut session, 60_000.0, Input::Tick);
    assert_eq!(effects.iter().filter(|effect| **effect == Effect::Closed(None)).count(), 1);
}
