//! A link, a session and a host, joined as the browser layer joins them, around a small server.

use crate::inner::host::{
    self, Argument, Errand, Fault, Host, Id, Launch, Outcome, Place, Plan, PolicySource, Request,
    ServerOffers, Settings,
};
use crate::inner::link::{self, Event, Link, Posted, Windows};
use crate::inner::policy::Path;
use crate::inner::protocol::context::{HostContext, Theme};
use crate::inner::protocol::{Answer, Callback, Listing, Payload, ServerRequest};
use crate::inner::session::{self, Session, Ticket};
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

pub fn value(payload: &Payload) -> Value {
    payload.value().cloned().unwrap_or_default()
}

/// The embedder's code. The rig never runs it, and only asks for its name.
pub fn hook(name: &'static str) -> Callback {
    Callback::new(move |_| Ok(name.into()))
}

pub fn settings(mut options: Value, place: Place) -> Settings {
    options["hostInfo"] = json!({ "name": "Test", "version": "1" });
    options["server"] = json!({ "id": "files", "name": "Files" });
    options["client"] = json!({});
    let mut settings = Settings::read(&options.into(), place).unwrap();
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
    });
    settings
}

/// An errand for the embedder: its hook's name and the plain arguments.
pub fn consulted(errand: &Errand) -> Option<(String, Vec<Value>)> {
    let Errand::Embedder(callback, arguments) = errand else { return None };
    let plain = arguments.iter().filter_map(|argument| match argument {
        Argument::Value(given) | Argument::WithSignal(given) => Some(value(given)),
        Argument::Widget => None,
    });
    Some((callback.call(&[]).unwrap().text().unwrap(), plain.collect()))
}

pub struct Mounted {
    pub plan: Plan,
    pub link: Link,
    pub session: Session,
    pub has_moved: bool,
    pub is_closed: bool,
    /// Counts frames.
    pub frames: u32,
    pub ports_opened: u32,
    /// What went to the widget, and what to its proxy.
    pub sent: Vec<Value>,
    pub posted: Vec<Value>,
    pub effects: Vec<session::Effect>,
}

