use super::Origin;
use crate::Problem;
use crate::runtime::protocol::Url;

/// Stands in for `*` while the URL is parsed, since engines differ on `*` in a host name.
const LABEL: &str = "://casement-site.";

/// The `sandboxUrl` option: one shared origin, or a wildcard that gives each widget a site.
#[derive(Clone, Debug)]
pub struct SandboxUrl {
    href: String,
    /// Every origin that a proxy may be on.
    pub origins: Origin,
}

impl SandboxUrl {
    pub fn read(text: &str, host_origin: &str) -> Result<Self, Problem> {
        let wrong = || {
            Problem::option(
                "sandboxUrl",
                "an absolute https: URL (http: on loopback, or a desktop shell's own scheme) with no credentials",
            )
        };
        let url = Url::parse(&swap(text, "://*.", LABEL)).ok_or_else(wrong)?;
        let pattern = swap(&url.page_origin().ok_or_else(wrong)?, LABEL, "://*.");
        let is_own =
            |origins: Origin| Origin::parse_own(host_origin).is_some_and(|host| origins.covers(&host));
        if url.origin == host_origin && url.is_web() || Origin::parse_own(&pattern).is_some_and(is_own) {
            return Err(Problem::new(
                "sandbox-same-origin",
                "sandboxUrl is on the host's own origin, where a widget could reach the host page.",
                "Serve the proxy from another origin, best on another site, and set sandboxUrl to that.",
            ));
        }
        let origins = if url.is_web() { Origin::parse(&pattern).ok() } else { Origin::parse_own(&pattern) };
        Ok(Self { origins: origins.ok_or_else(wrong)?, href: url.href })
    }

    pub fn gives_sites(&self) -> bool {
        self.origins.is_wildcard()
    }

    /// The proxy's URL, with `label` in place of a wildcard.
    pub fn href(&self, label: &str) -> String {
        swap(&self.href, LABEL, &format!("://{label}."))
    }
}

/// Replaces `from` where it directly follows the scheme.
fn swap(url: &str, from: &str, to: &str) -> String {
    let parts = url.find(':').and_then(|colon| url.split_at_checked(colon));
    match parts.and_then(|(scheme, rest)| Some((scheme, rest.strip_prefix(from)?))) {
        Some((scheme, rest)) => format!("{scheme}{to}{rest}"),
        None => url.into(),
    }
}
