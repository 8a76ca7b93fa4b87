//! Requests from a widget: each is checked here, then served by the host.

use super::pending::Reply;
use super::{Effect, Service, Session, rate};
use crate::Problem;
use crate::runtime::policy::{Action, Download, MOST_FILES, Rule, check_link};
use crate::runtime::problem::quote;
use crate::runtime::protocol::content::{Block, Body, ContentType, MOST_BLOCKS, for_model};
use crate::runtime::protocol::rpc::{failure, success};
use crate::runtime::protocol::{
    DisplayMode, Field, Json, Method, RpcError, ServerRequest, VendorMeta, Word, object, required, shapes,
};

shapes! {
    /// The parameters of the requests that take just one.
    struct Params {
        url: Field<String> = "url",
        mode: Field<String> = "mode",
        contents: Json = "contents",
        state: Json = "state",
    }

    struct Sampling {
        messages: Json = "messages",
        max_tokens: Field<f64> = "maxTokens",
        tools: Json = "tools",
        meta: Json = "_meta",
    }
}

const SAMPLING_MEMBERS: [&str; 8] = [
    "messages",
    "maxTokens",
    "systemPrompt",
    "temperature",
    "stopSequences",
    "modelPreferences",
    "includeContext",
    "metadata",
];

/// What becomes of a request that is not refused.
enum Routed {
    Answer(Json),
    Serve(Reply, Service),
}

impl Session {
    pub(super) fn request(&mut self, id: Json, name: &str, params: Json) {
        let method = Method::parse(name);
        if let Err(error) = self.accept(&id, method, name, params) {
            let rule = if error.code == RpcError::REFUSED { Rule::Limit } else { Rule::Protocol };
            self.emit(Effect::Refused(Action::of(method), rule));
            self.send(failure(id, error));
        }
    }

    fn accept(
        &mut self,
        id: &Json,
        method: Option<Method>,
        name: &str,
        params: Json,
    ) -> Result<(), RpcError> {
        if matches!(method, Some(Method::Initialize | Method::PlainInitialize)) {
            return self.initialize(id.clone(), &params);
        }
        self.check_room(id)?;
        let Some(method) = method.filter(|method| self.setup.offers.includes(*method)) else {
            return Err(self.unavailable(method, name));
        };
        if self.keeps_waiting(id, method, &params)? {
            return Ok(());
        }
        if method == Method::SaveState {
            return self.save_state(id.clone(), params.shape::<Params>().state);
        }
        match self.route(method, params)? {
            Routed::Answer(result) => self.send(success(id.clone(), result)),
            Routed::Serve(reply, service) => self.serve(id.clone(), reply, service),
        }
        Ok(())
    }

    fn route(&mut self, method: Method, params: Json) -> Result<Routed, RpcError> {
        match method {
            Method::Ping => Ok(Routed::Answer(object! {})),
            Method::Message => self.read_message(params.shape()),
            Method::ModelContext => {
                let update = self.read_model_context(params.shape())?;
                Ok(Routed::Serve(Reply::ModelContext(update.clone()), Service::ModelContext(update)))
            }
            Method::OpenLink => self.read_link(&required(params.shape::<Params>().url, "url")?),
            Method::Download => self.read_download(&params.shape::<Params>().contents),
            Method::Sample => self.read_sampling(params),
            Method::DisplayMode => Ok(self.read_mode(&required(params.shape::<Params>().mode, "mode")?)),
            _ => {
                let request = ServerRequest::read(method, &params)?;
                let reply = match &request {
                    ServerRequest::Call(call) => Reply::Call { progress_token: call.progress_token() },
                    ServerRequest::Read { .. } => Reply::Read,
                    ServerRequest::List { .. } => Reply::Data,
                };
                Ok(Routed::Serve(reply, Service::Server(request)))
            }
        }
    }

    pub(super) fn spend(&mut self, kind: rate::Kind) -> Result<(), RpcError> {
        if self.rates.try_spend(kind, self.now, &self.setup.limits) {
            return Ok(());
        }
        self.diagnose(kind.problem(&self.setup.limits));
        Err(RpcError::refused("Too many requests"))
    }

    fn read_content(&mut self, content: Json) -> Result<Json, RpcError> {
        if content.is_array() && content.length() > MOST_BLOCKS {
            self.diagnose(Problem::fixed_limit("The widget sent more than 1,000 content blocks at once."));
        }
        if let Some(kind) = self.setup.offers.content_types.lacking(&content).map(|kind| kind.name()) {
            self.diagnose(Problem::new(
                "content-refused",
                &format!("The page's host refused a widget's message or context, which holds a block of type {kind}."),
                &format!("Add \"{kind}\" to contentTypes, if your model takes it."),
            ));
        }
        self.setup.offers.content_types.check(content).map_err(|why| RpcError::params(&why))
    }

