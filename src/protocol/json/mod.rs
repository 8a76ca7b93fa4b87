//! A JSON value whose contents stay where they are.
//!
//! In a browser it is a handle to a JavaScript value, so a large payload never enters wasm
//! memory. Elsewhere it wraps `serde_json`.

#[cfg_attr(target_arch = "wasm32", path = "js.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod backend;

pub use backend::Json;

/// Longer strings are payload: [`Json::text`] will not copy them.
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

/// Builds a [`Json`] object, leaving out absent values.
#[macro_export]
macro_rules! object {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::Json::object()$(.set($key, $crate::Json::from($value)))*
    };
}

impl Json {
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

    pub fn is_function(&self) -> bool {
        self.kind() == Kind::Function
    }

    pub fn is_true(&self) -> bool {
        self.boolean() == Some(true)
    }

    pub fn is_false(&self) -> bool {
        self.boolean() == Some(false)
    }

    /// This value, or `other` where it is absent or `null`.
    pub fn or(self, other: Json) -> Json {
        if self.is_some() { self } else { other }
    }

    /// The elements of an array; nothing for any other value.
    pub fn items(&self) -> impl Iterator<Item = Json> + use<> {
        let array = self.clone();
        (0..if self.is_array() { self.length() } else { 0 }).map(move |index| array.at(index))
    }

    pub fn includes(&self, word: &'static str) -> bool {
        self.items().any(|item| item.is(word))
    }

    pub fn list<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Json {
        items.into_iter().fold(Json::array(), |list, item| list.push(item.into()))
    }

    /// A shallow copy with one member replaced, or removed if `value` is absent.
    pub fn with(&self, key: &'static str, value: Json) -> Json {
        self.merged(&Json::object()).set(key, value)
    }
}

impl Default for Json {
    fn default() -> Self {
        Json::absent()
    }
}

impl From<&Json> for Json {
    fn from(value: &Json) -> Self {
        value.clone()
    }
}

impl From<&String> for Json {
    fn from(value: &String) -> Self {
        value.as_str().into()
    }
}

impl From<String> for Json {
    fn from(value: String) -> Self {
        value.as_str().into()
    }
}

impl From<u32> for Json {
    fn from(value: u32) -> Self {
        f64::from(value).into()
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}
