//! A mounted widget: its session, its frame and its place in the page.

mod effects;
mod fonts;
mod methods;
mod presence;

use super::connection::Connection;
use super::dom;
use super::error::Diagnostic;
use super::frame::{self, Frame, Report};
use super::js::{self, Deferred, Watch};
use super::pump::{Driver, Pump};
use super::stage::Stage;
use crate::inner::host::{Guest, Id, Labels, Plan, Server};
use crate::inner::link::{Document, Heard, Link};
use crate::inner::policy::{Allowance, Approval, Containment};
use crate::inner::problem::clip;
use crate::inner::protocol::context::HostContext;
use crate::inner::protocol::rpc::summarize;
use crate::inner::protocol::{Payload, payload};
use crate::inner::session::{Input, Session, Ticket};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{CustomEvent, EventTarget};

/// Clones share it. It runs until it or its host is closed.
#[derive(Clone)]
pub struct Widget(Rc<Inner>);

/// What a widget gets from its host.
pub struct Home {
    pub number: u32,
    pub connection: Connection,
    pub context: HostContext,
    /// The `EventTarget` that stands for the widget in handlers.
    pub handle: Payload,
    pub key: Payload,
    pub tool: Option<String>,
    /// Called when it has closed, with the model context that it is still owed, if any.
    pub on_closed: Box<dyn Fn(Option<Payload>)>,
}

struct Inner {
    home: Home,
    guest: Rc<Guest>,
    document: Rc<Document>,
    containment: RefCell<Rc<Containment>>,
    by_user: RefCell<Option<(Approval, Rc<Containment>)>>,
    pump: Pump<Session>,
    context: RefCell<HostContext>,
    fonts: fonts::Fonts,
    stage: Stage,
    frame: RefCell<Option<Rc<Frame>>>,
    presence: presence::Presence,
    watches: RefCell<Vec<Watch>>,
    is_measured: Cell<bool>,
    ready: Deferred,
    closed: Deferred,
    /// The widget's requests that the host is serving.
    jobs: RefCell<Vec<(Ticket, Id)>>,
    /// The host's requests to the widget.
    asked: RefCell<Vec<(Ticket, Deferred)>>,
    last_asked: Cell<Ticket>,
    last_model_context: Cell<Option<Payload>>,
    allowance: RefCell<Allowance>,
    diagnostics: Payload,
}

impl Widget {
    pub fn new(home: Home, plan: Plan) -> Self {
        let Plan { guest, document, containment, by_user, setup, has_border, .. } = plan;
        let frame = frame::element(&containment, &guest.title);
        let (requested, height) = (setup.requested.to_payload(), setup.height.min(setup.limits.frame_height));
        let widget = Self(Rc::new(Inner {
            pump: Pump::new(Session::new(setup, home.context.clone())),
            context: RefCell::new(home.context.clone()),
            stage: Stage::new(frame.clone().into(), height, has_border),
            home,
            guest,
            document,
            containment: RefCell::new(containment),
            by_user: RefCell::new(by_user),
            fonts: Default::default(),
            frame: RefCell::default(),
            presence: Default::default(),
            watches: RefCell::default(),
            is_measured: Cell::new(false),
            ready: Deferred::new(),
            closed: Deferred::new(),
            jobs: RefCell::default(),
            asked: RefCell::default(),
            last_asked: Cell::new(0),
            last_model_context: Cell::new(None),
            allowance: RefCell::default(),
            diagnostics: Payload::array(),
        }));
        widget.publish(&payload! {
            "id": widget.id(),
            "key": &widget.0.home.key,
            "tool": widget.0.home.tool.as_ref(),
            "title": &widget.0.guest.title,
            "resourceUri": &widget.0.guest.uri,
            "server": widget.0.home.connection.settings().server.as_ref().map(Server::to_payload),
            "requested": requested,
            "frame": Payload::of(&frame),
            "displayMode": "inline",
            "diagnostics": &widget.0.diagnostics,
            "ready": widget.0.ready.promise(),
            "closed": widget.0.closed.promise(),
        });
        widget.publish_containment();
        widget
    }

    pub fn id(&self) -> &str {
        &self.0.guest.id
    }

    pub fn number(&self) -> u32 {
        self.0.home.number
    }

    pub fn handle(&self) -> &Payload {
        &self.0.home.handle
    }

