//! A widget's requests: who may call or read what, and the embedder's say in the rest.

use super::audit::{Record, Verdict};
use super::consent::Question;
use super::elicit::Asker;
use super::permit::{Review, review_call, review_read};
use super::{Fault, Job, Permit, WidgetProfile};
use crate::Problem;
use crate::runtime::policy::{Action, Rule, Tool};
use crate::runtime::protocol::declarations::{Page, ResourceItem};
use crate::runtime::protocol::{Callback, Handle, Json, Listing, RpcError, ServerRequest, object};
use crate::runtime::session::Service;
use std::rc::Rc;

pub(super) type Served = Result<Json, Fault>;

/// One request, and the widget that made it.
pub(super) struct Serving<'a> {
    pub job: &'a Job,
    pub profile: &'a WidgetProfile,
    pub user_acted: bool,
    /// See [`Asker::relay`].
    pub relay: Json,
}

fn refused_by_host() -> Fault {
    Fault::declined(RpcError::refused("The host refused the request"))
}

pub(super) fn declined_by_user() -> Fault {
    Fault::declined(RpcError::refused("The user declined"))
}

impl Job {
    /// A request from a widget in this page.
    pub async fn serve(
        &self,
        profile: &WidgetProfile,
        service: Service,
        user_acted: bool,
    ) -> Result<Json, RpcError> {
        let serving = Serving { job: self, profile, user_acted, relay: Json::absent() };
        serving
            .dispatch(service)
            .await
            .inspect_err(|fault| self.report(fault))
            .map_err(|fault| fault.reply.clone())
    }
}

