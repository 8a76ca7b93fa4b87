//! One MCP connection: its tool list, its widgets' resources, and who may do what.
//!
//! It is a state machine with no I/O: an [`Input`] and the time go in, [`Effect`]s come out. Each
//! request is a job, written as an `async` function so that its checks read from top to bottom. A
//! job can wait only for an [`Operation`], which leaves as an effect, or for another job.

mod audit;
mod cache;
mod calls;
mod catalog;
pub mod check;
mod confirm;
mod consent;
mod elicit;
mod fault;
mod io;
mod jobs;
mod options;
mod permit;
mod plan;
mod route;
mod serve;
mod widget_tools;

pub use calls::{keeps_widget, read_call};
pub use consent::UserGrant;
pub use fault::Fault;
pub use io::{Argument, Confirmation, Effect, Input, Operation, Outcome, Request, ToolList};
pub use jobs::{Id, Ids};

pub use options::{CallOptions, Labels, Place, PolicySource, Server, Settings};
pub use permit::{Initiator, Permit, PermittedCall};
pub use plan::{Launch, Plan, ServerOffers, WidgetProfile};
pub use route::Refusal;
pub use widget_tools::{Family, OpenWidget, WidgetCall, WidgetPermit};
#[cfg(any(feature = "rust-api", feature = "laws"))]
pub use {
    calls::ModelResult,
    consent::{Answer, Calls, Consent, Store},
    options::{ChosenPolicies, Dialect},
};

use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{Change, Json};
use crate::runtime::session::Service;
use jobs::{Job, Runner, Scheduler};
use std::rc::Rc;

/// A burst of list changes is followed by one new read.
const REFRESH_DELAY_MS: f64 = 100.0;

/// What all the jobs of a host share.
struct Shared {
    settings: Rc<Settings>,
    scheduler: Scheduler,
    catalog: catalog::Catalog,
    consent: consent::State,
}

pub struct Host {
    shared: Rc<Shared>,
    runner: Runner,
    refresh_at: Option<f64>,
    /// Requests to the route that were accepted and are not yet released.
    accepted: u32,
    is_closed: bool,
}

impl Host {
    pub fn new(settings: Rc<Settings>) -> Self {
        let shared = Shared {
            settings,
            scheduler: Scheduler::default(),
            catalog: Default::default(),
            consent: Default::default(),
        };
        Self {
            shared: Rc::new(shared),
            runner: Runner::default(),
            refresh_at: None,
            accepted: 0,
            is_closed: false,
        }
    }

    /// Where the name for an [`Input::Start`] comes from.
    pub fn ids(&self) -> Ids {
        self.shared.scheduler.ids.clone()
    }

    pub fn handle(&mut self, now: f64, input: Input) -> Vec<Effect> {
        let shared = self.shared.clone();
        shared.scheduler.now.set(now);
        match input {
            Input::Start(id, request) => self.start(id, request),
            Input::Cancel(id) => self.runner.cancel(id, &shared.scheduler),
            Input::Answer(operation, answer) => shared.scheduler.answer(operation, answer),
            Input::Progress(operation, step) => shared.scheduler.progress(operation, step),
            Input::Changed(Change::Tools | Change::Resources, _) => {
                shared.catalog.forget(None);
                self.refresh_at = (!self.is_closed).then_some(now + REFRESH_DELAY_MS);
            }
            Input::Changed(Change::Resource, uri) | Input::Forget(uri) => {
                shared.catalog.forget(uri.as_deref())
            }
            Input::Changed(Change::Prompts, _) => {}
            Input::Refused(profile, action, rule) => self.refused(Some(&profile), action, rule),
            Input::Release => self.accepted = self.accepted.saturating_sub(1),
            Input::Tick => self.tick(now),
            Input::Close => {
                (self.is_closed, self.refresh_at) = (true, None);
                self.runner.cancel_all_but_saves(&shared.scheduler);
                shared.catalog.forget(None);
            }
        }
        self.runner.run(&shared.scheduler)
    }

