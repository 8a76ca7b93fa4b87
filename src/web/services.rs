//! Serves a widget's requests through the client and the embedder's handlers.

use super::error::Failure;
use super::js::{self, Callback, Patience};
use super::{Error, Widget, dom};
use crate::policy::{Download, check_link, is_ui_uri};
use crate::problem::quote;
use crate::protocol::RpcError;
use crate::session::{Input, Listing, Service, Ticket};
use crate::{Json, Problem, object};

type Served = Result<Json, RpcError>;

/// One request being served. The session keeps its deadline.
pub(super) struct Job {
    pub widget: Widget,
    pub ticket: Ticket,
    pub signal: Json,
}

impl Job {
    pub async fn run(&self, service: Service) -> Served {
        match service {
            Service::CallTool { name, params } => self.call_tool(&name, &params).await,
            Service::Read { uri, params } => self.read(&uri, &params).await,
            Service::List(listing, params) => self.list(listing, &params).await,
            Service::Message(message) => {
                self.consent("onMessage", &message).await?;
                self.widget.dispatch("message", &message);
                Ok(Json::absent())
            }
            Service::OpenLink(url) => self.open_link(&url).await,
            Service::ModelContext(update) => {
                self.consent("onUpdateModelContext", &update.encoded().decoded()).await
            }
            Service::Download(files) => self.download(files).await,
            Service::Mode(mode) => self.consent("onRequestDisplayMode", &mode.name().into()).await,
            Service::Sample(params) => {
                let arguments = [&params, self.handle(), &object! { "signal": &self.signal }];
                self.embedder("onSampling", js::call(&Json::absent(), &self.option("onSampling"), &arguments))
                    .await
            }
            Service::LoadState => {
                let state = js::call_method(&self.option("viewState"), "load", &[self.handle()]);
                let state = self.embedder("viewState.load", state).await?.encoded().decoded();
                Ok(if state.is_object() { state } else { Json::null() })
            }
            Service::SaveState(state) => {
                let saved = js::call_method(&self.option("viewState"), "save", &[&state, self.handle()]);
                self.embedder("viewState.save", saved).await
            }
        }
    }

    fn patience(&self) -> Patience {
        Patience { signals: Json::list([&self.signal]), ms: None }
    }

    fn handle(&self) -> &Json {
        &self.widget.0.handle
    }

    fn option(&self, name: &'static str) -> Json {
        self.widget.0.host.0.options.get(name)
    }

    fn refuse(&self, problem: &Problem) -> RpcError {
        self.widget.diagnose(problem);
        RpcError::refused(&problem.message)
    }

    /// Waits for the embedder's code. `false` or a throw refuses the request.
    async fn embedder(&self, name: &str, returned: Result<Json, Failure>) -> Served {
        let outcome = self.patience().wait(returned).await;
        if let Err(Failure::Threw(_)) = outcome {
            let message = format!("{name} threw, so the widget's request was refused.");
            self.widget.diagnose(&Problem::new(
                "handler-failed",
                &message,
                "Catch the error there, or return false to refuse.",
            ));
        }
        outcome
            .ok()
            .filter(|value| !value.is_false())
            .ok_or_else(|| RpcError::refused("The host refused the request"))
    }

    /// A handler that is not given agrees.
    async fn consent(&self, name: &'static str, value: &Json) -> Served {
        let handler = self.option(name);
        if !handler.is_function() {
            return Ok(Json::absent());
        }
        self.embedder(name, js::call(&Json::absent(), &handler, &[value, self.handle()])).await
    }

    /// Only a truthy answer allows, so that a check with a missing `return` fails closed.
    async fn is_allowed(&self, name: &'static str, subject: &Json) -> Option<bool> {
        let policy = &self.widget.0.plan.policy.given;
        if !policy.get(name).is_function() {
            return None;
        }
        let answer = self.embedder(name, js::call_method(policy, name, &[subject, self.handle()])).await;
        Some(answer.is_ok_and(|answer| answer.js().is_truthy()))
    }

    async fn may_read(&self, uri: &str) -> bool {
        self.is_allowed("allowRead", &uri.into()).await.unwrap_or_else(|| is_ui_uri(uri))
    }

    fn client_error(&self, failure: Failure) -> RpcError {
        let Failure::Threw(thrown) = failure else { return RpcError::refused("The request was cancelled") };
        if let Some(error) = Error::ours(&thrown) {
            self.widget.report(&error.to_json());
        }
        RpcError::from_client(&thrown)
    }

