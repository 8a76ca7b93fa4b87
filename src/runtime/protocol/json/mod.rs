//! The two kinds of value that Rust passes on without copying them: [`Json`] and [`Handle`].
//!
//! In a browser both refer to a JavaScript value, so a large result never enters wasm memory.
//! Elsewhere they wrap `serde_json`, and `tests/json` holds them to the same meaning.

mod common;
mod handle;

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod backend;

pub use backend::Json;
use common::LONGEST_TEXT;
pub use common::{Kind, ObjectBuilder};
pub use handle::Handle;

use crate::Problem;

/// Writes an object, leaving out absent values.
macro_rules! object {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::runtime::protocol::ObjectBuilder::new()
            $(.member($key, $crate::runtime::protocol::Json::from($value)))*
            .finish()
    };
}
pub(crate) use object;

impl Json {
    /// A snapshot of an object that the embedder gave as `name`.
    pub fn snapshot_object(&self, name: &str) -> Result<Self, Problem> {
        Some(self.snapshot())
            .filter(Self::is_object)
            .ok_or_else(|| Problem::option(name, "an object that JSON can hold"))
    }
}
