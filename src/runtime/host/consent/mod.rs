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
use super::job::Failure;
use super::{Fault, Job, Wait, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::Rule;
use crate::runtime::protocol::{Json, Leaf, object, words};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Either, Shared, select};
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

type Decision = Shared<Wait<Verdict>>;

/// A question that is open, and the widgets that wait for it.
struct Open {
    key: Json,
    decision: Decision,
    widgets: Vec<String>,
    /// For a question about an app-only tool, which the answer to another may settle.
    settle: Option<oneshot::Sender<Verdict>>,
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
    decision: Decision,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.job.host.consent.open.borrow_mut().retain_mut(|open| {
            if open.decision.ptr_eq(&self.decision) {
                open.widgets.retain(|widget| widget != self.widget);
            }
            !open.widgets.is_empty()
        });
    }
}

impl Job {
    pub(super) async fn put_to_user(&self, profile: &WidgetProfile, question: &Question) -> Verdict {
        // Any revocation since the answer ends it.
        if question.is_app_only && profile.allowed_since.get() == Some(self.host.consent.revocations.count())
        {
            return Ok(Rule::Stored);
        }
        let waiting =
            Waiting { job: self, widget: &profile.id, decision: self.open_question(profile, question) };
        self.waits_for_user(true);
        let verdict = waiting.decision.clone().await;
        self.waits_for_user(false);
        verdict
    }

    /// Widgets that ask the same thing share a question. A widget that asks it twice does not, so
    /// that one "once" cannot run a tool ten times for it.
    fn open_question(&self, profile: &WidgetProfile, question: &Question) -> Decision {
        let key = question.details.encoded();
        let mut open = self.host.consent.open.borrow_mut();
        let can_share = |open: &&mut Open| {
            open.key == key && open.decision.peek().is_none() && !open.widgets.contains(&profile.id)
        };
        if let Some(shared) = open.iter_mut().find(can_share) {
            shared.widgets.push(profile.id.clone());
            return shared.decision.clone();
        }
        let (settle, settled) = oneshot::channel();
        let deciding = self.host.job().decide(question.clone(), profile.clone()).boxed_local();
        let decision = async move {
            match select(settled, deciding).await {
                Either::Left((Ok(verdict), _)) | Either::Right((verdict, _)) => verdict,
                Either::Left((Err(oneshot::Canceled), deciding)) => deciding.await,
            }
        };
        let decision = decision.boxed_local().shared();
        let (widgets, settle) = (vec![profile.id.clone()], question.is_app_only.then_some(settle));
        open.push(Open { key, decision: decision.clone(), widgets, settle });
        decision
    }

    /// A widget that polls has more questions open by the time that the user answers the first.
    fn allow_app_only_tools(&self, profile: &WidgetProfile) {
        let consent = &self.host.consent;
        profile.allowed_since.set(Some(consent.revocations.count()));
        let mut open = consent.open.borrow_mut();
        let own = open.iter_mut().filter(|open| open.widgets == [&*profile.id]);
        for settle in own.filter_map(|open| open.settle.take()) {
            let _ = settle.send(Ok(Rule::User));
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
        let answer = self.outside().consult(consent.ask.clone(), Vec::new(), Some(asked)).await;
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
            Err(thrown) => {
                self.report(&Fault::of_embedder(Failure::Threw(thrown), "consent.ask", failed("threw")))
            }
        }
        Err(Rule::User)
    }
}
