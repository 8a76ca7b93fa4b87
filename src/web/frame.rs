//! A widget's iframe, on each of the three paths, and what the frames in it say to the host.

use super::channel::Channel;
use super::dom::{self, Watcher};
use super::mount::{Path, Plan};
use super::{Widget, js, markup};
use crate::policy::Page;
use crate::protocol::notification;
use crate::session::Input;
use crate::{Json, Problem, object};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use web_sys::HtmlElement;

/// One browsing context. A remount makes a new one.
pub(super) struct Frame {
    pub element: HtmlElement,
    pub channel: RefCell<Channel>,
    /// The element's window when it was inserted. Moving the element gives it another.
    window: RefCell<Json>,
    /// The window that talks to the host: the wrapper, the proxy or the page.
    holder: RefCell<Json>,
    nonce: String,
    loads: Cell<u32>,
    proxy_has_spoken: Cell<bool>,
    watchers: RefCell<Vec<Watcher>>,
}

/// The outermost iframe, with nothing to load yet.
pub(super) fn outer_element(plan: &Plan) -> HtmlElement {
    let (sandbox, referrer) = match &plan.path {
        Path::Srcdoc => (plan.grant.sandbox(false), "no-referrer"),
        // The spec's example proxy learns its host from the referrer.
        Path::Sandbox { .. } => (plan.grant.sandbox(true), "origin"),
        Path::Page(_) => (Page::SANDBOX.into(), "no-referrer"),
    };
    let attributes = [
        ("title", plan.title.as_str()),
        ("sandbox", &sandbox),
        ("allow", &plan.grant.allow()),
        ("referrerpolicy", referrer),
    ];
    dom::element("iframe", "display:block;width:100%;min-height:0;border:0", &attributes)
}

impl Frame {
    pub fn is_where_it_started(&self) -> bool {
        Json::of(&self.element).get("contentWindow") == *self.window.borrow()
    }

    pub fn show_theme(&self, plan: &Plan, theme: &str) {
        let message = object! { "casement": "theme", "theme": theme };
        let post = |origin: &str| {
            drop(js::call_method(&self.holder.borrow(), "postMessage", &[&message, &origin.into()]))
        };
        match (&plan.path, &*self.channel.borrow()) {
            (Path::Srcdoc, Channel::Port(port)) => (post("*"), port.post(&message)),
            (Path::Sandbox { origin, is_own_site, .. }, Channel::Port(port)) => {
                let wrapper = self.window.borrow().get("document").get("documentElement");
                if *is_own_site {
                    wrapper.get("style").set("colorScheme", theme.into());
                }
                (post(origin), port.post(&message))
            }
            _ => ((), ()),
        };
    }
}

impl Widget {
    /// Replaces the frame with a new one that loads the widget.
    pub(super) fn start_frame(&self) {
        self.drop_frame();
        let (plan, theme) = (&self.0.plan, self.0.host.theme());
        let frame = Rc::new(Frame {
            element: outer_element(plan),
            channel: RefCell::new(Channel::None),
            window: RefCell::default(),
            holder: RefCell::default(),
            nonce: dom::random_word(),
            loads: Cell::new(0),
            proxy_has_spoken: Cell::new(false),
            watchers: RefCell::default(),
        });
        let element = Json::of(&frame.element);
        match &plan.path {
            Path::Srcdoc => element.clone().set("srcdoc", markup::wrapper(plan, theme, &frame.nonce)),
            Path::Sandbox { is_own_site: true, .. } => Json::absent(),
            Path::Sandbox { src, .. } => element.clone().set("src", src.into()),
            Path::Page(page) => element.clone().set("src", page.src(theme).into()),
        };
        // An empty frame fires `load` while it is being inserted, so the handler waits its turn.
        let widget = self.clone();
        let on_load = Watcher::event(
            &frame.element,
            "load",
            Box::new(move |event| {
                let (widget, element) = (widget.clone(), event.get("currentTarget"));
                js::spawn(Box::pin(async move { widget.frame_loaded(&element) }));
            }),
        );
        frame.watchers.borrow_mut().push(on_load);
        self.0.frame.replace(Some(frame.clone()));
        self.0.stage.hold(&frame.element);
        self.0.handle.clone().set("frame", element.clone());
        frame.window.replace(element.get("contentWindow"));
        if !matches!(plan.path, Path::Sandbox { is_own_site: true, .. }) {
            self.listen_to(&frame, &element);
        }
        self.input(Input::Started);
    }

