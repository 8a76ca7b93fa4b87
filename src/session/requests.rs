//! Requests from a widget: each is checked here, then served by the driver.

use super::pending::Reply;
use super::{Listing, Service, Session, rate};
use crate::policy::{Download, check_link};
use crate::problem::quote;
use crate::protocol::content::for_model;
use crate::protocol::{DisplayMode, RpcError, failure, success};
use crate::{Json, Problem, object};

impl Session {
    pub(super) fn request(&mut self, id: Json, method: &str, params: Json) {
        let outcome = match method {
            "ui/initialize" | "initialize" => self.initialize(id.clone(), &params),
            _ => self.check_room(&id).and_then(|()| self.route(id.clone(), method, params)),
        };
        if let Err(error) = outcome {
            self.send(failure(id, error));
        }
    }

    fn route(&mut self, id: Json, method: &str, params: Json) -> Result<(), RpcError> {
        let offers = &self.setup.offers;
        let list = |listing| {
            (Reply::Data, Service::List(listing, object! { "cursor": params.get("cursor").text() }))
        };
        let (reply, service) = match method {
            "ping" => return self.reply_now(id, object! {}),
            "tools/call" if offers.tools => read_call(params)?,
            "tools/list" if offers.tools => list(Listing::Tools),
            "resources/read" if offers.resources => {
                (Reply::Data, Service::Read { uri: text(&params, "uri")?, params })
            }
            "resources/list" if offers.resources => list(Listing::Resources),
            "resources/templates/list" if offers.resources => list(Listing::Templates),
            "prompts/list" if offers.prompts => list(Listing::Prompts),
            "ui/message" if offers.messages => (Reply::Consent, self.read_message(&params)?),
            "ui/update-model-context" if offers.model_context => self.read_model_context(&params)?,
            "ui/open-link" => match check_link(&text(&params, "url")?) {
                Ok(url) => self.spend(rate::Kind::Link).map(|()| (Reply::Consent, Service::OpenLink(url)))?,
                Err(problem) => {
                    self.diagnose(problem);
                    return self.reply_now(id, object! { "isError": true });
                }
            },
            "ui/download-file" if offers.downloads => {
                let files = Download::read_all(&params.get("contents"))?;
                self.spend(rate::Kind::Request).map(|()| (Reply::Consent, Service::Download(files)))?
            }
            "sampling/createMessage" if offers.sampling => (Reply::Data, self.read_sampling(params)?),
            "ui/request-display-mode" => {
                text(&params, "mode")?;
                let mode = DisplayMode::read(&params.get("mode"));
                match mode.filter(|mode| *mode != self.context.mode && self.context.allows(*mode)) {
                    Some(mode) if mode == DisplayMode::Inline || self.spend(rate::Kind::Request).is_ok() => {
                        (Reply::Mode(mode), Service::Mode(mode))
                    }
                    _ => return self.reply_now(id, object! { "mode": self.context.mode.name() }),
                }
            }
            "ui/set-view-state" if offers.load_state => return self.save_state(id, params.get("state")),
            _ => return Err(self.unknown(method)),
        };
        self.serve(id, reply, service);
        Ok(())
    }

    fn reply_now(&mut self, id: Json, result: Json) -> Result<(), RpcError> {
        self.send(success(id, result));
        Ok(())
    }

    pub(super) fn spend(&mut self, kind: rate::Kind) -> Result<(), RpcError> {
        if self.rates.admit(kind, self.now, &self.setup.limits) {
            return Ok(());
        }
        self.diagnose(kind.problem(&self.setup.limits));
        Err(RpcError::refused("Too many requests"))
    }

    fn read_message(&mut self, params: &Json) -> Result<Service, RpcError> {
        if params.get("role").is_some() && !params.get("role").is("user") {
            return Err(RpcError::params("role must be \"user\""));
        }
        let content = self.setup.offers.content_types.check(params.get("content"))?;
        self.spend(rate::Kind::Message)?;
        Ok(Service::Message(for_model(&object! { "role": "user", "content": content })))
    }

    fn read_model_context(&mut self, params: &Json) -> Result<(Reply, Service), RpcError> {
        let given = |key| Some(params.get(key)).filter(Json::is_some);
        let content =
            given("content").map(|content| self.setup.offers.content_types.check(content)).transpose()?;
        let structured = given("structuredContent");
        if structured.as_ref().is_some_and(|structured| !structured.is_object()) {
            return Err(RpcError::params("structuredContent must be an object"));
        }
        let update = for_model(&object! { "content": content, "structuredContent": structured });
        if !update.fits(self.setup.limits.model_context_bytes) {
            self.diagnose(Problem::limit("The widget's model context is too large.", "modelContextBytes"));
            return Err(RpcError::params("The model context is too large"));
        }
        Ok((Reply::ModelContext(update.clone()), Service::ModelContext(update)))
    }

    fn read_sampling(&mut self, params: Json) -> Result<Service, RpcError> {
        if !params.get("messages").is_array() || params.get("maxTokens").number().is_none() {
            return Err(RpcError::params("messages must be a list, and maxTokens a number"));
        }
        if params.get("tools").is_some() {
            return Err(RpcError::params("This host does not offer sampling with tools"));
        }
        self.spend(rate::Kind::Request).map(|()| Service::Sample(params))
    }

    fn unknown(&mut self, method: &str) -> RpcError {
        let option = match method {
            "ui/message" => "Pass onMessage.",
            "ui/update-model-context" => "Leave modelContext on.",
            "ui/download-file" => "Set downloads, or pass onDownload.",
            "sampling/createMessage" => "Pass onSampling.",
            "ui/set-view-state" => "Pass a viewState store.",
            "prompts/list" => "Set policy.prompts, with a client that lists prompts.",
            "tools/call" | "tools/list" | "resources/read" => "Pass a client.",
            _ => "The widget should check hostCapabilities first.",
        };
        let message = format!("The widget asked for {}, which this host does not offer.", quote(method));
        self.diagnose(Problem::new("method-unavailable", &message, option));
        RpcError::new(RpcError::UNKNOWN_METHOD, "Method not found")
    }
}

fn text(params: &Json, key: &'static str) -> Result<String, RpcError> {
    params
        .get(key)
        .text()
        .ok_or_else(|| RpcError::params(&format!("{key} must be a string of up to 65,536 characters")))
}

fn read_call(params: Json) -> Result<(Reply, Service), RpcError> {
    let (arguments, meta) = (params.get("arguments"), params.get("_meta"));
    if [&arguments, &meta].iter().any(|member| !member.is_absent() && !member.is_object()) {
        return Err(RpcError::params("arguments and _meta must be objects"));
    }
    let reply = Reply::Call { progress_token: meta.get("progressToken") };
    Ok((reply, Service::CallTool { name: text(&params, "name")?, params }))
}
