//! Reads a shape: a struct whose members are each a [`Json`] or a [`super::Field`].
//!
//! One derive serves serde-wasm-bindgen in a browser and `serde_json` elsewhere. Reading cannot
//! fail, so neither library ever puts an untrusted value into the text of an error.

use super::Json;
use super::json::SerdeError;
use crate::Problem;
use serde::de::{Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use std::cell::Cell;

type Names = &'static [&'static str];

/// Gives a struct its members in order, which takes far less code than matching them by name.
struct Members<'a> {
    object: &'a Json,
    /// Learnt from the derive, which is the only place that lists them.
    names: &'a Cell<Names>,
}

impl<'de> Deserializer<'de> for Members<'_> {
    type Error = SerdeError;

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, SerdeError> {
        self.names.set(names);
        visitor.visit_seq(InOrder { object: self.object, names: names.iter() })
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, SerdeError> {
        Err(Error::custom("A shape is a struct"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct InOrder<'a> {
    object: &'a Json,
    names: std::slice::Iter<'static, &'static str>,
}

impl<'de> SeqAccess<'de> for InOrder<'_> {
    type Error = SerdeError;

    // Inlined, so that the compiler sees that no member is lacking and drops each struct's code for that.
    #[inline(always)]
    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, SerdeError> {
        seed.deserialize(self.object.member_for_serde(self.names.next().unwrap_or(&""))).map(Some)
    }

    #[inline(always)]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, SerdeError> {
        self.next_element_seed(std::marker::PhantomData)
    }
}

/// The members that a shape names.
#[cfg(all(test, not(target_arch = "wasm32")))]
pub fn names<T: DeserializeOwned + Default>() -> Names {
    let names = Cell::new(&[][..]);
    Json::absent().read::<T>(&names);
    names.get()
}

impl Json {
    /// The members that `T` names. They are all missing if this is not an object or a function.
    pub fn shape<T: DeserializeOwned + Default>(&self) -> T {
        self.read(&Cell::new(&[]))
    }

    fn read<T: DeserializeOwned + Default>(&self, names: &Cell<Names>) -> T {
        T::deserialize(Members { object: self, names }).unwrap_or_default()
    }

    /// With the keys of this object that `T` does not name.
    pub fn shape_and_rest<T: DeserializeOwned + Default>(&self) -> (T, Vec<String>) {
        let names = Cell::new(&[][..]);
        (self.read(&names), self.keys_outside(names.get()))
    }

    /// Reads options whose names all start with `prefix`. An unknown key is an error, so that a
    /// typo cannot switch a check off.
    pub fn options<T: DeserializeOwned + Default>(&self, prefix: &str) -> Result<T, Problem> {
        let (options, unknown) = self.shape_and_rest();
        self.check_options(prefix, unknown).map(|()| options)
    }

    pub fn keys_outside(&self, names: &[&str]) -> Vec<String> {
        let given = self.entries().into_iter().filter(|(_, value)| value.is_some());
        given.map(|(key, _)| key).filter(|key| !names.contains(&key.as_str())).collect()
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
