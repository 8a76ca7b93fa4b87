//! A browser-side host runtime for MCP Apps.
//!
//! A message from a widget goes one way: channel, [`session`], [`policy`], effect, channel.
//! Only `web` touches the browser, so the other modules run under plain `cargo test`.
//! A Rust front end starts at `web::Host`.

// A panic would end every widget on the page.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
#![deny(clippy::string_slice)]

pub mod policy;
mod problem;
pub mod protocol;
pub mod session;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use problem::{Details, Problem};
pub use protocol::Json;