    fn read_message(&mut self, Body { role, content, .. }: Body) -> Result<Routed, RpcError> {
        if role.is_some() && !role.is("user") {
            return Err(RpcError::params("role must be \"user\""));
        }
        let message = for_model(&object! { "role": "user", "content": self.read_content(content)? });
        // It stays in the conversation, so it would be sent again with every later turn.
        let is_words = |block: &Json| block.shape::<Block>().kind.given() != Some(ContentType::Image);
        let words = Json::list(message.shape::<Body>().content.items().filter(is_words));
        if !words.fits(self.setup.limits.model_context_bytes) {
            self.diagnose(Problem::limit("The widget's message is too large.", "modelContextBytes"));
            return Err(RpcError::params("The message is too large"));
        }
        self.spend(rate::Kind::Message)?;
        if self.gestures.awaits_user {
            self.diagnose(Problem::new(
                "message-unprompted",
                "A widget that shows an earlier call sent a message before the user acted in it.",
                "Nothing needs to change. It may send messages after a click or a key press in it.",
            ));
            self.emit(Effect::Refused(Action::Message, Rule::Policy));
            return Ok(Routed::Answer(object! { "isError": true }));
        }
        Ok(Routed::Serve(Reply::Consent, Service::Message(message)))
    }

    pub(super) fn read_model_context(&mut self, body: Body) -> Result<Json, RpcError> {
        let content = body.content.is_some().then(|| self.read_content(body.content)).transpose()?;
        let structured = Some(body.structured_content).filter(Json::is_some);
        if structured.as_ref().is_some_and(|structured| !structured.is_object()) {
            return Err(RpcError::params("structuredContent must be an object"));
        }
        let update = for_model(&object! { "content": content, "structuredContent": structured });
        if !update.fits(self.setup.limits.model_context_bytes) {
            self.diagnose(Problem::limit("The widget's model context is too large.", "modelContextBytes"));
            return Err(RpcError::params("The model context is too large"));
        }
        Ok(update)
    }

    fn read_link(&mut self, url: &str) -> Result<Routed, RpcError> {
        match check_link(url) {
            Ok(url) => {
                self.spend(rate::Kind::Link).map(|()| Routed::Serve(Reply::Consent, Service::OpenLink(url)))
            }
            Err(problem) => {
                self.diagnose(problem);
                self.emit(Effect::Refused(Action::Link, Rule::Scheme));
                Ok(Routed::Answer(object! { "isError": true }))
            }
        }
    }

    fn read_download(&mut self, contents: &Json) -> Result<Routed, RpcError> {
        if contents.is_array() && contents.length() > MOST_FILES {
            self.diagnose(Problem::fixed_limit("The widget offered more than 16 files in one download."));
        }
        let files = Download::read_all(contents)?;
        self.spend(rate::Kind::Request)?;
        files.iter().filter_map(Download::as_link).try_for_each(|_| self.spend(rate::Kind::Link))?;
        Ok(Routed::Serve(Reply::Consent, Service::Download(files)))
    }

    fn read_sampling(&mut self, params: Json) -> Result<Routed, RpcError> {
        let Sampling { messages, max_tokens, tools, meta } = params.shape();
        if !messages.is_array() || max_tokens.given().is_none() {
            return Err(RpcError::params("messages must be a list, and maxTokens a number"));
        }
        if tools.is_some() {
            return Err(RpcError::params("This host does not offer sampling with tools"));
        }
        self.spend(rate::Kind::Request)?;
        let meta = VendorMeta::read(&meta).to_json();
        Ok(Routed::Serve(Reply::Data, Service::Sample(params.only(&SAMPLING_MEMBERS).with("_meta", meta))))
    }

    fn read_mode(&mut self, name: &str) -> Routed {
        match DisplayMode::parse(name).filter(|mode| self.may_ask_for(*mode)) {
            Some(mode) if mode == DisplayMode::Inline || self.spend(rate::Kind::Request).is_ok() => {
                Routed::Serve(Reply::Mode(mode), Service::Mode(mode))
            }
            _ => Routed::Answer(object! { "mode": self.context.mode.name() }),
        }
    }

    fn unavailable(&mut self, method: Option<Method>, name: &str) -> RpcError {
        let option = match method {
            Some(Method::Message) => "Pass onMessage.",
            Some(Method::ModelContext) => "Leave modelContext on.",
            Some(Method::Download) => "Set downloads, or pass onDownload.",
            Some(Method::Sample) => "Pass onSampling.",
            Some(Method::SaveState) => "Pass a viewState store.",
            Some(Method::ListPrompts) => "Set policy.prompts, with a client that lists prompts.",
            Some(Method::CallTool | Method::ListTools | Method::Read) => "Pass a client.",
            _ => "The widget should check hostCapabilities first.",
        };
        let message = format!("The widget asked for {}, which this host does not offer.", quote(name));
        self.diagnose(Problem::new("method-unavailable", &message, option));
        RpcError::unknown_method()
    }
}
