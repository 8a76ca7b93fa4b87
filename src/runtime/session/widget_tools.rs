//! Tools that a widget offers to the host. They end with its document.

use super::{Effect, Phase, Session, Ticket, WidgetRequest};
use crate::Problem;
use crate::runtime::policy::earliest;
use crate::runtime::protocol::content::Body;
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::rpc::{Coded, request};
use crate::runtime::protocol::{Json, Method, object};

const CHANGE_DELAY_MS: u32 = 100;

#[derive(Debug)]
struct Asked {
    ticket: Ticket,
    request: WidgetRequest,
    /// The parameters, for as long as it waits for the widget to start.
    unsent: Option<Json>,
    deadline: f64,
}

#[derive(Debug, Default)]
pub(super) struct WidgetTools {
    pub are_offered: bool,
    /// The model has called one of them in this document.
    were_called: bool,
    asked: Vec<Asked>,
    announce_at: Option<f64>,
}

impl WidgetTools {
    pub fn deadline(&self) -> Option<f64> {
        earliest(self.asked.iter().map(|asked| Some(asked.deadline)).chain([self.announce_at]))
    }

    fn take(&mut self, wanted: &dyn Fn(&Asked) -> bool) -> Option<Asked> {
        self.asked.iter().position(wanted).map(|index| self.asked.remove(index))
    }
}

fn failed(why: &str) -> Problem {
    Problem::new(
        "widget-tool-failed",
        &format!("The widget's tools cannot be used: {why}."),
        "Call only what the widget lists, while it runs. limits.widgetToolMs bounds the wait.",
    )
}

impl Session {
    pub fn is_live(&self) -> bool {
        self.phase == Phase::Live
    }

    /// Somebody waits for its answer, so it must run wherever it is.
    pub fn is_asked(&self) -> bool {
        !self.widget_tools.asked.is_empty()
    }

    /// No call of the model's has reached this document.
    pub fn is_fresh(&self) -> bool {
        !self.widget_tools.were_called
    }

    /// The user or the model has worked in it, and a rest would lose that.
    pub(super) fn holds_shared_work(&self) -> bool {
        let WidgetTools { are_offered, were_called, .. } = self.widget_tools;
        self.setup.offers.widget_tools && are_offered && (were_called || self.gestures.has_ever)
    }

    /// The model's requests wait for a widget that is starting or resting.
    pub(super) fn ask(&mut self, ticket: Ticket, request: WidgetRequest, params: Json) {
        let limits = &self.setup.limits;
        // Each turn lists the tools, so that wait is a short one.
        let wait_ms =
            if request == WidgetRequest::ListForModel { limits.show_ms } else { limits.widget_tool_ms };
        let is_models = matches!(request, WidgetRequest::ListForModel | WidgetRequest::CallForModel);
        if self.is_live() || (is_models && self.phase != Phase::Closed) {
            let deadline = self.after(wait_ms);
            self.widget_tools.asked.push(Asked { ticket, request, unsent: Some(params), deadline });
            self.send_asked();
        } else {
            self.emit(Effect::Settled(ticket, Err(failed("it is not running"))));
        }
    }

    pub(super) fn send_asked(&mut self) {
        while self.is_live()
            && let Some(mut asked) = self.widget_tools.take(&|asked| asked.unsent.is_some())
        {
            let is_list = matches!(asked.request, WidgetRequest::ListTools | WidgetRequest::ListForModel);
            if self.widget_tools.are_offered {
                let method = if is_list { Method::ListTools } else { Method::CallTool };
                self.send(request(asked.ticket.into(), method.name(), asked.unsent.take().into()));
                self.widget_tools.were_called |= asked.request == WidgetRequest::CallForModel;
                self.widget_tools.asked.push(asked);
            } else {
                let none = if is_list {
                    Ok(object! { "tools": Json::array() })
                } else {
                    Err(failed("it offers none"))
                };
                self.emit(Effect::Settled(asked.ticket, none));
            }
        }
    }

    pub(super) fn widget_answered(&mut self, id: &Json, outcome: Result<Json, Json>) {
        let is_answered = |asked: &Asked| asked.unsent.is_none() && id.number() == Some(asked.ticket.into());
        let Some(Asked { ticket, request, .. }) = self.widget_tools.take(&is_answered) else { return };
        let outcome = outcome.or_else(|error| match error.shape() {
            // With the widget's own words the model can correct its arguments.
            Coded { message, .. } if request == WidgetRequest::CallForModel && message.is_string() => {
                let text = object! { "type": "text", "text": message };
                Ok(object! { "content": Json::list([text]), "isError": true })
            }
            Coded { code, .. } => {
                Err(failed(&format!("it answered with error {}", code.given().unwrap_or_default() as i32)))
            }
        });
        let outcome = outcome.and_then(|result| {
            if !result.fits(self.setup.limits.widget_tool_bytes) {
                Err(Problem::limit("The widget's answer is too large.", "widgetToolBytes"))
            } else if result.shape::<Page>().tools.is_array() || result.shape::<Body>().content.is_array() {
                Ok(result)
            } else {
                Err(failed("its answer has neither tools nor content"))
            }
        });
        self.emit(Effect::Settled(ticket, outcome));
    }

    /// A burst of changes is announced once.
    pub(super) fn widget_tools_changed(&mut self) {
        if self.widget_tools.are_offered && self.widget_tools.announce_at.is_none() {
            self.widget_tools.announce_at = Some(self.after(CHANGE_DELAY_MS));
        }
    }

    fn give_up_asking(&mut self, wanted: &dyn Fn(&Asked) -> bool, why: &str) {
        while let Some(Asked { ticket, unsent, .. }) = self.widget_tools.take(wanted) {
            if unsent.is_none() {
                self.notify("notifications/cancelled", object! { "requestId": ticket });
            }
            self.emit(Effect::Settled(ticket, Err(failed(why))));
        }
    }

    pub(super) fn withdraw_ask(&mut self, ticket: Ticket) {
        self.give_up_asking(&|asked| asked.ticket == ticket, "the call was cancelled");
    }

    pub(super) fn fail_asks(&mut self, why: &str) {
        self.give_up_asking(&|_| true, why);
    }

    pub(super) fn expire_widget_tools(&mut self) {
        let now = self.now;
        if self.widget_tools.announce_at.take_if(|time| *time <= now).is_some() {
            self.emit(Effect::ToolsChanged);
        }
        self.give_up_asking(&|asked| asked.deadline <= now, "it did not answer in time");
    }

    /// What was sent may have run, so it is never sent to the next document.
    pub(super) fn drop_widget_tools(&mut self) {
        let WidgetTools { are_offered, asked, .. } = std::mem::take(&mut self.widget_tools);
        for asked in asked {
            match asked.unsent {
                Some(_) => self.widget_tools.asked.push(asked),
                None => self.emit(Effect::Settled(asked.ticket, Err(failed("its document has gone")))),
            }
        }
        if are_offered {
            self.emit(Effect::ToolsChanged);
        }
    }
}
