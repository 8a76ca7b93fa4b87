//! The tests and the example of version 0.1.0, unedited. They hold the crate to what it released.
#![allow(deprecated)]

#[path = "released"]
mod released {
    mod clock;
    mod contextforge;
    mod policy;
    #[path = "properties.rs"]
    mod properties;
    mod session;
    mod web;
}
