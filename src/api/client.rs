use super::{ToolCall, read, to_json};
use crate::runtime::host::{OnProgress, Permit, ServerOffers, Wait};
use crate::runtime::protocol::{Answer, Json, Listing, RpcError, ServerRequest, object};
use crate::runtime::web::client::Transport;
use serde_json::Value;
use std::rc::Rc;

/// One MCP connection. Each method gives the `result` of the MCP request of that name. A request
/// that is cancelled or late has its future dropped.
#[allow(async_fn_in_trait, reason = "a page has one thread, so no future needs to be Send")]
pub trait Client: 'static {
    async fn list_tools(&self, cursor: Option<String>) -> Result<Value, ClientError>;

    async fn read_resource(&self, uri: String) -> Result<Value, ClientError>;

    async fn call_tool(&self, call: ToolCall) -> Result<Value, ClientError>;

    /// Needed only for servers that declare a widget's CSP in the list and not with its content.
    async fn list_resources(&self, _cursor: Option<String>) -> Result<Value, ClientError> {
        Err(ClientError::not_found())
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ClientError {
    /// The server's own JSON-RPC error, which a widget is given.
    Server { code: i32, message: String },
    /// The server does not accept the user's sign-in.
    Unauthorized,
    /// Anything else. The text is the error's cause, and no widget sees it.
    Other(String),
}

impl ClientError {
    fn not_found() -> Self {
        Self::Server { code: RpcError::UNKNOWN_METHOD, message: RpcError::unknown_method().message }
    }

    fn thrown(self) -> Json {
        match self {
            Self::Server { code, message } => RpcError::new(code, &message).into(),
            Self::Unauthorized => object! { "name": "UnauthorizedError" },
            Self::Other(message) => object! { "name": "Error", "message": message },
        }
    }
}

pub(super) struct RustClient<C>(pub C);

async fn send(client: &impl Client, permit: Permit) -> Result<Value, ClientError> {
    match permit.request().clone() {
        ServerRequest::Call(_) => client.call_tool(read(&permit.params())).await,
        ServerRequest::Read { uri, .. } => client.read_resource(uri).await,
        ServerRequest::List { listing: Listing::Tools, cursor } => client.list_tools(cursor).await,
        ServerRequest::List { listing: Listing::Resources, cursor } => client.list_resources(cursor).await,
        ServerRequest::List { .. } => Err(ClientError::not_found()),
    }
}

impl<C: Client> Transport for RustClient<C> {
    fn send(self: Rc<Self>, permit: Permit, _: Option<OnProgress>) -> Wait<Answer> {
        Box::pin(async move {
            let outcome = send(&self.0, permit).await;
            outcome.map(|result| to_json(&result).into()).map_err(|error| error.thrown().into())
        })
    }

    fn offers(&self) -> ServerOffers {
        ServerOffers { tools: true, resources: true, prompts: false }
    }
}
