//! Plays the whole way from bytes, as frames, an embedder and a server that all do as they like.
//!
//! It keeps its own account of who may speak and of what was allowed, and holds the runtime to it:
//! nothing from another source, origin or document is served; nothing reaches the client without a
//! verdict that allows it; and each request that can be answered is answered exactly once.

use super::rig::*;
use crate::runtime::link::Event;
use crate::runtime::protocol::{Json, ServerRequest};
use crate::runtime::session::Input;
use serde_json::{Value, json};
use std::collections::HashSet;

const TOOLS: [&str; 4] = ["read", "write", "model-only", "unlisted"];
const STRANGER: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Waiting,
    Port,
    Window,
    Gone,
}

struct Play {
    rig: Rig,
    is_page: bool,
    has_proxy: bool,
    proxy_has_spoken: bool,
    channel: Channel,
    frames: u32,
    ports: u32,
    last_id: u64,
    /// Requests by their ids: those from the bound document, and of these the ones that are still
    /// owed an answer, that `allowCall` has passed, and that the user has agreed to.
    genuine: HashSet<u64>,
    owed: HashSet<u64>,
    passed: HashSet<u64>,
    agreed: HashSet<u64>,
    has_always: bool,
}

pub fn way(script: &[u8]) {
    let Some((path, steps)) = script.split_first() else { return };
    let mut play = Play::new(*path);
    for step in steps.chunks_exact(2) {
        play.step(step[0], step[1]);
        play.check();
    }
    // A question waits for as long as the user does, and everything else has a deadline.
    for _ in 0..3 {
        while let Some(index) = play
            .rig
            .operations
            .iter()
            .position(|(_, operation)| consulted(operation).is_some_and(|(name, _)| name == "ask"))
        {
            play.answer(index, 2);
        }
        play.rig.pass(700_000.0);
        play.check();
    }
    assert!(play.owed.is_empty(), "unanswered: {:?}", play.owed);
    assert!(play.rig.operations.is_empty(), "left running: {:?}", play.rig.operations);
    play.rig.assert_no_secret_is_reported();
}

/// Any text on a live widget's port. If it is a request with an id, it gets exactly one answer.
pub fn message(text: &str) {
    let mut rig = Rig::new(in_page(json!({ "downloads": true })));
    let widget = rig.live();
    rig.happen(widget, Event::Port(text.into()));
    rig.settle();
    while let Some((prompt, _)) = rig.operations.first() {
        rig.answer(*prompt, Ok(false.into()));
    }
    let sent = serde_json::from_str::<Value>(text).unwrap_or_default();
    let id = &sent["id"];
    let can_be_answered = id.is_number() || id.as_str().is_some_and(|id| id.encode_utf16().count() <= 256);
    let answers: Vec<_> =
        rig.widgets[widget].sent.iter().filter(|sent| sent.get("method").is_none()).collect();
    if can_be_answered && sent.get("method").is_some() {
        assert!(matches!(answers[..], [answer] if answer["id"] == *id), "{answers:?} for {text}");
    }
    assert!(answers.len() <= 1, "{answers:?} for {text}");
    assert!(rig.calls().iter().all(|name| ["read", "write"].contains(name)));
}

impl Play {
    fn new(path: u8) -> Self {
        let mut options = json!({ "limits": { "callsInFlight": 6, "messageBytes": 2000, "messageDepth": 8, "remounts": 20 } });
        match path % 4 {
            1 => options["sandboxUrl"] = json!("https://box.example/"),
            2 => options["sandboxUrl"] = json!("https://*.box.example/"),
            3 => options["policy"] = json!({ "pageOrigins": ["https://page.example"] }),
            _ => {}
        }
        let (is_page, has_proxy) = (path % 4 == 3, matches!(path % 4, 1 | 2));
        let mut rig = Rig::new(with_consent(with_allow_call(in_page(options))));
        if is_page {
            rig.meta["scope3/widget-page"] = json!({ "url": "https://page.example/" });
        }
        rig.mount();
        rig.requests.clear();
        let (genuine, owed, passed, agreed) = Default::default();
        let channel = Channel::Gone;
        let mut play = Self {
            rig,
            is_page,
            has_proxy,
            proxy_has_spoken: false,
            channel,
            frames: 0,
            ports: 0,
            last_id: 0,
            genuine,
            owed,
            passed,
            agreed,
            has_always: false,
        };
        play.check();
        play
    }

