//! Plays a session from bytes, as a widget, a driver and a host that all do as they like.

use super::*;
use crate::runtime::link::Heard;
use crate::runtime::policy::Limits;
use crate::runtime::protocol::context::HostContext;
use crate::runtime::protocol::{DisplayMode, Json, RpcError, Word};
use crate::runtime::session::{Input, Offers, Service, Session, Setup, Ticket, WidgetRequest};
use std::collections::HashSet;

#[derive(Default)]
struct Play {
    session: Session,
    now: f64,
    last_id: u32,
    /// Requests that are owed an answer.
    owed: HashSet<u32>,
    asked: HashSet<Ticket>,
    jobs: Vec<Ticket>,
    is_live: bool,
    has_input: bool,
    has_document: bool,
    is_closed: bool,
}

fn started() -> Play {
    let offers = Offers {
        tools: true,
        resources: true,
        prompts: true,
        messages: true,
        model_context: true,
        downloads: true,
        sampling: true,
        load_state: true,
        save_state: true,
        ..Offers::default()
    };
    // With no pulse and no retries, a session that is left alone has an end.
    let limits =
        Limits { calls_in_flight: 6, frame_height: 900, pulse_ms: 0, retries: 0, ..Limits::default() };
    let context = HostContext::read(json!({ "availableDisplayModes": ["inline", "fullscreen"] }).into());
    let session = Session::new(Setup { offers, limits, ..Setup::default() }, context);
    let mut play = Play { session, ..Play::default() };
    play.give(Input::Started);
    play
}

pub(super) fn play(script: &[u8]) {
    let mut play = started();
    for step in script.chunks_exact(2) {
        play.step(step[0], step[1]);
    }
    for _ in 0..1000 {
        let Some(due) = play.session.deadline() else { break };
        play.now = play.now.max(due);
        play.give(Input::Tick);
    }
    assert_eq!(play.session.deadline(), None, "a session that is left alone comes to rest");
    assert!(play.owed.is_empty(), "unanswered: {:?}", play.owed);
    assert!(play.asked.is_empty(), "unsettled: {:?}", play.asked);
}

impl Play {
    fn step(&mut self, action: u8, detail: u8) {
        let meta = json!({ "progressToken": 1, "key": SECRET });
        let text = json!([{ "type": "text", "text": "Hi", "_meta": meta }]);
        let mode = DisplayMode::ALL[usize::from(detail % 3)];
        let job = self.jobs.get(usize::from(detail) % self.jobs.len().max(1)).copied().unwrap_or(0);
        let (earlier, ticket) = (self.last_id.saturating_sub(u32::from(detail % 4)), self.last_id + 1);
        match action % 32 {
            0 | 1 => self.handshake(),
            2 => self.greet(),
            3 => self.tell("ui/notifications/initialized", json!({})),
            4 | 5 => {
                self.ask("tools/call", json!({ "name": "a", "arguments": { "key": SECRET }, "_meta": meta }))
            }
            6 => self.ask("ui/message", json!({ "content": text })),
            7 => self.ask("ui/update-model-context", json!({ "content": text, "_meta": meta })),
            8 => self.ask("ui/set-view-state", json!({ "state": { "key": SECRET } })),
            9 => self.ask("ui/request-display-mode", json!({ "mode": mode.name() })),
            10 => self.ask("ui/open-link", json!({ "url": format!("https://a:{SECRET}@b.example/") })),
            11 => self.ask(["ping", "tools/list", "nothing"][usize::from(detail % 3)], json!({})),
            12 => {
                self.owed.remove(&earlier);
                self.tell("notifications/cancelled", json!({ "requestId": earlier }));
            }
            13 => self
                .tell("ui/notifications/size-changed", json!({ "height": f64::from(detail).powi(2) / 9.0 })),
            14 | 15 => self.give(Input::Answer(job, Ok(json!({ "content": [], "_meta": meta }).into()))),
            16 => self.give(Input::Answer(job, Err(RpcError::refused("No")))),
            17 => self.give(Input::Progress(job, json!({ "progress": 1 }).into())),
            18 => self.give(Input::PartialArguments(Json::object())),
            19 => self.give(Input::Arguments(Json::object())),
            20 => self.give(Input::Result(json!({ "content": [], "_meta": meta }).into())),
            21 => self.give(Input::Cancel(Json::absent())),
            22 => {
                self.give(Input::Context(HostContext::read(json!({ "locale": detail.to_string() }).into())))
            }
            23 => self.give(Input::SetMode(mode)),
            24 => {
                self.last_id = ticket;
                self.asked.insert(ticket);
                self.give(Input::Ask(ticket, WidgetRequest::ListTools, Json::object()));
            }
            25 => {
                let ids = [json!("casement-teardown"), json!("casement-probe"), json!(earlier)];
                self.post(json!({ "id": ids[usize::from(detail % 3)], "result": { "tools": [] } }));
            }
            26 => self.give(Input::Heard(Heard::Reloaded)),
            27 => self.give(if detail < 128 { Input::Started } else { Input::Heard(Heard::Detached) }),
            28 => self.give(if detail < 128 { Input::Heard(Heard::SecondDocument) } else { Input::Rest }),
            29 if detail < 64 => self.give(Input::Close),
            _ => {
                self.now += f64::from(detail).powi(2);
                self.give(Input::Tick);
                assert!(
                    self.session.deadline().is_none_or(|due| due > self.now),
                    "a tick leaves nothing due"
                );
            }
        }
    }

