//! A mounted widget: its session, its frame and its place in the page.

mod effects;
mod event_loop;
mod fonts;
mod methods;
mod presence;
mod serving;
mod tools;

use super::connection::Connection;
use super::dom;
use super::error::Report;
use super::frame::{self, Frame, FrameNews};
use super::js::{self, Deferred, Running, Watch};
use super::layout::Layout;
use crate::runtime::host::{Labels, Plan, Server, UserGrant, WidgetProfile};
use crate::runtime::link::{Document, Heard, Link};
use crate::runtime::policy::{Allowance, Containment};
use crate::runtime::problem::clip;
use crate::runtime::protocol::context::HostContext;
use crate::runtime::protocol::rpc::{Envelope, summarize};
use crate::runtime::protocol::{Handle, Json, object};
use crate::runtime::session::{Input, PROBE_ID, Session, Ticket};
use event_loop::EventLoop;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{CustomEvent, EventTarget};

/// Clones share it. It runs until it or its host is closed.
#[derive(Clone)]
pub struct Widget(Rc<Inner>);

/// What a widget gets from its host.
pub struct Parent {
    pub number: u32,
    pub connection: Connection,
    pub context: HostContext,
    /// The `EventTarget` that stands for the widget in handlers.
    pub handle: Handle,
    pub key: Handle,
    pub tool: Option<String>,
    pub on_closed: Box<dyn Fn(&Widget)>,
}

struct Inner {
    parent: Parent,
    profile: Rc<WidgetProfile>,
    document: Rc<Document>,
    containment: RefCell<Rc<Containment>>,
    by_user: RefCell<Option<UserGrant>>,
    event_loop: EventLoop,
    context: RefCell<HostContext>,
    fonts: fonts::Fonts,
    layout: Layout,
    frame: RefCell<Option<Rc<Frame>>>,
    presence: presence::Presence,
    watches: RefCell<Vec<Watch>>,
    is_measured: Cell<bool>,
    ready: Deferred,
    closed: Deferred,
    /// The widget's requests that the host is serving.
    serving: ByTicket<Running>,
    /// The host's requests to the widget.
    asked: ByTicket<Deferred>,
    last_asked: Cell<Ticket>,
    /// Its last list for the model.
    known_tools: RefCell<Json>,

    allowance: RefCell<Allowance>,
    diagnostics: js_sys::Array,
}

type ByTicket<T> = RefCell<Vec<(Ticket, T)>>;

fn take<T>(list: &ByTicket<T>, ticket: Ticket) -> Option<T> {
    let mut list = list.borrow_mut();
    list.iter().position(|(known, _)| *known == ticket).map(|index| list.swap_remove(index).1)
}

impl Widget {
    pub fn new(parent: Parent, plan: Plan) -> Self {
        let Plan { profile, document, by_user, setup, .. } = plan;
        let (containment, has_border) = (setup.containment.clone(), setup.resource.prefers_border);
        let frame = frame::element(&containment, &profile.title);
        let (requested, height) =
            (setup.resource.requested.to_json(), setup.height.min(setup.limits.frame_height));
        let widget = Self(Rc::new(Inner {
            event_loop: EventLoop::new(Session::new(setup, parent.context.clone())),
            context: RefCell::new(parent.context.clone()),
            layout: Layout::new(&frame, height, has_border),
            parent,
            profile,
            document,
            containment: RefCell::new(containment),
            by_user: RefCell::new(by_user),
            fonts: Default::default(),
            frame: RefCell::default(),
            presence: Default::default(),
            watches: RefCell::default(),
            is_measured: Cell::new(false),
            ready: Deferred::default(),
            closed: Deferred::default(),
            serving: RefCell::default(),
            asked: RefCell::default(),
            last_asked: Cell::new(0),
            known_tools: RefCell::default(),

            allowance: RefCell::default(),
            diagnostics: js_sys::Array::new(),
        }));
        widget.publish(&object! {
            "id": widget.id(),
            "key": widget.0.parent.key.json(),
            "tool": widget.0.parent.tool.as_ref(),
            "title": &widget.0.profile.title,
            "resourceUri": &widget.0.profile.uri,
            "server": widget.0.parent.connection.settings().server.as_ref().map(Json::of),
            "requested": requested,
            "frame": Handle::of(&frame).json(),
            "displayMode": "inline",
            "state": "loading",
            "error": Json::null(),
            "panel": Json::null(),
            "diagnostics": Handle::of(&widget.0.diagnostics).json(),
            "ready": widget.0.ready.promise().json(),
            "closed": widget.0.closed.promise().json(),
        });
        widget.publish_containment();
        widget.drop_revoked_grant();
        widget
    }

