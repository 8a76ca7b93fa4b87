//! A widget's saved state. Saves run one at a time, and those that wait collapse to the newest.

use super::pending::Reply;
use super::{Effect, Service, Session, Ticket};
use crate::Problem;
use crate::runtime::protocol::{Json, RpcError, object};

#[derive(Debug, Default)]
pub(super) struct Saves {
    pub running: Option<Ticket>,
    next: Option<(Ticket, Json)>,
}

impl Session {
    pub(super) fn save_state(&mut self, id: Json, state: Json) -> Result<(), RpcError> {
        if !self.setup.offers.save_state {
            return Err(RpcError::params("The view state is read-only"));
        }
        if state.is_absent() || (state.is_some() && !state.is_object()) {
            return Err(RpcError::params("state must be an object or null"));
        }
        if !state.fits(self.setup.limits.view_state_bytes) {
            self.diagnose(Problem::limit("The widget's view state is too large.", "viewStateBytes"));
            return Err(RpcError::params("The view state is too large"));
        }
        self.saves.next = Some((self.track(id, Reply::Save), state));
        self.start_next_save();
        Ok(())
    }

    fn start_next_save(&mut self) {
        if let Some((ticket, state)) = self.saves.next.take_if(|_| self.saves.running.is_none()) {
            self.saves.running = Some(ticket);
            self.emit(Effect::Serve { ticket, service: Service::SaveState(state), user_acted: false });
        }
    }

    pub(super) fn saved(&mut self, ticket: Ticket, is_stored: bool) {
        while let Some(save) =
            self.work.take(|pending| pending.reply == Reply::Save && pending.ticket <= ticket)
        {
            let failed = || RpcError::new(RpcError::INTERNAL, "The view state was not stored");
            self.reply(save.id, is_stored.then(|| object! {}).ok_or_else(failed));
        }
        self.saves.running = None;
        self.start_next_save();
        self.load_state_when_saved();
    }

    /// A document that starts again must get what the last one saved.
    pub(super) fn load_state_when_saved(&mut self) {
        for pending in self.work.pending.iter_mut().filter(|_| self.saves.running.is_none()) {
            if let Reply::Greeting { is_loading: is_loading @ false } = &mut pending.reply {
                *is_loading = true;
                let (ticket, service) = (pending.ticket, Service::LoadState);
                self.effects.push(Effect::Serve { ticket, service, user_acted: false });
            }
        }
    }
}
