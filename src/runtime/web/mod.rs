//! The JavaScript side: frames, ports, timers and the client. It gathers facts for the state
//! machines and carries out their effects, and decides nothing about trust.
//!
//! Each module imports only those above it. The first group needs no DOM, so it runs on a server too.

pub mod js;

pub mod error;

pub mod client;

pub mod connection;

// The rest needs a page.
mod dom;

mod prompt;

mod layout;

mod frame;

pub mod widget;

pub mod page;

#[cfg(feature = "js-api")]
mod exports;
