//! Reads a shape: a struct whose members are each a [`Json`] or a [`super::Field`].
//!
//! serde's derive supplies the members' names and builds the struct. The values go around serde,
//! which cannot carry a JavaScript value. So reading copies nothing and cannot fail.

use super::Json;
use serde::de::value::{Error, UnitDeserializer};
use serde::de::{Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use std::cell::Cell;
use std::marker::PhantomData;

type Names = &'static [&'static str];

thread_local! {
    /// The object that is being read, and the names of the members that are still to come.
    static READING: Cell<Option<(Json, Names)>> = const { Cell::new(None) };
}

#[inline(never)]
fn start_reading(object: &Json, names: Names) {
    READING.set(Some((object.clone(), names)));
}

/// A getter may read another shape, so nothing is left in `READING` while it runs.
#[inline(never)]
fn next_member() -> Json {
    let Some((object, [name, later @ ..])) = READING.take() else { return Json::absent() };
    let member = object.member(name);
    READING.set((!later.is_empty()).then_some((object, later)));
    member
}

impl<'de> Deserialize<'de> for Json {
    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Ok(next_member())
    }
}

/// Gives a struct its members in order, which takes far less code than matching them by name.
struct Members<'a>(&'a Json);

impl<'de> Deserializer<'de> for Members<'_> {
    type Error = Error;

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        start_reading(self.0, names);
        visitor.visit_seq(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> SeqAccess<'de> for Members<'_> {
    type Error = Error;

    // Inlined, so that the compiler sees that no member is lacking and drops each struct's code for that.
    #[inline(always)]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        seed.deserialize(UnitDeserializer::new()).map(Some)
    }

    #[inline(always)]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        self.next_element_seed(PhantomData)
    }
}

impl Json {
    /// The members that `T` names. They are all missing if this is not an object or a function.
    pub fn shape<T: DeserializeOwned + Default>(&self) -> T {
        T::deserialize(Members(self)).unwrap_or_default()
    }

    pub fn keys_outside(&self, names: &[&str]) -> Vec<String> {
        let given = self.entries().into_iter().filter(|(_, value)| value.is_some());
        given.map(|(key, _)| key).filter(|key| !names.contains(&key.as_str())).collect()
    }
}
