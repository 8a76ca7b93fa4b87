//! A tool's questions. A call is sent, and sent again with each round of the user's answers.
//!
//! Threat: the model, a widget or a page answers in the user's place, or moves an answer to another
//! call. So answers come only from `onElicit`, or with a round that the ledger holds open for this very
//! call. Cost: instances must share a store, and the route believes its page about what the user said.

mod approval;
mod busy;
mod round;
mod schema;

pub use round::Replies;

use super::audit::{Record, Verdict, verdict};
use super::job::{Failure, Held};
use super::{Fault, Job, Permit, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{Callback, Handle, Json, Kind, RpcError, object};
use busy::Busy;
use futures::future::{Either, select};
use round::{Choice, Exchange, Round, choice_of};

/// Whose call it is, and where its questions go.
pub(super) struct Asker<'a> {
    pub widget: Option<&'a WidgetProfile>,
    pub name: &'a str,
    /// On a server, an object if the caller takes questions to its page. It holds any answers from there.
    pub relay: Json,
}

fn unserved() -> Problem {
    Problem::new(
        "elicit-unserved",
        "The call has a question for the user, or needs their approval, which cannot be asked for here.",
        "Give the page's host onElicit.",
    )
}

fn given_up() -> Problem {
    Problem::new(
        "elicit-expired",
        "The server stopped waiting for the user's answer, so its question was withdrawn.",
        "Have the call made again.",
    )
}

/// The record keeps the cause, for the embedder.
fn unrecorded() -> Fault {
    Fault::declined(RpcError::refused("The call was not sent"))
}

impl Job {
    /// The call's result, or for a caller that relays, perhaps a sealed round.
    pub(super) async fn call_tool(
        &self,
        permit: Permit,
        asker: Asker<'_>,
        wait_ms: Option<u32>,
        mut wants_progress: bool,
        what: &str,
    ) -> Result<Json, Fault> {
        let (settings, brought) = (self.settings(), asker.relay.shape::<Exchange>());
        let mut permit = permit.taking_questions(asker.relay.is_some() || settings.handlers.elicit.is_some());
        let call = permit
            .request()
            .params()
            .only(&["name", "arguments"])
            .with("byModel", asker.widget.is_none().into())
            .with(
                "isReadOnly",
                self.host.catalog.known_tool(asker.name).is_some_and(|tool| tool.is_read_only).into(),
            );
        let (mut rounds, mut has_come_for_task) = (0, false);
        if brought.request_state.is_some() || brought.input_responses.is_some() {
            let opened = self.call_record("open", &brought.request_state, &call).await;
            let sealed: Exchange = opened.inspect_err(|_| self.record(&asker, Err(Rule::Protocol)))?.shape();
            rounds = sealed.rounds.given().ok_or_else(unrecorded)?;
            has_come_for_task = !sealed.has_questions();
            wants_progress |= sealed.task_id.is_string();
            let replies = self.recorded(&asker, Round::read(&sealed)?.judge(&brought.input_responses))?;
            if rounds > 0 {
                permit = permit.answering(&replies);
            } else if !replies.is_accepted {
                self.call_record("stop", &Json::absent(), &call).await?;
                return Err(approval::declined().into());
            }
        } else if !self.call_record("isApproved", &Json::absent(), &call).await?.is_truthy()
            && self.needs_approval(&call, &asker).await
        {
            let round = Round::read(&approval::question_about(&call).shape())?;
            if asker.relay.is_some() {
                return self.seal(&round, &asker, object! { "rounds": 0 }, &call).await;
            }
            if !self.ask(&round, &asker, Some(self.context(&asker))).await?.is_accepted {
                return Err(approval::declined().into());
            }
        }
        self.call_record("claim", &Json::absent(), &call).await?;
        let mut busy = Busy::default();
        loop {
            let result = self.send(permit.clone(), wait_ms, wants_progress, what).await?;
            let asked: Exchange = result.shape();
            if !asked.result_type.is("input_required") {
                return Ok(result);
            }
            // A server that still waits is told if the job ends with no answer.
            let mut open = Held { job: self, release: asked.withdraw.clone() };
            // Each sign of life from a task extends the deadline, whoever listens.
            wants_progress |= asked.task_id.is_string();
            // A task may outlast this request, so a caller that can come back for it is told to. One that
            // has come back waits here, or a server could keep it coming without end.
            let is_deferred = asker.relay.is_some() && asked.task_id.is_string() && !has_come_for_task;
            if !asked.has_questions() && !is_deferred {
                busy.next_wait(self, wait_ms, what)?.await;
                open.release = Handle::absent();
                permit = permit.answering(&Round::read(&asked)?.judge(&Json::absent())?);
                continue;
            }
            busy = Busy::default();
            // Round 0 is an approval, so a task that has asked nothing is in round 1.
            rounds = (rounds + u32::from(asked.has_questions())).max(1);
            if rounds > settings.limits.question_rounds {
                self.record(&asker, Err(Rule::Limit));
                return Err(Problem::limit("The tool asked too many questions.", "questionRounds").into());
            }
            let round = Round::read(&asked).inspect_err(|_| self.record(&asker, Err(Rule::Protocol)))?;
            let is_certain = !asked.is_uncertain.is_truthy();
            if asker.relay.is_some() {
                let more =
                    object! { "rounds": rounds, "withdraw": open.release.json(), "taskId": &asked.task_id };
                let sealed = self.seal(&round, &asker, more, &call).await?;
                open.release = Handle::absent();
                return Ok(sealed);
            }
            let context = is_certain.then(|| self.context(&asker));
            let replies = self.ask_while_wanted(&round, &asker, context, &asked.when_given_up).await?;
            open.release = Handle::absent();
            permit = permit.answering(&replies);
        }
    }

