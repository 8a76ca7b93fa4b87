//! One request's view of its host, and how it waits. A job is cancelled by dropping its future.

use super::{Fault, Host, OnProgress, Outside, Permit, Requester, Settings, Wait};
use crate::runtime::policy::Deadline;
use crate::runtime::protocol::{Answer, Callback, Handle, Json};
use futures::FutureExt;
use futures::future::{Either, Shared, select};
use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;

/// How a wait for someone else's code went wrong.
#[derive(Debug)]
pub(super) enum Failure {
    Threw(Handle),
    TimedOut,
}

pub struct Job {
    pub(super) host: Rc<Host>,
    pub(super) requester: Option<Rc<dyn Requester>>,
    pub(super) on_progress: Option<OnProgress>,
    /// How long each wait may take. `None` where a session keeps the deadline.
    pub(super) wait_ms: Option<u32>,
    /// On a server, the record of the call that this job may make. See [`super::elicit`].
    pub(super) call_record: Option<Callback>,
}

/// A lock, or a question whose server still waits. Dropping this gives it up.
pub(super) struct Held<'a> {
    pub job: &'a Job,
    pub release: Handle,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if self.release.is_some() {
            self.job.outside().release(&self.release);
        }
    }
}

impl Job {
    pub fn with_progress(self, on_progress: Option<OnProgress>) -> Self {
        Self { on_progress, ..self }
    }

    pub fn with_call_record(self, call_record: Callback) -> Self {
        Self { call_record: Some(call_record), ..self }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.host.settings
    }

    pub(super) fn outside(&self) -> &dyn Outside {
        &*self.host.outside
    }

    pub(super) fn now(&self) -> f64 {
        self.outside().now()
    }

    pub(super) fn report(&self, fault: &Fault) {
        match &self.requester {
            _ if !fault.is_news => {}
            Some(requester) => requester.report(fault),
            None => self.outside().report(fault),
        }
    }

    /// The object that stands for the job's widget, if it has one.
    pub(super) fn widget(&self) -> Handle {
        self.requester.as_ref().map(|requester| requester.handle()).unwrap_or_default()
    }

    /// The time that the user takes counts against no deadline.
    pub(super) fn waits_for_user(&self, is_waiting: bool) {
        if let Some(requester) = &self.requester {
            requester.hold(is_waiting);
        }
    }

    /// Starts work that many can wait for, and that goes on when they have all been cancelled.
    pub(super) fn share<T: Clone + 'static>(&self, work: Wait<T>) -> Shared<Wait<T>> {
        let shared = work.shared();
        self.outside().spawn(shared.clone().map(drop).boxed_local());
        shared
    }

    /// The one way to the client. `what` names the request in an error.
    pub(super) async fn send(
        &self,
        permit: Permit,
        wait_ms: Option<u32>,
        wants_progress: bool,
        what: &str,
    ) -> Result<Json, Fault> {
        let deadline = self.deadline(wait_ms);
        let on_progress = wants_progress.then(|| self.on_progress_extending(deadline.clone()));
        let answer =
            before(self.host.outside.clone(), deadline, self.outside().send(permit, on_progress)).await;
        let answer = answer.map(|result| result.json()).map_err(|failure| Fault::of_client(failure, what));
        if answer.as_ref().is_err_and(Fault::is_not_found) {
            self.host.catalog.doubt_tools(self.now());
        }
        answer
    }

    /// See [`Outside::consult`].
    pub(super) fn consult(
        &self,
        callback: &Callback,
        arguments: Vec<Handle>,
        context: Option<Json>,
    ) -> Wait<Result<Handle, Failure>> {
        self.in_time(self.outside().consult(callback.clone(), arguments, context))
    }

    /// `None` on a page that is not a secure context.
    pub(super) async fn digest(&self, text: &Json) -> Option<String> {
        self.in_time(self.outside().digest(text)).await.ok()?.json().text()
    }

    pub(super) fn in_time(&self, answer: Wait<Answer>) -> Wait<Result<Handle, Failure>> {
        Box::pin(before(self.host.outside.clone(), self.deadline(self.wait_ms), answer))
    }

    fn deadline(&self, wait_ms: Option<u32>) -> Option<Rc<Cell<Deadline>>> {
        Some(Rc::new(Cell::new(Deadline::new(self.now(), wait_ms?, &self.settings().limits))))
    }

    fn on_progress_extending(&self, deadline: Option<Rc<Cell<Deadline>>>) -> OnProgress {
        let (outside, listener) = (self.host.outside.clone(), self.on_progress.clone());
        Rc::new(move |step| {
            if let Some(deadline) = &deadline {
                let mut extended = deadline.get();
                extended.extend(outside.now());
                deadline.set(extended);
            }
            if let Some(listener) = &listener {
                listener(step);
            }
        })
    }
}

async fn before(
    outside: Rc<dyn Outside>,
    deadline: Option<Rc<Cell<Deadline>>>,
    answer: Wait<Answer>,
) -> Result<Handle, Failure> {
    let Some(deadline) = deadline else { return answer.await.map_err(Failure::Threw) };
    let passing = pin!(async {
        // Progress may have moved it in the meantime.
        while let Some(due) = deadline.get().due() {
            outside.sleep_until(due).await;
            if deadline.get().has_passed(outside.now()) {
                break;
            }
        }
    });
    match select(answer, passing).await {
        Either::Left((answer, _)) => answer.map_err(Failure::Threw),
        Either::Right(_) => Err(Failure::TimedOut),
    }
}
