//! The members of a shape: a struct that is read from a [`Payload`].
//!
//! Reading a shape cannot fail. Each member says whether it was there and of its type, so that
//! its reader can choose between a default, a refusal and an error that names it.

use super::{Kind, Payload};
use crate::Problem;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Visitor};

#[derive(Debug, Default)]
pub enum Field<T> {
    /// Left out, or `null`.
    #[default]
    Missing,
    Wrong,
    Given(T),
}

impl<T> Field<T> {
    pub fn given(self) -> Option<T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self, Self::Wrong)
    }
}

impl<T: Leaf> Field<T> {
    /// The option called `name`, if it was given.
    pub fn option(self, name: &str) -> Result<Option<T>, Problem> {
        if self.is_wrong() { Err(Problem::option(name, &T::expected())) } else { Ok(self.given()) }
    }
}

impl<'de, T: Leaf> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Payload::deserialize(deserializer)?;
        Ok(if value.is_some() { T::read(&value).map_or(Self::Wrong, Self::Given) } else { Self::Missing })
    }
}

/// A type that a [`Field`] can hold. None of them copies a value of unbounded size.
pub trait Leaf: Sized {
    fn read(value: &Payload) -> Option<Self>;
    /// Completes the sentence "It must be …".
    fn expected() -> String;
}

macro_rules! leaves {
    ($($type:ty, $expected:literal, $read:expr;)*) => {$(
        impl Leaf for $type {
            fn read(value: &Payload) -> Option<Self> {
                $read(value)
            }

            fn expected() -> String {
                $expected.into()
            }
        }
    )*};
}

leaves! {
    String, "a string", Payload::text;
    bool, "true or false", Payload::boolean;
    f64, "a finite number", Payload::number;
    // A timer set past this bound fires at once.
    u32, "a number from 0 to 2147483647", |value: &Payload| {
        value.number().filter(|number| (0.0..=f64::from(i32::MAX)).contains(number)).map(|number| number as u32)
    };
    Function, "a function", |value: &Payload| (value.kind() == Kind::Function).then(|| Function(value.clone()));
}

#[derive(Clone, Debug)]
pub struct Function(pub Payload);

/// An enum whose variants are written as fixed words.
pub trait Word: Copy + PartialEq + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|word| word.name() == text)
    }

    fn list(words: &[Self]) -> Payload {
        Payload::list(words.iter().map(|word| word.name()))
    }
}

/// Declares a [`Word`].
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($(#[$note])* $variant,)* }

        impl $name {
            /// As it is written in options and messages.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl $crate::inner::protocol::Word for $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn name(self) -> &'static str {
                self.name()
            }
        }
    };
}
pub(crate) use words;

impl<T: Word> Leaf for T {
    fn read(value: &Payload) -> Option<Self> {
        T::parse(&value.text()?)
    }

    fn expected() -> String {
        T::ALL.iter().fold(String::from("one of"), |all, word| all + " \"" + word.name() + "\"")
    }
}

impl<T: Leaf> Leaf for Vec<T> {
    fn read(list: &Payload) -> Option<Self> {
        list.is_array().then(|| list.items().map(|item| T::read(&item)).collect())?
    }

    fn expected() -> String {
        String::from("a list, each entry ") + &T::expected()
    }
}

impl Payload {
    /// The keys of this object that the shape `T` does not name.
    pub fn unknown_keys<T: DeserializeOwned>(&self) -> Vec<String> {
        let mut names: &[&str] = &[];
        let _ = T::deserialize(NameCollector(&mut names));
        self.keys_outside(names)
    }

    fn keys_outside(&self, names: &[&str]) -> Vec<String> {
        let given = self.entries().into_iter().filter(|(_, value)| value.is_some());
        given.map(|(key, _)| key).filter(|key| !names.contains(&key.as_str())).collect()
    }

    /// Reads options whose names all start with `prefix`. An unknown key is an error, so that a
    /// typo cannot switch a check off.
    pub fn options<T: DeserializeOwned + Default>(&self, prefix: &str) -> Result<T, Problem> {
        self.check_options(prefix, self.unknown_keys::<T>()).map(|()| self.shape())
    }

    fn check_options(&self, prefix: &str, unknown: Vec<String>) -> Result<(), Problem> {
        match unknown.first() {
            _ if self.is_some() && !self.is_object() => {
                Err(Problem::option(prefix.strip_suffix('.').unwrap_or("options"), "an object"))
            }
            Some(key) => Err(Problem::option(&format!("{prefix}{key}"), "left out: there is no such option")),
            None => Ok(()),
        }
    }
}

/// Learns a shape's member names from its derive, which is the only place that lists them.
struct NameCollector<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for NameCollector<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom(""))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = names;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
