//! Tools that a widget offers to the host. They end with its document.

use super::{Effect, Phase, Session, Ticket, WidgetRequest};
use crate::Problem;
use crate::runtime::policy::earliest;
use crate::runtime::protocol::Method;
use crate::runtime::protocol::content::Body;
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::rpc::{Coded, request};
use crate::runtime::protocol::{Json, object};

const CHANGE_DELAY_MS: u32 = 100;

#[derive(Debug, Default)]
pub(super) struct WidgetTools {
    pub are_offered: bool,
    /// Each request in flight, and its deadline.
    asked: Vec<(Ticket, f64)>,
    announce_at: Option<f64>,
}

impl WidgetTools {
    pub fn deadline(&self) -> Option<f64> {
        earliest(self.asked.iter().map(|(_, deadline)| Some(*deadline)).chain([self.announce_at]))
    }
}

fn failed(why: &str) -> Problem {
    Problem::new(
        "widget-tool-failed",
        &format!("The widget's tools cannot be used: {why}."),
        "Call only what widget.listTools() gives, while the widget runs. limits.widgetToolMs bounds the wait.",
    )
}

impl Session {
    pub(super) fn ask(&mut self, ticket: Ticket, asked: WidgetRequest, params: Json) {
        let method = if asked == WidgetRequest::ListTools { Method::ListTools } else { Method::CallTool };
        let outcome = match self.phase {
            Phase::Live if self.widget_tools.are_offered => {
                self.widget_tools.asked.push((ticket, self.after(self.setup.limits.widget_tool_ms)));
                return self.send(request(ticket.into(), method.name(), params));
            }
            Phase::Live if method == Method::ListTools => Ok(object! { "tools": Json::array() }),
            Phase::Live => Err(failed("it offers none")),
            _ => Err(failed("it is not running")),
        };
        self.emit(Effect::Settled(ticket, outcome));
    }

    pub(super) fn widget_answered(&mut self, id: &Json, outcome: Result<Json, Json>) {
        let asked = &mut self.widget_tools.asked;
        let Some(index) = asked.iter().position(|(ticket, _)| id.number() == Some(f64::from(*ticket))) else {
            return;
        };
        let (ticket, _) = asked.remove(index);
        let outcome = match outcome {
            Ok(result) if !result.fits(self.setup.limits.widget_tool_bytes) => {
                Err(Problem::limit("The widget's answer is too large.", "widgetToolBytes"))
            }
            Ok(result)
                if result.shape::<Page>().tools.is_array() || result.shape::<Body>().content.is_array() =>
            {
                Ok(result)
            }
            Ok(_) => Err(failed("its answer has neither tools nor content")),
            Err(error) => Err(failed(&format!(
                "it answered with error {}",
                error.shape::<Coded>().code.given().unwrap_or_default() as i32
            ))),
        };
        self.emit(Effect::Settled(ticket, outcome));
    }

    /// A burst of changes is announced once.
    pub(super) fn widget_tools_changed(&mut self) {
        if self.widget_tools.are_offered && self.widget_tools.announce_at.is_none() {
            self.widget_tools.announce_at = Some(self.after(CHANGE_DELAY_MS));
        }
    }

    pub(super) fn expire_widget_tools(&mut self) {
        if self.widget_tools.announce_at.take_if(|time| *time <= self.now).is_some() {
            self.emit(Effect::ToolsChanged);
        }
        while let Some(index) = self.widget_tools.asked.iter().position(|(_, deadline)| *deadline <= self.now)
        {
            let (ticket, _) = self.widget_tools.asked.remove(index);
            self.notify("notifications/cancelled", object! { "requestId": ticket });
            self.emit(Effect::Settled(ticket, Err(failed("it did not answer in time"))));
        }
    }

    pub(super) fn drop_widget_tools(&mut self) {
        let dropped = std::mem::take(&mut self.widget_tools);
        for (ticket, _) in dropped.asked {
            self.emit(Effect::Settled(ticket, Err(failed("its document has gone"))));
        }
        if dropped.are_offered {
            self.emit(Effect::ToolsChanged);
        }
    }
}
