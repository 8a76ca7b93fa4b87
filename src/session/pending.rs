//! Requests that are being served. Each gets one answer, unless the widget cancels it or is gone.

use super::{Effect, Service, Session, Ticket, earliest};
use crate::protocol::{DisplayMode, RpcError, failure, is_id, success};
use crate::{Json, Problem, object};

/// How the driver's answer becomes the widget's.
#[derive(Debug, PartialEq)]
pub(super) enum Reply {
    Call {
        progress_token: Json,
    },
    Data,
    /// A refusal is `{ isError: true }`.
    Consent,
    ModelContext(Json),
    Mode(DisplayMode),
    Greeting {
        is_loading: bool,
    },
    Save,
}

#[derive(Debug)]
struct Pending {
    ticket: Ticket,
    /// Absent once nobody waits for the answer.
    id: Json,
    generation: u32,
    deadline: f64,
    reply: Reply,
}

#[derive(Debug, Default)]
pub(super) struct Work {
    pending: Vec<Pending>,
    last_ticket: Ticket,
    /// Counts handshakes.
    pub generation: u32,
    saving: Option<Ticket>,
    next_save: Option<(Ticket, Json)>,
    pub model_context: Json,
    model_context_ticket: Ticket,
}

impl Work {
    pub fn deadline(&self) -> Option<f64> {
        earliest(self.pending.iter().map(|pending| pending.deadline))
    }

    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    fn take(&mut self, wanted: impl Fn(&Pending) -> bool) -> Option<Pending> {
        self.pending.iter().position(wanted).map(|index| self.pending.remove(index))
    }
}

impl Session {
    pub(super) fn check_room(&mut self, id: &Json) -> Result<(), RpcError> {
        if let Some(twin) = self.work.pending.iter().find(|pending| pending.id == *id) {
            if twin.generation == self.work.generation {
                return Err(RpcError::new(RpcError::INVALID_REQUEST, "A request with this id is in flight"));
            }
            self.withdraw(id);
        }
        if self.work.pending.len() >= self.setup.limits.calls_in_flight as usize {
            self.diagnose(Problem::limit("The widget has too many requests in flight.", "callsInFlight"));
            return Err(RpcError::refused("Too many requests in flight"));
        }
        Ok(())
    }

    pub(super) fn track(&mut self, id: Json, reply: Reply) -> Ticket {
        let (ticket, deadline) =
            (self.work.last_ticket.wrapping_add(1), self.after(self.setup.limits.call_ms));
        self.work.last_ticket = ticket;
        self.work.pending.push(Pending { ticket, id, generation: self.work.generation, deadline, reply });
        ticket
    }

    pub(super) fn serve(&mut self, id: Json, reply: Reply, service: Service) {
        let ticket = self.track(id, reply);
        self.emit(Effect::Serve(ticket, service));
    }

    pub(super) fn answer(&mut self, ticket: Ticket, outcome: Result<Json, RpcError>) {
        if self.work.saving == Some(ticket) {
            return self.saved(ticket, &outcome);
        }
        let Some(Pending { id, reply, .. }) = self.work.take(|pending| pending.ticket == ticket) else {
            return;
        };
        let outcome = match (reply, outcome) {
            (Reply::Greeting { .. }, state) => return self.greet(id, state.unwrap_or_default()),
            (Reply::Consent, outcome) => Ok(object! { "isError": outcome.is_err().then_some(true) }),
            (Reply::Mode(mode), outcome) => {
                self.switch_mode(if outcome.is_ok() { mode } else { self.context.mode });
                Ok(object! { "mode": self.context.mode.name() })
            }
            (_, Err(error)) => Err(error),
            (Reply::ModelContext(update), _) => Ok(self.keep_model_context(ticket, update)),
            (_, Ok(result)) if result.is_object() => Ok(result),
            _ => Err(RpcError::new(RpcError::INTERNAL, "The host's result is not a JSON object")),
        };
        self.reply(id, outcome);
    }

    fn reply(&mut self, id: Json, outcome: Result<Json, RpcError>) {
        match outcome {
            _ if id.is_absent() => {}
            Ok(result) => self.send(success(id, result)),
            Err(error) => self.send(failure(id, error)),
        }
    }

