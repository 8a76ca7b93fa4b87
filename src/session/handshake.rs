//! `ui/initialize` and `initialized`.

use super::pending::Reply;
use super::{Effect, Phase, Session};
use crate::protocol::{DisplayMode, RpcError, VERSION, success};
use crate::{Json, object};

impl Session {
    pub(super) fn initialize(&mut self, id: Json, params: &Json) -> Result<(), RpcError> {
        if self.phase == Phase::Closing {
            return Err(RpcError::refused("The widget is closing"));
        }
        if let Some(why) = fault_in(params) {
            self.watch.refused_greeting = Some(why);
            return Err(RpcError::params(why));
        }
        if self.phase != Phase::Loading {
            self.greet_again();
        }
        let capabilities = params.get("appCapabilities");
        self.widget_tools.are_offered = capabilities.get("tools").is_object();
        self.declare_modes(DisplayMode::read_list(&capabilities.get("availableDisplayModes")));
        if self.setup.offers.load_state {
            self.check_room(&id)?;
            self.track(id, Reply::Greeting { is_loading: false });
            self.load_state_when_saved();
        } else {
            self.greet(id, Json::absent());
        }
        Ok(())
    }

    /// On a window channel this is the only sure sign of a reload. On a port it is the same
    /// document with a new client, whose ids start again.
    fn greet_again(&mut self) {
        if self.by_window {
            self.leave_document();
        }
        self.work.generation = self.work.generation.wrapping_add(1);
        self.drop_widget_tools();
        self.phase = Phase::Loading;
        self.watch.probe = None;
        self.watch.handshake = Some(self.after(self.setup.limits.handshake_ms));
    }

    /// `view_state` is absent if there is no store, or if it failed.
    pub(super) fn greet(&mut self, id: Json, view_state: Json) {
        if self.phase == Phase::Loading {
            self.phase = Phase::Greeted;
        }
        let result = object! {
            "protocolVersion": VERSION,
            "hostInfo": &self.setup.host_info,
            "hostCapabilities": self.setup.capabilities(!view_state.is_absent()),
            "hostContext": self.first_context().with("toolInfo", self.setup.tool_info.clone()).set("viewState", view_state),
        };
        self.send(success(id, result));
    }

    pub(super) fn initialized(&mut self) {
        if self.phase == Phase::Greeted {
            self.phase = Phase::Live;
            self.watch.handshake = None;
            self.size.handshake_done(self.now);
            self.announce_context();
            self.replay_launch();
            self.emit(Effect::Ready);
        }
    }
}

fn fault_in(params: &Json) -> Option<&'static str> {
    // The spec's sample without an SDK uses MCP's own names.
    let info = params.get("appInfo").or(params.get("clientInfo"));
    let capabilities = params.get("appCapabilities");
    if !info.get("name").is_string() {
        Some("appInfo must be an object with a name")
    } else if !params.get("protocolVersion").is_string() {
        Some("protocolVersion must be a string")
    } else if capabilities.is_some() && !capabilities.is_object() {
        Some("appCapabilities must be an object")
    } else {
        None
    }
}
