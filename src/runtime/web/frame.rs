//! One iframe. It passes what happens there to its [`Link`], and does what the link says.

use super::dom;
use super::js::{self, Watch};
use crate::Problem;
use crate::runtime::link::markup::{self, Load};
use crate::runtime::link::{Channel, Effect, Event, Heard, Link, Posted, Windows};
use crate::runtime::policy::Containment;
use crate::runtime::protocol::context::Theme;
use crate::runtime::protocol::{Handle, Json, Url, object};
use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, HtmlIFrameElement, MessageEvent, MessagePort, SecurityPolicyViolationEvent};

const PUT_BACK_MS: u32 = 500;

#[wasm_bindgen]
extern "C" {
    /// web-sys takes a string, which would copy the widget's HTML into wasm memory.
    type SrcdocFrame;
    #[wasm_bindgen(method, setter, catch)]
    fn set_srcdoc(this: &SrcdocFrame, html: &JsValue) -> Result<(), JsValue>;
}

pub enum FrameNews {
    Heard(Heard),
    /// The frame must be replaced, perhaps by one that is held in another way.
    Restart(Option<Box<Containment>>),
}

struct Port {
    port: MessagePort,
    _listener: EventListener,
    /// Only a guard can say that the user clicked, so only a frame with one is watched.
    _focus: Watch,
}

impl Drop for Port {
    fn drop(&mut self) {
        self.port.close();
    }
}

pub struct Frame {
    pub element: HtmlIFrameElement,
    containment: Rc<Containment>,
    link: RefCell<Link>,
    /// The element's window when it was inserted.
    window: RefCell<Handle>,
    holder: RefCell<Handle>,
    port: RefCell<Option<Port>>,
    listeners: RefCell<Vec<EventListener>>,
    messages: RefCell<Option<Watch>>,
    report: Box<dyn Fn(FrameNews)>,
}

/// An iframe with nothing to load yet.
pub fn element(containment: &Containment, title: &str) -> HtmlIFrameElement {
    let contained = markup::attributes(containment);
    let attributes: Vec<_> =
        contained.iter().map(|(name, value)| (*name, value.as_str())).chain([("title", title)]).collect();
    dom::element("iframe", "display:block;width:100%;min-height:0;border:0", &attributes).unchecked_into()
}

fn window_of(iframe: &HtmlIFrameElement) -> Handle {
    iframe.content_window().map(|window| Handle::of(&window)).unwrap_or_default()
}

impl Frame {
    pub fn new(
        containment: Rc<Containment>,
        link: Link,
        title: &str,
        report: Box<dyn Fn(FrameNews)>,
    ) -> Rc<Self> {
        let element = element(&containment, title);
        match link.load() {
            Load::Srcdoc(html) => drop(element.unchecked_ref::<SrcdocFrame>().set_srcdoc(html.js())),
            Load::Src(src) => element.set_src(&src),
            Load::Empty => {}
        }
        let (window, holder, port, listeners, messages) = Default::default();
        Rc::new(Self {
            element,
            containment,
            link: RefCell::new(link),
            window,
            holder,
            port,
            listeners,
            messages,
            report,
        })
    }

    /// `insert` puts the element in the page.
    pub fn start(self: &Rc<Self>, insert: &dyn Fn(&HtmlElement)) {
        self.watch_loads(&self.element);
        insert(&self.element);
        self.window.replace(window_of(&self.element));
        if self.element.has_attribute("src") || self.element.has_attribute("srcdoc") {
            self.listen_to(&self.element);
        }
    }

    /// An empty frame fires `load` while it is being inserted, so the event waits its turn.
    fn watch_loads(self: &Rc<Self>, iframe: &HtmlIFrameElement) {
        let frame = Rc::downgrade(self);
        let on_load = move |_: &web_sys::Event| {
            let frame = frame.clone();
            js::spawn(Box::pin(async move {
                frame.upgrade().iter().for_each(|frame| frame.handle(Event::Loaded))
            }));
        };
        self.listeners.borrow_mut().push(dom::listen(iframe, "load", Box::new(on_load)));
    }

    pub fn check_place(self: &Rc<Self>) {
        self.handle(Event::Found { is_in_page: self.element.is_connected() });
    }

    pub fn remove(&self) {
        drop((self.listeners.take(), self.messages.take(), self.port.take()));
        self.element.remove();
    }

    /// `text` is a message as JSON.
    pub fn send(&self, text: &Json) {
        match self.link.borrow().channel() {
            Some(Channel::Port) => self.post_to_port(text),
            Some(Channel::Window { origin }) => {
                dom::post(self.holder.borrow().js(), text.decoded().js(), origin)
            }
            None => {}
        }
    }

    fn post_to_port(&self, value: &Json) {
        self.port.borrow().iter().for_each(|open| drop(open.port.post_message(value.js())));
    }

    /// Each frame of ours must have the widget's colour scheme, or it is painted opaque.
    pub fn show_theme(&self, theme: Theme) {
        self.link.borrow_mut().theme = theme;
        if self.link.borrow().channel() == Some(Channel::Port) {
            let message = object! { "casement": "theme", "theme": theme.name() };
            self.style_wrapper();
            dom::post(self.holder.borrow().js(), message.js(), self.containment.path.origin().unwrap_or("*"));
            self.post_to_port(&message);
        }
    }

