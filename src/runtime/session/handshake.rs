//! `ui/initialize` and `initialized`.

use super::pending::Reply;
use super::{Effect, Phase, Session, State, rate};
use crate::runtime::protocol::rpc::{Named, success};
use crate::runtime::protocol::{DisplayMode, Json, RpcError, VERSION, object, shapes};

shapes! {
    struct Greeting {
        app_info: Json = "appInfo",
        /// The spec's sample without an SDK uses MCP's own names.
        client_info: Json = "clientInfo",
        protocol_version: Json = "protocolVersion",
        app_capabilities: Json = "appCapabilities",
    }

    struct Capabilities {
        tools: Json = "tools",
        available_display_modes: Json = "availableDisplayModes",
    }
}

impl Session {
    pub(super) fn initialize(&mut self, id: Json, params: &Json) -> Result<(), RpcError> {
        if self.phase == Phase::Closing {
            return Err(RpcError::refused("The widget is closing"));
        }
        let greeting: Greeting = params.shape();
        if let Some(why) = greeting.fault() {
            self.watch.refused_greeting = Some(why);
            return Err(RpcError::params(why));
        }
        // Each handshake loads the view state and replays the launch. A document's first is free.
        if std::mem::replace(&mut self.watch.has_greeted, true) {
            self.spend(rate::Kind::Handshake)?;
        }
        if self.phase != Phase::Loading {
            self.greet_again();
        }
        let Capabilities { tools, available_display_modes } = greeting.app_capabilities.shape();
        self.widget_tools.are_offered = tools.is_object() && !self.setup.is_read_only;
        self.declare_modes(DisplayMode::declared(&available_display_modes));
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
        self.watch.has_greeted = true;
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
            "hostContext": self.first_context().with("toolInfo", self.setup.tool_info.clone()).with("viewState", view_state),
        };
        self.send(success(id, result));
    }

    pub(super) fn initialized(&mut self) {
        if self.phase == Phase::Greeted {
            self.phase = Phase::Live;
            self.advance(State::Ready);
            self.watch.handshake = None;
            self.size.handshake_done(self.now);
            self.announce_context();
            self.replay_launch();
            self.send_asked();
            self.emit(Effect::Ready);
        }
    }
}

impl Greeting {
    fn fault(&self) -> Option<&'static str> {
        if !self.app_info.clone().or(self.client_info.clone()).shape::<Named>().name.is_string() {
            Some("appInfo must be an object with a name")
        } else if !self.protocol_version.is_string() {
            Some("protocolVersion must be a string")
        } else if self.app_capabilities.is_some() && !self.app_capabilities.is_object() {
            Some("appCapabilities must be an object")
        } else {
            None
        }
    }
}
