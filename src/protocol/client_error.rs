//! What an MCP client threw.

use super::{Field, Payload, RpcError};
use serde::Deserialize;

#[derive(Default, Deserialize)]
struct Thrown {
    name: Payload,
    code: Payload,
    status: Field<f64>,
    message: Field<String>,
    data: Payload,
    /// On an error of `remoteClient`: the answer that the server host wrote for the widget.
    reply: Payload,
}

/// The names that the SDKs give to a server's own JSON-RPC error.
const SERVER_ERRORS: [&str; 3] = ["McpError", "ProtocolError", "MCPClientError"];

/// How the SDKs, the three engines and Node say that there is no connection.
const NO_CONNECTION: [&str; 6] =
    ["Connection closed", "Not connected", "Failed to fetch", "NetworkError", "Load failed", "fetch failed"];

#[derive(Debug, PartialEq)]
pub enum ClientError {
    Server(RpcError),
    /// A server host refused the request, or could not complete it.
    Relayed(RpcError),
    Unauthorized,
    Unreachable,
    /// The 1.x SDK compiles output schemas with `eval`.
    EvalBlocked,
    Other {
        code: Option<i32>,
    },
}

impl ClientError {
    pub fn read(thrown: &Payload) -> Self {
        let Thrown { name, code, status, message, data, reply } = thrown.shape();
        if name.is("CasementError") {
            let Thrown { code, message, .. } = reply.shape();
            if let (Some(code), Some(message)) = (code.number(), message.given()) {
                return Self::Relayed(RpcError::new(code as i32, &message));
            }
        }
        let (number, message) = (code.number().map(|code| code as i32), message.given());
        // An HTTP status and a DOMException's code fall in this range, and so may a server's.
        let is_from_server = number.is_some_and(|number| !(-1..600).contains(&number))
            || name.is_absent()
            || SERVER_ERRORS.iter().any(|known| name.is(known));
        let text = message.as_deref().unwrap_or_default();
        let is_closed = number == Some(RpcError::REFUSED) && text.ends_with(": Connection closed");
        if let (Some(code), Some(message), true) = (number, &message, is_from_server && !is_closed) {
            let mut error = RpcError::new(code, message);
            error.data = data;
            return Self::Server(error);
        }
        match status.given().map(|status| status as i32).or(number) {
            Some(401) => Self::Unauthorized,
            Some(502..=504) => Self::Unreachable,
            _ if name.is("UnauthorizedError") || text == "Unauthorized" => Self::Unauthorized,
            _ if name.is("EvalError") => Self::EvalBlocked,
            _ if is_closed || NO_CONNECTION.iter().any(|words| text.starts_with(words)) => Self::Unreachable,
            _ => Self::Other { code: number },
        }
    }

    /// What a widget may learn of it.
    ///
    /// Threat: a transport error can quote a URL, a header or a response body. So only a server's
    /// own JSON-RPC error passes, or a server host's. Cost: a widget cannot tell one network fault from another.
    pub fn for_widget(&self) -> RpcError {
        match self {
            Self::Server(error) | Self::Relayed(error) => error.clone(),
            _ => RpcError::new(RpcError::INTERNAL, "The host could not complete the request"),
        }
    }
}
