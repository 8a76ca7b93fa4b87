//! The server's route for widgets. Whoever reaches it gets what a widget would get, and no more.

use super::audit::Record;
use super::cache::Kept;
use super::serve::Serving;
use super::{Fault, Host, Job, WidgetProfile};
use crate::Problem;
use crate::runtime::link::wire;
use crate::runtime::policy::{Action, Rule};
use crate::runtime::protocol::{
    Field, Json, Listing, Message, Method, RpcError, ServerRequest, Url, Word, object, shapes, split_scheme,
};
use std::cell::Cell;

shapes! {
    /// What is known of an HTTP request before its body is read.
    pub struct Head {
        method: Json = "method",
        url: Field<String> = "url",
        host: Field<String> = "host",
        origin: Field<String> = "origin",
        /// `Sec-Fetch-Site`.
        fetch_site: Json = "fetchSite",
        content_type: Field<String> = "contentType",
        content_length: Field<String> = "contentLength",
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub status: u32,
    pub problem: Problem,
    /// The origin that may read this refusal, if the request is from a listed one.
    pub cors_origin: Option<String>,
}

shapes! {
    struct Labelled {
        caller: Json = "caller",
        takes_questions: Json = "takesQuestions",
    }

    /// What the page says about the widget. Anyone can write it, so no verdict rests on it.
    struct Caller {
        widget_id: Field<String> = "widgetId",
        resource_uri: Field<String> = "resourceUri",
    }
}

impl Head {
    /// The status and the reason, unless this is a POST of JSON.
    pub fn refusal_of_post(&self) -> Option<(u32, Problem)> {
        let content_type = self.content_type.given().unwrap_or_default();
        let essence = content_type.split(';').next().unwrap_or_default().trim_ascii();
        let (status, message) = if !self.method.is("POST") {
            (405, "The route does not take this method.")
        } else if !essence.eq_ignore_ascii_case("application/json") {
            (415, "The request's body must be application/json.")
        } else {
            return None;
        };
        Some((status, Problem::new("message-invalid", message, "Send JSON by POST, as remoteClient does.")))
    }
}

/// Each has places of its own, so that slow calls cannot keep a widget from being shown.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    /// Lists and resources.
    Read,
    Call,
}

/// How many requests hold a place in each lane.
#[derive(Default)]
pub(super) struct Places {
    reads: Cell<u32>,
    calls: Cell<u32>,
}

impl Places {
    fn of(&self, lane: Lane) -> &Cell<u32> {
        match lane {
            Lane::Read => &self.reads,
            Lane::Call => &self.calls,
        }
    }
}

impl Host {
    /// Gives the origin to name in CORS headers, if the request is from a listed one.
    pub fn accept(&self, head: Head) -> Result<Option<String>, Refusal> {
        self.judge(head).inspect_err(|refusal| {
            let rule = match refusal.status {
                403 => Rule::Origin,
                413 => Rule::Limit,
                _ => Rule::Protocol,
            };
            self.refused(None, Action::Other, rule);
        })
    }

    /// The place is held until [`Host::release`].
    pub fn take_place(&self, lane: Lane) -> Result<(), Problem> {
        let taken = self.places.of(lane);
        if taken.get() >= self.settings.limits.calls_in_flight {
            self.refused(None, Action::Other, Rule::Limit);
            return Err(Problem::limit("Too many requests are in flight.", "callsInFlight"));
        }
        taken.update(|count| count + 1);
        Ok(())
    }

    pub fn release(&self, lane: Lane) {
        self.places.of(lane).update(|count| count.saturating_sub(1));
    }