    pub(super) fn drop_frame(&self) {
        if let Some(frame) = self.0.frame.take() {
            frame.watchers.take();
            frame.channel.replace(Channel::None);
            frame.element.remove();
        }
    }

    pub(super) fn frame(&self) -> Option<Rc<Frame>> {
        self.0.frame.borrow().clone()
    }

    fn listen_to(&self, frame: &Frame, iframe: &Json) {
        let (holder, document) = (iframe.get("contentWindow"), iframe.get("ownerDocument"));
        if !holder.is_some() {
            return;
        }
        let widget = self.clone();
        let messages = Box::new(move |event| widget.window_message(&event));
        frame.watchers.borrow_mut().push(Watcher::messages(&document.get("defaultView"), &holder, messages));
        if let Some(origin) = self.0.plan.origin() {
            let widget = self.clone();
            let violations = Box::new(move |event| widget.host_violation(&event));
            frame.watchers.borrow_mut().push(Watcher::event(
                document.js(),
                "securitypolicyviolation",
                violations,
            ));
            if matches!(self.0.plan.path, Path::Page(_)) {
                frame.channel.replace(Channel::Window { target: holder.clone(), origin: origin.into() });
            }
        }
        frame.holder.replace(holder);
    }

    fn frame_loaded(&self, element: &Json) {
        let Some(frame) = self.frame().filter(|frame| Json::of(&frame.element) == *element) else { return };
        if !frame.is_where_it_started() {
            return self.start_frame();
        }
        match (&self.0.plan.path, frame.loads.replace(frame.loads.get() + 1)) {
            (Path::Sandbox { is_own_site: true, src, origin }, 0) => {
                self.fill_site_wrapper(&frame, src, origin)
            }
            (Path::Page(_), 1..) => self.input(Input::Reloaded),
            _ => {}
        }
    }

    /// Threat: a widget that shares its proxy's origin can navigate the proxy, which only the
    /// proxy's parent can forbid. So the proxy gets a parent whose `frame-src` names that one site.
    /// It is built without markup or script, as a strict host page demands. Cost: a third frame.
    fn fill_site_wrapper(&self, frame: &Frame, src: &str, origin: &str) {
        let document = frame.window.borrow().get("document");
        let policy = [("http-equiv", "Content-Security-Policy"), ("content", &format!("frame-src {origin}"))];
        let root = document.get("documentElement");
        root.get("dataset").set("casement", "".into());
        root.get("style").set("colorScheme", self.0.host.theme().into());
        dom::append(document.get("head").js(), &dom::element("meta", "", &policy));
        let proxy = outer_element(&self.0.plan);
        proxy.style().set_css_text(markup::FILL);
        let iframe = Json::of(&proxy).set("src", src.into());
        dom::append(document.get("body").js(), &proxy);
        self.listen_to(frame, &iframe);
    }

    fn host_violation(&self, event: &Json) {
        let (Some(frame), Some(origin)) = (self.frame(), self.0.plan.origin()) else { return };
        if !event.get("effectiveDirective").is("frame-src") || !event.get("disposition").is("enforce") {
            return;
        }
        let blocked = event.get("blockedURI").text().and_then(|url| crate::protocol::Url::parse(&url));
        if blocked.is_some_and(|url| url.origin == origin) {
            let message = format!("The host page's CSP does not let it frame {origin}.");
            self.input(Input::Fail(Problem::new(
                "host-csp",
                &message,
                "Add that origin to the host page's frame-src.",
            )));
        } else if matches!(self.0.plan.path, Path::Sandbox { is_own_site: true, .. }) {
            self.document_gone(&frame);
        }
    }

    /// The host moving or removing the frame ends the document too, and is not held against it.
    pub(super) fn document_gone(&self, frame: &Frame) {
        frame.channel.replace(Channel::None);
        self.input(if frame.is_where_it_started() { Input::SecondDocument } else { Input::Detached });
    }

