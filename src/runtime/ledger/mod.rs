//! What became of each call: a record and an event give the next record or a refusal. There is no I/O.
//!
//! Threat: the page holds the conversation, so it can send any approval or answer, to any instance,
//! any number of times. So a call leaves only after its record has become `Running`, which the caller
//! writes by compare-and-set. Cost: with no record, nothing that waited can run.
//!
//! ```text
//!  made ──▶ awaits approval ──▶ running ◀──▶ asking        any of these ──▶ stopped, or expired
//!                └──▶ denied       ├◀──▶ a task under way
//!                                  └──▶ done or failed
//! ```

mod record;

pub use record::{Call, Fate, Owner, Record, State};

use crate::Problem;
use serde::Deserialize;

const DAY_MS: f64 = 24.0 * 3_600_000.0;

/// Only `Approve`, `Answer`, `Deny` and `Stop` are a page's doing. Each of those needs a record.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    Make(Call),
    AwaitApproval(Call),
    /// The model's call needs no approval.
    Start(Call),
    Approve(Call),
    Deny,
    Ask {
        call: Call,
        key: String,
    },
    /// The call has become the task `id`, or that task has another round.
    Defer {
        call: Call,
        key: String,
        id: String,
    },
    Answer {
        call: Call,
        key: String,
    },
    Succeed,
    Fail,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// There is no record, or it is another user's, another server's or another call's.
    NoRecord,
    /// It has left for its server before.
    Used,
    Denied,
    Stopped,
    AwaitsApproval,
    LaterVersion,
}

/// The record, if it is still valid and is this owner's.
pub fn look<'a>(record: Option<&'a Record>, owner: &Owner, now: f64) -> Result<Option<&'a Record>, Refusal> {
    match record {
        Some(record) if record.version != record::VERSION => Err(Refusal::LaterVersion),
        Some(record) if record.expires <= now => Ok(None),
        Some(record) if record.owner != *owner => Err(Refusal::NoRecord),
        record => Ok(record),
    }
}

pub fn next(record: Option<&Record>, owner: &Owner, event: &Event, now: f64) -> Result<Record, Refusal> {
    let record = look(record, owner, now)?;
    let call = match (record, event.call()) {
        (Some(record), Some(call)) if record.call != *call => return Err(Refusal::NoRecord),
        (Some(Record { call, .. }), _) | (None, Some(call)) => call.clone(),
        (None, None) => return Err(Refusal::NoRecord),
    };
    let state = next_state(record.map(|record| &record.state), event, now)?;
    let expires = expiry(record, event, now);
    Ok(Record { version: record::VERSION, owner: owner.clone(), call, state, expires })
}

fn expiry(record: Option<&Record>, event: &Event, now: f64) -> f64 {
    let (in_a_day, in_a_week) = (now + DAY_MS, now + 7.0 * DAY_MS);
    match event {
        // A user may come back to an approval or a task after a weekend. A server's question goes stale sooner.
        Event::Make(_) | Event::AwaitApproval(_) | Event::Defer { .. } => in_a_week,
        Event::Start(_) | Event::Ask { .. } => in_a_day,
        // A second tab may still show the call as waiting, and must learn what became of it.
        Event::Approve(_) | Event::Answer { .. } => in_a_week,
        Event::Deny | Event::Succeed | Event::Fail | Event::Stop => {
            record.map_or(in_a_day, |record| record.expires.max(in_a_day))
        }
    }
}

fn next_state(state: Option<&State>, event: &Event, now: f64) -> Result<State, Refusal> {
    use {Event as E, State as S};
    let running = S::Running { since: now };
    match (state, event) {
        (None, E::Make(_)) => Ok(S::Made),
        (None | Some(S::Made), E::AwaitApproval(_)) => Ok(S::AwaitsApproval),
        (None | Some(S::Made), E::Start(_)) => Ok(running),
        (Some(S::Made | S::AwaitsApproval), E::Approve(_)) => Ok(running),
        (Some(S::Made | S::AwaitsApproval), E::Deny) => Ok(S::Denied),
        (Some(S::Made | S::AwaitsApproval), E::Stop) => Ok(S::Stopped { has_started: false }),
        (None | Some(S::Made | S::Running { .. }), E::Ask { key, .. }) => Ok(S::Asking { key: key.clone() }),
        (None | Some(S::Running { .. }), E::Defer { key, id, .. }) => {
            Ok(S::Task { key: key.clone(), id: id.clone() })
        }
        (Some(S::Asking { key: asked } | S::Task { key: asked, .. }), E::Answer { key, .. })
            if asked == key =>
        {
            Ok(running)
        }
        (Some(S::Running { .. }), E::Succeed) => Ok(S::Done),
        (Some(S::Running { .. }), E::Fail) => Ok(S::Failed),
        (Some(S::Running { .. } | S::Asking { .. } | S::Task { .. }), E::Stop) => {
            Ok(S::Stopped { has_started: true })
        }
        (None | Some(S::Made), _) => Err(Refusal::NoRecord),
        (Some(S::AwaitsApproval), _) => Err(Refusal::AwaitsApproval),
        (Some(S::Denied), _) => Err(Refusal::Denied),
        (Some(S::Stopped { has_started: false }), _) => Err(Refusal::Stopped),
        (
            Some(
                S::Running { .. }
                | S::Asking { .. }
                | S::Task { .. }
                | S::Done
                | S::Failed
                | S::Stopped { .. },
            ),
            _,
        ) => Err(Refusal::Used),
    }
}

impl Event {
    fn call(&self) -> Option<&Call> {
        match self {
            Self::Make(call) | Self::AwaitApproval(call) | Self::Start(call) | Self::Approve(call) => {
                Some(call)
            }
            Self::Ask { call, .. } | Self::Defer { call, .. } | Self::Answer { call, .. } => Some(call),
            Self::Deny | Self::Succeed | Self::Fail | Self::Stop => None,
        }
    }
}

impl Refusal {
    /// The model and the user both read the message.
    pub fn problem(self, is_answer: bool) -> Problem {
        const SHARE: &str = "Give every instance the same store, such as a sqlStore.";
        const ANEW: &str = "Have the model make the call anew.";
        const ELSEWHERE: &str = "To outlast a restart or reach another instance, it needs a shared store.";
        match self {
            Self::NoRecord if is_answer => Problem::new(
                "elicit-unverified",
                &format!(
                    "The answer was not sent, since it is for no open question of this call. If it was answered before, the call may have run. {ELSEWHERE}"
                ),
                SHARE,
            ),
            Self::LaterVersion => Problem::new(
                "store-failed",
                "The store holds a later version's record.",
                "Upgrade this instance.",
            ),
            _ if is_answer => Problem::new(
                "elicit-unverified",
                "The answer was not sent, since its question was answered before or was stopped. The call may have run.",
                ANEW,
            ),
            Self::NoRecord => Problem::new(
                "approval-unverified",
                &format!(
                    "The call was not sent, since nothing shows that the model made it for this user, or it is too old. If it was allowed before, it may have run. {ELSEWHERE}"
                ),
                SHARE,
            ),
            Self::AwaitsApproval => {
                Problem::new("approval-unverified", "The call did not run, since it awaits approval.", ANEW)
            }
            Self::Used => Problem::new(
                "approval-used",
                "This call was sent before, so it was not made again. It may already have run.",
                ANEW,
            ),
            Self::Denied => {
                Problem::new("approval-used", "The call did not run, since the user denied it.", ANEW)
            }
            Self::Stopped => {
                Problem::new("approval-used", "The call did not run, since it was stopped.", ANEW)
            }
        }
    }
}
