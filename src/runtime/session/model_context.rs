//! What a widget has told the model, and when the model gets it.

use super::{Effect, Session, Ticket};
use crate::Problem;
use crate::runtime::protocol::Json;

#[derive(Debug, Default)]
pub(super) struct ModelContext {
    update: Json,
    at: f64,
    ticket: Ticket,
}

impl Session {
    /// That update and its time, if the model is to have it now. It outlasts a widget that closes
    /// itself, but counts only while the widget's place is in the page, where the user can see it.
    pub fn context_for_model(&self, is_in_page: bool) -> Option<(f64, Json)> {
        let ModelContext { update, at, .. } = &self.model_context;
        (is_in_page && !update.entries().is_empty()).then(|| (*at, update.clone()))
    }

    /// Handlers may finish out of order; the update that the widget sent last wins.
    pub(super) fn keep_model_context(&mut self, ticket: Ticket, update: Json) {
        if ticket > self.model_context.ticket {
            self.model_context = ModelContext { update: update.clone(), at: self.now, ticket };
            self.emit(Effect::ModelContext(update));
        }
    }

    pub(super) fn restore_model_context(&mut self, saved: &Json) {
        match self.read_model_context(saved.shape()) {
            Ok(update) if self.setup.offers.model_context => self.model_context.update = update,
            Ok(_) => {}
            Err(why) => self.diagnose(Problem::option("modelContext", &format!("valid: {}", why.message))),
        }
    }
}
