//! Consent and audit. `docs/consent.md` describes both.

use super::{Calls, Feature, Policy, argument, read, text, withdrawable};
use crate::runtime::host::{self, Store};
use crate::runtime::protocol::{Callback, Handle, Json};
use crate::runtime::web::js;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::rc::Rc;

pub use crate::runtime::host::Answer;

/// Origins, permissions and sandbox flags, as a policy writes them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grant {
    pub connect: Vec<String>,
    pub media: Vec<String>,
    pub script: Vec<String>,
    pub frame: Vec<String>,
    pub base_uri: Vec<String>,
    pub permissions: Vec<String>,
    pub sandbox: Vec<String>,
    pub features: Vec<String>,
}

/// What the user is asked about. All of it is a server's or a widget's text.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Subject {
    Grant {
        grant: Grant,
    },
    /// `tool` has the tool's name, title, description and annotations.
    Call {
        tool: Value,
        arguments: Map<String, Value>,
        /// [`Answer::Widget`] would cover it.
        #[serde(default, rename = "appOnly")]
        app_only: bool,
    },
    Message {
        content: Vec<Value>,
    },
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    pub subject: Subject,
    pub widget_title: String,
}

/// Where "always" answers are kept.
#[allow(async_fn_in_trait, reason = "a page has one thread, so no future needs to be Send")]
pub trait ConsentStore: 'static {
    async fn get(&self, key: String) -> Result<Option<String>, String>;

    /// `None` removes the key.
    async fn set(&self, key: String, value: Option<String>) -> Result<(), String>;
}

#[must_use]
pub struct Consent(pub(super) host::Consent);

impl Consent {
    /// The future of a question that nobody waits for any more is dropped.
    pub fn new(ask: impl AsyncFn(Question) -> Answer + 'static) -> Self {
        let ask = Rc::new(ask);
        let ask = Callback::new(move |arguments| {
            let (ask, asked) = (ask.clone(), argument(arguments, 0));
            let whole: Value = read(&asked.json());
            let subject = Subject::deserialize(&whole).map_err(|_| Handle::absent())?;
            let widget_title =
                whole.pointer("/widget/title").and_then(Value::as_str).unwrap_or_default().into();
            Ok(withdrawable(
                &asked,
                async move { ask(Question { subject, widget_title }).await.name().into() },
            ))
        });
        Self(host::Consent { ask, store: None, calls: Calls::default(), ceiling: None, features: Vec::new() })
    }

    /// It needs [`super::HostBuilder::server`]. Without a store, "always" lasts as long as the host.
    pub fn store(self, store: impl ConsentStore) -> Self {
        let store = Rc::new(store);
        let method = |is_read: bool| {
            let store = store.clone();
            Callback::new(move |arguments| {
                let (store, key) = (store.clone(), text(&argument(arguments, 0).json()));
                let value = argument(arguments, 1).json().whole_text();
                Ok(js::promise(Box::pin(async move {
                    let outcome = if is_read {
                        store.get(key).await
                    } else {
                        store.set(key, value).await.map(|()| None)
                    };
                    outcome.map(|value| Json::from(value).into()).map_err(|why| Json::from(why).into())
                })))
            })
        };
        Self(host::Consent {
            store: Some(Store { get: method(true), set: method(false), delete: method(false) }),
            ..self.0
        })
    }

    pub fn calls(self, calls: Calls) -> Self {
        Self(host::Consent { calls, ..self.0 })
    }

    /// The features that may be asked for.
    pub fn features(self, features: &[Feature]) -> Self {
        Self(host::Consent { features: features.into(), ..self.0 })
    }

    /// The most that may be asked for.
    pub fn ceiling(self, ceiling: Policy) -> Self {
        Self(host::Consent { ceiling: Some(ceiling.0.approved), ..self.0 })
    }
}

/// One "always". With neither `tool` nor `grant`, it is for messages.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StoredConsent {
    pub id: String,
    pub tool: Option<String>,
    pub grant: Option<Grant>,
}

/// Who asked for what, the verdict and the rule. It holds no arguments, results or `_meta`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AuditRecord {
    /// Milliseconds since 1970.
    pub time: f64,
    pub caller: String,
    /// `{ id, resourceUri }`.
    pub widget: Option<Value>,
    pub action: String,
    pub tool: Option<String>,
    pub url: Option<String>,
    pub csp: Option<String>,
    pub grant: Option<Grant>,
    pub verdict: String,
    pub rule: String,
}
