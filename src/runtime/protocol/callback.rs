use super::Handle;
use std::fmt;
use std::rc::Rc;

/// What the embedder's code returned, or what it threw.
pub type Answer = Result<Handle, Handle>;

/// A piece of the embedder's code. It may throw, hang or call back in.
#[derive(Clone)]
pub struct Callback(Rc<Run>);

type Run = dyn Fn(&[Handle]) -> Answer;

impl Callback {
    pub fn new(run: impl Fn(&[Handle]) -> Answer + 'static) -> Self {
        Self(Rc::new(run))
    }

    /// It is called on `owner`, so that can be an instance of a class.
    pub fn method(function: Handle, owner: &Handle) -> Self {
        let owner = owner.clone();
        Self::new(move |arguments| function.invoke(&owner, arguments))
    }

    /// What it returns may be a promise.
    pub fn call(&self, arguments: &[Handle]) -> Answer {
        (self.0)(arguments)
    }
}

impl fmt::Debug for Callback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Callback")
    }
}
