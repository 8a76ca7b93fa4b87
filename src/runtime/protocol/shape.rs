//! A shape is a struct of the members that Rust looks at in a value. Reading one copies nothing and
//! cannot fail: each member is a [`Json`], a [`super::Handle`] or a [`super::Field`], and may be missing.

use super::Json;

pub trait Shape {
    /// `member` looks up a key of the value.
    fn read(member: &dyn Fn(&'static str) -> Json) -> Self;
}

/// Declares [`Shape`]s. Each member is followed by its key.
macro_rules! shapes {
    ($(
        $(#[$about:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$note:meta])* $reach:vis $field:ident: $type:ty = $key:literal,)*
        }
    )*) => {$(
        $(#[$about])*
        $visibility struct $name { $($(#[$note])* $reach $field: $type,)* }

        impl $crate::runtime::protocol::Shape for $name {
            fn read(member: &dyn Fn(&'static str) -> $crate::runtime::protocol::Json) -> Self {
                Self { $($field: member($key).into(),)* }
            }
        }
    )*};
}
pub(crate) use shapes;

impl Json {
    /// The members that `T` names. They are all missing if this is not an object or a function.
    pub fn shape<T: Shape>(&self) -> T {
        T::read(&|key| self.member(key))
    }
}