pub struct Rig {
    pub now: f64,
    pub host: Host,
    settings: Rc<Settings>,
    pub widgets: Vec<Mounted>,
    jobs: Vec<(usize, Ticket, Id)>,
    /// Those that are out. The rig answers none of them unasked.
    pub errands: Vec<(Id, Errand)>,
    pub outcomes: HashMap<Id, Result<Outcome, Fault>>,
    /// Everything that reached the client.
    pub requests: Vec<ServerRequest>,
    pub audits: Vec<Value>,
    pub problems: Vec<crate::Problem>,
    pub tools: Value,
    pub meta: Value,
    pub store: Value,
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
        let (widgets, jobs, errands, outcomes, requests, audits, problems) = Default::default();
        let (host, meta, store) = (Host::new(settings.clone()), json!({ "ui": {} }), Value::Null);
        Self {
            now: 0.0,
            host,
            settings,
            widgets,
            jobs,
            errands,
            outcomes,
            requests,
            audits,
            problems,
            tools,
            meta,
            store,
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
                host::Effect::Run { id, errand, .. } => {
                    if let Errand::Client(request, _) = &errand {
                        self.requests.push(request.clone());
                    }
                    self.errands.push((id, errand));
                }
                host::Effect::Abort(id) => self.errands.retain(|(known, _)| *known != id),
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

    pub fn answer(&mut self, id: Id, answer: Answer) {
        self.errands.retain(|(known, _)| *known != id);
        self.give_host(host::Input::Answer(id, answer));
    }

    /// What a working server, store and page would answer. `None` for a question to the user.
    pub fn usual_answer(&mut self, index: usize) -> Option<Value> {
        let errand = &self.errands[index].1;
        Some(match (errand, consulted(errand)) {
            (_, Some((name, arguments))) => match name.as_str() {
                "ask" => return None,
                "get" => self.store.clone(),
                "set" | "delete" => {
                    std::mem::replace(&mut self.store, arguments.get(1).cloned().unwrap_or_default())
                }
                _ => json!(true),
            },
            (Errand::Client(ServerRequest::List { listing: Listing::Tools, .. }, _), _) => {
                json!({ "tools": self.tools })
            }
            (Errand::Client(ServerRequest::List { .. }, _), _) => {
                json!({ "resources": [{ "uri": "ui://w" }, { "uri": format!("file:///{SECRET}") }] })
            }
            (Errand::Client(ServerRequest::Read { uri, .. }, _), _) => {
                json!({ "contents": [{ "uri": uri, "mimeType": "text/html;profile=mcp-app", "text": "\u{feff}<p>", "_meta": self.meta }] })
            }
            (Errand::Client(..), _) => json!({ "content": [], "_meta": { "key": SECRET } }),
            (Errand::Digest(text), _) => {
                let mut hasher = DefaultHasher::new();
                text.whole_text().hash(&mut hasher);
                json!(format!("{:016x}", hasher.finish()).repeat(4))
            }
            _ => json!(true),
        })
    }

    /// Answers as usual until only questions to the user are out.
    pub fn settle(&mut self) {
        while let Some((index, answer)) =
            (0..self.errands.len()).find_map(|index| Some((index, self.usual_answer(index)?)))
        {
            self.answer(self.errands[index].0, Ok(answer.into()));
        }
    }

    pub fn plan(&mut self) -> Id {
        let launch = Launch {
            widget_id: format!("widget-{}", self.host.ids().next()),
            tool_name: Some("show".into()),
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

    /// A widget whose frame is made and has said nothing yet.
    pub fn mount(&mut self) -> usize {
        let job = self.plan();
        let plan = self.planned(job);
        let context = HostContext::read(json!({ "availableDisplayModes": ["fullscreen"] }).into());
        let (session, link) = (Session::new(plan.setup.clone(), context), self.link(&plan));
        let (sent, posted, effects) = Default::default();
        self.widgets.push(Mounted {
            plan,
            link,
            session,
            has_moved: false,
            is_closed: false,
            frames: 1,
            ports_opened: 0,
            sent,
            posted,
            effects,
        });
        self.give(self.widgets.len() - 1, session::Input::Started);
        self.widgets.len() - 1
    }

    fn link(&self, plan: &Plan) -> Link {
        Link::new(
            plan.containment.clone(),
            plan.document.clone(),
            self.settings.limits.clone(),
            NONCE.into(),
            Theme::Light,
        )
    }

    fn restart(&mut self, index: usize) {
        let link = self.link(&self.widgets[index].plan);
        let widget = &mut self.widgets[index];
        (widget.link, widget.has_moved, widget.frames) = (link, false, widget.frames + 1);
        self.give(index, session::Input::Started);
    }

    pub fn happen(&mut self, index: usize, event: Event) {
        let widget = &mut self.widgets[index];
        let windows = Windows { holder: HOLDER.into(), inner: INNER.into(), has_moved: widget.has_moved };
        for effect in
            if widget.is_closed { Vec::new() } else { widget.link.handle(event, &|| windows.clone()) }
        {
            match effect {
                link::Effect::Heard(heard) => self.give(index, session::Input::Heard(heard)),
                link::Effect::OpenPort(_) => self.widgets[index].ports_opened += 1,
                link::Effect::Post { message, .. } => self.widgets[index].posted.push(value(&message)),
                link::Effect::Restart => self.restart(index),
                link::Effect::RestartWith(containment) => {
                    self.widgets[index].plan.containment = containment.into();
                    self.restart(index);
                }
                link::Effect::ClosePort | link::Effect::Wrap { .. } => {}
            }
        }
    }

    pub fn give(&mut self, index: usize, input: session::Input) {
        for effect in self.widgets[index].session.handle(self.now, input) {
            let widget = &mut self.widgets[index];
            let guest = widget.plan.guest.clone();
            match effect {
                session::Effect::Send(message) => {
                    widget.sent.extend(widget.link.channel().map(|_| value(&message)))
                }
                session::Effect::Serve { ticket, service, user_acted } => {
                    let job = self.host.ids().next();
                    self.jobs.push((index, ticket, job));
                    self.give_host(host::Input::Start(job, Request::Serve { guest, service, user_acted }));
                }
                session::Effect::Abort(ticket) => {
                    let found = self.jobs.iter().position(|job| (job.0, job.1) == (index, ticket));
                    if let Some((.., job)) = found.map(|place| self.jobs.remove(place)) {
                        self.give_host(host::Input::Cancel(job));
                    }
                }
                session::Effect::Refused(action, rule) => {
                    self.give_host(host::Input::Refused(guest, action, rule))
                }
                session::Effect::Diagnostic(problem) => self.problems.push(problem),
                session::Effect::Remount => self.restart(index),
                other => {
                    widget.is_closed |= matches!(other, session::Effect::Closed(_));
                    widget.effects.push(other);
                }
            }
        }
    }

    pub fn pass(&mut self, milliseconds: f64) {
        self.now += milliseconds;
        self.give_host(host::Input::Tick);
        (0..self.widgets.len()).for_each(|index| self.give(index, session::Input::Tick));
    }

    pub fn post(&mut self, index: usize, source: u32, origin: &str, data: Value) {
        let posted = Posted {
            source: source.into(),
            origin: origin.into(),
            data: data.into(),
            port: "port".into(),
            user_acted: false,
        };
        self.happen(index, Event::Posted(posted));
    }

    /// The origins of the holder and of the widget.
    pub fn origins(&self, index: usize) -> (String, String) {
        let path = &self.widgets[index].plan.containment.path;
        let holder = path.origin().unwrap_or("null");
        (holder.into(), if matches!(path, Path::Site { .. }) { holder } else { "null" }.into())
    }

    /// Sends a message over the port, as the guard would.
    pub fn say(&mut self, index: usize, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.happen(index, Event::Port(message.to_string().into()));
    }

    /// A widget that has offered its port and completed its handshake.
    pub fn live(&mut self) -> usize {
        let index = self.mount();
        self.post(
            index,
            INNER,
            &self.origins(index).1,
            json!({ "casement": "port", "nonce": NONCE, "proof": PROOF }),
        );
        self.say(index, json!({ "id": "hello", "method": "ui/initialize", "params": { "appInfo": { "name": "a" }, "protocolVersion": "1" } }));
        self.say(index, json!({ "method": "ui/notifications/initialized" }));
        assert!(self.widgets[index].effects.contains(&session::Effect::Ready));
        self.widgets[index].sent.clear();
        index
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
