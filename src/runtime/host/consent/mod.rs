//! What the policy did not approve is put to the user. Nothing here allows anything without a stored
//! answer or a fresh one.

mod memory;
mod options;
mod question;
mod revocation;

pub use options::Consent;
#[cfg(any(feature = "rust-api", feature = "laws"))]
pub use options::{Calls, Store};
pub(super) use question::Question;
pub use revocation::UserGrant;

use super::audit::Verdict;
use super::jobs::{Job, SharedJob};
use super::{Argument, Effect, Fault, Operation, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::Rule;
use crate::runtime::protocol::{Json, Leaf, object, words};
use std::cell::RefCell;
use std::rc::Rc;

words! {
    /// What the user says to a question.
    Answer {
        Once = "once",
        Always = "always",
        /// This call, and the asking widget's calls to app-only tools while it is open.
        Widget = "widget",
        Deny = "deny",
    }
}

/// A question that is open, and the widgets that wait for it.
struct Open {
    key: Json,
    shared_job: Rc<SharedJob<Verdict>>,
    widgets: Vec<String>,
    is_app_only: bool,
}

#[derive(Default)]
pub(super) struct State {
    open: RefCell<Vec<Open>>,
    memory: memory::Memory,
    pub revocations: Rc<revocation::Revocations>,
}

/// One widget's wait. When the last one is dropped, the question goes away.
struct Waiting<'a> {
    job: &'a Job,
    widget: &'a str,
    shared_job: Rc<SharedJob<Verdict>>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.job.shared.consent.open.borrow_mut().retain_mut(|open| {
            if Rc::ptr_eq(&open.shared_job, &self.shared_job) {
                open.widgets.retain(|widget| widget != self.widget);
            }
            if open.widgets.is_empty() {
                self.job.abandon(&open.shared_job);
            }
            !open.widgets.is_empty()
        });
    }
}

impl Job {
    pub(super) async fn put_to_user(&self, profile: &WidgetProfile, question: &Question) -> Verdict {
        // Any revocation since the answer ends it.
        if question.is_app_only
            && profile.allowed_since.get() == Some(self.shared.consent.revocations.count())
        {
            return Ok(Rule::Stored);
        }
        let waiting =
            Waiting { job: self, widget: &profile.id, shared_job: self.open_question(profile, question) };
        self.emit(Effect::Hold(self.id, true));
        let verdict = self.join(&waiting.shared_job).await;
        self.emit(Effect::Hold(self.id, false));
        verdict
    }

    /// Widgets that ask the same thing share a question. A widget that asks it twice does not, so
    /// that one "once" cannot run a tool ten times for it.
    fn open_question(&self, profile: &WidgetProfile, question: &Question) -> Rc<SharedJob<Verdict>> {
        let (mut open, key) = (self.shared.consent.open.borrow_mut(), question.details.encoded());
        let can_share = |open: &&mut Open| {
            open.key == key && !open.shared_job.is_done() && !open.widgets.contains(&profile.id)
        };
        if let Some(shared) = open.iter_mut().find(can_share) {
            shared.widgets.push(profile.id.clone());
            return shared.shared_job.clone();
        }
        let shared_job =
            Job::spawn(&self.shared, |job| Box::pin(job.decide(question.clone(), profile.clone())));
        let (widgets, is_app_only) = (vec![profile.id.clone()], question.is_app_only);
        open.push(Open { key, shared_job: shared_job.clone(), widgets, is_app_only });
        shared_job
    }

    /// A widget that polls has more questions open by the time that the user answers the first.
    fn allow_app_only_tools(&self, profile: &WidgetProfile) {
        let consent = &self.shared.consent;
        profile.allowed_since.set(Some(consent.revocations.count()));
        for open in
            consent.open.borrow().iter().filter(|open| open.is_app_only && open.widgets == [&*profile.id])
        {
            self.settle(&open.shared_job, Ok(Rule::User));
        }
    }

    async fn decide(self, question: Question, profile: WidgetProfile) -> Verdict {
        let consent = self.settings().consent.as_ref().ok_or(Rule::Policy)?;
        let entry = self.entry_for(&question).await;
        if let Some(entry) = &entry
            && self.remembers(entry).await
        {
            return Ok(Rule::Stored);
        }
        let server = self.settings().server.as_ref().map(Json::of);
        let widget = object! { "title": &profile.title, "resourceUri": &profile.uri };
        let asked = question.details.snapshot().with("server", server.into()).with("widget", widget);
        let answer = self
            .run_within(None, Operation::Embedder(consent.ask.clone(), vec![Argument::WithSignal(asked)]))
            .await;
        let failed = |why: &str| {
            let hint = "It must answer \"once\", \"always\" or \"deny\".";
            Problem::new("consent-failed", &format!("consent.ask {why}, so the request was refused."), hint)
        };
        match answer.map(|answer| Answer::read(&answer.json())) {
            Ok(Some(Answer::Widget)) if question.is_app_only => {
                self.allow_app_only_tools(&profile);
                return Ok(Rule::User);
            }
            Ok(Some(Answer::Once | Answer::Widget)) => return Ok(Rule::User),
            Ok(Some(Answer::Always)) => {
                if let Some(entry) = entry {
                    self.remember(entry).await;
                }
                return Ok(Rule::User);
            }
            Ok(Some(Answer::Deny)) => {}
            Ok(None) => self.report(&failed("gave an unknown answer").into()),
            Err(failure) => self.report(&Fault::of_embedder(failure, "consent.ask", failed("threw"))),
        }
        Err(Rule::User)
    }
}
