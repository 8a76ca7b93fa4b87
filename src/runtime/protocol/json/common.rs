//! What is written once, on the operations of either back end.

use super::backend::Json;

/// Longer strings are payload: [`Json::text`] will not copy them.
pub(super) const LONGEST_TEXT: u32 = 65_536;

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

/// An object that is still being written. Nothing else refers to it, so no change can be seen.
pub struct ObjectBuilder(Json);

impl ObjectBuilder {
    pub fn new() -> Self {
        Self(Json::object())
    }

    pub fn member(self, key: &'static str, value: Json) -> Self {
        Self(self.0.set_in_place(key, value))
    }

    pub fn finish(self) -> Json {
        self.0
    }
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
        items.into_iter().fold(Self::array(), |list, item| list.push_in_place(item.into()))
    }

    /// A shallow copy with one member replaced, or removed if `value` is absent.
    pub fn with(&self, key: &'static str, value: Self) -> Self {
        self.merged(&Self::absent()).set_in_place(key, value)
    }

    /// A shallow copy without the members whose keys `is_dropped` names, or are too long to read.
    pub fn without_keys(&self, is_dropped: fn(&str) -> bool) -> Self {
        let kept = self.pairs().items().filter(|pair| pair.at(0).text().is_some_and(|key| !is_dropped(&key)));
        Self::from_pairs(&Self::list(kept))
    }

    /// The members that differ from `earlier`'s, if any do.
    pub fn changed_since(&self, earlier: &Self) -> Option<Self> {
        let before: Vec<_> = earlier.pairs().items().collect();
        let changed = Self::list(self.pairs().items().filter(|pair| !before.contains(pair)));
        (changed.length() > 0).then(|| Self::from_pairs(&changed))
    }

    /// A shallow copy with just these members.
    pub fn only(&self, keys: &[&'static str]) -> Self {
        keys.iter().fold(ObjectBuilder::new(), |copy, key| copy.member(key, self.member(key))).finish()
    }

    /// For objects whose keys are data, such as style variables.
    pub fn entries(&self) -> Vec<(String, Self)> {
        self.pairs().items().map(|pair| (pair.at(0).text().unwrap_or_default(), pair.at(1))).collect()
    }

    /// The keys that have a value, and are not among `names`.
    pub fn keys_outside(&self, names: &[&str]) -> Vec<String> {
        let given = self.entries().into_iter().filter(|(_, value)| value.is_some());
        given.map(|(key, _)| key).filter(|key| !names.contains(&key.as_str())).collect()
    }

    /// The value of one such key.
    pub fn entry(&self, key: &str) -> Self {
        self.entries().into_iter().find(|(known, _)| known == key).map(|(_, value)| value).into()
    }

    pub fn of_entries<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let given = entries.into_iter().filter(|(_, value)| !value.is_absent());
        Self::from_pairs(&Self::list(given.map(|(key, value)| Self::list([key.into(), value]))))
    }

    /// A deep copy that its giver cannot change later and that runs no code when it is read.
    pub fn snapshot(&self) -> Self {
        self.encoded().decoded()
    }

    /// Whether the compact UTF-8 JSON of this value is at most `bytes` long.
    pub fn fits(&self, bytes: u32) -> bool {
        self.encoded().text_fits(bytes)
    }
}

impl Default for Json {
    fn default() -> Self {
        Self::absent()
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
