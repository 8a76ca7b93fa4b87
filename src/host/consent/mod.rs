//! What the policy did not approve is put to the user. Nothing here allows anything without a stored
//! answer or a fresh one.

mod memory;
mod options;
mod question;

pub use options::Consent;
#[cfg(all(not(target_arch = "wasm32"), any(test, feature = "laws")))]
pub use options::Store;
pub(super) use question::Question;

use super::audit::Verdict;
use super::jobs::{Flight, Job};
use super::{Argument, Effect, Errand, Fault, Guest};
use crate::Problem;
use crate::inner::policy::Rule;
use crate::inner::protocol::{Leaf, Payload, payload, words};
use std::cell::RefCell;
use std::rc::Rc;

words! {
    Answer {
        Once = "once",
        Always = "always",
        Deny = "deny",
    }
}

/// A question that is open, and the widgets that wait for it.
struct Open {
    key: Payload,
    flight: Rc<Flight<Verdict>>,
    widgets: Vec<String>,
}

#[derive(Default)]
pub(super) struct State {
    open: RefCell<Vec<Open>>,
    memory: memory::Memory,
}

/// One widget's wait. When the last one is dropped, the question goes away.
struct Waiting<'a> {
    job: &'a Job,
    widget: &'a str,
    flight: Rc<Flight<Verdict>>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.job.shared.consent.open.borrow_mut().retain_mut(|open| {
            if Rc::ptr_eq(&open.flight, &self.flight) {
                open.widgets.retain(|widget| widget != self.widget);
            }
            if open.widgets.is_empty() {
                self.job.abandon(&open.flight);
            }
            !open.widgets.is_empty()
        });
    }
}

impl Job {
    pub(super) async fn put_to_user(&self, guest: &Guest, question: Question) -> Verdict {
        let waiting = Waiting { job: self, widget: &guest.id, flight: self.open_question(guest, question) };
        self.emit(Effect::Hold(self.id, true));
        let verdict = self.join(&waiting.flight).await;
        self.emit(Effect::Hold(self.id, false));
        verdict
    }

    /// Widgets that ask the same thing share a question. A widget that asks it twice does not, so
    /// that one "once" cannot run a tool ten times for it.
    fn open_question(&self, guest: &Guest, question: Question) -> Rc<Flight<Verdict>> {
        let (mut open, key) = (self.shared.consent.open.borrow_mut(), question.details.encoded());
        let can_share = |open: &&mut Open| {
            open.key == key && !open.flight.has_landed() && !open.widgets.contains(&guest.id)
        };
        if let Some(shared) = open.iter_mut().find(can_share) {
            shared.widgets.push(guest.id.clone());
            return shared.flight.clone();
        }
        let widget = payload! { "title": &guest.title, "resourceUri": &guest.uri };
        let flight = Job::spawn(&self.shared, |job| Box::pin(job.decide(question, widget)));
        open.push(Open { key, flight: flight.clone(), widgets: vec![guest.id.clone()] });
        flight
    }

    async fn decide(self, question: Question, widget: Payload) -> Verdict {
        let consent = self.settings().consent.as_ref().ok_or(Rule::Policy)?;
        let entry = self.entry_for(&question).await;
        if let Some(entry) = &entry
            && self.remembers(entry).await
        {
            return Ok(Rule::Stored);
        }
        let server = self.settings().server.as_ref().map(super::Server::to_payload);
        let asked = question.details.snapshot().set("server", server.into()).set("widget", widget);
        let answer = self
            .run_within(None, Errand::Embedder(consent.ask.clone(), vec![Argument::WithSignal(asked)]))
            .await;
        let failed = |why: &str| {
            let hint = "It must answer \"once\", \"always\" or \"deny\".";
            Problem::new("consent-failed", &format!("consent.ask {why}, so the request was refused."), hint)
        };
        match answer.map(|answer| Answer::read(&answer)) {
            Ok(Some(Answer::Once)) => return Ok(Rule::User),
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
