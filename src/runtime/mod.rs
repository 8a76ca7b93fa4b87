//! The runtime, in the order that a message takes. Each module imports only those above it.

pub mod problem;

pub mod protocol;

pub mod policy;

pub mod link;

pub mod session;

pub mod host;

#[cfg(any(not(target_arch = "wasm32"), feature = "server-api"))]
pub mod ledger;

#[cfg(target_arch = "wasm32")]
pub mod web;
