//! Notifications from a widget.

use super::{Effect, Session, rate, reports};
use crate::protocol::DisplayMode;
use crate::{Json, object};

impl Session {
    pub(super) fn notice(&mut self, method: &str, params: Json) {
        match method {
            "ui/notifications/initialized" | "notifications/initialized" => self.initialized(),
            "ui/notifications/size-changed" => {
                if let Some(height) = params.get("height").number().filter(|height| *height >= 0.0) {
                    self.size_changed(height);
                }
            }
            "ui/notifications/request-teardown" => self.tear_down(false),
            "notifications/cancelled" => self.withdraw(&params.get("requestId")),
            "notifications/tools/list_changed" => self.widget_tools_changed(),
            "casement/escape" => self.switch_mode(DisplayMode::Inline),
            _ if self.spend(rate::Kind::Log).is_err() => {}
            "casement/violation" => self.diagnose(reports::violation(&params)),
            "casement/error" => self.diagnose(reports::script_error(&params, self.setup.script_error_text)),
            "casement/form" => self.diagnose(reports::form_blocked()),
            "notifications/message" => self.emit(Effect::Log(object! {
                "level": params.get("level").text().unwrap_or_else(|| "info".into()),
                "logger": params.get("logger").text(),
                "data": params.get("data"),
            })),
            _ => self.emit(Effect::Notification(object! { "method": method, "params": params })),
        }
    }
}
