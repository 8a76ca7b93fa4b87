use super::{Kind, LONGEST_TEXT};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Json(Option<Value>);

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

    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str::<Value>(text).ok().map(Self::from)
    }

    pub fn stringify(&self) -> Option<String> {
        self.0.as_ref().map(Value::to_string)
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

    pub fn get(&self, key: &'static str) -> Self {
        Self(self.0.as_ref().and_then(|value| value.get(key)).cloned())
    }

    pub(super) fn at(&self, index: u32) -> Self {
        Self(self.0.as_ref().and_then(|value| value.get(index as usize)).cloned())
    }

    pub fn length(&self) -> u32 {
        match &self.0 {
            Some(Value::Array(items)) => items.len() as u32,
            Some(Value::String(text)) => text.encode_utf16().count() as u32,
            _ => 0,
        }
    }

    pub fn entries(&self) -> Vec<(String, Self)> {
        self.members().map(|(key, value)| (key.clone(), value.clone().into())).collect()
    }

    fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.as_ref().and_then(Value::as_object).into_iter().flatten()
    }

    pub fn is(&self, word: &'static str) -> bool {
        self.0.as_ref().and_then(Value::as_str) == Some(word)
    }

    pub fn text(&self) -> Option<String> {
        self.0.as_ref()?.as_str().filter(|_| self.length() <= LONGEST_TEXT).map(String::from)
    }

    pub fn number(&self) -> Option<f64> {
        self.0.as_ref()?.as_f64()
    }

    pub fn boolean(&self) -> Option<bool> {
        self.0.as_ref()?.as_bool()
    }

    pub fn set(mut self, key: &'static str, value: Self) -> Self {
        if let Some(Value::Object(members)) = &mut self.0 {
            match value.0 {
                Some(value) => members.insert(key.into(), value),
                None => members.remove(key),
            };
        }
        self
    }

    pub fn push(mut self, value: Self) -> Self {
        if let Some(Value::Array(items)) = &mut self.0 {
            items.push(value.0.unwrap_or_default());
        }
        self
    }

    pub fn merged(&self, other: &Self) -> Self {
        let members = self.members().chain(other.members());
        Value::Object(members.map(|(key, value)| (key.clone(), value.clone())).collect()).into()
    }

    pub fn changed_since(&self, earlier: &Self) -> Option<Self> {
        let before = |key: &str| earlier.0.as_ref().and_then(|earlier| earlier.get(key));
        let changed = self.members().filter(|(key, value)| before(key) != Some(value));
        let changed: Map<_, _> = changed.map(|(key, value)| (key.clone(), value.clone())).collect();
        (!changed.is_empty()).then(|| Value::Object(changed).into())
    }

    pub fn fits(&self, bytes: u32) -> bool {
        self.stringify().is_some_and(|text| text.len() <= bytes as usize)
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
