//! The typed members of a shape.
//!
//! Each member says whether it was there and of its type, so that
//! its reader can choose between a default, a refusal and an error that names it.

use super::{Handle, Json, Kind};
use std::marker::PhantomData;

/// A member that should be a `T`. It is converted only when it is asked for.
pub struct Field<T>(Json, PhantomData<T>);

impl<T> From<Json> for Field<T> {
    fn from(value: Json) -> Self {
        Self(value, PhantomData)
    }
}

impl<T: Leaf> Field<T> {
    /// `None` if it is missing or of another type.
    pub fn given(&self) -> Option<T> {
        T::read(&self.0)
    }
}

/// A type that a [`Field`] can hold. None of them copies a value of unbounded size.
pub trait Leaf: Sized {
    fn read(value: &Json) -> Option<Self>;
    /// Completes the sentence "It must be …".
    fn expected() -> String;
}

macro_rules! leaves {
    ($($type:ty, $expected:literal, $read:expr;)*) => {$(
        impl Leaf for $type {
            fn read(value: &Json) -> Option<Self> {
                $read(value)
            }

            fn expected() -> String {
                $expected.into()
            }
        }
    )*};
}

leaves! {
    String, "a string", Json::text;
    bool, "true or false", Json::boolean;
    f64, "a finite number", Json::number;
    // A timer set past this bound fires at once.
    u32, "a number from 0 to 2147483647", |value: &Json| {
        value.number().filter(|number| (0.0..=f64::from(i32::MAX)).contains(number)).map(|number| number as u32)
    };
    Function, "a function", |value: &Json| (value.kind() == Kind::Function).then(|| Function(value.clone().into()));
}

#[derive(Clone, Debug)]
pub struct Function(pub Handle);

/// An enum whose variants are written as fixed words.
pub trait Word: Copy + PartialEq + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|word| word.name() == text)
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

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl $crate::runtime::protocol::Word for $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn name(self) -> &'static str {
                self.name()
            }
        }
    };
}
pub(crate) use words;

impl<T: Word> Leaf for T {
    fn read(value: &Json) -> Option<Self> {
        T::parse(&value.text()?)
    }

    fn expected() -> String {
        T::ALL.iter().fold(String::from("one of"), |all, word| all + " \"" + word.name() + "\"")
    }
}

impl<T: Leaf> Leaf for Vec<T> {
    fn read(list: &Json) -> Option<Self> {
        list.is_array().then(|| list.items().map(|item| T::read(&item)).collect())?
    }

    fn expected() -> String {
        String::from("a list, each entry ") + &T::expected()
    }
}
