//! A widget that is shown before its call is cleared, which is when the call is known to run.
//!
//! Threat: the user denies a call, but its widget has already made that call itself, or has sent the
//! arguments away. So its requests wait, and only a widget that can reach nothing sees the arguments.
//! Cost: a widget with a network draws nothing until its call is cleared.

use super::{Effect, Session};
use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::rpc::failure;
use crate::runtime::protocol::{Json, Method, RpcError};

#[derive(Debug)]
pub(super) struct HeldRequest {
    id: Json,
    method: Method,
    params: Json,
}

#[derive(Debug, Default)]
pub(super) enum Clearance {
    #[default]
    Cleared,
    Awaited(Vec<HeldRequest>),
    /// The call ended without ever being cleared.
    Never,
    /// The call is another user's, so the widget may do nothing in this one's name.
    ReadOnly,
}

impl Session {
    pub(super) fn may_see_arguments(&self) -> bool {
        matches!(self.clearance, Clearance::Cleared | Clearance::ReadOnly) || !self.setup.can_send_out
    }

    /// Whether the request has to wait, in which case it is kept.
    pub(super) fn keeps_waiting(
        &mut self,
        id: &Json,
        method: Method,
        params: &Json,
    ) -> Result<bool, RpcError> {
        match &mut self.clearance {
            _ if method == Method::Ping => Ok(false),
            Clearance::Cleared => Ok(false),
            Clearance::ReadOnly
                if matches!(method, Method::OpenLink | Method::DisplayMode | Method::Download) =>
            {
                Ok(false)
            }
            Clearance::ReadOnly => Err(RpcError::refused("The widget is shown read-only")),
            Clearance::Never => Err(never_cleared()),
            Clearance::Awaited(held) if held.len() < self.setup.limits.calls_in_flight as usize => {
                held.push(HeldRequest { id: id.clone(), method, params: params.clone() });
                Ok(true)
            }
            Clearance::Awaited(_) => Err(self.too_many_in_flight()),
        }
    }

    pub(super) fn release(&mut self) {
        let Clearance::Awaited(held) = &mut self.clearance else { return };
        let held = std::mem::take(held);
        self.clearance = Clearance::Cleared;
        if self.setup.can_send_out {
            self.send_arguments();
        }
        for HeldRequest { id, method, params } in held {
            self.request(id, method.name(), params);
        }
    }

    pub(super) fn give_up_clearance(&mut self) {
        let Clearance::Awaited(held) = &mut self.clearance else { return };
        let held = std::mem::take(held);
        self.clearance = Clearance::Never;
        for HeldRequest { id, method, .. } in held {
            self.emit(Effect::Refused(Action::of(Some(method)), Rule::Policy));
            self.send(failure(id, never_cleared()));
        }
    }

    pub(super) fn drop_held_requests(&mut self, is_dropped: impl Fn(&Json) -> bool) {
        if let Clearance::Awaited(held) = &mut self.clearance {
            held.retain(|request| !is_dropped(&request.id));
        }
    }
}

fn never_cleared() -> RpcError {
    RpcError::refused("The widget's call did not run")
}
