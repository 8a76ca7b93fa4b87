//! What a server asks in place of a result, and the verdict on the answers.

use super::schema::{fits, is_form};
use crate::Problem;
use crate::runtime::policy::check_link;
use crate::runtime::protocol::{Field, Handle, Json, object, shapes, words};

const MOST_QUESTIONS: usize = 8;
/// For a round's questions, and again for each answer.
const MOST_BYTES: u32 = 256 * 1024;

words! {
    Choice {
        Accept = "accept",
        Decline = "decline",
        Cancel = "cancel",
    }
}

shapes! {
    /// A result that asks, or the members of a call that answers.
    pub(super) struct Exchange {
        pub result_type: Json = "resultType",
        input_requests: Json = "inputRequests",
        pub input_responses: Json = "inputResponses",
        pub request_state: Json = "requestState",
        /// These three come from the client of a server that asks in the middle of a call.
        pub withdraw: Handle = "withdraw",
        pub when_given_up: Handle = "whenGivenUp",
        pub is_uncertain: Json = "isUncertain",
        /// From the client too, if the call has become a task. A round with no question then means that it works.
        pub task_id: Json = "taskId",
        /// In a sealed round: how many there have been.
        /// The approval that the host itself asks for is round 0.
        pub rounds: Field<u32> = "rounds",
    }

    struct Members {
        method: Json = "method",
        params: Json = "params",
        mode: Json = "mode",
        message: Json = "message",
        requested_schema: Json = "requestedSchema",
        url: Field<String> = "url",
        action: Field<Choice> = "action",
        content: Json = "content",
    }
}

pub(super) struct Round {
    /// By the server's own keys. Each is a form or a web address.
    pub questions: Vec<(String, Json)>,
    state: Json,
}

/// Answers that fit their questions. Only [`Round::judge`] makes one, and a permit takes no other.
pub struct Replies {
    params: Json,
    pub(super) is_accepted: bool,
}

impl Replies {
    pub fn params(&self) -> Json {
        self.params.clone()
    }
}

/// Threat: a `javascript:` address runs in the page that shows it. So an address passes as a widget's link does.
fn read_question(request: &Json) -> Option<Json> {
    let Members { method, params, .. } = request.shape();
    let Members { mode, message, requested_schema, url, .. } = params.shape();
    let question = if mode.is("url") {
        object! { "mode": "url", "url": check_link(&url.given()?).ok()? }
    } else if (mode.is("form") || !mode.is_some()) && is_form(&requested_schema) {
        object! { "mode": "form", "requestedSchema": requested_schema }
    } else {
        return None;
    };
    (method.is("elicitation/create") && message.is_string()).then(|| question.with("message", message))
}

fn judge_answer(question: &Json, answer: &Json) -> Option<Json> {
    let Members { action, content, .. } =
        Some(answer).filter(|answer| answer.fits(MOST_BYTES))?.snapshot().shape();
    let (choice, schema) = (action.given()?, question.shape::<Members>().requested_schema);
    let content = (choice == Choice::Accept && schema.is_some()).then(|| content.or(Json::object()));
    let is_sound = content.as_ref().is_none_or(|content| fits(&schema, content));
    is_sound.then(|| object! { "action": choice.name(), "content": content })
}

pub(super) fn choice_of(answer: &Json) -> Option<Choice> {
    answer.shape::<Members>().action.given()
}

impl Exchange {
    pub fn has_questions(&self) -> bool {
        !self.input_requests.entries().is_empty()
    }
}

impl Round {
    pub fn read(asked: &Exchange) -> Result<Self, Problem> {
        let requests = asked.input_requests.snapshot().or(Json::object());
        let questions: Option<Vec<_>> = requests
            .entries()
            .into_iter()
            .map(|(key, request)| Some((key, read_question(&request)?)))
            .collect();
        match questions {
            Some(questions) if questions.len() <= MOST_QUESTIONS && requests.fits(MOST_BYTES) => Ok(Self {
                questions,
                state: Some(&asked.request_state).filter(|state| state.is_string()).into(),
            }),
            _ => Err(Problem::new(
                "elicit-invalid",
                "The tool asked for something that cannot be put to the user.",
                "A server may ask 8 questions of 256 KiB at once, each a form or a web address.",
            )),
        }
    }

    /// As a server writes it.
    pub fn to_result(&self) -> Json {
        let requests = self.questions.iter().map(|(key, question)| {
            (key.as_str(), object! { "method": "elicitation/create", "params": question })
        });
        object! { "resultType": "input_required", "inputRequests": Json::of_entries(requests), "requestState": &self.state }
    }

    pub fn judge(&self, answers: &Json) -> Result<Replies, Problem> {
        let (mut judged, mut is_accepted) = (Vec::new(), true);
        for (key, question) in &self.questions {
            let answer = judge_answer(question, &answers.entry(key)).ok_or_else(|| {
                Problem::new(
                    "elicit-answer",
                    "The answer does not fit the tool's question, so it was not sent.",
                    "Give { action, content }, with content that fits requestedSchema.",
                )
            })?;
            is_accepted &= choice_of(&answer) == Some(Choice::Accept);
            judged.push((key.as_str(), answer));
        }
        let responses = (!judged.is_empty()).then(|| Json::of_entries(judged));
        Ok(Replies {
            params: object! { "inputResponses": responses, "requestState": &self.state },
            is_accepted,
        })
    }
}