    /// Sets properties of the handle.
    fn publish(&self, properties: &Payload) {
        let _ = js_sys::Object::try_assign(
            self.handle().js().unchecked_ref::<js_sys::Object>(),
            properties.js().unchecked_ref::<js_sys::Object>(),
        );
    }

    fn publish_containment(&self) {
        let containment = self.0.containment.borrow().clone();
        self.publish(&payload! {
            "path": containment.path.name(),
            "csp": containment.csp_in_force(),
            "granted": containment.grant.allowed.to_payload(),
        });
    }

    /// The title is the server's choice, so the embedder's name for the server stands beside it.
    fn label(&self) -> String {
        let (settings, title) = (self.0.home.connection.settings(), clip(&self.0.guest.title, 60));
        let with_server = |server: &Server| {
            Labels::fill(&settings.labels.widget_from_server, &[("widget", &title), ("server", &server.name)])
        };
        settings.server.as_ref().map(with_server).unwrap_or(title.clone())
    }

    fn frame(&self) -> Option<Rc<Frame>> {
        self.0.frame.borrow().clone()
    }

    /// Replaces the frame with a new one that loads the widget.
    fn start_frame(&self) {
        self.drop_frame();
        let (containment, limits) =
            (self.0.containment.borrow().clone(), self.0.home.connection.settings().limits.clone());
        let theme = self.0.context.borrow().theme;
        let link = Link::new(containment.clone(), self.0.document.clone(), limits, dom::random_word(), theme);
        let widget = self.clone();
        let frame =
            Frame::new(containment, link, &self.0.guest.title, Box::new(move |report| widget.hear(report)));
        self.0.frame.replace(Some(frame.clone()));
        frame.start(&|element| self.0.stage.hold(element));
        self.publish(&payload! { "frame": Payload::of(&frame.element) });
        self.input(Input::Started);
    }

    fn drop_frame(&self) {
        self.0.frame.take().iter().for_each(|frame| frame.remove());
    }

    fn hold_as(&self, containment: Rc<Containment>) {
        self.input(Input::Granted(containment.capability()));
        self.0.containment.replace(containment);
        self.publish_containment();
        if self.frame().is_some() {
            self.start_frame();
        }
        self.dispatch("grantchange", Payload::absent());
    }

    /// Starts the widget again without what the user granted, if it rests on `revoked`.
    pub fn revoke(&self, revoked: Option<&Approval>) {
        let lost = self.0.by_user.borrow_mut().take_if(|(granted, _)| granted.is_revoked_by(revoked));
        if let Some((_, narrower)) = lost {
            self.hold_as(narrower);
        }
    }

    fn hear(&self, report: Report) {
        match report {
            Report::Heard(heard) => {
                if let Heard::Message { message, .. } = &heard {
                    self.trace("in", message);
                    if !self.0.is_measured.get() {
                        self.measure();
                    }
                }
                self.input(Input::Heard(heard));
            }
            Report::Restart(Some(containment)) => self.hold_as(containment.into()),
            Report::Restart(None) => self.start_frame(),
        }
    }

    fn measure(&self) {
        let (width, height) = self.0.stage.room();
        self.0.is_measured.set(true);
        self.input(Input::Measured { width, height });
    }

    pub fn set_context(&self, context: HostContext) {
        self.0.stage.show_theme(context.theme);
        self.frame().iter().for_each(|frame| frame.show_theme(context.theme));
        self.0.context.replace(context.clone());
        self.input(Input::Context(self.with_shared_fonts(context)));
    }

    fn trace(&self, direction: &str, message: &Payload) {
        if let listener @ Some(_) = self.0.home.connection.settings().handlers.traffic.as_ref() {
            js::tell(
                listener,
                &[summarize(message).set("direction", direction.into()), self.handle().clone()],
            );
        }
    }

    fn dispatch(&self, name: &str, detail: Payload) {
        if let Ok(event) =
            CustomEvent::new_with_event_init_dict(name, payload! { "detail": detail }.js().unchecked_ref())
        {
            let _ = self.handle().js().unchecked_ref::<EventTarget>().dispatch_event(&event);
        }
    }

    pub fn diagnose(&self, diagnostic: &Diagnostic) {
        if self
            .0
            .allowance
            .borrow_mut()
            .admit(&diagnostic.code, diagnostic.message.clone() + &diagnostic.hint)
        {
            self.0.diagnostics.clone().push(diagnostic.to_payload());
            self.0.home.connection.diagnose(diagnostic, self.handle().clone());
            self.dispatch("diagnostic", diagnostic.to_payload());
        }
    }
}
