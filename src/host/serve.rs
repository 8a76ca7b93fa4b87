//! A widget's requests: who may call or read what, and the embedder's say in the rest.

use super::audit::{Record, Verdict, verdict};
use super::consent::Question;
use super::jobs::Job;
use super::{Argument, ClientOptions, Confirmation, Errand, Fault, Guest};
use crate::Problem;
use crate::inner::policy::{Action, Download, Limits, Rule, Tool, is_ui_uri};
use crate::inner::problem::quote;
use crate::inner::protocol::declarations::{Page, ResourceItem};
use crate::inner::protocol::{Callback, Listing, Payload, RpcError, ServerRequest, ToolCall, payload};
use crate::inner::session::Service;
use std::rc::Rc;

type Served = Result<Payload, Fault>;

/// One request, and the widget that made it.
pub(super) struct Serving<'a> {
    pub job: &'a Job,
    pub guest: &'a Guest,
    pub user_acted: bool,
}

fn refused_by_host() -> Fault {
    Fault::declined(RpcError::refused("The host refused the request"))
}

fn declined_by_user() -> Fault {
    Fault::declined(RpcError::refused("The user declined"))
}

impl Job {
    pub(super) async fn serve(&self, guest: &Guest, service: Service, user_acted: bool) -> Served {
        let (serving, handlers) = (Serving { job: self, guest, user_acted }, &self.settings().handlers);
        let (name, handler, value) = match service {
            Service::Server(request) => return serving.forward(request).await,
            Service::Message(message) => return serving.message(message).await,
            Service::OpenLink(url) => return serving.open_link(&url).await,
            Service::Download(files) => return serving.download(files).await,
            Service::LoadState => return serving.load_state().await,
            Service::ModelContext(update) => {
                ("onUpdateModelContext", &handlers.model_context, update.snapshot())
            }
            Service::Mode(mode) => ("onRequestDisplayMode", &handlers.display_mode, mode.name().into()),
            Service::Teardown => ("onRequestTeardown", &handlers.teardown, Payload::object()),
            Service::Sample(params) => ("onSampling", &handlers.sampling, params),
            Service::SaveState(state) => ("viewState.save", &handlers.save_state, state),
        };
        let served = serving.handle(name, handler.as_ref(), value).await;
        if served.is_err() {
            self.audit(guest, Record::new(Action::Other, Err(Rule::Handler)));
        }
        served
    }
}

