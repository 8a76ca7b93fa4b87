//! A link, a session and a host, joined as the browser layer joins them, around a small server.

mod model;
mod widgets;

use widgets::Mounted;

use crate::runtime::host::{
    self, Argument, Fault, Host, Id, Launch, Operation, Outcome, Place, Plan, PolicySource, Request,
    ServerOffers, Settings,
};
use crate::runtime::protocol::{Callback, Handle, Json, Listing, ServerRequest};
use crate::runtime::session::{self, Ticket};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub const SECRET: &str = "hunter2";
pub const HOST: &str = "https://chat.example";
pub const NONCE: &str = "nonce";
pub const PROOF: u32 = 77;
/// Windows are only compared, so numbers can stand for them.
pub const HOLDER: u32 = 1;
pub const INNER: u32 = 2;

pub fn handle(value: impl Into<Json>) -> Handle {
    value.into().into()
}

pub fn value(json: &Json) -> Value {
    json.value().cloned().unwrap_or_default()
}

/// The embedder's code. The rig never runs it, and only asks for its name.
pub fn hook(name: &'static str) -> Callback {
    Callback::new(move |_| Ok(handle(name)))
}

pub fn settings(mut options: Value, place: Place) -> Settings {
    options["hostInfo"] = json!({ "name": "Test", "version": "1" });
    options["server"] = json!({ "id": "files", "name": "Files" });
    options["client"] = json!({});
    let mut settings = Settings::read(&handle(options), place).unwrap();
    settings.handlers.audit = Some(hook("audit"));
    settings.handlers.message = Some(hook("message"));
    settings
}

pub fn in_page(options: Value) -> Settings {
    settings(options, Place::Page { origin: HOST.into() })
}

pub fn with_allow_call(mut settings: Settings) -> Settings {
    if let PolicySource::Fixed(policy) = &mut settings.policy {
        Rc::make_mut(policy).allow_call = Some(hook("allowCall"));
    }
    settings
}

pub fn with_consent(mut settings: Settings) -> Settings {
    let store = host::Store { get: hook("get"), set: hook("set"), delete: hook("delete") };
    settings.consent = Some(host::Consent {
        ask: hook("ask"),
        store: Some(store),
        calls: Default::default(),
        ceiling: None,
        features: Vec::new(),
    });
    settings
}

/// An operation for the embedder: its hook's name and the plain arguments.
pub fn consulted(operation: &Operation) -> Option<(String, Vec<Value>)> {
    let Operation::Embedder(callback, arguments) = operation else { return None };
    let plain = arguments.iter().filter_map(|argument| match argument {
        Argument::Value(given) => Some(value(&given.json())),
        Argument::WithSignal(given) | Argument::WithWidget(given) => Some(value(given)),
        Argument::Widget => None,
    });
    Some((callback.call(&[]).unwrap().json().text().unwrap(), plain.collect()))
}

pub fn requested(operation: &Operation) -> Option<&ServerRequest> {
    if let Operation::Client { permit, .. } = operation { Some(permit.request()) } else { None }
}

