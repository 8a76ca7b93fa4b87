//! The `consent` option.

use crate::Problem;
use crate::runtime::policy::{Approval, Feature, Policy, Requested, Tool};
use crate::runtime::protocol::{Callback, Field, Function, Handle, words};
use serde::Deserialize;
use std::rc::Rc;

words! {
    /// Which of a widget's calls are put to the user.
    #[derive(Default)]
    Calls {
        None = "none",
        #[default]
        Writes = "writes",
        All = "all",
    }
}

#[derive(Clone, Debug)]
pub struct Store {
    pub get: Callback,
    pub set: Callback,
    pub delete: Callback,
}

#[derive(Clone, Debug)]
pub struct Consent {
    pub ask: Callback,
    /// Without one, "always" lasts as long as the host.
    pub store: Option<Store>,
    pub calls: Calls,
    /// The most that may be asked for.
    pub ceiling: Option<Approval>,
    /// The features that may be asked for.
    pub features: Vec<Feature>,
}

#[derive(Default, Deserialize)]
struct Given {
    ask: Field<Function>,
    store: Handle,
    calls: Field<Calls>,
    ceiling: Handle,
    features: Field<Vec<Feature>>,
}

#[derive(Default, Deserialize)]
struct GivenStore {
    get: Field<Function>,
    set: Field<Function>,
    delete: Field<Function>,
}

impl Consent {
    pub fn read(value: &Handle) -> Result<Self, Problem> {
        let Given { ask, store, calls, ceiling, features } = value.json().options("consent.")?;
        let required = |field, owner, name| {
            Callback::option(field, owner, name)?.ok_or_else(|| Problem::option(name, "a function"))
        };
        let read_store = || {
            // The ready store is a function with these three as its members.
            let GivenStore { get, set, delete } = store.shape();
            Ok::<_, Problem>(Store {
                get: required(get, &store, "consent.store.get")?,
                set: required(set, &store, "consent.store.set")?,
                delete: required(delete, &store, "consent.store.delete")?,
            })
        };
        let read_ceiling = |_| Problem::option("consent.ceiling", "a policy");
        Ok(Self {
            ask: required(ask, value, "consent.ask")?,
            store: store.is_some().then(read_store).transpose()?,
            calls: calls.option("consent.calls")?.unwrap_or_default(),
            ceiling: ceiling
                .is_some()
                .then(|| Policy::read(&ceiling))
                .transpose()
                .map_err(read_ceiling)?
                .map(|policy| policy.approved),
            features: features.option("consent.features")?.unwrap_or_default(),
        })
    }

    /// The most that the user may be asked for.
    pub fn most_for(&self, requested: &Requested) -> Approval {
        Approval {
            features: self.features.clone(),
            ..self.ceiling.clone().unwrap_or_else(|| requested.in_full())
        }
    }

    /// A tool that is not listed cannot have said that it only reads.
    pub fn covers_call(&self, tool: Option<&Rc<Tool>>) -> bool {
        match self.calls {
            Calls::None => false,
            Calls::Writes => !tool.is_some_and(|tool| tool.is_read_only),
            Calls::All => true,
        }
    }

    pub fn covers_messages(&self) -> bool {
        self.calls != Calls::None
    }
}