    fn window_message(&self, event: &Json) {
        let Some(frame) = self.frame() else { return };
        let (plan, data, source) = (&self.0.plan, event.get("data"), event.get("source"));
        let is_from = |origin: &str| event.get("origin").text().as_deref() == Some(origin);
        let holder = frame.holder.borrow().clone();
        if source != holder {
            let origin = if let Path::Sandbox { is_own_site: true, origin, .. } = &plan.path {
                origin
            } else {
                "null"
            };
            let is_offer = source == holder.get("0") && is_from(origin) && data.get("casement").is("port");
            return if is_offer && !matches!(plan.path, Path::Page(_)) {
                self.take_port(&frame, event)
            };
        }
        let is_window_channel = matches!(*frame.channel.borrow(), Channel::Window { .. });
        match &plan.path {
            Path::Page(page) if !is_from(&page.origin) => self.input(Input::Fail(Problem::page_left())),
            _ if !is_from(plan.origin().unwrap_or("null")) => {}
            Path::Sandbox { origin, .. } if data.get("method").is("ui/notifications/sandbox-proxy-ready") => {
                self.hand_to_proxy(&frame, origin, data.get("params").get("casement").is_some());
            }
            _ if is_window_channel => self.receive_value(&data),
            _ => self.holder_report(&frame, &data.get("casement")),
        }
    }

    /// Threat: a second document has the same source and origin as the first. So a frame's first
    /// port is its only one. Cost: a widget that reloads is mounted anew.
    fn take_port(&self, frame: &Frame, event: &Json) {
        if !matches!(*frame.channel.borrow(), Channel::None) {
            return self.document_gone(frame);
        }
        let port = event.get("ports").get("0");
        if event.get("data").get("nonce").text().as_ref() == Some(&frame.nonce) && port.is_some() {
            frame.channel.replace(self.open_port(port));
            frame.show_theme(&self.0.plan, self.0.host.theme());
        }
    }

    fn hand_to_proxy(&self, frame: &Frame, origin: &str, is_ours: bool) {
        if frame.proxy_has_spoken.replace(true) {
            return self.document_gone(frame);
        }
        let (plan, theme) = (&self.0.plan, self.0.host.theme());
        let is_own_site = matches!(plan.path, Path::Sandbox { is_own_site: true, .. });
        let params = object! {
            "html": plan.source.get("html"),
            "sandbox": plan.grant.sandbox(is_own_site),
            "csp": plan.grant.proxy_csp_json(),
            "permissions": plan.grant.permissions_json(),
            "casement": is_ours.then(|| {
                object! { "head": markup::head(plan, theme, &frame.nonce), "allow": plan.grant.allow(), "theme": theme }
            }),
        };
        let proxy = Channel::Window { target: frame.holder.borrow().clone(), origin: origin.into() };
        proxy.send(&notification("ui/notifications/sandbox-resource-ready", params));
        if !is_ours {
            frame.channel.replace(proxy);
        }
    }

    fn holder_report(&self, frame: &Frame, report: &Json) {
        match report.text().unwrap_or_default().as_str() {
            "reloaded" => self.input(Input::Reloaded),
            "left" => self.document_gone(frame),
            "base-blocked" => self.diagnose(&Problem::new(
                "host-csp",
                "The host page's base-uri keeps Casement from hiding the page's URL from the widget.",
                "Add about: to the host page's base-uri, or set sandboxUrl.",
            )),
            "refused" => self.input(Input::Fail(Problem::new(
                "sandbox-refused",
                "The proxy does not serve this host origin, or its name is not the hash that it should be.",
                "Give the proxy this page's origin with --host-origin, and check sandboxUrl.",
            ))),
            _ => {}
        }
    }

    /// The likely cause of a stall that the session cannot see.
    pub(super) fn explain_silence(&self) -> Option<Problem> {
        let frame = self.frame().filter(|frame| matches!(*frame.channel.borrow(), Channel::None))?;
        match &self.0.plan.path {
            Path::Srcdoc if frame.loads.get() > 0 => Some(markup::host_csp_blocks_srcdoc()),
            Path::Sandbox { .. } if !frame.proxy_has_spoken.get() => Some(Problem::new(
                "sandbox-silent",
                "No proxy answered at sandboxUrl.",
                "Check that it is running there, and that its --host-origin lists this page's origin.",
            )),
            _ => None,
        }
    }
}

impl Plan {
    /// The origin of the page or the proxy.
    fn origin(&self) -> Option<&str> {
        match &self.path {
            Path::Srcdoc => None,
            Path::Sandbox { origin, .. } | Path::Page(Page { origin, .. }) => Some(origin),
        }
    }
}
