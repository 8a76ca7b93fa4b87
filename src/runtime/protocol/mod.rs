//! What travels between a host, a widget and a server, as types. Payloads stay opaque.

mod callback;
mod client_error;
pub mod content;
pub mod context;
pub mod declarations;
mod field;
mod json;
mod methods;
mod options;
mod request;
pub mod rpc;
mod shape;
mod url;

pub use callback::{Answer, Callback};
pub use client_error::{ClientError, Loss};
pub use context::DisplayMode;
pub(crate) use field::words;
pub use field::{Field, Function, Leaf, Word};
pub(crate) use json::ObjectBuilder;
pub(crate) use json::object;
pub use json::{Handle, Json, Kind};
pub use methods::{Change, Method, Notice};
pub use options::Options;
pub use request::{Listing, ServerRequest, ToolCall, VendorMeta, required};
pub use rpc::{Malformed, Message, RpcError};
pub use shape::Shape;
pub(crate) use shape::shapes;
pub use url::{Url, split_scheme};

pub const VERSION: &str = "2026-01-26";