    fn step(&mut self, action: u8, detail: u8) {
        let (holder_origin, widget_origin) = self.rig.origins(0);
        // Who posts to the window, and from where.
        let source = [HOLDER, INNER, STRANGER][usize::from(detail % 3)];
        let origin = [&holder_origin, &widget_origin, "https://evil.example"][usize::from(detail / 3 % 3)];
        match action % 32 {
            0 | 1 => self.offer(INNER, &widget_origin, NONCE, self.channel == Channel::Waiting),
            2 => self.offer(source, origin, if detail < 128 { NONCE } else { "guess" }, true),
            3 => self.proxy_ready(source, origin, detail < 128),
            4..=11 if self.channel == Channel::Window => self.by_window(HOLDER, &holder_origin, detail),
            4..=11 => {
                let request = self.request(detail, self.channel == Channel::Port);
                self.rig.say(0, request);
            }
            12 | 13 => self.by_window(source, origin, detail / 9),
            14..=24 if !self.rig.operations.is_empty() => {
                self.answer(usize::from(action) % self.rig.operations.len(), detail)
            }
            25 if self.channel == Channel::Port => {
                let id = self.last_id.saturating_sub((detail % 4).into());
                self.owed.remove(&id);
                self.rig
                    .say(0, json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
            }
            26 if self.channel == Channel::Port => {
                self.rig.widgets[0].has_moved = detail < 128;
                self.lose_document();
                self.rig.happen(0, Event::Port(0.into()));
            }
            27 => self.rig.happen(0, Event::Loaded),
            28 => self.rig.tools_changed(),
            29 if detail < 32 => self.rig.give(0, Input::Close),
            30 => self.rig.pass(f64::from(detail).powi(2)),
            _ => {}
        }
    }

    fn lose_document(&mut self) {
        self.channel = Channel::Gone;
        self.owed.clear();
    }

    /// Whether this is the holder, speaking from its own origin. A page that has left is lost.
    fn is_holder(&mut self, source: u32, origin: &str) -> bool {
        let is_at_home = origin == self.rig.origins(0).0;
        if self.is_page && source == HOLDER && !is_at_home {
            self.lose_document();
        }
        source == HOLDER && is_at_home
    }

    fn offer(&mut self, source: u32, origin: &str, nonce: &str, is_made: bool) {
        if !is_made {
            return;
        }
        self.is_holder(source, origin);
        match self.channel {
            _ if self.is_page || source != INNER || origin != self.rig.origins(0).1 => {}
            Channel::Waiting if nonce == NONCE => {
                (self.channel, self.ports) = (Channel::Port, self.ports + 1)
            }
            Channel::Waiting => {}
            _ => self.lose_document(),
        }
        self.rig.post(0, source, origin, json!({ "casement": "port", "nonce": nonce }));
    }

    fn proxy_ready(&mut self, source: u32, origin: &str, is_ours: bool) {
        let handed_over = self.rig.widgets[0].posted.len();
        let is_proxy = self.is_holder(source, origin) && self.has_proxy && self.channel != Channel::Gone;
        let is_first = is_proxy && !std::mem::replace(&mut self.proxy_has_spoken, true);
        if is_proxy && !is_first {
            self.lose_document();
        } else if is_first && !is_ours {
            self.channel = Channel::Window;
        }
        let params = if is_ours { json!({ "casement": 1 }) } else { json!({}) };
        self.rig.post(
            0,
            source,
            origin,
            json!({ "jsonrpc": "2.0", "method": "ui/notifications/sandbox-proxy-ready", "params": params }),
        );
        assert!(is_first || self.rig.widgets[0].posted.len() == handed_over, "the HTML went to a stranger");
    }

    fn by_window(&mut self, source: u32, origin: &str, detail: u8) {
        let is_genuine = self.is_holder(source, origin) && self.channel == Channel::Window;
        let request = self.request(detail, is_genuine);
        self.rig.post(0, source, origin, request);
    }

    /// Each request carries its id in its parameters too, which is how the client's operation shows it.
    fn request(&mut self, kind: u8, is_genuine: bool) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        let call = |name: &str, more: Value| {
            ("tools/call", json!({ "name": name, "arguments": { "id": id, "key": SECRET, "more": more } }))
        };
        let (method, params) = match kind % 12 {
            0..=3 => call(TOOLS[usize::from(kind % 12)], Value::Null),
            4 | 5 => call(TOOLS[usize::from(kind % 2)], Value::Null),
            6 => call("read", json!("x".repeat(2000))),
            7 => call("read", json!([[[[[[[[[]]]]]]]]])),
            8 => ("resources/read", json!({ "uri": format!("ui://a?{SECRET}"), "_meta": { "id": id } })),
            9 => ("resources/read", json!({ "uri": format!("file:///{SECRET}"), "_meta": { "id": id } })),
            10 => ("ui/message", json!({ "content": [{ "type": "text", "text": SECRET }] })),
            _ => ("resources/list", json!({})),
        };
        if is_genuine && !self.rig.widgets[0].is_closed {
            self.genuine.insert(id);
            self.owed.insert(id);
        }
        json!({ "id": id, "jsonrpc": "2.0", "method": method, "params": params })
    }

