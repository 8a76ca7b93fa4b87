//! A link, a session and a host, joined as the browser layer joins them, around a small server.

mod model;
mod outside;
mod widgets;

pub use outside::Operation;
use outside::{Fake, News, Waiter};
use widgets::Mounted;

use crate::runtime::host::{
    self, CallOptions, Fault, Host, Initiator, Job, Launch, Offer, Outside, PermittedCall, Plan,
    PolicySource, ServerOffers, Settings, ToolList, read_call,
};
use crate::runtime::protocol::{Callback, Change, Handle, Json, Listing, ServerRequest};
use crate::runtime::session;
use futures::channel::oneshot::{self, Receiver};
use futures::executor::LocalPool;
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

/// With no `origin`, those of a server.
pub fn settings(mut options: Value, origin: Option<&str>) -> Settings {
    options["hostInfo"] = json!({ "name": "Test", "version": "1" });
    options["server"] = json!({ "id": "files", "name": "Files" });
    options["client"] = json!({});
    let mut settings = match origin {
        Some(origin) => Settings::for_page(&handle(options), origin.into()).unwrap(),
        None => Settings::for_server(&handle(options)).unwrap(),
    };
    settings.handlers.audit = Some(hook("audit"));
    settings.handlers.message = Some(hook("message"));
    settings
}

pub fn in_page(options: Value) -> Settings {
    settings(options, Some(HOST))
}

pub fn on_server(options: Value) -> Settings {
    settings(options, None)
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
    Some((callback.call(&[]).unwrap().json().text().unwrap(), arguments.iter().map(value).collect()))
}

pub fn requested(operation: &Operation) -> Option<&ServerRequest> {
    if let Operation::Client(permit) = operation { Some(permit.request()) } else { None }
}

/// Names an operation.
pub type Id = u32;

pub struct Started<T>(Receiver<Result<T, Fault>>);

impl<T> Started<T> {
    pub fn outcome(mut self) -> Result<T, Fault> {
        self.0.try_recv().unwrap().expect("the job has ended")
    }
}

pub struct Rig {
    pub now: f64,
    pub host: Rc<Host>,
    settings: Rc<Settings>,
    tasks: LocalPool,
    outside: Rc<Fake>,
    pub widgets: Vec<Mounted>,
    /// Those that are out. The rig answers none of them unasked.
    pub operations: Vec<(Id, Operation)>,
    waiters: HashMap<Id, Waiter>,
    last_id: Id,
    pub carried_out: Vec<Offer>,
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
        let (widgets, operations, waiters, carried_out, requests, audits, problems) = Default::default();
        let tasks = LocalPool::new();
        let outside = Fake::new(tasks.spawner());
        Self {
            now: 0.0,
            host: Host::new(settings.clone(), outside.clone()),
            settings,
            tasks,
            outside,
            widgets,
            operations,
            waiters,
            last_id: 0,
            carried_out,
            requests,
            audits,
            problems,
            tools,
            resources: json!([{ "uri": "ui://w" }, { "uri": format!("file:///{SECRET}") }]),
            meta: json!({ "ui": {} }),
            store: Value::Null,
            is_held: false,
            is_locked: false,
            unlocked_writes: 0,
        }
    }

    fn next_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn start<T: 'static>(
        &mut self,
        work: impl AsyncFnOnce(Job) -> Result<T, Fault> + 'static,
    ) -> Started<T> {
        let (job, (ending, ended)) = (self.host.job(), oneshot::channel());
        self.outside.spawn(Box::pin(async move { drop(ending.send(work(job).await)) }));
        self.run();
        Started(ended)
    }

    pub fn list(&mut self, list: ToolList) -> Started<Value> {
        self.start(async move |job| Ok(value(&job.list_tools(list).await?)))
    }

    pub fn route(&mut self, body: impl ToString) -> Started<Value> {
        let text = Json::from(body.to_string());
        self.start(async move |job| Ok(value(&job.route(&text).await?)))
    }

    pub fn judge_for_model(&mut self, call: Value) -> Result<PermittedCall, Fault> {
        let judged = self.start(async move |job| job.judge(Initiator::Model, read_call(&call.into())?).await);
        self.settle();
        judged.outcome()
    }

    pub fn tools_changed(&mut self) {
        self.host.changed(Change::Tools, None);
        self.run();
    }

    /// Goes on until every job waits.
    pub fn run(&mut self) {
        self.outside.set_time(self.now);
        self.tasks.run_until_stalled();
        while let Some(news) = self.outside.next_news() {
            match news {
                News::Asked(operation, waiter) => {
                    let id = self.next_id();
                    self.requests.extend(requested(&operation).cloned());
                    self.operations.push((id, operation));
                    self.waiters.insert(id, waiter);
                }
                News::Released => self.is_locked = false,
                News::Reported(fault) => self.problems.push(fault.problem.clone()),
                News::Audited(record) => self.audits.push(value(&record)),
                News::CarriedOut(offer) => self.carried_out.push(offer),
                News::ForSession(widget, input) => self.give(widget, input),
            }
        }
        self.waiters.retain(|_, waiter| !waiter.answer.is_canceled());
        self.operations.retain(|(id, _)| self.waiters.contains_key(id));
    }

    /// An answer that nobody waits for any more is lost.
    pub fn answer(&mut self, id: Id, answer: Result<Json, Json>) {
        if let Some(waiter) = self.waiters.remove(&id) {
            waiter.answer.send(answer.map(handle).map_err(handle)).unwrap();
        }
        self.run();
    }

    pub fn progress(&mut self, id: Id, step: Value) {
        self.waiters[&id].on_progress.as_ref().expect("progress was asked for")(step.into());
        self.run();
    }

    /// What a working server, store and page would answer. `None` for a question to the user.
    pub fn usual_answer(&mut self, index: usize) -> Option<Value> {
        let operation = &self.operations[index].1;
        Some(match (operation, requested(operation), consulted(operation)) {
            (.., Some((name, arguments))) => match name.as_str() {
                "ask" | "elicit" | "record" | "needsApproval" => return None,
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
            (Operation::Lock, ..) => {
                self.is_locked = true;
                json!(true)
            }
            (Operation::Confirm, ..) => return None,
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

    pub fn plan(&mut self) -> Started<Plan> {
        let launch = Launch {
            widget_id: format!("widget-{}", self.next_id()),
            options: CallOptions {
                tool: Some("show".into()),
                is_held: self.is_held,
                ..CallOptions::default()
            },
            salt: "salt".into(),
            server_offers: ServerOffers { tools: true, resources: true, prompts: false },
            ..Launch::default()
        };
        let job = self.start(async move |job| job.plan(&launch).await);
        self.settle();
        job
    }

    pub fn planned(&self, job: Started<Plan>) -> Plan {
        job.outcome().unwrap()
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
