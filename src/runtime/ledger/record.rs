//! What is kept of one call. Stores hold it as JSON, so its form is fixed by its version.

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// Whose call it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub server: String,
}

/// Which call it is. The arguments are there only as a digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum State {
    /// The model has made it, and nobody has said whether it needs approval.
    Made,
    AwaitsApproval,
    Running {
        since: f64,
    },
    /// `key` opens this round's questions, which the page holds, and no other round's.
    Asking {
        key: String,
    },
    /// Its server works on it as the task `id`, or that task asks. `key` is as for `Asking`.
    Task {
        key: String,
        id: String,
    },
    Done,
    Failed,
    Denied,
    Stopped {
        has_started: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub owner: Owner,
    pub call: Call,
    pub state: State,
    /// In milliseconds since 1970. After that it is as if there were no record.
    pub expires: f64,
}

/// What a page or a model may be told of a call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// For an approval, an answer, or a page to come for its task's result.
    Waiting,
    Running,
    /// It has been running for so long that its process must have died.
    Unknown,
    /// It has succeeded or failed.
    Ran,
    /// It had left for its server, and was stopped.
    Stopped,
    NeverRan,
}

const LONGEST_RUN_MS: f64 = 3_600_000.0;

impl Record {
    pub fn fate(&self, now: f64) -> Fate {
        match self.state {
            State::Made | State::AwaitsApproval | State::Asking { .. } | State::Task { .. } => Fate::Waiting,
            State::Running { since } if now - since < LONGEST_RUN_MS => Fate::Running,
            State::Running { .. } => Fate::Unknown,
            State::Done | State::Failed => Fate::Ran,
            State::Stopped { has_started: true } => Fate::Stopped,
            State::Denied | State::Stopped { has_started: false } => Fate::NeverRan,
        }
    }
}
