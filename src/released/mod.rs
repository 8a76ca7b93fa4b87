//! The public items of version 0.1.0, as thin adapters over the runtime. Nothing else imports them.
#![allow(deprecated)]

#[deprecated(note = "Use serde_json::Value with the API at the crate's root.")]
mod json;
#[deprecated(note = "Use the API at the crate's root.")]
pub mod policy;
#[deprecated(note = "Use the API at the crate's root.")]
pub mod protocol;
#[deprecated(note = "Use the API at the crate's root.")]
pub mod session;
#[cfg(target_arch = "wasm32")]
#[deprecated(note = "Use casement::Host::builder.")]
pub mod web;

pub use json::Json;
