//! A value that Rust passes on without copying it.
//!
//! In a browser it is a handle to a JavaScript value, so a large result never enters wasm memory.
//! Elsewhere it wraps `serde_json`. It has no way to look up a member: what Rust judges is first
//! read into a struct, with [`Payload::shape`].

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod backend;

pub use backend::Payload;
pub(super) use backend::SerdeError;

use crate::Problem;

/// Longer strings are payload: [`Payload::text`] will not copy them.
const LONGEST_TEXT: u32 = 65_536;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Absent,
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    Function,
}

/// Writes an object, leaving out absent values.
macro_rules! payload {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::inner::protocol::Payload::object()$(.set($key, $crate::inner::protocol::Payload::from($value)))*
    };
}
pub(crate) use payload;

impl Payload {
    pub fn is_absent(&self) -> bool {
        self.kind() == Kind::Absent
    }

    /// Neither absent nor `null`.
    pub fn is_some(&self) -> bool {
        !matches!(self.kind(), Kind::Absent | Kind::Null)
    }

    pub fn is_object(&self) -> bool {
        self.kind() == Kind::Object
    }

    pub fn is_array(&self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_string(&self) -> bool {
        self.kind() == Kind::String
    }

    /// This value, or `other` where it is absent or `null`.
    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// The elements of an array; nothing for any other value.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<> {
        let array = self.clone();
        (0..if self.is_array() { self.length() } else { 0 }).map(move |index| array.at(index))
    }

    pub fn includes(&self, word: &'static str) -> bool {
        self.items().any(|item| item.is(word))
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        items.into_iter().fold(Self::array(), |list, item| list.push(item.into()))
    }

    /// A shallow copy with one member replaced, or removed if `value` is absent.
    pub fn with(&self, key: &'static str, value: Self) -> Self {
        self.merged(&Self::absent()).set(key, value)
    }

    /// A shallow copy without the members whose keys `is_dropped` names, or are too long to read.
    pub fn without_keys(&self, is_dropped: fn(&str) -> bool) -> Self {
        let kept = self.pairs().items().filter(|pair| pair.at(0).text().is_some_and(|key| !is_dropped(&key)));
        Self::from_pairs(&Self::list(kept))
    }

    /// For objects whose keys are data, such as style variables.
    pub fn entries(&self) -> Vec<(String, Self)> {
        self.pairs().items().map(|pair| (pair.at(0).text().unwrap_or_default(), pair.at(1))).collect()
    }

    /// A deep copy that its giver cannot change later and that runs no code when it is read.
    pub fn snapshot(&self) -> Self {
        self.encoded().decoded()
    }

    /// A snapshot of an object that the embedder gave as `name`.
    pub fn snapshot_object(&self, name: &str) -> Result<Self, Problem> {
        Some(self.snapshot())
            .filter(Self::is_object)
            .ok_or_else(|| Problem::option(name, "an object that JSON can hold"))
    }

    /// Whether the compact UTF-8 JSON of this value is at most `bytes` long.
    pub fn fits(&self, bytes: u32) -> bool {
        self.encoded().text_fits(bytes)
    }
}

impl Default for Payload {
    fn default() -> Self {
        Self::absent()
    }
}

impl From<&Payload> for Payload {
    fn from(value: &Payload) -> Self {
        value.clone()
    }
}

impl From<&String> for Payload {
    fn from(value: &String) -> Self {
        value.as_str().into()
    }
}

impl From<String> for Payload {
    fn from(value: String) -> Self {
        value.as_str().into()
    }
}

impl From<u32> for Payload {
    fn from(value: u32) -> Self {
        f64::from(value).into()
    }
}

impl<T: Into<Payload>> From<Option<T>> for Payload {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl From<&Problem> for Payload {
    fn from(problem: &Problem) -> Self {
        payload! { "code": problem.code, "message": &problem.message, "hint": &problem.hint }
    }
}