    /// Only a site's wrapper is on our own origin, so only that has a document to style.
    fn style_wrapper(&self) {
        if let Some(root) = self.element.content_document().and_then(|document| document.document_element()) {
            let _ = root.set_attribute("data-casement", "");
            let style = root.unchecked_ref::<HtmlElement>().style();
            let _ = style.set_property("color-scheme", self.link.borrow().theme.name());
        }
    }

    pub fn explain_silence(&self) -> Option<Problem> {
        self.link.borrow().explain_silence()
    }

    fn listen_to(self: &Rc<Self>, iframe: &HtmlIFrameElement) {
        let (Some(holder), Some(document)) = (iframe.content_window(), iframe.owner_document()) else {
            return;
        };
        self.holder.replace(Handle::of(&holder));
        let (target, frame) = (JsValue::from(document.default_view()), self.clone());
        let subscribe = |receive: &JsValue| dom::route(&target, &holder, receive);
        self.messages.replace(Some(Watch::new(
            &subscribe,
            Box::new(move |event| frame.posted(event.js().unchecked_ref())),
        )));
        if self.containment.path.origin().is_some() {
            let frame = self.clone();
            let on_violation = dom::listen(
                &document,
                "securitypolicyviolation",
                Box::new(move |event| frame.violated(event.unchecked_ref())),
            );
            self.listeners.borrow_mut().push(on_violation);
        }
    }

    fn posted(self: &Rc<Self>, event: &MessageEvent) {
        self.handle(Event::Posted(Posted {
            source: event.source().map(|source| Handle::of(&source)).unwrap_or_default(),
            origin: event.origin(),
            data: event.data().into(),
            port: Handle::of(&event.ports()).at(0),
            user_acted: dom::user_acts_in(&self.element),
        }));
    }

    fn violated(self: &Rc<Self>, event: &SecurityPolicyViolationEvent) {
        let is_enforced = event.disposition() == web_sys::SecurityPolicyViolationEventDisposition::Enforce;
        if is_enforced && event.effective_directive() == "frame-src" {
            self.handle(Event::FrameBlocked {
                origin: Url::parse(&event.blocked_uri()).and_then(|url| url.page_origin()),
            });
        }
    }

    fn windows(&self) -> Windows {
        let holder = self.holder.borrow().clone();
        let has_moved = window_of(&self.element) != *self.window.borrow();
        Windows { inner: dom::inner_window(holder.js()).into(), holder, has_moved }
    }

    fn handle(self: &Rc<Self>, event: Event) {
        let effects = self.link.borrow_mut().handle(event, &|| self.windows());
        // A report may replace this frame, and so end the listener that holds it.
        let frame = self.clone();
        for effect in effects {
            match effect {
                Effect::Heard(Heard::Detached) => {
                    (frame.report)(FrameNews::Heard(Heard::Detached));
                    frame.check_place();
                    // One that is put back before the page is next drawn has not changed in size, and
                    // WebKit fires no event if it then fails to load.
                    let detached = frame.clone();
                    Timeout::new(PUT_BACK_MS, move || detached.check_place()).forget();
                }
                Effect::Heard(heard) => {
                    if matches!(heard, Heard::Gesture) {
                        dom::invite_focus(&frame.element);
                    }
                    (frame.report)(FrameNews::Heard(heard));
                }
                Effect::OpenPort(port) => frame.open_port(JsValue::from(port).unchecked_into()),
                Effect::ClosePort => drop(frame.port.take()),
                Effect::Post { message, origin } => {
                    dom::post(frame.holder.borrow().js(), message.js(), &origin)
                }
                Effect::Wrap { policy, src } => frame.wrap(&policy, &src),
                Effect::Restart(containment) => (frame.report)(FrameNews::Restart(containment)),
            }
        }
    }

    fn open_port(self: &Rc<Self>, port: MessagePort) {
        let frame = self.clone();
        let listener = dom::listen(
            &port,
            "message",
            Box::new(move |event| {
                frame.handle(Event::Port(event.unchecked_ref::<MessageEvent>().data().into()));
            }),
        );
        port.start();
        let frame = self.clone();
        let focus = Watch::new(
            &|report| dom::watch_focus(&self.element, report),
            Box::new(move |news| frame.clone().focus_moved(news.json())),
        );
        self.port.replace(Some(Port { port, _listener: listener, _focus: focus }));
        let theme = self.link.borrow().theme;
        self.show_theme(theme);
    }

    /// `is_held` says whether the user's keyboard is elsewhere, or is "given". It is null if this frame took it.
    fn focus_moved(self: Rc<Self>, is_held: Json) {
        if is_held.is_some() {
            self.post_to_port(&object! { "isFocusHeld": is_held });
        } else {
            (self.report)(FrameNews::Heard(Heard::FocusTaken));
        }
    }

    /// It is built without markup or script, as a strict host page demands.
    fn wrap(self: &Rc<Self>, policy: &str, src: &str) {
        let Some(document) = self.element.content_document() else { return };
        let (Some(head), Some(body)) = (document.head(), document.body()) else { return };
        self.style_wrapper();
        dom::append(
            &head,
            &dom::element("meta", "", &[("http-equiv", "Content-Security-Policy"), ("content", policy)]),
        );
        let proxy = element(&self.containment, &self.element.title());
        proxy.style().set_css_text(markup::FILL);
        proxy.set_src(src);
        self.watch_loads(&proxy);
        dom::append(&body, &proxy);
        self.listen_to(&proxy);
    }
}
