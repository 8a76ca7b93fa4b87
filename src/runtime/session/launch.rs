//! The tool call that the widget shows. It is kept, so that each new document gets it again.

use super::Session;
use crate::Problem;
use crate::runtime::protocol::content::for_widget;
use crate::runtime::protocol::{Json, object};

const MOST_WAITING: usize = 32;

#[derive(Clone, Debug, Default)]
struct Launch {
    partial: Json,
    arguments: Json,
    /// Some widgets take their capability from the first result, and others show the last.
    first_result: Json,
    last_result: Json,
    cancellation: Json,
}

#[derive(Debug, Default)]
pub(super) struct Launches {
    current: Launch,
    /// Whether a document has had the current one.
    is_delivered: bool,
    /// Earlier calls that no document has had yet.
    waiting: Vec<Launch>,
    /// The last call with a result, which a new document shows until a later call has one.
    answered: Launch,
}

fn dropped(why: &str, hint: &str) -> Problem {
    Problem::new("input-dropped", &format!("Arguments did not reach the widget, because {why}."), hint)
}

impl Session {
    pub(super) fn latest_result(&self) -> Json {
        let Launch { first_result, last_result, .. } = self.launch.current.clone();
        last_result.or(first_result)
    }

    pub(super) fn next_call(&mut self, is_restored: bool) {
        self.gestures.start_call(is_restored);
        let is_live = self.is_live();
        let launches = &mut self.launch;
        let ended = std::mem::take(&mut launches.current);
        if !std::mem::replace(&mut launches.is_delivered, is_live) {
            launches.waiting.push(ended);
        } else if ended.first_result.is_some() {
            launches.answered = ended;
        }
        if launches.waiting.len() > MOST_WAITING {
            launches.waiting.remove(0);
            self.diagnose(dropped("32 later calls came before it started", "Give it only the latest call."));
        }
    }

    pub(super) fn partial_arguments(&mut self, arguments: Json) {
        let launch = &mut self.launch.current;
        if launch.arguments.is_absent() && launch.cancellation.is_absent() {
            launch.partial = object! { "arguments": arguments };
            self.send_arguments();
        }
    }

    pub(super) fn arguments(&mut self, arguments: Json) {
        let (launch, params) = (&mut self.launch.current, object! { "arguments": arguments });
        if launch.arguments.is_absent() && launch.cancellation.is_absent() {
            (launch.partial, launch.arguments) = (Json::absent(), params);
            self.send_arguments();
        } else if launch.arguments != params {
            let hint = "Use widget.nextCall for another call, and give the arguments before the result.";
            self.diagnose(dropped("its call already has arguments or has ended", hint));
        }
    }

    pub(super) fn send_arguments(&mut self) {
        let launch = self.launch.current.clone();
        self.send_arguments_of(&launch);
    }

    fn send_arguments_of(&mut self, Launch { partial, arguments, .. }: &Launch) {
        if !self.may_see_arguments() {
            return;
        }
        if arguments.is_some() {
            self.notify("ui/notifications/tool-input", arguments.clone());
        } else if partial.is_some() {
            self.notify("ui/notifications/tool-input-partial", partial.clone());
        }
    }

    pub(super) fn result(&mut self, result: Json) {
        self.release();
        if self.launch.current.cancellation.is_absent() {
            let result = for_widget(&result);
            if self.launch.current.arguments.is_absent() {
                self.arguments(Json::object());
            }
            let Launch { first_result, last_result, .. } = &mut self.launch.current;
            *if first_result.is_absent() { first_result } else { last_result } = result.clone();
            self.notify("ui/notifications/tool-result", result);
        }
    }

    pub(super) fn cancel(&mut self, reason: Json) {
        self.give_up_clearance();
        let launch = &mut self.launch.current;
        if launch.first_result.is_absent() && launch.cancellation.is_absent() {
            let params = object! { "reason": Some(reason).filter(Json::is_string) };
            launch.cancellation = params.clone();
            self.notify("ui/notifications/tool-cancelled", params);
        }
    }

    pub(super) fn replay_launch(&mut self) {
        let mut launches = std::mem::take(&mut self.launch.waiting);
        launches.push(self.launch.current.clone());
        match launches.iter().rfind(|launch| launch.first_result.is_some()) {
            Some(latest) => self.launch.answered = latest.clone(),
            None => launches.insert(0, self.launch.answered.clone()),
        }
        self.launch.is_delivered = true;
        for launch in launches {
            self.send_arguments_of(&launch);
            let Launch { first_result, last_result, cancellation, .. } = launch;
            let steps = [
                ("ui/notifications/tool-result", first_result),
                ("ui/notifications/tool-result", last_result),
                ("ui/notifications/tool-cancelled", cancellation),
            ];
            steps
                .into_iter()
                .filter(|(_, params)| params.is_some())
                .for_each(|(method, params)| self.notify(method, params));
        }
    }
}
