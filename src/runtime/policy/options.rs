//! The `policy` option.

use super::vendors::{Conventions, PageParams};
use super::{Approval, Feature, Origin, Permission, SandboxFlag, csp, describe};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Callback, Field, Function, Handle, Json, Url};
use serde::Deserialize;

/// What a host approves. The default grants nothing.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub approved: Approval,
    pub features: Vec<Feature>,
    pub no_data_images: bool,
    pub unlisted_tools: bool,
    pub prompts: bool,
    /// A whole policy string, in place of the directives built from grants.
    pub csp: Option<String>,
    pub allow_read: Option<Callback>,
    pub allow_call: Option<Callback>,
    pub conventions: Conventions,
    pub page_origins: Vec<Origin>,
    pub page_params: PageParams,
    pub reserved_host_names: Vec<String>,
    /// Entries that were left out, and why.
    pub ignored: Vec<Problem>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    connect: Json,
    media: Json,
    script: Json,
    frame: Json,
    base_uri: Json,
    page_origins: Json,
    features: Field<Vec<Feature>>,
    permissions: Field<Vec<Permission>>,
    sandbox: Field<Vec<SandboxFlag>>,
    data_images: Field<bool>,
    unlisted_tools: Field<bool>,
    prompts: Field<bool>,
    conventions: Field<Conventions>,
    csp: Field<String>,
    page_params: Json,
    reserved_host_names: Field<Vec<String>>,
    allow_read: Field<Function>,
    allow_call: Field<Function>,
}

impl Policy {
    /// A wrong type or an unknown key is an error. A malformed origin only approves nothing.
    pub fn read(value: &Handle) -> Result<Self, Problem> {
        let given: Given = value.json().options("policy.")?;
        let mut ignored = Vec::new();
        let mut origins = |name: &str, list: &Json| read_origins(name, list, &mut ignored);
        let csp = given.csp.option("policy.csp")?;
        if csp.as_deref().is_some_and(|whole| !csp::is_one_policy(whole)) {
            return Err(Problem::option("policy.csp", "one CSP, in ASCII"));
        }
        Ok(Self {
            approved: Approval {
                connect: origins("policy.connect", &given.connect)?,
                media: origins("policy.media", &given.media)?,
                script: origins("policy.script", &given.script)?,
                frame: origins("policy.frame", &given.frame)?,
                base_uri: origins("policy.baseUri", &given.base_uri)?,
                permissions: given.permissions.option("policy.permissions")?.unwrap_or_default(),
                sandbox: given.sandbox.option("policy.sandbox")?.unwrap_or_default(),
                features: Vec::new(),
            },
            features: given.features.option("policy.features")?.unwrap_or_default(),
            no_data_images: given.data_images.option("policy.dataImages")? == Some(false),
            unlisted_tools: given.unlisted_tools.option("policy.unlistedTools")?.unwrap_or_default(),
            prompts: given.prompts.option("policy.prompts")?.unwrap_or_default(),
            csp,
            allow_read: Callback::option(given.allow_read, value, "policy.allowRead")?,
            allow_call: Callback::option(given.allow_call, value, "policy.allowCall")?,
            conventions: given.conventions.option("policy.conventions")?.unwrap_or_default(),
            page_origins: origins("policy.pageOrigins", &given.page_origins)?,
            page_params: PageParams::read(&given.page_params)?,
            reserved_host_names: given
                .reserved_host_names
                .option("policy.reservedHostNames")?
                .unwrap_or_default(),
            ignored,
        })
    }

    #[cfg(all(test, not(target_arch = "wasm32")))]
    pub fn option_names() -> &'static [&'static str] {
        crate::runtime::protocol::shape::names::<Given>()
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether the host page may fetch this URL of its own fonts, and hand widgets the bytes. That
    /// opens no origin to a widget.
    pub fn shares_font(&self, url: &str, host_origin: &str) -> bool {
        let Some(Url { origin, .. }) = Url::parse(url).filter(Url::is_web) else { return false };
        let is_approved =
            |origin: Origin| self.approved.media_origins().iter().any(|approved| approved.covers(&origin));
        origin == host_origin || Origin::parse(&origin).is_ok_and(is_approved)
    }

    /// Some widgets behave differently under the names of their vendor's own hosts.
    pub fn check_host_name(&self, name: &str) -> Result<(), Problem> {
        if self.reserved_host_names.iter().any(|reserved| reserved.eq_ignore_ascii_case(name.trim_ascii())) {
            let message = format!("The host name {} is reserved by the widgets' vendor.", quote(name));
            return Err(Problem::new(
                "host-name-reserved",
                &message,
                "Set hostInfo.name to your product's name.",
            ));
        }
        Ok(())
    }
}

fn read_origins(name: &str, list: &Json, ignored: &mut Vec<Problem>) -> Result<Vec<Origin>, Problem> {
    if list.is_some() && !list.is_array() {
        return Err(Problem::option(name, "a list of origins"));
    }
    let mut origins = Vec::new();
    for text in list.items().map(|entry| entry.text().unwrap_or_default()) {
        match Origin::parse(&text) {
            Ok(origin) => origins.push(origin),
            Err(why) => ignored.push(Problem::new(
                "policy-entry-ignored",
                &format!("{} in {name} approves nothing: {why}.", quote(&describe(&text))),
                &format!("Write each entry of {name} as https://host or https://*.host."),
            )),
        }
    }
    Ok(origins)
}
