//! What is not JSON: a window, a port, a signal, a promise, an element, or the embedder's own object.

use super::Json;
use crate::runtime::protocol::Shape;

#[cfg(not(target_arch = "wasm32"))]
type Referent = std::rc::Rc<Json>;
#[cfg(target_arch = "wasm32")]
type Referent = wasm_bindgen::JsValue;

/// An opaque value. `==` is JavaScript's `===`: an object equals only itself.
#[derive(Clone, Debug, Default)]
#[cfg_attr(target_arch = "wasm32", derive(PartialEq))]
pub struct Handle(Referent);

impl Handle {
    pub fn absent() -> Self {
        Self::default()
    }

    /// Neither absent nor `null`.
    pub fn is_some(&self) -> bool {
        self.json().is_some()
    }

    /// The members that `T` names, as [`Json::shape`] gives them.
    pub fn shape<T: Shape>(&self) -> T {
        self.json().shape()
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use super::{Handle, Json};
    use std::rc::Rc;

    impl Handle {
        pub fn json(&self) -> Json {
            Json::clone(&self.0)
        }

        /// There are no functions outside a browser.
        pub fn invoke(&self, _target: &Self, _arguments: &[Self]) -> Result<Self, Self> {
            Err(Self::absent())
        }
    }

    impl PartialEq for Handle {
        fn eq(&self, other: &Self) -> bool {
            Rc::ptr_eq(&self.0, &other.0) || (!self.0.is_object() && !self.0.is_array() && self.0 == other.0)
        }
    }

    impl From<Json> for Handle {
        fn from(value: Json) -> Self {
            Self(value.into())
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod browser {
    use super::{Handle, Json};
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/js/shared/json.js")]
    extern "C" {
        #[wasm_bindgen(catch)]
        fn invoke(target: &JsValue, function: &JsValue, arguments: &JsValue) -> Result<JsValue, JsValue>;
    }

    impl Handle {
        pub fn of(value: &JsValue) -> Self {
            Self(value.clone())
        }

        pub fn js(&self) -> &JsValue {
            &self.0
        }

        /// Reads it as JSON, with no copy. Its owner can still change it, so what is kept or judged
        /// takes a [`Json::snapshot`].
        pub fn json(&self) -> Json {
            self.0.clone().into()
        }

        /// An item of a JavaScript array.
        pub fn at(&self, index: u32) -> Self {
            self.json().at(index).into()
        }

        pub fn list(items: &[Self]) -> Self {
            Json::list(items.iter().map(Self::json)).into()
        }

        /// Calls this function on `target`. The error is what it threw.
        pub fn invoke(&self, target: &Self, arguments: &[Self]) -> Result<Self, Self> {
            invoke(&target.0, &self.0, &Self::list(arguments).0).map(Self).map_err(Self)
        }
    }

    impl From<Json> for Handle {
        fn from(value: Json) -> Self {
            Self(value.into())
        }
    }

    impl From<JsValue> for Handle {
        fn from(value: JsValue) -> Self {
            Self(value)
        }
    }

    impl From<Handle> for JsValue {
        fn from(value: Handle) -> Self {
            value.0
        }
    }
}
