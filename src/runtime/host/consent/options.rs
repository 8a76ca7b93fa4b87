//! The `consent` option.

use crate::Problem;
use crate::runtime::policy::{Approval, Feature, Policy, Requested, Tool};
use crate::runtime::protocol::{Callback, Handle, Options, words};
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

impl Store {
    fn read(value: &Handle) -> Result<Self, Problem> {
        // The ready store is a function with these three as its members.
        let options = Options::new(value, "consent.store.");
        let [get, set, delete] = ["get", "set", "delete"].map(|name| options.required_callback(name));
        options.first_problem().map(|()| Self { get, set, delete })
    }
}

impl Consent {
    pub fn read(value: &Handle, parent: &Options) -> Self {
        let options = Options::new(value, "consent.");
        let (store, ceiling) = (options.handle("store"), options.handle("ceiling"));
        let read_ceiling = || {
            let policy = Policy::read(&ceiling).map_err(|_| Problem::option("consent.ceiling", "a policy"));
            options.check(policy.map(|policy| policy.approved)).unwrap_or_default()
        };
        let consent = Self {
            ask: options.required_callback("ask"),
            store: store.is_some().then(|| options.check(Store::read(&store))).flatten(),
            calls: options.get("calls").unwrap_or_default(),
            ceiling: ceiling.is_some().then(read_ceiling),
            features: options.get("features").unwrap_or_default(),
        };
        parent.check(options.finish());
        consent
    }

    /// Keeps answers in `part`, which wraps the store that was given.
    pub fn narrow_store(&mut self, part: &Handle) {
        self.store = self.store.as_ref().and_then(|_| Store::read(part).ok());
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
