//! Widgets that are framed as a page on their own origin.

use super::{Origin, Policy};
use crate::protocol::Url;
use crate::{Json, Problem};

/// Each appearance parameter, and the values that a page accepts for it.
const APPEARANCE: [(&str, [&str; 2]); 3] = [
    ("color-scheme", ["light", "dark"]),
    ("product-brand", ["new", "legacy"]),
    ("host-corner", ["reserved", "released"]),
];

#[derive(Clone, Debug)]
pub struct Page {
    pub origin: String,
    url: String,
    listed: Json,
    values: Json,
}

impl Page {
    pub const SANDBOX: &str = "allow-scripts allow-same-origin allow-forms";

    /// The page to frame, if there is one. A host that expects pages is told when there is none.
    pub fn choose(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Option<Self>, Problem> {
        match (declared.is_some(), policy.page_origins.is_empty()) {
            (true, _) => Self::trust(declared, policy, host_origin).map(Some),
            (false, true) => Ok(None),
            (false, false) => Err(Problem::new(
                "page-absent",
                "The resource names no page, so its HTML is shown. It cannot upload from there.",
                "The server must set scope3/widget-page, on one of policy.pageOrigins.",
            )),
        }
    }

    /// Judges a resource's `scope3/widget-page`.
    ///
    /// Threat: this frame has `allow-same-origin`, so a page on the host's origin would own the
    /// host. So the origin must be listed exactly, and no wildcard counts. Cost: the page sets its
    /// own CSP, and the policy's grants do not bind it.
    pub fn trust(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Self, Problem> {
        let refuse = |why: &str, hint: &str| {
            Problem::new(
                "page-refused",
                &format!("The widget's page is not framed: {why}. Its HTML is shown."),
                hint,
            )
        };
        let url = declared.get("url").text().and_then(|text| Url::parse(&text));
        let Some(url) =
            url.filter(|url| url.scheme == "https" && !url.has_credentials && !url.has_query_or_fragment())
        else {
            return Err(refuse(
                "its URL must be https, with no user name, password, query or fragment",
                "The server must correct scope3/widget-page.url; policy.pageOrigins cannot allow it.",
            ));
        };
        if url.origin == host_origin {
            return Err(refuse(
                "it is on the host's own origin",
                "List another origin in policy.pageOrigins.",
            ));
        }
        if !Origin::parse(&url.origin)
            .is_ok_and(|origin| !origin.is_wildcard() && policy.page_origins.contains(&origin))
        {
            let why = format!("{} is not trusted", crate::problem::quote(&url.origin));
            return Err(refuse(&why, "Add that exact origin to policy.pageOrigins if you trust it."));
        }
        let (listed, values) = (declared.get("appearanceParams"), policy.page_params.clone());
        Ok(Self { origin: url.origin, url: url.href, listed, values })
    }

    /// The frame's `src`. A page answers 404 to an unknown, repeated or misspelt parameter.
    pub fn src(&self, theme: &str) -> String {
        let values = self.values.with("color-scheme", theme.into());
        let mut src = self.url.clone();
        for (name, accepted) in APPEARANCE.into_iter().filter(|(name, _)| self.listed.includes(name)) {
            let default = (name == "product-brand").then_some("new");
            if let Some(value) = accepted.into_iter().find(|value| values.get(name).is(value)).or(default) {
                src = format!("{src}{}{name}={value}", if src == self.url { "?" } else { "&" });
            }
        }
        src
    }
}
