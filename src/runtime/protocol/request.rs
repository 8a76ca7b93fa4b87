//! Requests for the MCP server.
//!
//! Threat: a member that nobody judged can answer a server's question in the user's place, or stand
//! in for `name` on a server that ignores case. So a request is read into these closed types, and
//! what is sent is written anew from them. Cost: a new member of the protocol must be added here.

use super::{Field, Json, Method, RpcError, object, shapes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Tools,
    Resources,
    Templates,
    Prompts,
}

shapes! {
    struct Params {
        name: Field<String> = "name",
        arguments: Json = "arguments",
        uri: Field<String> = "uri",
        cursor: Field<String> = "cursor",
        _meta: Json = "_meta",
    }

}

/// A request's `_meta`, without the keys by which the protocol speaks for the client.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VendorMeta(Json);

impl VendorMeta {
    pub fn read(meta: &Json) -> Self {
        Self(meta.is_object().then(|| meta.without_keys(is_reserved)).into())
    }

    pub fn to_json(&self) -> Json {
        self.0.clone()
    }
}

/// MCP reserves each prefix whose second label is its name. A server that ignores case also takes
/// the long s and the Kelvin sign for letters of `progressToken`.
fn is_reserved(key: &str) -> bool {
    let fold = |c: char| match c {
        '\u{17f}' => 's',
        '\u{212a}' => 'k',
        _ => c.to_ascii_lowercase(),
    };
    let folded: String = key.chars().map(fold).collect();
    match folded.split_once('/') {
        Some((prefix, _)) => matches!(prefix.split('.').nth(1), Some("modelcontextprotocol" | "mcp")),
        None => folded == "progresstoken" && key != "progressToken",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub name: String,
    /// An object, or absent.
    pub arguments: Json,
    meta: VendorMeta,
}

impl ToolCall {
    pub fn read(params: &Json) -> Result<Self, RpcError> {
        let Params { name, arguments, _meta: meta, .. } = params.shape();
        if [&arguments, &meta].iter().any(|member| !member.is_absent() && !member.is_object()) {
            return Err(RpcError::params("arguments and _meta must be objects"));
        }
        Ok(Self { name: required(name, "name")?, arguments, meta: VendorMeta::read(&meta) })
    }

    pub fn progress_token(&self) -> Json {
        self.meta.0.member("progressToken")
    }

    pub fn params(&self) -> Json {
        object! { "name": &self.name, "arguments": &self.arguments, "_meta": &self.meta.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerRequest {
    Call(ToolCall),
    Read { uri: String, meta: VendorMeta },
    List { listing: Listing, cursor: Option<String> },
}

impl ServerRequest {
    /// An error for a method that the host answers itself.
    pub fn read(method: Method, params: &Json) -> Result<Self, RpcError> {
        let listing = match method {
            Method::CallTool => return ToolCall::read(params).map(Self::Call),
            Method::Read => {
                let Params { uri, _meta: meta, .. } = params.shape();
                return Ok(Self::Read { uri: required(uri, "uri")?, meta: VendorMeta::read(&meta) });
            }
            Method::ListTools => Listing::Tools,
            Method::ListResources => Listing::Resources,
            Method::ListTemplates => Listing::Templates,
            Method::ListPrompts => Listing::Prompts,
            _ => return Err(RpcError::unknown_method()),
        };
        Ok(Self::List { listing, cursor: params.shape::<Params>().cursor.given() })
    }

    pub fn reading(uri: &str) -> Self {
        Self::Read { uri: uri.into(), meta: VendorMeta::default() }
    }

    pub fn method(&self) -> Method {
        match self {
            Self::Call(_) => Method::CallTool,
            Self::Read { .. } => Method::Read,
            Self::List { listing: Listing::Tools, .. } => Method::ListTools,
            Self::List { listing: Listing::Resources, .. } => Method::ListResources,
            Self::List { listing: Listing::Templates, .. } => Method::ListTemplates,
            Self::List { listing: Listing::Prompts, .. } => Method::ListPrompts,
        }
    }

    pub fn params(&self) -> Json {
        match self {
            Self::Call(call) => call.params(),
            Self::Read { uri, meta } => object! { "uri": uri, "_meta": &meta.0 },
            Self::List { cursor, .. } => object! { "cursor": cursor.as_ref() },
        }
    }
}

pub fn required(text: Field<String>, name: &str) -> Result<String, RpcError> {
    text.given()
        .ok_or_else(|| RpcError::params(&format!("{name} must be a string of up to 65,536 characters")))
}
