//! What travels between a host, a widget and a server, as types. Payloads stay opaque.

mod callback;
mod client_error;
pub mod content;
pub mod context;
pub mod declarations;
mod field;
mod methods;
mod payload;
pub mod rpc;
mod shape;
mod url;

pub use callback::{Answer, Callback};
pub use client_error::ClientError;
pub use context::DisplayMode;
pub(crate) use field::words;
pub use field::{Field, Function, Leaf, Word};
pub use methods::{Change, Listing, Method, Notice, ServerRequest, ToolCall, required};
pub(crate) use payload::payload;
pub use payload::{Kind, Payload};
pub use rpc::{Malformed, Message, RpcError};
pub use url::Url;

pub const VERSION: &str = "2026-01-26";
