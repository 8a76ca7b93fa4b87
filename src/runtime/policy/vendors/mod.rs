//! Rules that belong to one vendor. The rest of the crate reaches them only through these names.

mod apostra;
mod contextforge;

#[cfg(feature = "rust-api")]
pub use apostra::{Brand, Corner};
pub use apostra::{PageParams, TrustedPage};
pub use contextforge::{Conventions, ToolNames};
