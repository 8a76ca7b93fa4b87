//! The rig's widgets: a link and a session each.

use super::outside::Request;
use super::*;
use crate::runtime::link::{self, Event, Link, Posted, Windows};
use crate::runtime::policy::Path;
use crate::runtime::protocol::context::{HostContext, Theme};
use crate::runtime::session::{Session, Ticket};
use futures::FutureExt;
use futures::future::{AbortHandle, abortable};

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
    serving: HashMap<Ticket, AbortHandle>,
}

impl Rig {
    /// A widget whose frame is made and has said nothing yet.
    pub fn mount(&mut self) -> usize {
        let job = self.plan();
        let plan = self.planned(job);
        let context = HostContext::read(json!({ "availableDisplayModes": ["fullscreen", "pip"] }).into());
        let (session, link) = (Session::new(plan.setup.clone(), context), self.link(&plan));
        let (sent, posted, effects, serving) = Default::default();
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
            serving,
        });
        self.give(self.widgets.len() - 1, session::Input::Started);
        self.widgets.len() - 1
    }

    fn link(&self, plan: &Plan) -> Link {
        Link::new(
            plan.setup.containment.clone(),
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
        let windows = Windows { holder: handle(HOLDER), inner: handle(INNER), has_moved: widget.has_moved };
        for effect in
            if widget.is_closed { Vec::new() } else { widget.link.handle(event, &|| windows.clone()) }
        {
            match effect {
                link::Effect::Heard(heard) => self.give(index, session::Input::Heard(heard)),
                link::Effect::OpenPort(_) => self.widgets[index].ports_opened += 1,
                link::Effect::Post { message, .. } => self.widgets[index].posted.push(value(&message)),
                link::Effect::Restart(None) => self.restart(index),
                link::Effect::Restart(Some(containment)) => {
                    self.widgets[index].plan.setup.containment = containment.into();
                    self.restart(index);
                }
                link::Effect::ClosePort | link::Effect::Wrap { .. } => {}
            }
        }
    }

    pub fn give(&mut self, index: usize, input: session::Input) {
        for effect in self.widgets[index].session.handle(self.now, input) {
            let widget = &mut self.widgets[index];
            let profile = widget.plan.profile.clone();
            match effect {
                session::Effect::Send(message) => {
                    widget.sent.extend(widget.link.channel().map(|_| value(&message)))
                }
                session::Effect::Serve { ticket, service, user_acted } => {
                    let outside = self.outside.clone();
                    let job = self.host.job_for(Rc::new(Request {
                        outside: outside.clone(),
                        widget: index,
                        ticket,
                    }));
                    let (serving, abort) = abortable(async move {
                        let served = job.serve(&profile, service, user_acted).await;
                        outside.tell(News::ForSession(index, session::Input::Answer(ticket, served)));
                    });
                    widget.serving.insert(ticket, abort);
                    self.outside.spawn(serving.map(drop).boxed_local());
                }
                session::Effect::Abort(ticket) => {
                    widget.serving.remove(&ticket).iter().for_each(AbortHandle::abort)
                }
                session::Effect::Refused(action, rule) => self.host.refused(Some(&profile), action, rule),
                session::Effect::Diagnostic(problem) => self.problems.push(problem),
                session::Effect::Remount => self.restart(index),
                other => {
                    widget.is_closed |= matches!(other, session::Effect::Closed(_));
                    widget.effects.push(other);
                }
            }
        }
        self.run();
    }

    pub fn pass(&mut self, milliseconds: f64) {
        self.now += milliseconds;
        self.run();
        (0..self.widgets.len()).for_each(|index| self.give(index, session::Input::Tick));
    }

    pub fn post(&mut self, index: usize, source: u32, origin: &str, data: Value) {
        let posted = Posted {
            source: handle(source),
            origin: origin.into(),
            data: data.into(),
            port: handle("port"),
            user_acted: false,
        };
        self.happen(index, Event::Posted(posted));
    }

    /// The origins of the holder and of the widget.
    pub fn origins(&self, index: usize) -> (String, String) {
        let path = &self.widgets[index].plan.setup.containment.path;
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
        self.greet(index);
        self.widgets[index].sent.clear();
        index
    }

    pub fn greet(&mut self, index: usize) {
        self.post(
            index,
            INNER,
            &self.origins(index).1,
            json!({ "casement": "port", "nonce": NONCE, "proof": PROOF }),
        );
        self.say(index, json!({ "id": "hello", "method": "ui/initialize", "params": { "appInfo": { "name": "a" }, "protocolVersion": "1", "appCapabilities": { "tools": {} } } }));
        self.say(index, json!({ "method": "ui/notifications/initialized" }));
        assert!(self.widgets[index].session.is_live());
    }
}