pub struct Rig {
    pub now: f64,
    pub host: Host,
    settings: Rc<Settings>,
    pub widgets: Vec<Mounted>,
    jobs: Vec<(usize, Ticket, Id)>,
    /// Those that are out. The rig answers none of them unasked.
    pub operations: Vec<(Id, Operation)>,
    pub outcomes: HashMap<Id, Result<Outcome, Fault>>,
    /// Everything that reached the client.
    pub requests: Vec<ServerRequest>,
    pub audits: Vec<Value>,
    pub problems: Vec<crate::Problem>,
    pub tools: Value,
    pub resources: Value,
    pub meta: Value,
    pub store: Value,
    /// For the widgets that are mounted from now on.
    pub is_held: bool,
    pub is_locked: bool,
    pub unlocked_writes: u32,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        let settings = Rc::new(settings);
        let reads = json!({ "readOnlyHint": true });
        let tools = json!([
            { "name": "show", "description": SECRET, "_meta": { "ui": { "resourceUri": "ui://w", "visibility": ["model"] } } },
            { "name": "read", "annotations": reads },
            { "name": "write" },
            { "name": "model-only", "annotations": reads, "_meta": { "ui": { "visibility": ["model"] } } },
        ]);
        let (widgets, jobs, operations, outcomes, requests, audits, problems) = Default::default();
        let (host, meta, store) = (Host::new(settings.clone()), json!({ "ui": {} }), Value::Null);
        Self {
            now: 0.0,
            host,
            settings,
            widgets,
            jobs,
            operations,
            outcomes,
            requests,
            audits,
            problems,
            tools,
            resources: json!([{ "uri": "ui://w" }, { "uri": format!("file:///{SECRET}") }]),
            meta,
            store,
            is_held: false,
            is_locked: false,
            unlocked_writes: 0,
        }
    }

    pub fn start(&mut self, request: Request) -> Id {
        let job = self.host.ids().next();
        self.give_host(host::Input::Start(job, request));
        job
    }

    pub fn give_host(&mut self, input: host::Input) {
        for effect in self.host.handle(self.now, input) {
            let owner = |job| {
                self.jobs
                    .iter()
                    .find(|(.., known)| *known == job)
                    .map(|(widget, ticket, _)| (*widget, *ticket))
            };
            match effect {
                host::Effect::Run { id, operation, .. } => {
                    self.requests.extend(requested(&operation).cloned());
                    self.operations.push((id, operation));
                }
                host::Effect::Abort(id) => self.operations.retain(|(known, _)| *known != id),
                host::Effect::Unlock(_) => self.is_locked = false,
                host::Effect::Progress(job, step) => {
                    if let Some((widget, ticket)) = owner(job) {
                        self.give(widget, session::Input::Progress(ticket, step));
                    }
                }
                host::Effect::Hold(job, is_held) => {
                    if let Some((widget, ticket)) = owner(job) {
                        self.give(widget, session::Input::Hold(ticket, is_held));
                    }
                }
                host::Effect::Diagnostic(_, fault) => self.problems.push(fault.problem.clone()),
                host::Effect::Audit(record) => self.audits.push(value(&record)),
                host::Effect::Done(job, outcome) => match owner(job) {
                    Some((widget, ticket)) => {
                        self.give(widget, session::Input::Answer(ticket, Outcome::for_session(outcome)))
                    }
                    None => assert!(self.outcomes.insert(job, outcome).is_none(), "a job ends once"),
                },
            }
        }
    }

    pub fn answer(&mut self, id: Id, answer: Result<Json, Json>) {
        self.operations.retain(|(known, _)| *known != id);
        self.give_host(host::Input::Answer(id, answer.map(handle).map_err(handle)));
    }

    /// What a working server, store and page would answer. `None` for a question to the user.
    pub fn usual_answer(&mut self, index: usize) -> Option<Value> {
        let operation = &self.operations[index].1;
        Some(match (operation, requested(operation), consulted(operation)) {
            (.., Some((name, arguments))) => match name.as_str() {
                "ask" | "elicit" | "vault" => return None,
                "get" => self.store.clone(),
                "set" | "delete" => {
                    self.unlocked_writes += u32::from(!self.is_locked);
                    std::mem::replace(&mut self.store, arguments.get(1).cloned().unwrap_or_default())
                }
                _ => json!(true),
            },
            (_, Some(ServerRequest::List { listing: Listing::Tools, .. }), _) => {
                json!({ "tools": self.tools })
            }
            (_, Some(ServerRequest::List { .. }), _) => {
                json!({ "resources": self.resources })
            }
            (_, Some(ServerRequest::Read { uri, .. }), _) => {
                json!({ "contents": [{ "uri": uri.split('?').next(), "mimeType": "text/html;profile=mcp-app", "text": "\u{feff}<p>", "_meta": self.meta }] })
            }
            (_, Some(ServerRequest::Call(_)), _) => json!({ "content": [], "_meta": { "key": SECRET } }),
            (Operation::Digest(text), ..) => {
                let mut hasher = DefaultHasher::new();
                text.whole_text().hash(&mut hasher);
                json!(format!("{:016x}", hasher.finish()).repeat(4))
            }
            (Operation::Lock(_), ..) => {
                self.is_locked = true;
                json!(true)
            }
            (Operation::Confirm { .. }, ..) => return None,
            _ => json!(true),
        })
    }

    /// Answers as usual until only questions to the user are out.
    pub fn settle(&mut self) {
        while let Some((index, answer)) =
            (0..self.operations.len()).find_map(|index| Some((index, self.usual_answer(index)?)))
        {
            self.answer(self.operations[index].0, Ok(answer.into()));
        }
    }

    pub fn plan(&mut self) -> Id {
        let launch = Launch {
            widget_id: format!("widget-{}", self.host.ids().next()),
            tool_name: Some("show".into()),
            is_held: self.is_held,
            salt: "salt".into(),
            server_offers: ServerOffers { tools: true, resources: true, prompts: false },
            ..Launch::default()
        };
        let job = self.start(Request::Plan(Box::new(launch)));
        self.settle();
        job
    }

    pub fn planned(&mut self, job: Id) -> Plan {
        match self.outcomes.remove(&job) {
            Some(Ok(Outcome::Plan(plan))) => *plan,
            other => panic!("no plan: {:?}", other.map(Result::err)),
        }
    }

    /// The names of the tools that the client was asked to call.
    pub fn calls(&self) -> Vec<&str> {
        self.requests
            .iter()
            .filter_map(
                |request| {
                    if let ServerRequest::Call(call) = request { Some(call.name.as_str()) } else { None }
                },
            )
            .collect()
    }

    pub fn assert_no_secret_is_reported(&self) {
        let reported = format!("{:?} {:?} {}", self.audits, self.problems, self.store);
        assert!(!reported.contains(SECRET), "{reported}");
    }
}
