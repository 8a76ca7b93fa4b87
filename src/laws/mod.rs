//! What must hold for any input, from a window event to a client call. The property tests and the
//! fuzz targets feed these laws, and the scenarios pin down single cases on the same rig.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
// The fuzz targets use only part of the rig.
#![cfg_attr(not(test), allow(dead_code))]

mod grammar;
mod judged;
mod ledger;
mod rig;
mod route;
// They use the crate's private items, so they are compiled as part of it.
#[cfg(test)]
#[path = "../../tests/scenarios/mod.rs"]
mod scenarios;
mod way;
mod withheld;

pub use grammar::{csp, envelope, origin};
pub use ledger::ledger;
pub use route::route;
pub use way::{message, way};
pub use {judged::judged, withheld::withheld};