    /// Threat: the user's cookies go with a request from any site, and from a widget's own opaque
    /// frame. So a browser must show that the request is from this site or a listed one. Cost: a
    /// caller that is no browser sends neither header, and only the embedder's sign-in stops it.
    fn judge(&self, head: Head) -> Result<Option<String>, Refusal> {
        let settings = &self.settings;
        let origin = head.origin.given();
        let listed = origin.clone().filter(|origin| settings.allowed_origins.contains(origin));
        let refuse = |status, problem| Err(Refusal { status, problem, cors_origin: listed.clone() });
        let (own, host) = (head.url.given().and_then(|url| Url::parse(&url)), head.host.given());
        let is_own = match origin.as_deref() {
            Some("null") => false,
            _ if head.fetch_site.is_some() => head.fetch_site.is("same-origin") || head.fetch_site.is("none"),
            // Behind a proxy that ends TLS, the URL's scheme is not the page's.
            Some(origin) => own.is_some_and(|own| own.origin == origin)
                || host.is_some_and(
                    |host| matches!(split_scheme(origin), Some(("http" | "https", named)) if named == host),
                ),
            None => true,
        };
        let length = head.content_length.given().and_then(|length| length.parse::<u64>().ok());
        if !is_own && listed.is_none() {
            let hint = "List the page's origin in allowedOrigins if it is yours.";
            refuse(403, Problem::new("origin-refused", "The request comes from another site.", hint))
        } else if let Some((status, problem)) = head.refusal_of_post().filter(|_| !head.method.is("GET")) {
            refuse(status, problem)
        } else if length > Some(settings.limits.message_bytes.into()) {
            refuse(413, Problem::limit("The request is too large.", "messageBytes"))
        } else {
            Ok(listed)
        }
    }
}

impl Job {
    /// `text` is the request's body.
    pub async fn route(&self, text: &Json) -> Result<Json, Fault> {
        let (request, caller, relay) = self.read_routed(text).map_err(|error| {
            self.host.audit(None, Record::new(Action::Other, Err(Rule::Protocol)));
            let message = format!("The request was refused: {}.", error.message);
            let hint = "Send one JSON-RPC 2.0 request, within limits.messageBytes and limits.messageDepth.";
            Fault::replying(Problem::new("message-invalid", &message, hint), error)
        })?;
        let profile = WidgetProfile {
            id: caller.widget_id.given().unwrap_or_default(),
            uri: caller.resource_uri.given().unwrap_or_default(),
            policy: self.settings().fixed_policy().cloned().unwrap_or_default(),
            ..WidgetProfile::default()
        };
        let serving = Serving { job: self, profile: &profile, user_acted: false, relay };
        let result = match &request {
            ServerRequest::List { listing: Listing::Tools, .. } => {
                let tools = self.tools().await?.for_page(&profile.policy);
                object! { "tools": tools, "ttlMs": self.time_left(self.host.catalog.tools_kept_until()) }
            }
            // The page must be able to show a widget, whatever `allowRead` lets widgets read.
            ServerRequest::Read { uri, meta } if !meta.to_json().is_some() && self.is_widget(uri).await => {
                let rule = if profile.policy.allow_read.is_some() { Rule::Visibility } else { Rule::Scheme };
                self.audit(&profile, Record::new(Action::Read, Ok(rule)).url(uri));
                let Kept { value, until } = self.relay(uri).await?;
                self.time_left(until).map_or(value.clone(), |time_left| value.with("ttlMs", time_left.into()))
            }
            _ => serving.forward(request).await.map_err(Fault::of_route)?,
        };
        let problem =
            || Problem::new("client-failed", "The result is not a JSON object.", "Correct the client.");
        let reply = || RpcError::new(RpcError::INTERNAL, "The host's result is not a JSON object");
        if result.is_object() { Ok(result) } else { Err(Fault::replying(problem(), reply())) }
    }

    async fn is_widget(&self, uri: &str) -> bool {
        self.tools().await.is_ok_and(|tools| tools.iter().any(|tool| tool.widget().as_deref() == Some(uri)))
    }

    /// For how long the page may keep what the server gave a `ttlMs`.
    fn time_left(&self, until: f64) -> Option<u32> {
        until.is_finite().then(|| (until - self.now()) as u32)
    }

    fn read_routed(&self, text: &Json) -> Result<(ServerRequest, Caller, Json), RpcError> {
        let message = wire::read_text(text, &self.settings().limits).map_err(|malformed| malformed.error)?;
        let Message::Request { method, params, .. } =
            Message::read(&message).map_err(|malformed| malformed.error)?
        else {
            return Err(RpcError::new(RpcError::INVALID_REQUEST, "The message is not a request"));
        };
        let method = Method::parse(&method).ok_or_else(RpcError::unknown_method)?;
        let Labelled { caller, takes_questions } = message.shape();
        Ok((
            ServerRequest::read(method, &params)?,
            caller.shape(),
            takes_questions.is_truthy().then_some(params).into(),
        ))
    }
}
