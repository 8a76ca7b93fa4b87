//! The `policy` option.

use super::vendors::{Conventions, PageParams};
use super::{Approval, Feature, Origin, csp, describe};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Callback, Handle, Options, Url};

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
    pub needs_approval: Option<Callback>,
    pub conventions: Conventions,
    pub page_origins: Vec<Origin>,
    pub page_params: PageParams,
    pub reserved_host_names: Vec<String>,
    /// Entries that were left out, and why.
    pub ignored: Vec<Problem>,
}

impl Policy {
    /// A wrong type or an unknown key is an error. A malformed origin only approves nothing.
    pub fn read(value: &Handle) -> Result<Self, Problem> {
        let options = Options::new(value, "policy.");
        let policy = Self::of(&options);
        options.finish().map(|()| policy)
    }

    pub(crate) fn of(options: &Options) -> Self {
        let mut ignored = Vec::new();
        let mut origins = |name| read_origins(options, name, &mut ignored);
        let csp: Option<String> = options.get("csp");
        if csp.as_deref().is_some_and(|whole| !csp::is_one_policy(whole)) {
            options.refuse("csp", "one CSP, in ASCII");
        }
        Self {
            approved: Approval {
                connect: origins("connect"),
                media: origins("media"),
                script: origins("script"),
                frame: origins("frame"),
                base_uri: origins("baseUri"),
                permissions: options.get("permissions").unwrap_or_default(),
                sandbox: options.get("sandbox").unwrap_or_default(),
                features: Vec::new(),
            },
            features: options.get("features").unwrap_or_default(),
            no_data_images: options.is_off("dataImages"),
            unlisted_tools: options.is_on("unlistedTools"),
            prompts: options.is_on("prompts"),
            csp,
            allow_read: options.callback("allowRead"),
            allow_call: options.callback("allowCall"),
            needs_approval: options.callback("needsApproval"),
            conventions: options.get("conventions").unwrap_or_default(),
            page_origins: origins("pageOrigins"),
            page_params: options.check(PageParams::read(&options.json("pageParams"))).unwrap_or_default(),
            reserved_host_names: options.get("reservedHostNames").unwrap_or_default(),
            ignored,
        }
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

fn read_origins(options: &Options, name: &'static str, ignored: &mut Vec<Problem>) -> Vec<Origin> {
    let list = options.json(name);
    if list.is_some() && !list.is_array() {
        options.refuse(name, "a list of origins");
    }
    let name = options.full_name(name);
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
    origins
}
