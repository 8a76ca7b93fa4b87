use super::{Field, Function, Payload};
use crate::Problem;
use std::fmt;
use std::rc::Rc;

/// What the embedder's code returned, or what it threw.
pub type Answer = Result<Payload, Payload>;

/// A piece of the embedder's code. The state machines only hand it to the driver, which calls it.
#[derive(Clone)]
pub struct Callback(Rc<Run>);

type Run = dyn Fn(&[Payload]) -> Answer;

impl Callback {
    pub fn new(run: impl Fn(&[Payload]) -> Answer + 'static) -> Self {
        Self(Rc::new(run))
    }

    /// It is called on `owner`, so that can be an instance of a class.
    pub fn method(function: Payload, owner: &Payload) -> Self {
        let owner = owner.clone();
        Self::new(move |arguments| function.invoke(&owner, arguments))
    }

    /// The option `name` of `owner`, if it was given.
    pub fn option(field: Field<Function>, owner: &Payload, name: &str) -> Result<Option<Self>, Problem> {
        Ok(field.option(name)?.map(|Function(function)| Self::method(function, owner)))
    }

    /// What it returns may be a promise.
    pub fn call(&self, arguments: &[Payload]) -> Answer {
        (self.0)(arguments)
    }
}

impl fmt::Debug for Callback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Callback")
    }
}
