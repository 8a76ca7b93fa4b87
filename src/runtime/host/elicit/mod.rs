//! A tool's questions. A call is sent, and sent again with each round of the user's answers.
//!
//! Threat: the model, a widget or a page answers in the user's place, or moves an answer to another
//! call. So answers come only from `onElicit`, or with a round that this host sealed for this very
//! call. Cost: instances must share a secret, and the route believes its page about what the user said.

mod round;
mod schema;

pub use round::Replies;

use super::audit::{Record, Verdict, verdict};
use super::job::{Failure, Held};
use super::{Fault, Job, Permit, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{Handle, Json, object};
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
        "The tool has a question for the user, which cannot be asked here.",
        "Give the page's host onElicit.",
    )
}

fn each(round: &Round, choice: Choice) -> Json {
    Json::of_entries(
        round.questions.iter().map(|(key, _)| (key.as_str(), object! { "action": choice.name() })),
    )
}

impl Job {
    /// The call's result, or for a caller that relays, perhaps a sealed round.
    pub(super) async fn call_tool(
        &self,
        permit: Permit,
        asker: Asker<'_>,
        wait_ms: Option<u32>,
        wants_progress: bool,
        what: &str,
    ) -> Result<Json, Fault> {
        let (settings, brought) = (self.settings(), asker.relay.shape::<Exchange>());
        let mut permit = permit.taking_questions(asker.relay.is_some() || settings.handlers.elicit.is_some());
        let call = permit
            .request()
            .params()
            .only(&["name", "arguments"])
            .with("byModel", asker.widget.is_none().into());
        let mut rounds = 0;
        if brought.request_state.is_some() || brought.input_responses.is_some() {
            let sealed: Exchange = self.vault("open", &brought.request_state, &call).await.shape();
            let unverified = || {
                self.record(&asker, Err(Rule::Protocol));
                Problem::new(
                    "elicit-unverified",
                    "The answer was not sent, since it is for no open question of this call. \
                     To outlast a restart or reach another instance, it needs the shared elicitation.secret.",
                    "Give each instance's server host the same elicitation.secret.",
                )
            };
            rounds = sealed.rounds.given().ok_or_else(unverified)?;
            let replies = Round::read(&sealed)?.judge(&brought.input_responses);
            if replies.is_ok() && !self.vault("spend", &brought.request_state, &call).await.is_truthy() {
                return Err(unverified().into());
            }
            permit = permit.answering(&self.recorded(&asker, replies)?);
        }
        loop {
            let result = self.send(permit.clone(), wait_ms, wants_progress, what).await?;
            let asked: Exchange = result.shape();
            if !asked.result_type.is("input_required") {
                return Ok(result);
            }
            // A server that still waits is told if the job ends with no answer.
            let mut open = Held { job: self, release: asked.withdraw.clone() };
            rounds += 1;
            if rounds > settings.limits.question_rounds {
                self.record(&asker, Err(Rule::Limit));
                return Err(Problem::limit("The tool asked too many questions.", "questionRounds").into());
            }
            let round = Round::read(&asked).inspect_err(|_| self.record(&asker, Err(Rule::Protocol)))?;
            let is_certain = !asked.is_uncertain.is_truthy();
            let replies = if round.questions.is_empty() {
                round.judge(&Json::absent())?
            } else if !is_certain && settings.vault.is_some() {
                self.decline_uncertain(&round)?
            } else if asker.relay.is_some() {
                self.record(&asker, Ok(Rule::Protocol));
                let kept = round.to_result().with("rounds", rounds.into());
                let kept = kept.with("withdraw", std::mem::take(&mut open.release).json());
                return Ok(round.to_result().with("requestState", self.vault("seal", &kept, &call).await));
            } else {
                self.ask(&round, &asker, is_certain.then(|| self.context(&asker))).await?
            };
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

    /// A server's calls may be several users'.
    fn decline_uncertain(&self, round: &Round) -> Result<Replies, Problem> {
        self.host.audit(None, Record::new(Action::Question, Err(Rule::Protocol)).by("model"));
        let problem = Problem::new(
            "elicit-uncertain",
            "A server's question was declined, since several calls were open and it does not say whose it is.",
            "Give each user a connection, or have the server and the client speak protocol 2026-07-28.",
        );
        self.report(&problem.into());
        round.judge(&each(round, Choice::Decline))
    }

    /// What cannot be sealed or opened gives nothing.
    async fn vault(&self, action: &'static str, value: &Json, call: &Json) -> Json {
        let Some(vault) = &self.settings().vault else { return Json::absent() };
        let arguments = [Json::from(action), value.clone(), call.clone()].map(Handle::from);
        self.consult(vault, arguments.into(), None).await.unwrap_or_default().json()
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
