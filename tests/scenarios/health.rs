//! A widget's state through its whole life, and what starts it again.

use super::*;
use crate::runtime::link::Event;
use crate::runtime::session::{Effect, Input, PROBE_ID, PageNews, State};

impl Rig {
    fn standing(&self, widget: usize) -> (State, &'static str) {
        let told = self.widgets[widget].effects.iter().rev().find_map(|effect| match effect {
            Effect::Status(status) => Some(status.clone()),
            _ => None,
        });
        let status = told.unwrap_or_default();
        (status.state, status.problem.map_or("", |problem| problem.code))
    }

    fn pings(&self, widget: usize) -> usize {
        self.widgets[widget].sent.iter().filter(|sent| sent["id"] == PROBE_ID).count()
    }

    /// Ticks only when a session asks for it, as the browser does.
    fn wait(&mut self, seconds: u32) {
        for _ in 0..seconds * 2 {
            self.now += 500.0;
            for widget in 0..self.widgets.len() {
                while self.widgets[widget].session.deadline().is_some_and(|due| due <= self.now) {
                    self.give(widget, Input::Tick);
                }
            }
        }
    }

    fn seen(&mut self, widget: fn(&mut Self) -> usize) -> usize {
        let widget = widget(self);
        self.give(widget, Input::Page(PageNews::Visible));
        widget
    }

    fn proxy_speaks(&mut self, widget: usize, params: Value) {
        let ready = json!({ "method": "ui/notifications/sandbox-proxy-ready", "params": params });
        self.post(widget, HOLDER, &self.origins(widget).0, ready);
    }

    fn offers_port(&mut self, widget: usize) {
        self.post(widget, INNER, &self.origins(widget).1, json!({ "casement": "port", "nonce": NONCE }));
    }
}

fn behind_proxy() -> Rig {
    Rig::new(in_page(json!({ "sandboxUrl": "https://box.example/" })))
}

#[test]
fn a_silent_widget_is_stalled_and_one_that_was_only_slow_goes_on() {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.seen(Rig::live);
    rig.wait(14);
    assert_eq!((rig.standing(widget), rig.pings(widget)), ((State::Ready, ""), 1));
    rig.wait(600);
    assert_eq!((rig.standing(widget), rig.pings(widget)), ((State::Stalled, "widget-unresponsive"), 1));
    rig.say(widget, json!({ "id": PROBE_ID, "result": {} }));
    assert_eq!((rig.standing(widget), rig.widgets[widget].frames), ((State::Ready, ""), 1));
}

#[test]
fn a_hidden_tab_sets_no_timer_and_its_time_is_not_held_against_the_widget() {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.seen(Rig::live);
    rig.wait(6);
    rig.give(widget, Input::Page(PageNews::Hidden));
    assert_eq!(rig.widgets[widget].session.deadline(), None);
    rig.pass(600_000.0);
    rig.give(widget, Input::Page(PageNews::Visible));
    rig.wait(9);
    assert_eq!(rig.standing(widget), (State::Ready, ""));
}

#[test]
fn with_no_guard_silence_counts_only_against_a_widget_that_has_answered_a_ping() {
    for (answers, state) in [(false, State::Ready), (true, State::Stalled)] {
        let mut rig = behind_proxy();
        let widget = rig.seen(Rig::mount);
        rig.proxy_speaks(widget, json!({}));
        let say = |rig: &mut Rig, mut message: Value| {
            message["jsonrpc"] = json!("2.0");
            rig.post(widget, HOLDER, "https://box.example", message);
        };
        let params = json!({ "appInfo": { "name": "a" }, "protocolVersion": "1" });
        say(&mut rig, json!({ "id": 1, "method": "ui/initialize", "params": params }));
        say(&mut rig, json!({ "method": "ui/notifications/initialized" }));
        rig.wait(6);
        if answers {
            say(&mut rig, json!({ "id": PROBE_ID, "error": { "code": -32601, "message": "No" } }));
        }
        rig.wait(600);
        assert_eq!((rig.standing(widget).0, rig.pings(widget)), (state, 1 + usize::from(answers)));
    }
}

