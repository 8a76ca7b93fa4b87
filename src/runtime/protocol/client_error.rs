//! What an MCP client threw.

use super::{Field, Handle, Json, RpcError, shapes, words};
use crate::runtime::problem::mentions;

shapes! {
    struct Thrown {
        name: Json = "name",
        code: Json = "code",
        message: Field<String> = "message",
        data: Json = "data",
        /// Where the 2.x client and the AI SDK's put an HTTP status. The 1.x client has it in `code`.
        status: Json = "status",
        status_code: Json = "statusCode",
        /// On an error of `remoteClient`: the answer that the server host wrote for the widget.
        reply: Json = "reply",
    }
}

/// The names that the SDKs give to a server's own JSON-RPC error.
const SERVER_ERRORS: [&str; 3] = ["McpError", "ProtocolError", "MCPClientError"];

/// How the SDKs, the three engines and Node say that there is no connection.
const NO_CONNECTION: [&str; 7] = [
    "Connection closed",
    "Not connected",
    "Failed to fetch",
    "NetworkError",
    "Load failed",
    "fetch failed",
    "terminated",
];

/// The 2.x client puts this before the reason, when it cannot ask which era a server speaks.
const NEGOTIATION_FAILED: &str = "Version negotiation probe failed: ";

/// The whole messages with which the SDKs refuse to send over a connection that has ended.
const NOT_SENT: [&str; 2] = ["Not connected", "Attempted to send a request from a closed client"];

words! {
    /// What became of a request whose connection is of no more use.
    Loss {
        Unsent = "unsent",
        MayHaveRun = "may-have-run",
    }
}

impl Loss {
    /// `None` if the connection still serves.
    ///
    /// Threat: a call that counts as unsent is sent again, and a server can put any words in an error
    /// for a call that ran. So what the server itself answered is never a loss.
    pub fn of(thrown: &Handle) -> Option<Self> {
        let Thrown { name, message, .. } = thrown.shape();
        match ClientError::read(thrown) {
            ClientError::Server(_) | ClientError::Relayed(_) => None,
            ClientError::SessionLost => Some(Self::Unsent),
            _ if message.given().is_some_and(|text| NOT_SENT.contains(&text.as_str())) => Some(Self::Unsent),
            ClientError::Unreachable | ClientError::Unauthorized => Some(Self::MayHaveRun),
            // That is how `fetch` reports a response that was cut.
            _ => name.is("TypeError").then_some(Self::MayHaveRun),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum ClientError {
    Server(RpcError),
    /// A server host refused the request, or could not complete it.
    Relayed(RpcError),
    Unauthorized,
    /// The user's sign-in does not cover the request.
    Scope,
    /// The server has forgotten the session, and so did not run the request.
    SessionLost,
    Unreachable,
    /// The 1.x SDK compiles output schemas with `eval`.
    EvalBlocked,
    Other {
        code: Option<i32>,
    },
}

impl ClientError {
    pub fn read(thrown: &Handle) -> Self {
        let Thrown { name, code, message, data, status, status_code, reply } = thrown.shape();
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
        let text = text.strip_prefix(NEGOTIATION_FAILED).unwrap_or(text);
        let is_closed = number == Some(RpcError::REFUSED) && text.ends_with(": Connection closed");
        if let (Some(code), Some(message), true) = (number, &message, is_from_server && !is_closed) {
            let mut error = RpcError::new(code, message);
            error.data = data;
            return Self::Server(error);
        }
        // Each client quotes the response's body in its message.
        let says = |words: &str| mentions(&text.to_ascii_lowercase(), words);
        match status.or(status_code).number().map(|status| status as i32).or(number) {
            Some(401) => Self::Unauthorized,
            Some(403) if says("scop") => Self::Scope,
            // From protocol 2026-07-28 on there are no sessions, and 404 is for an unknown method.
            Some(404) if says("-32601") => Self::Server(RpcError::unknown_method()),
            Some(404) => Self::SessionLost,
            // The spec asks for 404, but the SDKs' own sample servers answer in this way.
            Some(400) if says("session") || says("not initialized") => Self::SessionLost,
            Some(502..=504) => Self::Unreachable,
            _ if name.is("UnauthorizedError") || text == "Unauthorized" => Self::Unauthorized,
            _ if name.is("InsufficientScopeError") => Self::Scope,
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_a_request_that_no_server_took_counts_as_unsent() {
        let (unsent, may_have_run) = (Some(Loss::Unsent), Some(Loss::MayHaveRun));
        for (thrown, loss) in [
            (json!({ "name": "SdkError", "code": "NOT_CONNECTED", "message": "Not connected" }), unsent),
            (json!({ "name": "SdkHttpError", "status": 404, "message": "No such session" }), unsent),
            (json!({ "name": "SdkHttpError", "status": 502, "message": "Bad gateway" }), may_have_run),
            (json!({ "name": "TypeError", "message": "terminated" }), may_have_run),
            (json!({ "name": "SdkHttpError", "status": 500, "message": "Error: Not connected" }), None),
            (json!({ "name": "ProtocolError", "code": -32603, "message": "Not connected" }), None),
            (json!({ "name": "MCPClientError", "code": 404, "message": "No such city" }), None),
        ] {
            assert_eq!(Loss::of(&Json::from(thrown.clone()).into()), loss, "{thrown}");
        }
    }
}