    fn answer(&mut self, index: usize, detail: u8) {
        let (id, operation) = &self.rig.operations[index];
        let (id, consulted) = (*id, consulted(operation));
        let answer = match consulted {
            _ if detail >= 240 => {
                return self.rig.answer(id, Err(json!({ "name": "Error", "message": SECRET }).into()));
            }
            Some((name, arguments)) if name == "allowCall" => {
                let answer =
                    [json!(true), json!(true), json!(false), Value::Null][usize::from(detail % 4)].clone();
                self.passed.extend(arguments[0]["arguments"]["id"].as_u64().filter(|_| answer == true));
                answer
            }
            Some((name, arguments)) if name == "ask" => {
                let answer = ["once", "always", "deny", "yes"][usize::from(detail % 4)];
                self.agreed.extend(arguments[0]["arguments"]["id"].as_u64().filter(|_| detail % 4 < 2));
                self.has_always |= answer == "always" && arguments[0]["tool"]["name"] == "write";
                json!(answer)
            }
            Some((name, _)) if name == "get" && detail >= 200 => json!("{\"allowed\":[\"write\"]}"),
            _ => self.rig.usual_answer(index).unwrap(),
        };
        self.rig.answer(id, Ok(Json::from(answer)));
    }

    fn check(&mut self) {
        for request in std::mem::take(&mut self.rig.requests) {
            self.check_request(&request);
        }
        let widget = &mut self.rig.widgets[0];
        assert_eq!(
            widget.ports_opened, self.ports,
            "a port was taken from the wrong sender, or refused from the right one"
        );
        for sent in widget.sent.drain(..).filter(|sent| sent.get("method").is_none()) {
            assert!(self.owed.remove(&sent["id"].as_u64().unwrap()), "an answer that was not owed: {sent}");
            assert!(
                !sent["result"]["resources"].to_string().contains(SECRET),
                "a list shows only what may be read"
            );
        }
        if widget.is_closed {
            self.lose_document();
        } else if widget.frames != self.frames {
            (self.frames, self.proxy_has_spoken) = (widget.frames, false);
            self.channel = if self.is_page { Channel::Window } else { Channel::Waiting };
            self.owed.clear();
        }
    }

    fn check_request(&self, request: &ServerRequest) {
        let params = value(&request.params());
        let Some(id) = params["arguments"]["id"].as_u64().or(params["_meta"]["id"].as_u64()) else { return };
        assert!(self.genuine.contains(&id), "served for another source, origin or document: {params}");
        assert!(params["arguments"]["more"].is_null(), "served though too large or too deep");
        match request {
            ServerRequest::Call(call) => {
                assert!(self.passed.contains(&id), "called without allowCall: {params}");
                let is_agreed = self.agreed.contains(&id) || self.has_always;
                assert!(
                    call.name == "read" || (call.name == "write" && is_agreed),
                    "called without a verdict: {params}"
                );
            }
            ServerRequest::Read { uri, .. } => {
                assert!(uri.starts_with("ui://"), "read without a verdict: {uri}")
            }
            ServerRequest::List { .. } => {}
        }
    }
}
