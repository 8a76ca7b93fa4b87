//! What travels between a host and a widget. Nothing here touches a page.

pub mod content;
pub mod context;
mod json;
mod rpc;
mod url;

pub use json::{Json, Kind};
pub(crate) use rpc::is_id;
pub use rpc::{Malformed, Message, RpcError, failure, leading_id, notification, request, success, summarize};
pub use url::Url;

pub const VERSION: &str = "2026-01-26";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DisplayMode {
    #[default]
    Inline,
    Fullscreen,
    Pip,
}

impl DisplayMode {
    pub const ALL: [Self; 3] = [Self::Inline, Self::Fullscreen, Self::Pip];

    pub fn name(self) -> &'static str {
        match self {
            Self::Inline => "inline",
            Self::Fullscreen => "fullscreen",
            Self::Pip => "pip",
        }
    }

    pub fn read(value: &Json) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| value.is(mode.name()))
    }

    /// `None` where nothing is declared. Modes from a later protocol version are skipped.
    pub fn read_list(value: &Json) -> Option<Vec<Self>> {
        value.is_array().then(|| value.items().take(16).filter_map(|item| Self::read(&item)).collect())
    }
}
