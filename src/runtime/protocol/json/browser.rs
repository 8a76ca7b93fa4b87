use super::{Kind, LONGEST_TEXT};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/json.js")]
extern "C" {
    fn kind(value: &JsValue) -> u8;
    fn member(value: &JsValue, key: &JsValue) -> JsValue;
    fn item(value: &JsValue, index: u32) -> JsValue;
    fn set(value: &JsValue, key: &JsValue, member: &JsValue);
    fn length(value: &JsValue) -> u32;
    fn entries(value: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = fromPairs)]
    fn from_pairs(pairs: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = isEqual)]
    fn is_equal(value: &JsValue, other: &JsValue) -> bool;
    fn merged(value: &JsValue, other: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = withoutNulls)]
    fn without_nulls(value: &JsValue) -> JsValue;
    fn parse(text: &JsValue) -> JsValue;
    fn stringify(value: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = textFits)]
    fn text_fits(text: &JsValue, bytes: u32) -> bool;
    #[wasm_bindgen(js_name = isWithin)]
    fn is_within(value: &JsValue, depth: u32, bytes: u32) -> bool;
    fn concat(texts: &JsValue) -> JsValue;
    fn slice(text: &JsValue, start: u32, end: u32) -> JsValue;
    #[wasm_bindgen(js_name = replaceAll)]
    fn replace_all(text: &JsValue, from: &JsValue, to: &JsValue) -> JsValue;

}

/// A JSON value, or the absence of one. It cannot be changed, and `==` compares its contents.
///
/// Only `protocol` can look up a member. What the rest judges is first read into a struct, with
/// [`Json::shape`].
#[derive(Clone, Debug)]
pub struct Json(JsValue);

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        is_equal(&self.0, &other.0)
    }
}

const WORD_SLOTS: usize = 509;

thread_local! {
    static WORDS: RefCell<Vec<(&'static str, JsValue)>> =
        RefCell::new((0..WORD_SLOTS).map(|_| ("", JsValue::from_str(""))).collect());
}

/// Decoding a key from wasm memory costs more than the write it serves, so literals are kept.
fn word(text: &'static str) -> JsValue {
    WORDS.with_borrow_mut(|words| {
        let Some(slot) = words.get_mut(text.as_ptr() as usize % WORD_SLOTS) else {
            return text.into();
        };
        if slot.0 != text {
            *slot = (text, text.into());
        }
        slot.1.clone()
    })
}

impl Json {
    pub fn absent() -> Self {
        Self(JsValue::UNDEFINED)
    }

    pub fn null() -> Self {
        Self(JsValue::NULL)
    }

    pub fn object() -> Self {
        Self(js_sys::Object::new().into())
    }

    pub fn array() -> Self {
        Self(js_sys::Array::new().into())
    }

    /// A new copy of a typed value. Its keys must be our own: the library assigns each one, so a
    /// `__proto__` would become the object's prototype.
    pub fn of(value: &impl Serialize) -> Self {
        Self(value.serialize(&Serializer::json_compatible()).unwrap_or_default())
    }

    pub(in crate::runtime::protocol) fn member(&self, key: &'static str) -> Self {
        Self(member(&self.0, &word(key)))
    }

    /// The value that this JSON text stands for; absent if it is not JSON.
    pub fn decoded(&self) -> Self {
        Self(parse(&self.0))
    }

    /// This value as JSON text; absent if JSON cannot hold it.
    pub fn encoded(&self) -> Self {
        Self(stringify(&self.0))
    }

    pub fn kind(&self) -> Kind {
        use Kind::*;
        let kinds = [Absent, Null, Bool, Number, String, Array, Object, Function];
        kinds.get(usize::from(kind(&self.0))).copied().unwrap_or(Absent)
    }

    pub fn at(&self, index: u32) -> Self {
        Self(item(&self.0, index))
    }

    /// The length of an array, or of a string in UTF-16 units.
    pub fn length(&self) -> u32 {
        length(&self.0)
    }

    /// An object's members, as a list of `[key, value]`.
    pub(super) fn pairs(&self) -> Self {
        Self(entries(&self.0))
    }

    pub(super) fn from_pairs(pairs: &Self) -> Self {
        Self(from_pairs(&pairs.0))
    }

    pub fn is(&self, text: &'static str) -> bool {
        self.0 == word(text)
    }

    /// A copy of a string of up to 65,536 units.
    pub fn text(&self) -> Option<String> {
        if self.length() <= LONGEST_TEXT { self.whole_text() } else { None }
    }

    /// A copy of a string of any length.
    pub fn whole_text(&self) -> Option<String> {
        self.0.as_string()
    }

    pub fn number(&self) -> Option<f64> {
        self.0.as_f64().filter(|number| number.is_finite())
    }

    pub fn boolean(&self) -> Option<bool> {
        self.0.as_bool()
    }

    pub fn is_truthy(&self) -> bool {
        self.0.is_truthy()
    }

    /// Only for an object that nothing else refers to yet. An absent `value` removes the member.
    pub(super) fn set_in_place(self, key: &'static str, value: Self) -> Self {
        set(&self.0, &word(key), &value.0);
        self
    }

    pub(super) fn push_in_place(self, value: Self) -> Self {
        set(&self.0, &self.length().into(), &value.0);
        self
    }

    /// A new object with the members of both; `other` wins.
    pub fn merged(&self, other: &Self) -> Self {
        Self(merged(&self.0, &other.0))
    }

    /// An object without its `null` members. Any other value is returned as it is.
    pub fn without_nulls(&self) -> Self {
        Self(without_nulls(&self.0))
    }

    /// Whether this is a string of at most `bytes` in UTF-8.
    pub fn text_fits(&self, bytes: u32) -> bool {
        text_fits(&self.0, bytes)
    }

    /// Whether this value has no cycle, nests at most `depth` deep and holds at most about `bytes`.
    pub fn is_within(&self, depth: u32, bytes: u32) -> bool {
        is_within(&self.0, depth, bytes)
    }

    pub fn concat(texts: &[&Self]) -> Self {
        Self(concat(&Self::list(texts.iter().copied()).0))
    }

    /// Part of a string, by UTF-16 units.
    pub fn slice(&self, start: u32, end: u32) -> Self {
        Self(slice(&self.0, start, end))
    }

    pub fn replace_all(&self, from: &'static str, to: &'static str) -> Self {
        Self(replace_all(&self.0, &word(from), &word(to)))
    }

    pub fn js(&self) -> &JsValue {
        &self.0
    }
}

impl From<JsValue> for Json {
    fn from(value: JsValue) -> Self {
        Self(value)
    }
}

impl From<Json> for JsValue {
    fn from(value: Json) -> Self {
        value.0
    }
}

impl From<&str> for Json {
    fn from(value: &str) -> Self {
        Self(value.into())
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<f64> for Json {
    fn from(value: f64) -> Self {
        Self(value.into())
    }
}
