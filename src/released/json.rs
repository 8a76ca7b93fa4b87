use crate::Problem;
use crate::runtime::protocol::{Handle, Json as Value, Kind};

/// A JSON value. In a browser it is a handle to a JavaScript value.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(target_arch = "wasm32"), derive(PartialEq))]
pub struct Json(pub(super) Value);

/// Builds a [`Json`] object, leaving out absent values.
#[macro_export]
#[deprecated(note = "Use serde_json::json! with the API at the crate's root.")]
macro_rules! object {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::Json::object()$(.set($key, $crate::Json::from($value)))*
    };
}

/// Methods that are [`Value`]'s own.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty)?) -> $result:ty;)*) => {
        $(pub fn $name(&self, $($argument: $type)?) -> $result {
            self.0.$name($($argument)?)
        })*
    };
}

impl Json {
    forward! {
        kind() -> Kind;
        length() -> u32;
        text() -> Option<String>;
        number() -> Option<f64>;
        boolean() -> Option<bool>;
        is(word: &'static str) -> bool;
        includes(word: &'static str) -> bool;
        fits(bytes: u32) -> bool;
        is_absent() -> bool;
        is_some() -> bool;
        is_object() -> bool;
        is_array() -> bool;
        is_string() -> bool;
    }

    pub fn absent() -> Self {
        Self(Value::absent())
    }

    pub fn null() -> Self {
        Self(Value::null())
    }

    pub fn object() -> Self {
        Self(Value::object())
    }

    pub fn array() -> Self {
        Self(Value::array())
    }

    pub fn list<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Self {
        Self(Value::list(items.into_iter().map(|item| item.into().0)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Some(Self(Value::from(text).decoded())).filter(|value| !value.is_absent())
    }

    pub fn stringify(&self) -> Option<String> {
        self.0.encoded().whole_text()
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

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<> {
        self.0.items().map(Self)
    }

    pub fn entries(&self) -> Vec<(String, Self)> {
        self.0.entries().into_iter().map(|(key, value)| (key, Self(value))).collect()
    }

    pub fn with(&self, key: &'static str, value: Self) -> Self {
        Self(self.0.with(key, value.0))
    }

    pub fn merged(&self, other: &Self) -> Self {
        Self(self.0.merged(&other.0))
    }

    pub fn changed_since(&self, earlier: &Self) -> Option<Self> {
        self.0.changed_since(&earlier.0).map(Self)
    }
}

macro_rules! conversions {
    ($($type:ty),*) => {$(
        impl From<$type> for Json {
            fn from(value: $type) -> Self {
                Self(value.into())
            }
        }
    )*};
}

conversions!(&str, &String, String, bool, f64, u32);

impl From<&Json> for Json {
    fn from(value: &Json) -> Self {
        value.clone()
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl Json {
    pub(super) fn handle(&self) -> Handle {
        self.0.clone().into()
    }
}

impl Problem {
    pub fn to_json(&self) -> Json {
        Json(self.into())
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use super::Json;

    conversions!(serde_json::Value);

    impl Json {
        pub fn get(&self, key: &'static str) -> Self {
            self.0.value().and_then(|value| value.get(key)).cloned().into()
        }

        pub fn set(self, key: &'static str, value: Self) -> Self {
            if self.is_object() { self.with(key, value) } else { self }
        }

        pub fn push(self, value: Self) -> Self {
            if self.is_array() { Self(self.0.followed_by(value.0)) } else { self }
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod browser {
    use super::Json;
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/js/shared/json.js")]
    extern "C" {
        #[wasm_bindgen(js_name = get)]
        fn member(value: &JsValue, key: &str) -> JsValue;
        #[wasm_bindgen(js_name = set)]
        fn set_member(value: &JsValue, key: &JsValue, member: &JsValue);
    }

    /// JavaScript's `===`.
    impl PartialEq for Json {
        fn eq(&self, other: &Self) -> bool {
            self.js() == other.js()
        }
    }

    conversions!(JsValue);

    impl Json {
        pub fn get(&self, key: &'static str) -> Self {
            member(self.js(), key).into()
        }

        pub fn set(self, key: &'static str, value: Self) -> Self {
            set_member(self.js(), &key.into(), value.js());
            self
        }

        pub fn push(self, value: Self) -> Self {
            set_member(self.js(), &self.length().into(), value.js());
            self
        }

        pub fn js(&self) -> &JsValue {
            self.0.js()
        }

        pub fn of(value: &JsValue) -> Self {
            value.clone().into()
        }
    }

    impl From<Json> for JsValue {
        fn from(value: Json) -> Self {
            value.0.into()
        }
    }
}
