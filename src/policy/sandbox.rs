use super::Origin;
use crate::Problem;
use crate::inner::protocol::Url;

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
            Problem::option("sandboxUrl", "an absolute https: URL (http: on loopback) with no credentials")
        };
        let url = Url::parse(&swap(text, "://*.", LABEL)).filter(|url| url.is_web() && !url.has_credentials);
        let url = url.ok_or_else(wrong)?;
        let pattern = swap(&url.origin, LABEL, "://*.");
        let is_own = |origins: Origin| Origin::parse_any(host_origin).is_ok_and(|host| origins.covers(&host));
        if url.origin == host_origin || Origin::parse_any(&pattern).is_ok_and(is_own) {
            return Err(Problem::new(
                "sandbox-same-origin",
                "sandboxUrl is on the host's own origin, where a widget could reach the host page.",
                "Serve the proxy from another origin, best on another site, and set sandboxUrl to that.",
            ));
        }
        Ok(Self { origins: Origin::parse(&pattern).map_err(|_| wrong())?, href: url.href })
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
