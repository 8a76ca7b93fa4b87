//! Reads an object of options. Each is named once, where it is used, and any other key is unknown.

use super::{Callback, Function, Handle, Json, Leaf};
use crate::Problem;
use std::cell::RefCell;

/// A wrong option reads as a missing one, and [`Options::finish`] tells of it.
pub struct Options {
    owner: Handle,
    /// It goes before each name in a message, as in `policy.`.
    prefix: &'static str,
    known: RefCell<Vec<&'static str>>,
    problems: RefCell<Vec<Problem>>,
}

impl Options {
    pub fn new(owner: &Handle, prefix: &'static str) -> Self {
        Self { owner: owner.clone(), prefix, known: RefCell::default(), problems: RefCell::default() }
    }

    /// The value as it was given.
    pub fn json(&self, name: &'static str) -> Json {
        self.known.borrow_mut().push(name);
        self.owner.json().member(name)
    }

    pub fn handle(&self, name: &'static str) -> Handle {
        self.json(name).into()
    }

    pub fn get<T: Leaf>(&self, name: &'static str) -> Option<T> {
        let value = self.json(name);
        let read = T::read(&value);
        if read.is_none() && value.is_some() {
            self.refuse(name, &T::expected());
        }
        read
    }

    pub fn is_on(&self, name: &'static str) -> bool {
        self.get(name) == Some(true)
    }

    pub fn is_off(&self, name: &'static str) -> bool {
        self.get(name) == Some(false)
    }

    /// It is called on the options, so that those can be an instance of a class.
    pub fn callback(&self, name: &'static str) -> Option<Callback> {
        self.get(name).map(|Function(function)| Callback::method(function, &self.owner))
    }

    pub fn required_callback(&self, name: &'static str) -> Callback {
        self.callback(name).unwrap_or_else(|| {
            self.refuse(name, &Function::expected());
            Callback::method(Handle::absent(), &self.owner)
        })
    }

    pub fn full_name(&self, name: &str) -> String {
        String::from(self.prefix) + name
    }

    /// `expected` completes the sentence "It must be …".
    pub fn refuse(&self, name: &str, expected: &str) {
        self.problems.borrow_mut().push(Problem::option(&self.full_name(name), expected));
    }

    /// For an option that has a reader of its own.
    pub fn check<T>(&self, read: Result<T, Problem>) -> Option<T> {
        read.map_err(|problem| self.problems.borrow_mut().push(problem)).ok()
    }

    /// What has been wrong since this was last asked.
    pub fn take_problems(&self) -> Vec<Problem> {
        self.problems.take()
    }

    pub fn first_problem(&self) -> Result<(), Problem> {
        self.problems.borrow().first().cloned().map_or(Ok(()), Err)
    }

    /// The names that have been read.
    pub fn known(&self) -> Vec<&'static str> {
        self.known.borrow().clone()
    }

    pub fn unknown_keys(&self) -> Vec<String> {
        self.owner.json().keys_outside(&self.known())
    }

    /// An unknown key is an error, so that a typo cannot switch a check off.
    pub fn finish(&self) -> Result<(), Problem> {
        if self.owner.is_some() && !self.owner.json().is_object() {
            return Err(Problem::option(self.prefix.strip_suffix('.').unwrap_or("options"), "an object"));
        }
        match self.unknown_keys().first() {
            Some(key) => Err(Problem::option(&self.full_name(key), "left out: there is no such option")),
            None => self.first_problem(),
        }
    }
}