    pub fn id(&self) -> &str {
        &self.0.profile.id
    }

    pub fn number(&self) -> u32 {
        self.0.parent.number
    }

    pub fn handle(&self) -> &Handle {
        &self.0.parent.handle
    }

    /// Sets properties of the handle.
    fn publish(&self, properties: &Json) {
        let _ = js_sys::Object::try_assign(
            self.handle().js().unchecked_ref::<js_sys::Object>(),
            properties.js().unchecked_ref::<js_sys::Object>(),
        );
    }

    fn publish_containment(&self) {
        let containment = self.0.containment.borrow().clone();
        self.publish(&object! {
            "path": containment.path.name(),
            "csp": containment.csp_in_force(),
            "granted": Json::of(&containment.grant.allowed),
        });
    }

    /// The title is the server's choice, so the embedder's name for the server stands beside it.
    fn label(&self) -> String {
        let (settings, title) = (self.0.parent.connection.settings(), clip(&self.0.profile.title, 60));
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
            (self.0.containment.borrow().clone(), self.0.parent.connection.settings().limits.clone());
        let theme = self.0.context.borrow().theme;
        let link = Link::new(containment.clone(), self.0.document.clone(), limits, dom::random_word(), theme);
        let widget = self.clone();
        let frame =
            Frame::new(containment, link, &self.0.profile.title, Box::new(move |report| widget.hear(report)));
        self.0.frame.replace(Some(frame.clone()));
        frame.start(&|element| self.0.layout.hold(element));
        self.publish(&object! { "frame": Handle::of(&frame.element).json() });
        self.input(Input::Started);
    }

    fn drop_frame(&self) {
        self.0.frame.take().iter().for_each(|frame| frame.remove());
    }

    fn hold_as(&self, containment: Rc<Containment>) {
        self.input(Input::Granted(containment.clone()));
        self.0.containment.replace(containment);
        self.publish_containment();
        if self.frame().is_some() {
            self.start_frame();
        }
        self.dispatch("grantchange", Json::absent());
    }

    /// Starts the widget again without what the user granted, if they have revoked that.
    pub fn drop_revoked_grant(&self) {
        let replacement = self.0.by_user.borrow().as_ref().and_then(UserGrant::replacement);
        if let Some(narrower) = replacement {
            self.0.by_user.take();
            self.hold_as(narrower);
        }
    }

    fn hear(&self, report: FrameNews) {
        match report {
            FrameNews::Heard(heard) => {
                if let Heard::Message { message, .. } = &heard {
                    self.trace("in", message);
                    if !self.0.is_measured.get() {
                        self.measure();
                    }
                }
                self.input(Input::Heard(heard));
            }
            FrameNews::Restart(Some(containment)) => self.hold_as(containment.into()),
            FrameNews::Restart(None) => self.start_frame(),
        }
    }

    fn measure(&self) {
        let (width, height) = (self.0.layout.width(), self.0.layout.height());
        self.0.is_measured.set(true);
        self.input(Input::Measured { width, height });
        self.frame().iter().for_each(Frame::check_place);
    }

    pub fn set_context(&self, context: HostContext) {
        self.0.layout.show_theme(context.theme.name());
        self.frame().iter().for_each(|frame| frame.show_theme(context.theme));
        self.0.context.replace(context.clone());
        self.input(Input::Context(self.with_shared_fonts(context)));
    }

    fn trace(&self, direction: &str, message: &Json) {
        if let listener @ Some(_) = self.0.parent.connection.settings().handlers.traffic.as_ref()
            && !message.shape::<Envelope>().id.is(PROBE_ID)
        {
            js::tell(
                listener,
                &[summarize(message).with("direction", direction.into()).into(), self.handle().clone()],
            );
        }
    }

    fn dispatch(&self, name: &str, detail: Json) {
        if let Ok(event) =
            CustomEvent::new_with_event_init_dict(name, object! { "detail": detail }.js().unchecked_ref())
        {
            let _ = self.handle().js().unchecked_ref::<EventTarget>().dispatch_event(&event);
        }
    }

    pub fn diagnose(&self, report: &Report) {
        if !self.0.allowance.borrow_mut().is_news(&report.code, report.text.clone()) {
            return;
        }
        let list = &self.0.diagnostics;
        // The embedder may have frozen the list, and `push` would then throw.
        let _ = js_sys::Reflect::set_u32(list, list.length(), report.diagnostic().js());
        self.0.parent.connection.diagnose(report, self.handle().clone());
        self.dispatch("diagnostic", report.diagnostic());
    }
}
