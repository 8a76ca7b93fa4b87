//! The options of `createHost`, checked once.

use super::client::Client;
use super::{dom, js};
use crate::policy::{Limits, Policy, SandboxUrl};
use crate::protocol::Kind;
use crate::protocol::content::ContentTypes;
use crate::session::Offers;
use crate::{Json, Problem};
use std::rc::Rc;

const HANDLERS: [&str; 10] = [
    "onMessage",
    "onOpenLink",
    "onUpdateModelContext",
    "onRequestDisplayMode",
    "onDownload",
    "onSampling",
    "onLog",
    "onDiagnostic",
    "onNotification",
    "onTraffic",
];

pub(super) struct Options {
    /// A shallow copy of what was given, for the handlers and flags.
    given: Json,
    pub host_info: Json,
    pub host_name: String,
    pub origin: String,
    pub client: Option<Client>,
    /// `None` where the policy is a function.
    pub policy: Option<Rc<Policy>>,
    pub limits: Limits,
    pub sandbox: Option<SandboxUrl>,
    content_types: ContentTypes,
}

impl Options {
    pub fn read(given: &Json) -> Result<Self, Problem> {
        let given = given.merged(&Json::object());
        check_types(&given)?;
        let host_info = js::snapshot("hostInfo", &given.get("hostInfo"))?;
        let host_name = host_info.get("name").text().filter(|_| host_info.get("version").is_string());
        let host_name =
            host_name.ok_or_else(|| Problem::option("hostInfo", "{ name, version }, both strings"))?;
        let origin = dom::window().origin();
        let optional = |key| Some(given.get(key)).filter(Json::is_some);
        let policy =
            if given.get("policy").is_function() { None } else { Some(Policy::read(&given.get("policy"))?) };
        policy.iter().try_for_each(|policy| policy.check_host_name(&host_name))?;
        let content_types = optional("contentTypes")
            .map_or(Some(ContentTypes::default()), |list| ContentTypes::read(list.encoded().decoded()));
        Ok(Self {
            client: optional("client").map(Client::new).transpose()?,
            policy: policy.map(Rc::new),
            limits: Limits::read(&given.get("limits"))?,
            sandbox: given.get("sandboxUrl").text().map(|url| SandboxUrl::read(&url, &origin)).transpose()?,
            content_types: content_types
                .ok_or_else(|| Problem::option("contentTypes", "a list of block types"))?,
            given,
            host_info,
            host_name,
            origin,
        })
    }

    pub fn get(&self, name: &'static str) -> Json {
        self.given.get(name)
    }

    pub fn offers(&self, policy: &Policy) -> Offers {
        let serves = |capability| self.client.as_ref().is_some_and(|client| client.serves(capability));
        let store = self.get("viewState");
        Offers {
            tools: serves("tools"),
            resources: serves("resources"),
            prompts: serves("prompts") && policy.prompts,
            messages: self.get("onMessage").is_some(),
            model_context: !self.get("modelContext").is_false(),
            downloads: self.get("downloads").is_true() || self.get("onDownload").is_some(),
            sampling: self.get("onSampling").is_some(),
            load_state: store.is_some(),
            save_state: store.get("save").is_function(),
            content_types: self.content_types.clone(),
        }
    }
}

/// An unknown key is an error, so that a misspelt `sandboxUrl` cannot pick a weaker path.
fn check_types(given: &Json) -> Result<(), Problem> {
    for (key, value) in given.entries().into_iter().filter(|(_, value)| value.is_some()) {
        let (is_valid, expected) = match key.as_str() {
            "hostInfo" | "client" | "policy" | "context" | "limits" | "contentTypes" | "wasm" => continue,
            "sandboxUrl" | "product" | "stableSalt" => (value.text().is_some(), "a string"),
            "cacheResources" | "modelContext" | "downloads" | "scriptErrorText" => {
                (value.kind() == Kind::Bool, "true or false")
            }
            "viewState" => (value.get("load").is_function(), "{ load, save? }"),
            name if HANDLERS.contains(&name) => (value.is_function(), "a function"),
            _ => (false, "left out: there is no such option"),
        };
        if !is_valid {
            return Err(Problem::option(&key, expected));
        }
    }
    Ok(())
}
