//! A browser-side host runtime for MCP Apps.
//!
//! A Rust front end builds for `wasm32-unknown-unknown` and starts at `Host::builder`.
//! `docs/architecture.md` describes the inside.

// A panic would end every widget on the page.
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]
#![cfg_attr(not(test), deny(clippy::indexing_slicing, clippy::string_slice))]

#[cfg_attr(
    not(all(target_arch = "wasm32", feature = "page-api", feature = "server-api")),
    allow(dead_code, unused_imports)
)]
mod runtime;

#[cfg(all(target_arch = "wasm32", feature = "rust-api"))]
mod api;
#[cfg(all(not(target_arch = "wasm32"), any(test, feature = "laws")))]
#[doc(hidden)]
pub mod laws;

#[cfg(all(target_arch = "wasm32", feature = "rust-api"))]
pub use api::*;
use runtime::problem::Problem;