impl Serving<'_> {
    fn audit(&self, record: Record) {
        self.job.audit(self.guest, record);
    }

    async fn call_embedder(&self, name: &str, callback: &Callback, arguments: Vec<Argument>) -> Served {
        self.job.run(Errand::Embedder(callback.clone(), arguments)).await.map_err(|failure| {
            let message = format!("{name} threw, so the widget's request was refused.");
            let hint = "Catch the error there, or return false to refuse.";
            Fault::of_embedder(failure, name, Problem::new("handler-failed", &message, hint))
        })
    }

    fn arguments(&self, value: Payload, tool: Option<&Rc<Tool>>) -> Vec<Argument> {
        let circumstances =
            payload! { "tool": tool.map(|tool| tool.summary()), "userActed": self.user_acted };
        vec![Argument::Value(value), Argument::Widget, Argument::WithSignal(circumstances)]
    }

    /// A handler refuses by throwing or by returning `false`. One that is not given agrees.
    async fn handle(&self, name: &str, handler: Option<&Callback>, value: Payload) -> Served {
        let Some(handler) = handler else { return Ok(Payload::absent()) };
        let answer =
            self.call_embedder(name, handler, self.arguments(value, self.guest.tool.as_ref())).await?;
        if answer.boolean() == Some(false) { Err(refused_by_host()) } else { Ok(answer) }
    }

    /// Only a truthy answer allows, so that a check with a missing `return` fails closed.
    async fn passes(&self, name: &str, check: &Callback, value: Payload, tool: Option<&Rc<Tool>>) -> bool {
        let answer = self.call_embedder(name, check, self.arguments(value, tool)).await;
        answer.inspect_err(|fault| self.job.report(fault)).is_ok_and(|answer| answer.is_truthy())
    }

    /// The one way from a widget to the server.
    pub async fn forward(&self, request: ServerRequest) -> Served {
        match &request {
            ServerRequest::Call(call) => self.judge_call(call).await?,
            ServerRequest::Read { uri, .. } => self.judge_read(uri).await?,
            ServerRequest::List { listing: Listing::Tools, .. } => {
                return Ok(payload! { "tools": self.job.tools().await?.for_widget(&self.guest.policy) });
            }
            ServerRequest::List { listing: Listing::Prompts, .. } if self.guest.policy.prompts => {}
            ServerRequest::List { listing: Listing::Prompts, .. } => {
                return Err(Fault::declined(RpcError::unknown_method()));
            }
            ServerRequest::List { listing, .. } => {
                let listing = *listing;
                return self.readable_part(listing, self.ask_server(request).await?).await;
            }
        }
        self.ask_server(request).await
    }

    pub async fn ask_server(&self, request: ServerRequest) -> Served {
        let timeout_ms = Limits::client_timeout(self.job.settings().limits.call_ms);
        let mut options = ClientOptions { timeout_ms, ..ClientOptions::default() };
        if let ServerRequest::Call(call) = &request {
            options.caller = payload! { "widgetId": &self.guest.id, "resourceUri": &self.guest.uri };
            options.wants_progress = call.progress_token().is_some();
        }
        let answer = self.job.run(Errand::Client(request, options)).await;
        answer.map_err(|failure| Fault::of_client(failure, "A widget's request"))
    }

    async fn judge_call(&self, call: &ToolCall) -> Result<(), Fault> {
        let (policy, tools) = (&self.guest.policy, self.job.tools().await?);
        let record = |verdict| self.audit(Record::new(Action::Call, verdict).tool(&call.name));
        let tool =
            tools.check_widget_call(&call.name, policy).inspect_err(|_| record(Err(Rule::Visibility)))?;
        let mut verdict = Ok(if tool.is_some() { Rule::Visibility } else { Rule::Policy });
        if let Some(check) = &policy.allow_call {
            if !self.passes("allowCall", check, call.params(), tool).await {
                record(Err(Rule::AllowCall));
                let message = format!("The host refused the widget's call to {}.", quote(&call.name));
                return Err(Problem::new(
                    "tool-refused",
                    &message,
                    "Have policy.allowCall return true for it.",
                )
                .into());
            }
            verdict = Ok(Rule::AllowCall);
        }
        if self.job.settings().consent.as_ref().is_some_and(|consent| consent.covers_call(tool)) {
            verdict = self.job.put_to_user(self.guest, Question::about_call(call, tool)).await;
        }
        record(verdict);
        verdict.map(drop).map_err(|_| declined_by_user())
    }

    async fn may_read(&self, uri: &str) -> Verdict {
        match &self.guest.policy.allow_read {
            Some(check) => verdict(
                self.passes("allowRead", check, uri.into(), self.guest.tool.as_ref()).await,
                Rule::AllowRead,
            ),
            None => verdict(is_ui_uri(uri), Rule::Scheme),
        }
    }

    async fn judge_read(&self, uri: &str) -> Result<(), Problem> {
        let verdict = self.may_read(uri).await;
        self.audit(Record::new(Action::Read, verdict).url(uri));
        verdict.map(drop).map_err(|_| {
            let message = "The widget may not read a resource that it asked for.";
            let hint = "Only ui:// resources are open by default. policy.allowRead can open others.";
            Problem::new("read-refused", message, hint)
        })
    }

    /// A page of resources or templates, without those that the widget may not read.
    async fn readable_part(&self, listing: Listing, page: Payload) -> Served {
        let Page { resources, resource_templates, .. } = page.shape();
        let is_templates = listing == Listing::Templates;
        let (key, entries) =
            if is_templates { ("resourceTemplates", resource_templates) } else { ("resources", resources) };
        let mut open = Payload::array();
        for entry in entries.items() {
            let ResourceItem { uri, uri_template, .. } = entry.shape();
            let address = if is_templates { uri_template } else { uri };
            if self.may_read(&address.given().unwrap_or_default()).await.is_ok() {
                open = open.push(entry);
            }
        }
        Ok(page.with(key, open))
    }

    async fn message(&self, message: Payload) -> Served {
        let (settings, mut rule) = (self.job.settings(), Rule::Handler);
        let record = |verdict| self.audit(Record::new(Action::Message, verdict));
        if !self.user_acted && settings.consent.as_ref().is_some_and(|consent| consent.covers_messages()) {
            let verdict = self.job.put_to_user(self.guest, Question::about_message(&message)).await;
            rule = verdict.inspect_err(|_| record(verdict)).map_err(|_| declined_by_user())?;
        }
        let served = self.handle("onMessage", settings.handlers.message.as_ref(), message).await;
        record(if served.is_ok() { Ok(rule) } else { Err(Rule::Handler) });
        served
    }

    /// Gives `value` to the embedder's handler. Without one, asks the user and then does `errand`.
    async fn offer(
        &self,
        name: &str,
        handler: Option<&Callback>,
        value: Payload,
        question: Confirmation,
        errand: Errand,
    ) -> (Served, Verdict) {
        if handler.is_some() {
            let served = self.handle(name, handler, value).await;
            let verdict = verdict(served.is_ok(), Rule::Handler);
            return (served, verdict);
        }
        if !self.job.run(Errand::Confirm(question)).await.is_ok_and(|agreed| agreed.is_truthy()) {
            return (Err(declined_by_user()), Err(Rule::User));
        }
        (self.job.run(errand).await.map_err(|_| refused_by_host()), Ok(Rule::User))
    }

    async fn open_link(&self, url: &str) -> Served {
        let handler = self.job.settings().handlers.open_link.as_ref();
        let (question, errand) = (Confirmation::Open(url.into()), Errand::OpenTab(url.into()));
        let (served, verdict) = self.offer("onOpenLink", handler, url.into(), question, errand).await;
        self.audit(Record::new(Action::Link, verdict).url(url));
        served
    }

    async fn download(&self, downloads: Vec<Download>) -> Served {
        for download in downloads {
            let (name, content) = match (download.as_link(), download) {
                (Some(url), _) => {
                    self.open_link(&url).await?;
                    continue;
                }
                (None, Download::Embedded { name, content }) => (name, content),
                (None, Download::Linked { name, uri }) => {
                    (name, self.forward(ServerRequest::reading(&uri)).await?.shape::<Page>().contents.at(0))
                }
            };
            let file = self.job.run(Errand::MakeFile { name, content }).await;
            let file = file.map_err(|_| Fault::declined(RpcError::params("blob must be base64")))?;
            let handler = self.job.settings().handlers.download.as_ref();
            let (question, errand) = (Confirmation::Save(file.clone()), Errand::SaveFile(file.clone()));
            let (served, verdict) = self.offer("onDownload", handler, file, question, errand).await;
            self.audit(Record::new(Action::Download, verdict));
            served?;
        }
        Ok(Payload::absent())
    }

    async fn load_state(&self) -> Served {
        let load = self.job.settings().handlers.load_state.as_ref().ok_or_else(refused_by_host)?;
        let state = self.call_embedder("viewState.load", load, vec![Argument::Widget]).await?.snapshot();
        match state.boolean() {
            Some(false) => Err(refused_by_host()),
            _ => Ok(if state.is_object() { state } else { Payload::null() }),
        }
    }
}