#[test]
fn a_widget_with_no_proxy_is_tried_a_bounded_number_of_times() {
    let mut rig = behind_proxy();
    let widget = rig.seen(Rig::mount);
    rig.happen(widget, Event::Loaded);
    rig.wait(1);
    let unreachable = (State::Stalled, "sandbox-silent");
    assert_eq!(rig.standing(widget), unreachable);
    rig.wait(3600);
    assert_eq!((rig.standing(widget), rig.widgets[widget].frames), (unreachable, 6));
    (0..50).for_each(|_| rig.give(widget, Input::Page(PageNews::Online)));
    assert_eq!(rig.widgets[widget].frames, 11);
    let told = rig.widgets[widget].effects.iter().filter(|effect| matches!(effect, Effect::Status(_)));
    assert_eq!(told.count(), 1, "the tries do not flicker");
    rig.give(widget, Input::Retry);
    assert_eq!((rig.standing(widget), rig.widgets[widget].frames), ((State::Loading, ""), 12));
}

#[test]
fn a_proxy_that_is_only_slow_keeps_its_frame() {
    let mut rig = behind_proxy();
    let widget = rig.seen(Rig::mount);
    rig.wait(11);
    rig.proxy_speaks(widget, json!({ "casement": 1 }));
    assert_eq!(rig.standing(widget), (State::Loading, ""));
    rig.wait(600);
    assert_eq!(
        (rig.standing(widget), rig.widgets[widget].frames),
        ((State::Stalled, "handshake-stalled"), 1)
    );
}

#[test]
fn the_network_coming_back_restarts_only_a_widget_that_lacked_it() {
    let url = "https://cdn.example/app.js";
    for (method, params, code, frames) in [
        ("casement/load", json!({ "kind": "script", "url": url }), "load-failed", 2),
        ("casement/error", json!({ "name": "TypeError" }), "script-error", 1),
    ] {
        let mut rig = Rig::new(in_page(json!({})));
        let widget = rig.seen(Rig::mount);
        rig.offers_port(widget);
        rig.say(widget, json!({ "method": method, "params": params }));
        assert_eq!(rig.standing(widget).0, State::Loading);
        rig.wait(1);
        assert_eq!(rig.standing(widget), (State::Stalled, code));
        rig.give(widget, Input::Page(PageNews::Online));
        assert_eq!(rig.widgets[widget].frames, frames);
    }
}

#[test]
fn a_plain_page_is_shown_and_is_watched_too() {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.seen(Rig::mount);
    rig.offers_port(widget);
    rig.say(widget, json!({ "method": "ui/notifications/size-changed", "params": { "height": 90 } }));
    rig.wait(14);
    assert_eq!(rig.standing(widget), (State::Shown, ""));
    rig.wait(2);
    assert_eq!(rig.standing(widget), (State::Stalled, "widget-unresponsive"));
}

#[test]
fn a_retry_takes_those_that_are_stuck_with_it_out_of_their_process() {
    let mut rig = Rig::new(in_page(json!({})));
    let [hung, stuck, sound] = [(); 3].map(|()| rig.seen(Rig::live));
    rig.wait(15);
    rig.say(sound, json!({ "id": PROBE_ID, "result": {} }));
    rig.give(hung, Input::Retry);
    assert!(rig.widgets[hung].effects.contains(&Effect::Freed));
    [hung, stuck, sound].into_iter().for_each(|widget| rig.give(widget, Input::Page(PageNews::Freed)));
    assert_eq!(rig.standing(stuck), (State::Loading, ""));
    rig.wait(1);
    assert_eq!([hung, stuck, sound].map(|widget| rig.widgets[widget].frames), [2, 2, 1]);
}

#[test]
fn a_widget_that_rests_or_restarts_is_not_ready() {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.seen(Rig::live);
    rig.give(widget, Input::Rest);
    rig.wait(1);
    assert_eq!((rig.standing(widget).0, rig.widgets[widget].session.deadline()), (State::Resting, None));
    for (input, state) in [(Input::Started, State::Loading), (Input::Close, State::Closed)] {
        rig.give(widget, input);
        assert_eq!(rig.standing(widget).0, state);
    }
}