    /// Handlers may finish out of order; the update that the widget sent last wins.
    fn keep_model_context(&mut self, ticket: Ticket, update: Json) -> Json {
        if ticket > self.work.model_context_ticket {
            (self.work.model_context_ticket, self.work.model_context) = (ticket, update.clone());
            self.emit(Effect::ModelContext(update));
        }
        object! {}
    }

    /// Widgets share a client, so each one's token stays here and the client makes its own.
    pub(super) fn progress(&mut self, ticket: Ticket, progress: &Json) {
        let reply =
            self.work.pending.iter().find(|pending| pending.ticket == ticket).map(|pending| &pending.reply);
        if let Some(Reply::Call { progress_token }) = reply
            && is_id(progress_token)
            && progress.get("progress").number().is_some()
        {
            let params = object! {
                "progressToken": progress_token,
                "progress": progress.get("progress"),
                "total": progress.get("total").number(),
                "message": progress.get("message").text(),
            };
            self.notify("notifications/progress", params);
        }
    }

    /// Ends a request that the widget no longer waits for. A save goes on.
    pub(super) fn withdraw(&mut self, id: &Json) {
        let found = self.work.pending.iter_mut().find(|pending| id.is_some() && pending.id == *id);
        match found {
            Some(pending) if pending.reply == Reply::Save => pending.id = Json::absent(),
            Some(&mut Pending { ticket, .. }) => {
                self.work.take(|pending| pending.ticket == ticket);
                self.emit(Effect::Abort(ticket));
            }
            None => {}
        }
    }

    /// Ends all work but saves. A document that is still there is told so.
    pub(super) fn abort_work(&mut self, document_remains: bool) {
        while let Some(Pending { ticket, id, .. }) = self.work.take(|pending| pending.reply != Reply::Save) {
            self.emit(Effect::Abort(ticket));
            if document_remains {
                self.reply(id, Err(RpcError::refused("The widget is closing")));
            }
        }
        if !document_remains {
            self.work.pending.iter_mut().for_each(|save| save.id = Json::absent());
        }
    }

    pub(super) fn expire_work(&mut self) {
        while let Some(&Pending { ticket, .. }) =
            self.work.pending.iter().find(|pending| pending.deadline <= self.now)
        {
            // Saves that were collapsed into the running one wait on it, and fail with it.
            let is_save = self.work.pending.iter().any(|p| p.ticket == ticket && p.reply == Reply::Save);
            let ticket = self.work.saving.filter(|_| is_save).unwrap_or(ticket);
            let message = "A request from the widget got no answer in time.";
            self.diagnose(Problem::new("call-timeout", message, "Raise limits.callMs if this is expected."));
            self.emit(Effect::Abort(ticket));
            self.answer(ticket, Err(RpcError::new(RpcError::TIMEOUT, "The request timed out")));
        }
    }

    /// Saves run one at a time, and those that wait collapse to the newest.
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
        self.work.next_save = Some((self.track(id, Reply::Save), state));
        self.start_next_save();
        Ok(())
    }

    fn start_next_save(&mut self) {
        if let Some((ticket, state)) = self.work.next_save.take_if(|_| self.work.saving.is_none()) {
            self.work.saving = Some(ticket);
            self.emit(Effect::Serve(ticket, Service::SaveState(state)));
        }
    }

    fn saved(&mut self, ticket: Ticket, outcome: &Result<Json, RpcError>) {
        while let Some(save) =
            self.work.take(|pending| pending.reply == Reply::Save && pending.ticket <= ticket)
        {
            let failed = |_: &RpcError| RpcError::new(RpcError::INTERNAL, "The view state was not stored");
            self.reply(save.id, outcome.as_ref().map(|_| object! {}).map_err(failed));
        }
        self.work.saving = None;
        self.start_next_save();
        self.load_state_when_saved();
        self.finish_if_done();
    }

    pub(super) fn load_state_when_saved(&mut self) {
        for pending in self.work.pending.iter_mut().filter(|_| self.work.saving.is_none()) {
            if let Reply::Greeting { is_loading: is_loading @ false } = &mut pending.reply {
                *is_loading = true;
                self.effects.push(Effect::Serve(pending.ticket, Service::LoadState));
            }
        }
    }
}