    /// Puts to the user a round that a server host sealed for one of the model's calls.
    pub async fn ask_relayed(&self, asked: &Json, name: &str, container: Handle) -> Result<Json, Fault> {
        let asker = Asker { widget: None, name, relay: Json::absent() };
        let context = self.context(&asker).with("container", container.json());
        Ok(self.ask(&Round::read(&asked.shape())?, &asker, Some(context)).await?.params())
    }

    fn context(&self, asker: &Asker) -> Json {
        let known = self.host.catalog.known_tool(asker.name).map(|tool| tool.summary());
        object! { "tool": known.unwrap_or_else(|| object! { "name": asker.name }) }
    }

    /// A question that its server gives up is withdrawn, and the call goes on to its own end.
    async fn ask_while_wanted(
        &self,
        round: &Round,
        asker: &Asker<'_>,
        context: Option<Json>,
        when_given_up: &Handle,
    ) -> Result<Replies, Fault> {
        let asking = Box::pin(self.ask(round, asker, context));
        if when_given_up.json().kind() != Kind::Function {
            return asking.await;
        }
        let callback = Callback::method(when_given_up.clone(), &Handle::absent());
        if let Either::Right((replies, _)) =
            select(self.outside().consult(callback, Vec::new(), None), asking).await
        {
            return replies;
        }
        self.waits_for_user(false);
        self.record(asker, Err(Rule::Protocol));
        self.report(&given_up().into());
        let cancels = round.questions.iter().map(|(key, _)| (key.as_str(), object! { "action": "cancel" }));
        Ok(round.judge(&Json::of_entries(cancels))?)
    }

    /// A page has one user, who is asked even where the call is not known. They get no guess at its `context`.
    async fn ask(&self, round: &Round, asker: &Asker<'_>, context: Option<Json>) -> Result<Replies, Fault> {
        let Some(handler) = &self.settings().handlers.elicit else {
            self.record(asker, Err(Rule::Policy));
            return Err(unserved().into());
        };
        let server = self.settings().server.as_ref().map(Json::of);
        let (mut answers, mut is_cancelled) = (Vec::new(), false);
        self.waits_for_user(true);
        for (key, question) in &round.questions {
            let context = match &context {
                Some(context) => {
                    context.with("server", server.clone().into()).with("widget", self.widget().json())
                }
                None => object! { "server": server.clone() },
            };
            let mut answer = object! { "action": "cancel" };
            if !is_cancelled {
                let asking =
                    self.outside().consult(handler.clone(), vec![question.snapshot().into()], Some(context));
                let given = asking.await.map_err(|thrown| {
                    self.record(asker, Err(Rule::Handler));
                    let problem = Problem::new("handler-failed", "onElicit threw.", "Catch the error there.");
                    Fault::of_embedder(Failure::Threw(thrown), "onElicit", problem)
                })?;
                answer = given.json().snapshot();
            }
            is_cancelled = choice_of(&answer) == Some(Choice::Cancel);
            answers.push((key.as_str(), answer));
        }
        self.waits_for_user(false);
        Ok(self.recorded(asker, round.judge(&Json::of_entries(answers)))?)
    }

    /// The round as the page gets it. `more` goes into the seal beside it.
    async fn seal(&self, round: &Round, asker: &Asker<'_>, more: Json, call: &Json) -> Result<Json, Fault> {
        self.record(asker, Ok(Rule::Protocol));
        let seal = self.call_record("seal", &round.to_result().merged(&more), call).await?;
        Ok(round.to_result().with("requestState", seal))
    }

    /// Takes a step in the ledger. A page has none, since its calls never leave it and come back.
    async fn call_record(&self, step: &'static str, value: &Json, call: &Json) -> Result<Json, Fault> {
        let Some(record) = &self.call_record else { return Ok(Json::absent()) };
        let arguments = [Json::from(step), value.clone(), call.clone()].map(Handle::from);
        // The store has a time limit of its own.
        let answer = self.outside().consult(record.clone(), arguments.into(), None).await;
        answer.map(|answer| answer.json()).map_err(|_| unrecorded())
    }

    fn recorded(&self, asker: &Asker, replies: Result<Replies, Problem>) -> Result<Replies, Problem> {
        let by_user = |replies: &Replies| verdict(replies.is_accepted, Rule::User);
        self.record(asker, replies.as_ref().map_or(Err(Rule::Protocol), by_user));
        replies
    }

    fn record(&self, asker: &Asker, verdict: Verdict) {
        let record = Record::new(Action::Question, verdict).tool(asker.name);
        self.host.audit(asker.widget, if asker.widget.is_some() { record } else { record.by("model") });
    }
}
