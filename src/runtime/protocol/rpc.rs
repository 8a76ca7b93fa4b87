//! JSON-RPC 2.0 envelopes. Parameters and results stay opaque.

use super::{Field, Json, Method, object, shapes};
use crate::runtime::problem::clip;

/// `{ code, message, data? }`.
#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    pub(crate) code: i32,
    pub(crate) message: String,
    pub(crate) data: Json,
}

impl RpcError {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const UNKNOWN_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    pub const REFUSED: i32 = -32000;
    pub const TIMEOUT: i32 = -32001;
    pub const NO_RESOURCE: i32 = -32002;

    pub fn new(code: i32, message: &str) -> Self {
        Self { code, message: message.into(), data: Json::absent() }
    }

    pub fn params(message: &str) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn refused(message: &str) -> Self {
        Self::new(Self::REFUSED, message)
    }

    pub(crate) fn unknown_method() -> Self {
        Self::new(Self::UNKNOWN_METHOD, "Method not found")
    }

    pub(crate) fn timeout() -> Self {
        Self::new(Self::TIMEOUT, "The request timed out")
    }
}

impl From<RpcError> for Json {
    fn from(RpcError { code, message, data }: RpcError) -> Self {
        object! { "code": f64::from(code), "message": message, "data": data }
    }
}

shapes! {
    pub struct Envelope {
        pub jsonrpc: Json = "jsonrpc",
        pub id: Json = "id",
        pub method: Json = "method",
        pub params: Json = "params",
        result: Json = "result",
        error: Json = "error",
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

pub fn is_id(id: &Json) -> bool {
    id.number().is_some() || (id.is_string() && id.length() <= 256)
}

impl Message {
    pub fn read(value: &Json) -> Result<Self, Malformed> {
        let Envelope { jsonrpc, id, method, params, result, error } = value.shape();
        let invalid = |why: &str| Malformed::new(id.clone(), RpcError::INVALID_REQUEST, why);
        if !jsonrpc.is("2.0") {
            return Err(invalid("A message must be an object with jsonrpc \"2.0\""));
        }
        if method.is_absent() {
            return match (error.is_some(), result.is_absent()) {
                (true, _) => Ok(Self::Response { id, outcome: Err(error) }),
                (false, false) => Ok(Self::Response { id, outcome: Ok(result) }),
                (false, true) => Err(invalid("A message needs a method, a result or an error")),
            };
        }
        let method = method.text().ok_or_else(|| invalid("method must be a string"))?;
        if !id.is_absent() && !is_id(&id) {
            return Err(invalid("id must be a number or a string of up to 256 characters"));
        }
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
    let mut values = ends.filter_map(|(end, _)| Some(Json::from(rest.get(..end)?).decoded()));
    values.find(|value| !value.is_absent()).filter(is_id).into()
}

shapes! {
    pub struct Named {
        pub name: Json = "name",
    }

    pub struct Coded {
        pub message: Json = "message",
        pub code: Field<f64> = "code",
    }
}

/// A message without its payload, fit for a log.
pub fn summarize(message: &Json) -> Json {
    let Envelope { id, method, params, error, .. } = message.shape();
    let kind = match (method.is_some(), id.is_some()) {
        (true, true) => "request",
        (true, false) => "notification",
        _ if error.is_some() => "error",
        _ => "result",
    };
    let short = |text: Json| text.text().map(|text| clip(&text, 128));
    object! {
        "kind": kind,
        "tool": short(params.shape::<Named>().name).filter(|_| method.is(Method::CallTool.name())),
        "method": short(method),
        "id": Some(id).filter(is_id),
        "code": error.shape::<Coded>().code.given(),
    }
}

pub fn notification(method: &str, params: Json) -> Json {
    request(Json::absent(), method, params)
}

pub fn request(id: Json, method: &str, params: Json) -> Json {
    object! { "jsonrpc": "2.0", "method": method, "params": params, "id": id }
}

pub fn success(id: Json, result: Json) -> Json {
    object! { "jsonrpc": "2.0", "id": id, "result": result }
}

pub fn failure(id: Json, error: RpcError) -> Json {
    object! { "jsonrpc": "2.0", "id": id, "error": error }
}
