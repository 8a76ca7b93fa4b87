//! Notifications from a widget.

use super::pending::Reply;
use super::{Effect, Service, Session, lacks, rate, reports};
use crate::runtime::protocol::{DisplayMode, Field, Json, Notice, Word, object, shapes};

shapes! {
    struct Size {
        width: Field<f64> = "width",
        height: Field<f64> = "height",
    }

    struct Sound {
        is_playing: Field<bool> = "isPlaying",
    }

    struct Cancelled {
        request_id: Json = "requestId",
    }

    struct Log {
        level: Field<String> = "level",
        logger: Field<String> = "logger",
        data: Json = "data",
    }
}

impl Session {
    pub(super) fn notice(&mut self, method: &str, params: Json) {
        let notice = Notice::parse(method);
        let rate = match notice {
            Some(Notice::Violation | Notice::FormBlocked) => Some(rate::Kind::Violation),
            Some(Notice::ScriptError) => Some(rate::Kind::ScriptError),
            Some(Notice::Lack) => Some(rate::Kind::Lack),
            Some(Notice::FailedLoad) => Some(rate::Kind::FailedLoad),
            Some(Notice::Log) | None => Some(rate::Kind::Log),
            Some(_) => None,
        };
        match rate.map(|kind| self.spend(kind)) {
            Some(Err(_)) => return,
            Some(Ok(())) => self.traffic.excuse_one(),
            None => {}
        }
        let Some(notice) = notice else {
            return self.emit(Effect::Notification(object! { "method": method, "params": params }));
        };
        match notice {
            Notice::Initialized | Notice::PlainInitialized => self.initialized(),
            Notice::SizeChanged => {
                let Size { width, height } = params.shape();
                if let Some(height) = height.given().filter(|height| *height >= 0.0) {
                    self.size_changed(width.given(), height);
                }
            }
            Notice::RequestTeardown => self.request_teardown(),
            Notice::Cancelled => self.withdraw(&params.shape::<Cancelled>().request_id),
            Notice::ToolsChanged => self.widget_tools_changed(),
            Notice::PageTools => {
                self.widget_tools.are_offered = true;
                self.widget_tools_changed();
            }
            Notice::Escape => self.choose_mode(DisplayMode::Inline),
            Notice::Violation => self.diagnose(reports::violation(params.shape(), &self.setup)),
            Notice::ScriptError => self.diagnose(reports::script_error(params.shape(), &self.setup)),
            Notice::FormBlocked => self.diagnose(reports::form_blocked()),
            Notice::Lack => lacks::lack(params.shape(), &self.setup)
                .into_iter()
                .for_each(|problem| self.diagnose(problem)),
            Notice::FailedLoad => self.diagnose(lacks::failed_load(params.shape(), &self.setup)),
            Notice::Sound => self.plays_sound = params.shape::<Sound>().is_playing.given() == Some(true),
            Notice::Restart => self.restart_once(),
            Notice::Log => {
                let Log { level, logger, data } = params.shape();
                let level = level.given().unwrap_or_else(|| "info".into());
                self.emit(Effect::Log(object! { "level": level, "logger": logger.given(), "data": data }));
            }
        }
    }

    fn request_teardown(&mut self) {
        if !self.setup.offers.decides_teardown {
            self.close_itself();
        } else if self.spend(rate::Kind::Request).is_ok() {
            self.serve(Json::absent(), Reply::Teardown, Service::Teardown);
        }
    }
}
