//! The methods that a widget and a server can send, and the requests that go on to the server.

use super::{Field, Payload, RpcError, Word, payload, words};
use serde::Deserialize;

words! {
    /// A widget's requests.
    Method {
        Initialize = "ui/initialize",
        /// The spec's sample without an SDK uses MCP's own names.
        PlainInitialize = "initialize",
        Ping = "ping",
        CallTool = "tools/call",
        ListTools = "tools/list",
        Read = "resources/read",
        ListResources = "resources/list",
        ListTemplates = "resources/templates/list",
        ListPrompts = "prompts/list",
        Message = "ui/message",
        ModelContext = "ui/update-model-context",
        OpenLink = "ui/open-link",
        Download = "ui/download-file",
        Sample = "sampling/createMessage",
        DisplayMode = "ui/request-display-mode",
        SaveState = "ui/set-view-state",
    }
}

words! {
    /// Notifications from a widget, and from the guard in its frame.
    Notice {
        Initialized = "ui/notifications/initialized",
        PlainInitialized = "notifications/initialized",
        SizeChanged = "ui/notifications/size-changed",
        RequestTeardown = "ui/notifications/request-teardown",
        Cancelled = "notifications/cancelled",
        ToolsChanged = "notifications/tools/list_changed",
        Log = "notifications/message",
        Escape = "casement/escape",
        Violation = "casement/violation",
        ScriptError = "casement/error",
        FormBlocked = "casement/form",
        Lack = "casement/lack",
        FailedLoad = "casement/load",
        /// From a dialect, whose widget looked for its result too early.
        Restart = "casement/restart",
    }
}

words! {
    /// Notifications from a server.
    Change {
        Tools = "notifications/tools/list_changed",
        Resources = "notifications/resources/list_changed",
        Prompts = "notifications/prompts/list_changed",
        Resource = "notifications/resources/updated",
    }
}

impl Change {
    /// With the URI that it names, if any.
    pub fn read(notification: &Payload) -> Option<(Self, Option<String>)> {
        let super::rpc::Envelope { method, params, .. } = notification.shape();
        Some((Self::parse(&method.text()?)?, params.shape::<ReadParams>().uri.given()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Tools,
    Resources,
    Templates,
    Prompts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Payload,
    pub progress_token: Payload,
    /// The whole call, which is passed on unchanged.
    pub params: Payload,
}

#[derive(Default, Deserialize)]
struct CallParams {
    name: Field<String>,
    arguments: Payload,
    _meta: Payload,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallMeta {
    progress_token: Payload,
}

impl ToolCall {
    pub fn read(params: Payload) -> Result<Self, RpcError> {
        let CallParams { name, arguments, _meta: meta } = params.shape();
        if [&arguments, &meta].iter().any(|member| !member.is_absent() && !member.is_object()) {
            return Err(RpcError::params("arguments and _meta must be objects"));
        }
        let CallMeta { progress_token } = meta.shape();
        Ok(Self { name: required(name, "name")?, arguments, progress_token, params })
    }
}

#[derive(Default, Deserialize)]
struct ReadParams {
    uri: Field<String>,
    cursor: Field<String>,
}

/// A request for the MCP server.
#[derive(Clone, Debug, PartialEq)]
pub enum ServerRequest {
    Call(ToolCall),
    Read { uri: String, params: Payload },
    List { listing: Listing, cursor: Option<String> },
}

impl ServerRequest {
    /// An error for a method that the host answers itself.
    pub fn read(method: Method, params: Payload) -> Result<Self, RpcError> {
        let list = |listing| Self::List { listing, cursor: params.shape::<ReadParams>().cursor.given() };
        Ok(match method {
            Method::CallTool => Self::Call(ToolCall::read(params)?),
            Method::Read => Self::Read { uri: required(params.shape::<ReadParams>().uri, "uri")?, params },
            Method::ListTools => list(Listing::Tools),
            Method::ListResources => list(Listing::Resources),
            Method::ListTemplates => list(Listing::Templates),
            Method::ListPrompts => list(Listing::Prompts),
            _ => return Err(RpcError::unknown_method()),
        })
    }

    pub fn reading(uri: &str) -> Self {
        Self::Read { uri: uri.into(), params: payload! { "uri": uri } }
    }

    pub fn params(&self) -> Payload {
        match self {
            Self::Call(ToolCall { params, .. }) | Self::Read { params, .. } => params.clone(),
            Self::List { cursor, .. } => payload! { "cursor": cursor.as_ref() },
        }
    }
}

pub fn required(text: Field<String>, name: &str) -> Result<String, RpcError> {
    text.given()
        .ok_or_else(|| RpcError::params(&format!("{name} must be a string of up to 65,536 characters")))
}
