//! A host in a page: one connection, its context and its widgets.

mod mount;
mod widget_tools;

pub use mount::Called;

use super::client::{Adapter, Transport, transport};
use super::connection::Connection;
use super::dom;
use super::error::Error;
use super::js::{Abort, Watch};
use super::widget::Widget;
use crate::runtime::host::{Fault, Job, Settings, ToolList, Wait};
use crate::runtime::protocol::context::{self, HostContext};
use crate::runtime::protocol::{Change, Handle, Json};
use crate::runtime::session::Input;
use futures::future::LocalBoxFuture;
use gloo_events::EventListener;
use std::cell::RefCell;
use std::rc::Rc;
use web_sys::MediaQueryList;

/// Clones share it. Once it has closed it holds nothing, so the client and the handlers can be freed.
#[derive(Clone)]
pub struct Host(Rc<RefCell<Option<Rc<Open>>>>);

struct Open {
    connection: Connection,
    /// Makes the object that stands for a widget, from its number. Absent for a Rust front end.
    make_handle: Handle,
    /// In order of their numbers.
    widgets: RefCell<Vec<Widget>>,
    /// Those that closed themselves and left the model a last word.
    departed: RefCell<Vec<Widget>>,
    given_context: RefCell<Json>,
    /// With the defaults filled in and the theme resolved.
    context: RefCell<HostContext>,
    prefers_dark: Option<MediaQueryList>,
    subscriptions: RefCell<(Option<EventListener>, Option<Watch>)>,
    closing: Abort,
}

pub fn origin() -> String {
    dom::window().origin()
}

impl Host {
    /// From the options of `createHost`. `users_store` is the user's part of `consent.store`.
    pub fn read(
        options: &Handle,
        adapter: Option<Adapter>,
        users_store: &Handle,
        make_handle: Handle,
    ) -> Result<Self, Error> {
        let mut settings = Settings::for_page(options, origin())?;
        if let Some(consent) = &mut settings.consent {
            consent.narrow_store(users_store);
        }
        let client = transport(&settings.client, adapter)?;
        Self::new(settings, client, make_handle)
    }

    pub fn new(
        settings: Settings,
        client: Option<Rc<dyn Transport>>,
        make_handle: Handle,
    ) -> Result<Self, Error> {
        let context = settings.context.clone().or(Json::object());
        let open = Rc::new(Open {
            connection: Connection::new(settings, client),
            make_handle,
            widgets: RefCell::default(),
            departed: RefCell::default(),
            given_context: RefCell::default(),
            context: RefCell::default(),
            prefers_dark: dom::window().match_media("(prefers-color-scheme: dark)").ok().flatten(),
            subscriptions: RefCell::default(),
            closing: Abort::new(),
        });
        let host = Self(Rc::new(RefCell::new(Some(open.clone()))));
        host.set_context(&context)?;
        let (themed, notified) = (open.clone(), host.clone());
        open.subscriptions.replace((
            open.prefers_dark
                .as_ref()
                .map(|query| dom::listen(query, "change", Box::new(move |_| themed.spread_context()))),
            open.connection.client().and_then(|client| {
                client.subscribe(Box::new(move |notification| notified.notify(&notification.json())))
            }),
        ));
        Ok(host)
    }

    fn state(&self) -> Option<Rc<Open>> {
        self.0.borrow().clone()
    }

    fn open(&self) -> Result<Rc<Open>, Fault> {
        self.state()
            .filter(|open| !super::js::any_aborted(&[open.closing.signal()]))
            .ok_or_else(Fault::closed)
    }

    pub async fn tools(self, list: ToolList) -> Result<Json, Error> {
        let open = self.open()?;
        let (job, settings) = (open.job(), open.connection.settings());
        if !settings.serves_widget_tools || !matches!(list, ToolList::ForModel) {
            return Ok(open.run(Box::pin(job.list_tools(list))).await?);
        }
        let (mut taken, mut servers) = (Json::absent(), Json::absent());
        if settings.has_client {
            taken = open.run(Box::pin(job.list_tools(ToolList::All))).await?;
            servers = open.run(Box::pin(job.list_tools(list))).await?;
        }
        Ok(Json::list(servers.items().chain(self.widget_tools(taken).await?.items())))
    }

    pub async fn consents(self) -> Result<Json, Error> {
        let open = self.open()?;
        Ok(open.run(Box::pin(open.job().consents())).await?)
    }

