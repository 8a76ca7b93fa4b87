//! One MCP connection: its tool list, its widgets' resources, and who may do what.
//!
//! It does no I/O of its own. Each request is an `async` method of a [`Job`], so that its checks read
//! from top to bottom, and all that it waits for comes through [`Outside`], the time included.

mod audit;
mod cache;
mod calls;
mod catalog;
pub mod check;
mod confirm;
mod consent;
mod elicit;
mod fault;
mod job;
mod options;
mod outside;
mod permit;
mod plan;
mod route;
mod serve;
mod widget_tools;

pub use calls::{keeps_widget, read_call};
pub use catalog::ToolList;
pub use consent::UserGrant;
pub use fault::Fault;
pub use job::Job;
pub use options::{CallOptions, Labels, PolicySource, Server, Settings};
pub use outside::{Offer, OnProgress, Outside, Requester, Wait};
pub use permit::{Initiator, Permit, PermittedCall};
pub use plan::{Launch, Plan, ServerOffers, WidgetProfile};
pub use route::{Head, Lane, Refusal};
pub use widget_tools::{OpenWidget, WidgetGroup, WidgetPermit};
#[cfg(any(feature = "rust-api", feature = "laws"))]
pub use {
    calls::ModelResult,
    consent::{Answer, Calls, Consent, Store},
    options::{ChosenPolicies, Dialect},
};

use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{Change, Json};
use futures::FutureExt;
use futures::future::{AbortHandle, abortable};
use std::cell::Cell;
use std::rc::Rc;

/// A burst of list changes is followed by one new read.
const REFRESH_DELAY_MS: f64 = 100.0;

pub struct Host {
    settings: Rc<Settings>,
    outside: Rc<dyn Outside>,
    catalog: catalog::Catalog,
    consent: consent::State,
    refresh: Cell<Option<AbortHandle>>,
    places: route::Places,
}

impl Host {
    pub fn new(settings: Rc<Settings>, outside: Rc<dyn Outside>) -> Rc<Self> {
        let (catalog, consent, refresh, places) = Default::default();
        Rc::new(Self { settings, outside, catalog, consent, refresh, places })
    }

    pub fn job(self: &Rc<Self>) -> Job {
        let wait_ms = Some(self.settings.limits.call_ms);
        Job { host: self.clone(), requester: None, on_progress: None, wait_ms, call_record: None }
    }

    /// For a request from a widget in this page, whose session keeps the deadline.
    pub fn job_for(self: &Rc<Self>, requester: Rc<dyn Requester>) -> Job {
        let told = requester.clone();
        let on_progress: OnProgress = Rc::new(move |step| told.progress(step));
        Job { requester: Some(requester), on_progress: Some(on_progress), wait_ms: None, ..self.job() }
    }

    /// Takes a notification from the server, with the URI that it names.
    pub fn changed(self: &Rc<Self>, change: Change, uri: Option<&str>) {
        match change {
            Change::Tools | Change::Resources => {
                self.forget(None);
                self.refresh_soon();
            }
            Change::Resource => self.forget(uri),
            Change::Prompts => {}
        }
    }

    /// Forgets one resource, or all of them and the tool list.
    pub fn forget(&self, uri: Option<&str>) {
        self.catalog.forget(uri);
    }

    /// Audits a request that was refused before it became a job.
    pub fn refused(&self, profile: Option<&WidgetProfile>, action: Action, rule: Rule) {
        self.audit(profile, audit::Record::new(action, Err(rule)));
    }

    /// What the model may see of a result that was kept from earlier.
    pub fn model_result(&self, tool: &str, result: &Json) -> Json {
        let tool = self.catalog.known_tool(tool);
        let has_widget = tool.as_ref().is_some_and(|tool| tool.widget().is_some());
        self.settings.model_result(tool.as_deref(), result, has_widget)
    }

    fn refresh_soon(self: &Rc<Self>) {
        let (job, due) = (self.job(), self.outside.now() + REFRESH_DELAY_MS);
        let reading: Wait<()> = Box::pin(async move {
            job.outside().sleep_until(due).await;
            // Whoever needs the list next is told of a failure.
            let _ = job.tools().await;
        });
        let (reading, handle) = abortable(reading);
        if let Some(earlier) = self.refresh.replace(Some(handle)) {
            earlier.abort();
        }
        self.outside.spawn(reading.map(drop).boxed_local());
    }
}
