//! Requests that are being served. Each gets one answer, unless the widget cancels it or is gone.

use super::{Effect, Service, Session, Ticket};
use crate::Problem;
use crate::runtime::policy::{Deadline, earliest};
use crate::runtime::protocol::content::for_widget;
use crate::runtime::protocol::rpc::{failure, is_id, success};
use crate::runtime::protocol::{DisplayMode, Field, Json, RpcError, object, shapes};

const REASSURE_MS: f64 = 2000.0;

/// How the host's answer becomes the widget's.
#[derive(Debug, PartialEq)]
pub(super) enum Reply {
    Call {
        progress_token: Json,
    },
    Read,
    Data,
    /// A refusal is `{ isError: true }`.
    Consent,
    ModelContext(Json),
    Mode(DisplayMode),
    Teardown,
    Greeting {
        is_loading: bool,
    },
    Save,
}

impl Reply {
    /// What a widget leaves behind, and so what its teardown waits for.
    fn is_last_word(&self) -> bool {
        matches!(self, Self::Save | Self::ModelContext(_))
    }
}

#[derive(Debug)]
pub(super) struct Pending {
    pub ticket: Ticket,
    /// Absent if nobody waits for the answer.
    pub id: Json,
    pub reply: Reply,
    generation: u32,
    deadline: Deadline,
    /// The last step that the widget was told.
    progress: f64,
    reassure_at: Option<f64>,
}

shapes! {
    struct Progress {
        progress: Field<f64> = "progress",
        total: Field<f64> = "total",
        message: Field<String> = "message",
    }
}

#[derive(Debug, Default)]
pub(super) struct Work {
    pub pending: Vec<Pending>,
    last_ticket: Ticket,
    /// Counts handshakes.
    pub generation: u32,
}

impl Work {
    pub fn deadline(&self) -> Option<f64> {
        earliest(self.pending.iter().map(|pending| pending.deadline.due().or(pending.reassure_at)))
    }

    pub fn has_last_words(&self) -> bool {
        self.pending.iter().any(|pending| pending.reply.is_last_word())
    }

    pub fn take(&mut self, wanted: impl Fn(&Pending) -> bool) -> Option<Pending> {
        self.pending.iter().position(wanted).map(|index| self.pending.remove(index))
    }

