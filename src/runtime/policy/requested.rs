//! What a resource asks for.

use super::{Approval, Feature, Origin, Permission, SandboxFlag, describe};
use crate::Problem;
use crate::runtime::problem::{Fix, quote};
use crate::runtime::protocol::declarations::{Domains, ResourceUi};
use crate::runtime::protocol::{Json, Word, object};

const MOST_ENTRIES: usize = 64;

/// The well-formed part of a resource's `_meta.ui`.
#[derive(Clone, Debug, Default)]
pub struct Requested {
    pub connect: Vec<Origin>,
    pub resource: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub permissions: Vec<Permission>,
    /// As written, since a refusal names flags that are no [`SandboxFlag`].
    pub sandbox: Vec<String>,
    pub malformed: Vec<Problem>,
}

impl Requested {
    pub fn read(ui: &ResourceUi) -> Self {
        let mut malformed = Vec::new();
        let mut list = |key: &str, list: Json| read_domains(key, &list, &mut malformed);
        let csp: Domains = ui.csp.shape();
        let asked = &ui.permissions;
        let members = asked.entries();
        let is_asked = |permission: &Permission| {
            let is_on = |value: &Json| value.is_object() || value.boolean() == Some(true);
            members.iter().any(|(name, value)| name == permission.name() && is_on(value))
                || asked.includes(permission.name())
                || asked.includes(permission.token())
        };
        Self {
            connect: list("connectDomains", csp.connect_domains.or(csp.connect_snake_case)),
            resource: list("resourceDomains", csp.resource_domains.or(csp.resource_snake_case)),
            frame: list("frameDomains", csp.frame_domains.or(csp.frame_snake_case)),
            base_uri: list("baseUriDomains", csp.base_uri_domains.or(csp.base_uri_snake_case)),
            permissions: Permission::ALL.iter().copied().filter(is_asked).collect(),
            sandbox: ui.sandbox.items().take(MOST_ENTRIES).filter_map(|token| token.text()).collect(),
            malformed,
        }
    }

    /// The approval that would grant all that is well formed.
    pub fn in_full(&self) -> Approval {
        Approval {
            connect: self.connect.clone(),
            media: Vec::new(),
            script: self.resource.clone(),
            frame: self.frame.clone(),
            base_uri: self.base_uri.clone(),
            permissions: self.permissions.clone(),
            sandbox: self.sandbox.iter().filter_map(|token| SandboxFlag::parse(token)).collect(),
            features: Vec::new(),
        }
    }

    /// Some resources list `blob:` or `'unsafe-eval'` among their domains, which asks for a feature.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        self.malformed.iter().flat_map(features_for)
    }

    pub fn to_json(&self) -> Json {
        domains(&self.connect, &self.resource, &self.frame, &self.base_uri)
            .with("permissions", Json::list(self.permissions.iter().map(|permission| permission.name())))
            .with("sandbox", Json::list(&self.sandbox))
    }
}

/// The features that would each give what a malformed domain means.
pub(super) fn features_for(malformed: &Problem) -> impl Iterator<Item = Feature> {
    malformed
        .fixes
        .iter()
        .filter_map(|fix| if let Fix::Add(_, name) = fix { Feature::parse(name) } else { None })
}

fn read_domains(key: &str, list: &Json, malformed: &mut Vec<Problem>) -> Vec<Origin> {
    const FIX: &str = "The server must declare each domain as https://host, in a list.";
    if (list.is_some() && !list.is_array()) || list.length() as usize > MOST_ENTRIES {
        let message = format!("csp.{key} is not a list of up to 64 origins, so none of it is granted.");
        malformed.push(Problem::new("origin-malformed", &message, FIX));
        return Vec::new();
    }
    let mut origins = Vec::new();
    for text in list.items().map(|entry| entry.text().unwrap_or_default()) {
        match Origin::parse(&text) {
            Ok(origin) => origins.push(origin),
            Err(why) => {
                let message = format!("{} in csp.{key} is not granted: {why}.", quote(&describe(&text)));
                let problem = |hint| Problem::new("origin-malformed", &message, hint);
                malformed.push(match text.as_str() {
                    "blob:" => problem("Add \"blob-scripts\" or \"blob-media\" to policy.features.")
                        .or_add("features", "blob-scripts")
                        .or_add("features", "blob-media"),
                    "data:" => problem(
                        "Images need no such entry. For scripts, add \"data-scripts\" to policy.features.",
                    )
                    .or_add("features", "data-scripts"),
                    "'unsafe-eval'" => problem("Add \"eval\" to policy.features.").or_add("features", "eval"),
                    "'wasm-unsafe-eval'" => {
                        problem("Add \"wasm\" to policy.features.").or_add("features", "wasm")
                    }
                    _ => problem(FIX),
                });
            }
        }
    }
    origins
}

/// The protocol's form of a CSP.
pub(super) fn domains(
    connect: &[Origin],
    resource: &[Origin],
    frame: &[Origin],
    base_uri: &[Origin],
) -> Json {
    object! {
        "connectDomains": Json::of(&connect),
        "resourceDomains": Json::of(&resource),
        "frameDomains": Json::of(&frame),
        "baseUriDomains": Json::of(&base_uri),
    }
}
