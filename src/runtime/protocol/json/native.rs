//! The operations of `browser.rs`, which describes them, on `serde_json`.

use super::{Kind, LONGEST_TEXT};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Json(Option<Value>);

/// JavaScript has one kind of number, so `1.0` equals `1`, and a large integer loses digits.
fn with_doubles(value: Value) -> Value {
    match value {
        Value::Number(number) => Json::from(number.as_f64()).0.unwrap_or_default(),
        Value::Array(items) => items.into_iter().map(with_doubles).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (key, with_doubles(member))).collect()
        }
        other => other,
    }
}

impl Json {
    pub fn absent() -> Self {
        Self(None)
    }

    pub fn null() -> Self {
        Value::Null.into()
    }

    pub fn object() -> Self {
        Value::Object(Map::new()).into()
    }

    pub fn array() -> Self {
        Value::Array(Vec::new()).into()
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_value(value).ok())
    }

    pub fn value(&self) -> Option<&Value> {
        self.0.as_ref()
    }

    fn str(&self) -> Option<&str> {
        self.value()?.as_str()
    }

    fn members(&self) -> impl Iterator<Item = (String, Value)> + use<> {
        self.value().and_then(Value::as_object).cloned().into_iter().flatten()
    }

    pub(in crate::runtime::protocol) fn member(&self, key: &'static str) -> Self {
        Self(self.value().and_then(|value| value.get(key)).cloned())
    }

    pub fn decoded(&self) -> Self {
        Self(self.str().and_then(|text| serde_json::from_str(text).ok()).map(with_doubles))
    }

    pub fn encoded(&self) -> Self {
        self.value().map(Value::to_string).into()
    }

    pub fn kind(&self) -> Kind {
        match &self.0 {
            None => Kind::Absent,
            Some(Value::Null) => Kind::Null,
            Some(Value::Bool(_)) => Kind::Bool,
            Some(Value::Number(_)) => Kind::Number,
            Some(Value::String(_)) => Kind::String,
            Some(Value::Array(_)) => Kind::Array,
            Some(Value::Object(_)) => Kind::Object,
        }
    }

    pub fn at(&self, index: u32) -> Self {
        Self(self.value().and_then(|value| value.get(index as usize)).cloned())
    }

    pub fn length(&self) -> u32 {
        match &self.0 {
            Some(Value::Array(items)) => items.len() as u32,
            Some(Value::String(text)) => text.encode_utf16().count() as u32,
            _ => 0,
        }
    }

    pub(super) fn pairs(&self) -> Self {
        Self::list(self.members().map(|(key, value)| Value::from([key.into(), value])))
    }

    pub(super) fn from_pairs(pairs: &Self) -> Self {
        let members = pairs.items().filter_map(|pair| Some((pair.at(0).whole_text()?, pair.at(1).0?)));
        Value::Object(members.collect()).into()
    }

    pub fn is(&self, word: &'static str) -> bool {
        self.str() == Some(word)
    }

    pub fn text(&self) -> Option<String> {
        self.whole_text().filter(|_| self.length() <= LONGEST_TEXT)
    }

    pub fn whole_text(&self) -> Option<String> {
        self.str().map(String::from)
    }

    pub fn number(&self) -> Option<f64> {
        self.value()?.as_f64()
    }

    pub fn boolean(&self) -> Option<bool> {
        self.value()?.as_bool()
    }

    pub fn is_truthy(&self) -> bool {
        self.is_some() && self.boolean() != Some(false) && self.number() != Some(0.0) && !self.is("")
    }

    pub(super) fn set_in_place(mut self, key: &'static str, value: Self) -> Self {
        if let Some(Value::Object(members)) = &mut self.0 {
            match value.0 {
                Some(value) => members.insert(key.into(), value),
                None => members.remove(key),
            };
        }
        self
    }

    pub(super) fn push_in_place(mut self, value: Self) -> Self {
        if let Some(Value::Array(items)) = &mut self.0 {
            items.push(value.0.unwrap_or_default());
        }
        self
    }

    pub fn merged(&self, other: &Self) -> Self {
        Value::Object(self.members().chain(other.members()).collect()).into()
    }

    pub fn without_nulls(&self) -> Self {
        let kept = self.members().filter(|(_, value)| !value.is_null());
        if self.is_object() { Value::Object(kept.collect()).into() } else { self.clone() }
    }

    pub fn text_fits(&self, bytes: u32) -> bool {
        self.str().is_some_and(|text| text.len() <= bytes as usize)
    }

    pub fn is_within(&self, depth: u32, bytes: u32) -> bool {
        /// `None` if it nests too deep.
        fn cost(value: &Value, room: u32) -> Option<usize> {
            let units = |text: &str| text.encode_utf16().count();
            let inside: Option<usize> = match value {
                Value::Array(_) | Value::Object(_) if room == 0 => None,
                Value::Array(items) => items.iter().map(|item| Some(1 + cost(item, room - 1)?)).sum(),
                Value::Object(members) => {
                    members.iter().map(|(key, member)| Some(units(key) + cost(member, room - 1)?)).sum()
                }
                other => Some(other.as_str().map_or(0, units)),
            };
            Some(1 + inside?)
        }
        cost(self.value().unwrap_or(&Value::Null), depth).is_some_and(|cost| cost <= bytes as usize)
    }

    pub fn concat(texts: &[&Self]) -> Self {
        texts.iter().filter_map(|text| text.str()).collect::<String>().into()
    }

    pub fn slice(&self, start: u32, end: u32) -> Self {
        let units = self.str().unwrap_or_default().encode_utf16().take(end as usize).skip(start as usize);
        String::from_utf16_lossy(&units.collect::<Vec<_>>()).into()
    }

    pub fn replace_all(&self, from: &'static str, to: &'static str) -> Self {
        self.str().map(|text| text.replace(from, to)).into()
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(Some(value))
    }
}

impl From<&str> for Json {
    fn from(value: &str) -> Self {
        Value::from(value).into()
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Value::from(value).into()
    }
}

impl From<f64> for Json {
    /// Whole numbers become integers, as they do in JavaScript's JSON.
    fn from(value: f64) -> Self {
        let whole = value as i64;
        if whole as f64 == value { Value::from(whole) } else { Value::from(value) }.into()
    }
}
