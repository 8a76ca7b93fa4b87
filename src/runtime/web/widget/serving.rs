//! A widget's requests, while the host serves them.

use super::{Widget, take};
use crate::runtime::host::{Fault, Offer, Requester, Wait};
use crate::runtime::protocol::{Handle, Json};
use crate::runtime::session::{Input, Service, Ticket};
use crate::runtime::web::js::{self, Running};
use crate::runtime::web::{dom, prompt};
use futures::FutureExt;
use std::rc::Rc;

impl Widget {
    pub(super) fn serve(&self, ticket: Ticket, service: Service, user_acted: bool) {
        let message = if let Service::Message(message) = &service { Some(message.clone()) } else { None };
        let widget = self.clone();
        let job = self.0.parent.connection.host.job_for(Rc::new(Request { widget: self.clone(), ticket }));
        let serving = async move {
            let served = job.serve(&widget.0.profile, service, user_acted).await;
            // A request that the session has just aborted is owed nothing.
            if take(&widget.0.serving, ticket).is_none() {
                return;
            }
            if let (Ok(_), Some(message)) = (&served, message) {
                widget.dispatch("message", message);
            }
            widget.input(Input::Answer(ticket, served));
        };
        self.0.serving.borrow_mut().push((ticket, Running::start(Box::pin(serving))));
    }
}

struct Request {
    widget: Widget,
    ticket: Ticket,
}

impl Requester for Request {
    fn handle(&self) -> Handle {
        self.widget.handle().clone()
    }

    fn progress(&self, step: Json) {
        self.widget.input(Input::Progress(self.ticket, step));
    }

    fn hold(&self, is_held: bool) {
        self.widget.input(Input::Hold(self.ticket, is_held));
    }

    fn report(&self, fault: &Fault) {
        self.widget.diagnose(&fault.into());
    }

    fn confirm(&self, offer: &Offer, deaf_ms: u32) -> Wait<bool> {
        let labels = &self.widget.0.parent.connection.settings().labels;
        let (words, panel) =
            (prompt::words(offer, &self.widget.label(), labels), self.widget.0.layout.panel());
        let ask = move |signal: Handle| Ok(prompt::confirm(&panel, words.js(), deaf_ms, signal.js()).into());
        let answer = js::withdrawable(Box::new(ask));
        answer.map(|answer| answer.is_ok_and(|agreed| agreed.json().is_truthy())).boxed_local()
    }

    fn carry_out(&self, offer: &Offer) {
        match offer {
            Offer::Open(url) => {
                let _ =
                    dom::window().open_with_url_and_target_and_features(url, "_blank", "noopener,noreferrer");
            }
            Offer::Save(file) => dom::save_file(file.js()),
        }
    }
}
