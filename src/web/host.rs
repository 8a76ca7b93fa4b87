//! One MCP connection and its widgets.

use super::catalog::Catalog;
use super::dom::{self, Watcher};
use super::js::{self, Abort, Patience};
use super::options::Options;
use super::{Error, Widget};
use crate::protocol::context;
use crate::session::Input;
use crate::{Json, Problem, object};
use std::cell::RefCell;
use std::rc::Rc;

/// The host runtime for one MCP connection. Clones share it. Options, arguments and results have
/// the shapes that `docs/api.md` gives for JavaScript.
#[derive(Clone)]
pub struct Host(pub(super) Rc<Shared>);

pub(super) struct Shared {
    pub options: Options,
    pub catalog: Catalog,
    /// Makes the object that stands for a widget in handlers.
    pub make_handle: Json,
    /// In order of their numbers.
    pub widgets: RefCell<Vec<Widget>>,
    given_context: RefCell<Json>,
    /// With the defaults filled in and the theme resolved.
    context: RefCell<Json>,
    prefers_dark: Json,
    theme_watcher: RefCell<Option<Watcher>>,
    closing: Abort,
}

impl Host {
    pub fn new(options: &Json) -> Result<Self, Error> {
        Self::with_handles(options, Json::absent())
    }

    pub(super) fn with_handles(options: &Json, make_handle: Json) -> Result<Self, Error> {
        let query = dom::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let host = Self(Rc::new(Shared {
            options: Options::read(options)?,
            catalog: Catalog::default(),
            make_handle,
            widgets: RefCell::default(),
            given_context: RefCell::default(),
            context: RefCell::default(),
            prefers_dark: query.map(|query| Json::of(&query)).into(),
            theme_watcher: RefCell::default(),
            closing: Abort::new(),
        }));
        host.set_context(&options.get("context").or(Json::object()))?;
        let same = host.clone();
        let watcher =
            Watcher::event(host.0.prefers_dark.js(), "change", Box::new(move |_| same.spread_context()));
        host.0.theme_watcher.replace(Some(watcher));
        for problem in host.0.options.policy.iter().flat_map(|policy| &policy.ignored) {
            host.diagnose(&problem.to_json(), &Json::absent());
        }
        Ok(host)
    }

    /// Every tool, app-only ones too. Not for the model.
    pub async fn tools(&self) -> Result<Json, Error> {
        Ok(self.listed_tools(&self.open()?).await?.all().encoded().decoded())
    }

    pub async fn model_tools(&self) -> Result<Json, Error> {
        Ok(self.listed_tools(&self.open()?).await?.for_model().encoded().decoded())
    }

    pub async fn entrypoints(&self) -> Result<Json, Error> {
        Ok(self.listed_tools(&self.open()?).await?.entrypoints().encoded().decoded())
    }

    /// The latest update of each open widget.
    pub fn model_context(&self) -> Json {
        let updates = self.widgets().into_iter().filter_map(|widget| {
            let update = Some(widget.model_context()).filter(|update| !update.entries().is_empty())?;
            Some(object! { "widgetId": widget.id(), "tool": widget.handle().get("tool") }.merged(&update))
        });
        Json::list(updates).encoded().decoded()
    }

    pub fn set_context(&self, changes: &Json) -> Result<(), Error> {
        let earlier = self.0.given_context.borrow().clone();
        let given = js::overlay(earlier.js(), changes.js()).ok().filter(|_| changes.is_object());
        let given = Json::from(given);
        context::check(&given)?;
        self.0.given_context.replace(given);
        self.spread_context();
        Ok(())
    }

    fn spread_context(&self) {
        let context = Json::from(dom::browser_context()).merged(&self.0.given_context.borrow());
        let theme = context.get("theme");
        let is_dark =
            theme.is("dark") || (!theme.is("light") && self.0.prefers_dark.get("matches").is_true());
        self.0.context.replace(context.set("theme", if is_dark { "dark" } else { "light" }.into()));
        for widget in self.widgets() {
            widget.show_theme();
            widget.input(Input::Context(self.context()));
        }
    }

    pub(super) fn context(&self) -> Json {
        self.0.context.borrow().clone()
    }

    pub(super) fn theme(&self) -> &'static str {
        if self.context().get("theme").is("dark") { "dark" } else { "light" }
    }

    /// Takes a notification from the server.
    pub fn notify(&self, notification: &Json) {
        let method = notification.get("method").text().unwrap_or_default();
        match method.as_str() {
            "notifications/resources/updated" => {
                self.drop_cache(notification.get("params").get("uri").text().as_deref());
            }
            "notifications/tools/list_changed" | "notifications/resources/list_changed" => {
                self.drop_cache(None);
                let host = self.clone();
                js::spawn(Box::pin(async move { drop(host.model_tools().await) }));
            }
            _ => {}
        }
        for widget in self.widgets() {
            widget.input(Input::ServerChanged(method.clone()));
        }
    }

    /// Forgets one resource, or all of them and the tool list.
    pub fn drop_cache(&self, uri: Option<&str>) {
        match uri {
            Some(uri) => self.0.catalog.drop_resource(uri),
            None => self.0.catalog.drop_all(),
        }
    }

    /// Tears down every widget. The client stays open.
    pub async fn close(&self) {
        for widget in self.start_closing() {
            widget.close().await;
        }
        self.drop_cache(None);
    }

    pub(super) fn start_closing(&self) -> Vec<Widget> {
        self.0.closing.abort();
        self.0.theme_watcher.take();
        let widgets = self.widgets();
        widgets.iter().for_each(|widget| widget.input(Input::Close));
        widgets
    }

    pub fn widgets(&self) -> Vec<Widget> {
        self.0.widgets.borrow().clone()
    }

    #[cfg(feature = "js-api")]
    pub(super) fn widget(&self, number: u32) -> Option<Widget> {
        let widgets = self.0.widgets.borrow();
        widgets.get(widgets.binary_search_by_key(&number, Widget::number).ok()?).cloned()
    }

    /// Waits up to the call limit, and no longer than the host is open.
    pub(super) fn patience(&self) -> Patience {
        Patience { signals: Json::list([self.0.closing.signal()]), ms: Some(self.0.options.limits.call_ms) }
    }

    pub(super) fn open(&self) -> Result<Patience, Error> {
        let patience = self.patience();
        patience
            .check()
            .map_err(|_| Problem::new("host-closed", "The host is closed.", "Create a new host."))?;
        Ok(patience)
    }

    pub(super) fn diagnose(&self, diagnostic: &Json, widget: &Json) {
        let listener = self.0.options.get("onDiagnostic");
        if listener.is_function() {
            return js::tell(&listener, &[diagnostic, widget]);
        }
        let [code, message, hint] =
            ["code", "message", "hint"].map(|key| diagnostic.get(key).text().unwrap_or_default());
        web_sys::console::warn_1(&format!("Casement [{code}] {message} {hint}").into());
    }
}