    pub async fn revoke(&self, id: Option<String>) -> Result<(), Error> {
        let open = self.open()?;
        open.run(Box::pin(open.job().revoke(id))).await?;
        self.widgets().iter().for_each(Widget::drop_revoked_grant);
        Ok(())
    }

    /// Another tab has revoked `grant`, or without one all that the user had allowed.
    pub fn revoked_elsewhere(&self, grant: &Handle) {
        if let Some(open) = self.state() {
            open.job().revoked_elsewhere(grant);
            self.widgets().iter().for_each(Widget::drop_revoked_grant);
        }
    }

    /// What each widget last told the model, the oldest first.
    pub fn model_context(&self) -> Json {
        let mut widgets = self.state().map(|open| open.departed.borrow().clone()).unwrap_or_default();
        widgets.append(&mut self.widgets());
        let mut entries: Vec<(f64, Json)> = Vec::new();
        for entry in widgets.iter().filter_map(Widget::model_context) {
            entries.insert(entries.partition_point(|(at, _)| *at <= entry.0), entry);
        }
        Json::list(entries.into_iter().map(|(_, entry)| entry)).snapshot()
    }

    /// A widget that has closed itself already loses what it told the model.
    pub fn close_widget(&self, number: u32) {
        let departed =
            || self.state()?.departed.borrow().iter().find(|widget| widget.number() == number).cloned();
        self.widget(number).or_else(departed).iter().for_each(|widget| widget.input(Input::Close));
    }

    pub fn set_context(&self, changes: &Json) -> Result<(), Error> {
        let Some(open) = self.state() else { return Ok(()) };
        let earlier = open.given_context.borrow().clone();
        let given =
            Json::from(changes.is_object().then(|| earlier.merged(changes).snapshot().without_nulls()));
        context::check(&given)?;
        open.given_context.replace(given);
        open.spread_context();
        Ok(())
    }

    /// Takes a notification from the server.
    pub fn notify(&self, notification: &Json) {
        if let (Some(open), Some((change, uri))) = (self.state(), Change::read(notification)) {
            open.connection.host.changed(change, uri.as_deref());
            self.widgets().iter().for_each(|widget| widget.input(Input::ServerChanged(change)));
        }
    }

    /// Forgets one resource, or all of them and the tool list.
    pub fn drop_cache(&self, uri: Option<&str>) {
        if let Some(open) = self.state() {
            open.connection.host.forget(uri);
        }
    }

    /// Starts to tear down every widget, and gives the rest of the work. The client stays open.
    pub fn close(&self) -> Wait<()> {
        let (host, widgets) = (self.clone(), self.widgets());
        if let Some(open) = self.state() {
            open.closing.abort();
            open.subscriptions.take();
        }
        widgets.iter().for_each(|widget| widget.input(Input::Close));
        Box::pin(async move {
            for widget in widgets {
                widget.close().await;
            }
            if let Some(open) = host.0.take() {
                open.departed.take();
                open.connection.close();
            }
        })
    }

    fn widgets(&self) -> Vec<Widget> {
        self.state().map(|open| open.widgets.borrow().clone()).unwrap_or_default()
    }

    pub fn widget(&self, number: u32) -> Option<Widget> {
        let open = self.state()?;
        let widgets = open.widgets.borrow();
        widgets.get(widgets.binary_search_by_key(&number, Widget::number).ok()?).cloned()
    }
}

impl Open {
    fn job(&self) -> Job {
        self.connection.host.job()
    }

    /// Waits for work that only closing can end.
    fn run<'a, T>(
        &self,
        work: LocalBoxFuture<'a, Result<T, Fault>>,
    ) -> impl Future<Output = Result<T, Fault>> + use<'a, T> {
        self.connection.run(&[self.closing.signal()], work)
    }

    fn spread_context(&self) {
        let whole = Json::from(dom::browser_context()).merged(&self.given_context.borrow());
        let context = HostContext::read(whole)
            .resolved(self.prefers_dark.as_ref().is_some_and(MediaQueryList::matches));
        self.context.replace(context);
        let widgets = self.widgets.borrow().clone();
        widgets.iter().for_each(|widget| widget.set_context(self.context()));
    }

    fn context(&self) -> HostContext {
        self.context.borrow().clone()
    }
}
