//! The tool call that opened the widget. It is kept, so that each new document gets it again.

use super::Session;
use crate::runtime::protocol::content::for_widget;
use crate::runtime::protocol::{Json, object};

#[derive(Debug, Default)]
pub(super) struct Launch {
    partial: Json,
    arguments: Json,
    /// Some widgets take their capability from the first result, and others show the last.
    first_result: Json,
    last_result: Json,
    cancellation: Json,
}

impl Session {
    pub(super) fn partial_arguments(&mut self, arguments: Json) {
        if self.launch.arguments.is_absent() && self.launch.cancellation.is_absent() {
            self.launch.partial = object! { "arguments": arguments };
            self.notify("ui/notifications/tool-input-partial", self.launch.partial.clone());
        }
    }

    pub(super) fn arguments(&mut self, arguments: Json) {
        if self.launch.arguments.is_absent() && self.launch.cancellation.is_absent() {
            self.launch.partial = Json::absent();
            self.launch.arguments = object! { "arguments": arguments };
            self.notify("ui/notifications/tool-input", self.launch.arguments.clone());
        }
    }

    pub(super) fn result(&mut self, result: Json) {
        if self.launch.cancellation.is_absent() {
            let result = for_widget(&result);
            self.arguments(Json::object());
            let Launch { first_result, last_result, .. } = &mut self.launch;
            *if first_result.is_absent() { first_result } else { last_result } = result.clone();
            self.notify("ui/notifications/tool-result", result);
        }
    }

    pub(super) fn cancel(&mut self, reason: Json) {
        if self.launch.first_result.is_absent() && self.launch.cancellation.is_absent() {
            self.launch.cancellation = object! { "reason": Some(reason).filter(Json::is_string) };
            self.notify("ui/notifications/tool-cancelled", self.launch.cancellation.clone());
        }
    }

    pub(super) fn replay_launch(&mut self) {
        let Launch { partial, arguments, first_result, last_result, cancellation } = &self.launch;
        let steps = [
            ("ui/notifications/tool-input-partial", partial.clone()),
            ("ui/notifications/tool-input", arguments.clone()),
            ("ui/notifications/tool-result", first_result.clone()),
            ("ui/notifications/tool-result", last_result.clone()),
            ("ui/notifications/tool-cancelled", cancellation.clone()),
        ];
        for (method, params) in steps {
            if params.is_some() {
                self.notify(method, params);
            }
        }
    }
}