    async fn request(&self, method: &'static str, params: &Json, options: Json) -> Served {
        let (host, patience) = (&self.widget.0.host, self.patience());
        let client = host.client().ok().filter(|client| client.has(method));
        let client = client.ok_or_else(|| RpcError::new(RpcError::UNKNOWN_METHOD, "Method not found"))?;
        let options = options
            .set("signal", self.signal.clone())
            .set("timeout", host.0.options.limits.client_timeout().into());
        let started = patience.check().and_then(|()| client.request(method, params, &options));
        patience.wait(started).await.map_err(|failure| self.client_error(failure))
    }

    async fn tools(&self) -> Result<std::rc::Rc<crate::policy::Tools>, RpcError> {
        let tools = self.widget.0.host.listed_tools(&self.patience()).await;
        tools.map_err(|error| {
            self.client_error(if self.patience().check().is_ok() { error.into() } else { Failure::Aborted })
        })
    }

    async fn call_tool(&self, name: &str, params: &Json) -> Served {
        let plan = &self.widget.0.plan;
        self.tools().await?.check_widget_call(name, &plan.policy).map_err(|problem| self.refuse(&problem))?;
        if self.is_allowed("allowCall", params).await == Some(false) {
            let message = format!("The host refused the widget's call to {}.", quote(name));
            return Err(self.refuse(&Problem::new(
                "tool-refused",
                &message,
                "Have policy.allowCall return true for it.",
            )));
        }
        let on_progress = params.get("_meta").get("progressToken").is_some().then(|| {
            let (widget, ticket) = (self.widget.clone(), self.ticket);
            Callback::new(Box::new(move |step| {
                widget.input(Input::Progress(ticket, step.encoded().decoded()))
            }))
        });
        let options = object! {
            "caller": object! { "widgetId": self.handle().get("id"), "resourceUri": &plan.uri },
            "onprogress": on_progress.as_ref().map(|callback| &callback.function),
        };
        self.request("callTool", params, options).await
    }

    async fn read(&self, uri: &str, params: &Json) -> Served {
        if !self.may_read(uri).await {
            let message = "The widget may not read a resource that it asked for.";
            let hint = "Only ui:// resources are open by default. policy.allowRead can open others.";
            return Err(self.refuse(&Problem::new("read-refused", message, hint)));
        }
        self.request("readResource", params, object! {}).await
    }

    async fn list(&self, listing: Listing, params: &Json) -> Served {
        let (method, key, uri_key) = match listing {
            Listing::Tools => {
                return Ok(object! { "tools": self.tools().await?.for_widget(&self.widget.0.plan.policy) });
            }
            Listing::Prompts => return self.request("listPrompts", params, object! {}).await,
            Listing::Resources => ("listResources", "resources", "uri"),
            Listing::Templates => ("listResourceTemplates", "resourceTemplates", "uriTemplate"),
        };
        let page = self.request(method, params, object! {}).await?;
        let mut open = Json::array();
        for item in page.get(key).items() {
            if self.may_read(&item.get(uri_key).text().unwrap_or_default()).await {
                open = open.push(item);
            }
        }
        Ok(page.with(key, open))
    }

    async fn agreed(&self, verb: &str, subject: &str) -> Served {
        let agreed = self.widget.ask_user(verb, subject, &self.patience()).await;
        if matches!(agreed, Ok(true)) {
            Ok(Json::absent())
        } else {
            Err(RpcError::refused("The user declined"))
        }
    }

    async fn open_link(&self, url: &str) -> Served {
        if self.option("onOpenLink").is_function() {
            return self.consent("onOpenLink", &url.into()).await;
        }
        self.agreed("Open", url).await?;
        let _ = dom::window().open_with_url_and_target_and_features(url, "_blank", "noopener,noreferrer");
        Ok(Json::absent())
    }

    async fn download(&self, downloads: Vec<Download>) -> Served {
        for download in downloads {
            let (name, content) = match download {
                Download::Embedded { name, content } => (name, content),
                Download::Linked { name, uri } => match check_link(&uri) {
                    // Fetching it here would lend the widget the host page's network and cookies.
                    Ok(url) => {
                        self.open_link(&url).await?;
                        continue;
                    }
                    Err(_) => {
                        (name, self.read(&uri, &object! { "uri": &uri }).await?.get("contents").get("0"))
                    }
                },
            };
            let file = Json::from(
                dom::to_file(&name, content.js()).map_err(|_| RpcError::params("blob must be base64"))?,
            );
            if self.option("onDownload").is_function() {
                self.consent("onDownload", &file).await?;
            } else {
                let size = file.get("size").number().unwrap_or_default() as u32;
                self.agreed("Save", &format!("{name} ({size} bytes)")).await?;
                dom::save_file(file.js());
            }
        }
        Ok(Json::absent())
    }
}