    fn find(&mut self, ticket: Ticket) -> Option<&mut Pending> {
        self.pending.iter_mut().find(|pending| pending.ticket == ticket)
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
            return Err(self.too_many_in_flight());
        }
        Ok(())
    }

    pub(super) fn too_many_in_flight(&mut self) -> RpcError {
        self.diagnose(Problem::limit("The widget has too many requests in flight.", "callsInFlight"));
        RpcError::refused("Too many requests in flight")
    }

    pub(super) fn track(&mut self, id: Json, reply: Reply) -> Ticket {
        let limits = &self.setup.limits;
        let (ticket, deadline) =
            (self.work.last_ticket.wrapping_add(1), Deadline::new(self.now, limits.call_ms, limits));
        self.work.last_ticket = ticket;
        self.work.pending.push(Pending {
            ticket,
            id,
            generation: self.work.generation,
            deadline,
            reply,
            progress: 0.0,
            reassure_at: None,
        });
        ticket
    }

    pub(super) fn serve(&mut self, id: Json, reply: Reply, service: Service) {
        let user_acted = match service {
            Service::Message(_) => self.gestures.spend_on_message(self.now),
            _ => self.gestures.is_recent(self.now),
        };
        let ticket = self.track(id, reply);
        self.emit(Effect::Serve { ticket, service, user_acted });
    }

    pub(super) fn answer(&mut self, ticket: Ticket, outcome: Result<Json, RpcError>) {
        if self.saves.running == Some(ticket) {
            self.saved(ticket, outcome.is_ok());
        } else if let Some(pending) = self.work.take(|pending| pending.ticket == ticket) {
            self.conclude(pending, outcome);
        }
        self.finish_if_done();
    }

    fn conclude(&mut self, Pending { ticket, id, reply, .. }: Pending, outcome: Result<Json, RpcError>) {
        if matches!((&reply, &outcome), (Reply::Call { .. } | Reply::Read, Ok(_))) {
            self.traffic.excuse_one();
        }
        let outcome = match (reply, outcome) {
            (Reply::Greeting { .. }, state) => return self.greet(id, state.unwrap_or_default()),
            (Reply::Teardown, Ok(_)) => return self.close_itself(),
            (Reply::Consent, outcome) => Ok(object! { "isError": outcome.is_err().then_some(true) }),
            (Reply::Mode(mode), outcome) => {
                if outcome.is_ok() && self.may_ask_for(mode) {
                    self.switch_mode(mode);
                }
                Ok(object! { "mode": self.context.mode.name() })
            }
            (_, Err(error)) => Err(error),
            (Reply::ModelContext(update), _) => {
                self.keep_model_context(ticket, update);
                Ok(object! {})
            }
            (_, Ok(result)) if result.is_object() => Ok(for_widget(&result)),
            _ => Err(RpcError::new(RpcError::INTERNAL, "The host's result is not a JSON object")),
        };
        self.reply(id, outcome);
    }

    pub(super) fn reply(&mut self, id: Json, outcome: Result<Json, RpcError>) {
        match outcome {
            _ if id.is_absent() => {}
            Ok(result) => self.send(success(id, result)),
            Err(error) => self.send(failure(id, error)),
        }
    }

    pub(super) fn hold(&mut self, ticket: Ticket, is_held: bool) {
        if let Some(pending) = self.work.find(ticket) {
            pending.deadline.pause(self.now, is_held);
            pending.reassure_at = is_held.then_some(self.now + REASSURE_MS);
        }
    }

    /// The SDK gives a call up after a minute of silence, however long the user may take. Progress
    /// starts that minute again. Each step must be greater than the last, and less than a server's.
    pub(super) fn reassure_waiting_calls(&mut self) {
        let now = self.now;
        while let Some(pending) =
            self.work.pending.iter_mut().find(|pending| pending.reassure_at.is_some_and(|at| at <= now))
        {
            pending.reassure_at = Some(now + REASSURE_MS);
            if let Reply::Call { progress_token } = &pending.reply
                && is_id(progress_token)
            {
                pending.progress += 1e-6;
                let params = object! { "progressToken": progress_token, "progress": pending.progress, "message": "Waiting for the user" };
                self.notify("notifications/progress", params);
            }
        }
    }

    /// Widgets share a client, so each one's token stays here and the client makes its own.
    pub(super) fn progress(&mut self, ticket: Ticket, step: &Json) {
        let Progress { progress, total, message } = step.shape();
        if let Some(Pending { reply: Reply::Call { progress_token }, deadline, progress: last, .. }) =
            self.work.find(ticket)
            && let Some(progress) = progress.given()
            && is_id(progress_token)
        {
            deadline.extend(self.now);
            *last = progress;
            let params = object! {
                "progressToken": &*progress_token,
                "progress": progress,
                "total": total.given(),
                "message": message.given(),
            };
            self.notify("notifications/progress", params);
        }
    }

    /// Ends a request that the widget no longer waits for. A save goes on.
    pub(super) fn withdraw(&mut self, id: &Json) {
        self.drop_held_requests(|held| held == id);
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

    /// Ends the work that a closing widget does not need, and tells it so.
    pub(super) fn wind_down_work(&mut self) {
        while let Some(Pending { ticket, id, .. }) = self.work.take(|pending| !pending.reply.is_last_word()) {
            self.emit(Effect::Abort(ticket));
            self.reply(id, Err(RpcError::refused("The widget is closing")));
        }
    }

    /// Ends all the work of a document that has gone, but for its saves.
    pub(super) fn abort_work(&mut self) {
        self.drop_held_requests(|_| true);
        while let Some(Pending { ticket, .. }) = self.work.take(|pending| pending.reply != Reply::Save) {
            self.emit(Effect::Abort(ticket));
        }
        self.work.pending.iter_mut().for_each(|save| save.id = Json::absent());
    }

    pub(super) fn expire_work(&mut self) {
        while let Some(late) = self.work.pending.iter().find(|pending| pending.deadline.has_passed(self.now))
        {
            // Saves that were collapsed into the running one wait on it, and fail with it.
            let ticket = self.saves.running.filter(|_| late.reply == Reply::Save).unwrap_or(late.ticket);
            self.diagnose(Problem::new(
                "call-timeout",
                "A request from the widget got no answer in time.",
                "Raise limits.callMs if this is expected, or limits.callCeilingMs if it reports progress.",
            ));
            self.emit(Effect::Abort(ticket));
            self.answer(ticket, Err(RpcError::timeout()));
        }
    }
}