    fn handshake(&mut self) {
        self.greet();
        self.give(Input::Answer(self.jobs.last().copied().unwrap_or(0), Ok(Json::null())));
        self.tell("ui/notifications/initialized", json!({}));
    }

    fn greet(&mut self) {
        let params =
            json!({ "appInfo": { "name": "a" }, "protocolVersion": "1", "appCapabilities": { "tools": {} } });
        (self.is_live, self.has_input) = (false, false);
        self.ask("ui/initialize", params);
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.owed.extend(self.has_document.then_some(self.last_id));
        self.post(json!({ "id": self.last_id, "method": method, "params": params }));
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.post(json!({ "method": method, "params": params }));
    }

    fn post(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.give(Input::Heard(Heard::Gesture));
        self.give(Input::Heard(Heard::Message { message: message.into(), by_window: false }));
    }

    fn change_document(&mut self, has_document: bool) {
        (self.has_document, self.is_live, self.has_input) = (has_document && !self.is_closed, false, false);
        self.owed.clear();
    }

    fn give(&mut self, input: Input) {
        if matches!(input, Input::Started | Input::Heard(Heard::Detached)) {
            self.change_document(matches!(input, Input::Started));
        }
        let effects = self.session.handle(self.now, input);
        self.is_live |= effects.contains(&Effect::Ready);
        effects.into_iter().for_each(|effect| self.check(effect));
    }

    fn check(&mut self, effect: Effect) {
        let may_outlast = matches!(
            effect,
            Effect::Serve { service: Service::SaveState(_), .. }
                | Effect::Status(_)
                | Effect::Settled(..)
                | Effect::Abort(_)
                | Effect::Diagnostic(_)
        );
        assert!(!self.is_closed || may_outlast, "after closing: {effect:?}");
        match effect {
            Effect::Send(message) => self.check_sent(&value(&message)),
            Effect::Serve { ticket, .. } => self.jobs.push(ticket),
            Effect::Settled(ticket, _) => assert!(self.asked.remove(&ticket)),
            Effect::Resize(height) => assert!(height <= 900),
            Effect::Mode(mode) => assert_ne!(mode, DisplayMode::Pip, "the host does not offer it"),
            Effect::Diagnostic(_) | Effect::ModelContext(_) => {
                assert!(!format!("{effect:?}").contains(SECRET))
            }
            Effect::Remount | Effect::Rested => self.change_document(false),
            Effect::Closed(_) => {
                self.is_closed = true;
                self.change_document(false);
            }
            _ => {}
        }
    }

    fn check_sent(&mut self, message: &Value) {
        assert!(self.has_document, "sent with no document: {message:?}");
        let Some(method) = message["method"].as_str() else {
            let id = message["id"].as_u64().unwrap() as u32;
            return assert!(self.owed.remove(&id), "an answer that was not owed: {message:?}");
        };
        assert!(self.is_live, "sent before initialized: {message:?}");
        match method {
            "ui/notifications/tool-input" => assert!(!std::mem::replace(&mut self.has_input, true)),
            "ui/notifications/tool-input-partial" => assert!(!self.has_input),
            "ui/notifications/tool-result" => assert!(self.has_input),
            _ => {}
        }
    }
}