    /// When the next [`Input::Tick`] is due.
    pub fn deadline(&self) -> Option<f64> {
        crate::runtime::policy::earliest([self.shared.scheduler.deadline(), self.refresh_at])
    }

    /// What the model may see of a result that was kept from earlier.
    pub fn model_result(&self, tool: &str, result: &Json) -> Json {
        let tool = self.shared.catalog.known_tool(tool);
        let has_widget = tool.as_ref().is_some_and(|tool| tool.widget().is_some());
        self.shared.settings.model_result(tool.as_deref(), result, has_widget)
    }

    fn start(&mut self, id: Id, request: Request) {
        // A session keeps the deadline of its widget's requests.
        let is_timed_elsewhere = matches!(request, Request::Serve { .. });
        let is_save = matches!(request, Request::Serve { service: Service::SaveState(_), .. });
        if self.is_closed && !is_save {
            return self.shared.scheduler.emit(Effect::Done(id, Err(Fault::closed())));
        }
        let wait_ms = (!is_timed_elsewhere).then_some(self.shared.settings.limits.call_ms);
        let job = Job { id, shared: self.shared.clone(), wait_ms };
        let work = async move {
            let outcome = job.work(request).await;
            job.emit(Effect::Done(id, outcome));
        };
        self.runner.start(id, Box::pin(work), is_save, &self.shared.scheduler);
    }

    fn refused(&self, profile: Option<&WidgetProfile>, action: Action, rule: Rule) {
        self.shared.audit(profile, audit::Record::new(action, Err(rule)));
    }

    fn tick(&mut self, now: f64) {
        self.shared.scheduler.expire();
        if self.refresh_at.take_if(|due| *due <= now).is_some() && self.shared.settings.has_client {
            Job::spawn(&self.shared, |job| Box::pin(async move { drop(job.tools().await) }));
        }
    }
}

impl Job {
    async fn work(&self, request: Request) -> Result<Outcome, Fault> {
        Ok(match request {
            Request::Tools(list) => {
                let tools = self.tools().await?;
                let listed = match list {
                    ToolList::All => tools.all(),
                    ToolList::ForModel => tools.for_model(),
                    ToolList::Entrypoints => tools.entrypoints(),
                };
                Outcome::Value(listed.snapshot())
            }
            Request::Judge(initiator, call) => {
                let tools = self.tools().await?;
                Outcome::Permitted(Rc::new(self.permit_call(initiator, call, &tools)?))
            }
            Request::Call { call, wait_ms, wants_progress, relay } => {
                let asker = elicit::Asker { widget: None, name: &call.tool.name, relay };
                let wait_ms = wait_ms.or(self.wait_ms);
                let result = Box::pin(self.call_tool(
                    call.permit.clone(),
                    asker,
                    wait_ms,
                    wants_progress,
                    "The tool call",
                ))
                .await?;
                Outcome::Value(self.checked_result(&call.tool, result)?)
            }
            Request::JudgeForWidget(asked) => {
                Outcome::ForWidget(Box::pin(self.judge_widget_call(*asked)).await?)
            }
            Request::Elicit { asked, tool, container } => {
                Outcome::Value(Box::pin(self.ask_relayed(&asked, &tool, container)).await?)
            }
            Request::Prefetch(tool) => Outcome::Document(self.prefetch(&tool).await?),
            Request::Plan(launch) => Outcome::Plan(Box::new(Box::pin(self.plan(*launch)).await?)),
            Request::Serve { profile, service, user_acted } => {
                let served = self.serve(&profile, service, user_acted).await;
                Outcome::Value(served.inspect_err(|fault| self.report(fault))?)
            }
            Request::Route(text) => Outcome::Value(Box::pin(self.route(&text)).await?),
            Request::Consents => Outcome::Value(self.consents().await?),
            Request::Revoke(id) => Outcome::Value(self.revoke(id).await.map(|()| Json::absent())?),
        })
    }
}
