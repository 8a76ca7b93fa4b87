//! JSON-RPC 2.0 envelopes. Parameters and results stay opaque.

use crate::{Json, object};

/// `{ code, message, data? }`.
#[derive(Clone, Debug, PartialEq)]
pub struct RpcError(Json);

impl RpcError {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const UNKNOWN_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    pub const REFUSED: i32 = -32000;
    pub const TIMEOUT: i32 = -32001;

    pub fn new(code: i32, message: &str) -> Self {
        Self(object! { "code": f64::from(code), "message": message })
    }

    pub fn message(&self) -> String {
        self.0.get("message").text().unwrap_or_default()
    }

    pub fn params(message: &str) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn refused(message: &str) -> Self {
        Self::new(Self::REFUSED, message)
    }

    /// What a widget may learn of an error that the MCP client threw.
    ///
    /// Threat: a transport error can quote a URL, a header or a response body. So only a server's
    /// own JSON-RPC error passes. Cost: a widget cannot tell one network fault from another.
    pub fn from_client(thrown: &Json) -> Self {
        let is_http_status = |code: f64| (-1.0..600.0).contains(&code) && !thrown.get("name").is("McpError");
        match (thrown.get("code").number(), thrown.get("message").text()) {
            (Some(code), Some(message)) if !is_http_status(code) => {
                Self(Self::new(code as i32, &message).0.set("data", thrown.get("data")))
            }
            _ => Self::new(Self::INTERNAL, "The host could not complete the request"),
        }
    }
}

#[derive(Debug)]
pub enum Message {
    Request { id: Json, method: String, params: Json },
    Notification { method: String, params: Json },
    Response { id: Json, outcome: Result<Json, Json> },
}

/// A message that breaks the envelope. `id` is absent if no answer can reach the sender.
#[derive(Debug)]
pub struct Malformed {
    pub id: Json,
    pub error: RpcError,
}

impl Malformed {
    pub fn new(id: Json, code: i32, message: &str) -> Self {
        Self { id: if is_id(&id) { id } else { Json::null() }, error: RpcError::new(code, message) }
    }
}

pub(crate) fn is_id(id: &Json) -> bool {
    id.number().is_some() || (id.is_string() && id.length() <= 256)
}

impl Message {
    pub fn read(value: &Json) -> Result<Self, Malformed> {
        let id = value.get("id");
        let invalid = |why: &str| Malformed::new(id.clone(), RpcError::INVALID_REQUEST, why);
        if !value.is_object() || !value.get("jsonrpc").is("2.0") {
            return Err(invalid("A message must be an object with jsonrpc \"2.0\""));
        }
        let method = value.get("method");
        if method.is_absent() {
            return match (value.get("result"), value.get("error")) {
                (_, error) if error.is_some() => Ok(Self::Response { id, outcome: Err(error) }),
                (result, _) if !result.is_absent() => Ok(Self::Response { id, outcome: Ok(result) }),
                _ => Err(invalid("A message needs a method, a result or an error")),
            };
        }
        let method = method.text().ok_or_else(|| invalid("method must be a string"))?;
        if !id.is_absent() && !is_id(&id) {
            return Err(invalid("id must be a number or a string of up to 256 characters"));
        }
        let params = value.get("params");
        let params = if params.is_some() { params } else { Json::object() };
        if !params.is_object() {
            return Err(Malformed { id, error: RpcError::params("params must be an object") });
        }
        Ok(if id.is_absent() {
            Self::Notification { method, params }
        } else {
            Self::Request { id, method, params }
        })
    }
}

/// The id of a message too large to parse, from its first characters. The guard writes it first.
pub fn leading_id(head: &str) -> Json {
    let rest = head.strip_prefix("{\"id\":").unwrap_or_default();
    let ends = rest.bytes().enumerate().filter(|(_, byte)| *byte == b',');
    ends.filter_map(|(end, _)| Json::parse(rest.get(..end)?)).next().filter(is_id).into()
}

/// A message without its payload, fit for a log.
pub fn summarize(message: &Json) -> Json {
    let (id, method, error) = (message.get("id"), message.get("method"), message.get("error"));
    let kind = match (method.is_some(), id.is_some()) {
        (true, true) => "request",
        (true, false) => "notification",
        _ if error.is_some() => "error",
        _ => "result",
    };
    let short = |text: Json| text.text().map(|text| crate::problem::clip(&text, 128));
    object! {
        "kind": kind,
        "tool": short(message.get("params").get("name")).filter(|_| method.is("tools/call")),
        "method": short(method),
        "id": Some(id).filter(is_id),
        "code": error.get("code").number(),
    }
}

fn envelope() -> Json {
    object! { "jsonrpc": "2.0" }
}

pub fn notification(method: &str, params: Json) -> Json {
    envelope().set("method", method.into()).set("params", params)
}

pub fn request(id: Json, method: &str, params: Json) -> Json {
    notification(method, params).set("id", id)
}

pub fn success(id: Json, result: Json) -> Json {
    envelope().set("id", id).set("result", result)
}

pub fn failure(id: Json, error: RpcError) -> Json {
    envelope().set("id", id).set("error", error.0)
}