impl Serving<'_> {
    async fn dispatch(&self, service: Service) -> Served {
        let handlers = &self.job.settings().handlers;
        let (name, handler, value) = match service {
            Service::Server(request) => return self.forward(request).await,
            Service::Message(message) => return self.message(message).await,
            Service::OpenLink(url) => return self.open_link(&url).await,
            Service::Download(files) => return self.download(files).await,
            Service::LoadState => return self.load_state().await,
            Service::ModelContext(update) => {
                ("onUpdateModelContext", &handlers.model_context, update.snapshot())
            }
            Service::Mode(mode) => ("onRequestDisplayMode", &handlers.display_mode, mode.name().into()),
            Service::Teardown => ("onRequestTeardown", &handlers.teardown, Json::object()),
            Service::Sample(params) => ("onSampling", &handlers.sampling, params),
            Service::SaveState(state) => ("viewState.save", &handlers.save_state, state),
        };
        let served = self.handle(name, handler.as_ref(), value.into()).await;
        if served.is_err() {
            self.audit(Record::new(Action::Other, Err(Rule::Handler)));
        }
        served
    }

    pub fn audit(&self, record: Record) {
        self.job.audit(self.profile, record);
    }

    async fn call_embedder(
        &self,
        name: &str,
        callback: &Callback,
        arguments: Vec<Handle>,
        context: Option<Json>,
    ) -> Served {
        let answer = self.job.consult(callback, arguments, context).await;
        answer.map(|answer| answer.json()).map_err(|failure| {
            let message = format!("{name} threw, so the widget's request was refused.");
            let hint = "Catch the error there, or return false to refuse.";
            Fault::of_embedder(failure, name, Problem::new("handler-failed", &message, hint))
        })
    }

    /// Calls a handler with a value, the widget and the circumstances.
    fn ask_about(
        &self,
        name: &str,
        callback: &Callback,
        value: Handle,
        tool: Option<&Rc<Tool>>,
    ) -> impl Future<Output = Served> {
        let circumstances = object! { "tool": tool.map(|tool| tool.summary()), "userActed": self.user_acted };
        self.call_embedder(name, callback, vec![value, self.job.widget()], Some(circumstances))
    }

    /// A handler refuses by throwing or by returning `false`. One that is not given agrees.
    pub async fn handle(&self, name: &str, handler: Option<&Callback>, value: Handle) -> Served {
        let Some(handler) = handler else { return Ok(Json::absent()) };
        let answer = self.ask_about(name, handler, value, self.profile.tool.as_ref()).await?;
        if answer.boolean() == Some(false) { Err(refused_by_host()) } else { Ok(answer) }
    }

    /// Gets the answers that a review waits for.
    async fn conclude(&self, mut review: Review) -> (Result<Permit, Fault>, Verdict) {
        loop {
            review = match review {
                Review::Allowed(permit, rule) => return (Ok(permit), Ok(rule)),
                Review::Refused(fault, rule) => return (Err(fault), Err(rule)),
                Review::ByEmbedder(check) => {
                    let (name, subject) = (check.rule.name(), check.subject.clone().into());
                    let answer = self.ask_about(name, &check.callback, subject, check.tool.as_ref()).await;
                    // Only a truthy answer allows, so that a check with a missing `return` fails closed.
                    check.answered(
                        answer
                            .inspect_err(|fault| self.job.report(fault))
                            .is_ok_and(|answer| answer.is_truthy()),
                    )
                }
                Review::ByUser(check) => {
                    let verdict = self.job.put_to_user(self.profile, &check.question).await;
                    check.answered(verdict)
                }
            };
        }
    }

    /// A widget's request for the server.
    pub async fn forward(&self, request: ServerRequest) -> Served {
        let (action, subject, wants_progress, review) = match request {
            ServerRequest::List { listing, cursor } => return self.list(listing, cursor).await,
            ServerRequest::Call(call) => {
                // Where unlisted tools are called, one that the list lacks is no sign of a deploy.
                let tools = if self.profile.policy.unlisted_tools {
                    self.job.tools().await?
                } else {
                    self.job.tools_with(&call.name).await?
                };
                let consent = self.job.settings().consent.as_ref();
                (
                    Action::Call,
                    call.name.clone(),
                    call.progress_token().is_some(),
                    review_call(call, self.profile, &tools, consent),
                )
            }
            ServerRequest::Read { uri, meta } => {
                (Action::Read, uri.clone(), false, review_read(uri, meta, self.profile))
            }
        };
        let (permit, verdict) = self.conclude(review).await;
        let record = Record::new(action, verdict);
        self.audit(if action == Action::Call { record.tool(&subject) } else { record.url(&subject) });
        let (job, what) = (self.job, "A widget's request");
        if action == Action::Read {
            return job.send(permit?, job.wait_ms, false, what).await;
        }
        let asker = Asker { widget: Some(self.profile), name: &subject, relay: self.relay.clone() };
        job.call_tool(permit?, asker, job.wait_ms, wants_progress, what).await
    }

    /// A page of a list, without what the widget may not use.
    async fn list(&self, listing: Listing, cursor: Option<String>) -> Served {
        let policy = &self.profile.policy;
        match listing {
            Listing::Tools => return Ok(object! { "tools": self.job.tools().await?.for_widget(policy) }),
            Listing::Prompts if !policy.prompts => return Err(Fault::declined(RpcError::unknown_method())),
            _ => {}
        }
        let page = self
            .job
            .send(Permit::to_list(listing, cursor), self.job.wait_ms, false, "A widget's request")
            .await?;
        let Page { resources, resource_templates, .. } = page.shape();
        let (key, entries) = match listing {
            Listing::Resources => ("resources", resources),
            Listing::Templates => ("resourceTemplates", resource_templates),
            Listing::Tools | Listing::Prompts => return Ok(page),
        };
        let mut open = Vec::new();
        for entry in entries.items() {
            let ResourceItem { uri, uri_template, .. } = entry.shape();
            let address =
                if listing == Listing::Templates { uri_template } else { uri }.given().unwrap_or_default();
            if self.conclude(review_read(address, Default::default(), self.profile)).await.0.is_ok() {
                open.push(entry);
            }
        }
        Ok(page.with(key, Json::list(open)))
    }

    async fn message(&self, message: Json) -> Served {
        let (settings, mut rule) = (self.job.settings(), Rule::Handler);
        let record = |verdict| self.audit(Record::new(Action::Message, verdict));
        if !self.user_acted && settings.consent.as_ref().is_some_and(|consent| consent.covers_messages()) {
            let verdict = self.job.put_to_user(self.profile, &Question::about_message(&message)).await;
            rule = verdict.inspect_err(|_| record(verdict)).map_err(|_| declined_by_user())?;
        }
        let served = self.handle("onMessage", settings.handlers.message.as_ref(), message.into()).await;
        record(if served.is_ok() { Ok(rule) } else { Err(Rule::Handler) });
        served
    }

    async fn load_state(&self) -> Served {
        let load = self.job.settings().handlers.load_state.as_ref().ok_or_else(refused_by_host)?;
        let state =
            self.call_embedder("viewState.load", load, vec![self.job.widget()], None).await?.snapshot();
        match state.boolean() {
            Some(false) => Err(refused_by_host()),
            _ => Ok(if state.is_object() { state } else { Json::null() }),
        }
    }
}
