//! Origins as a resource requests them and a policy approves them.

use crate::runtime::protocol::split_scheme;
use serde::{Serialize, Serializer};
use std::fmt;

/// An origin that is safe to write into a CSP.
///
/// Threat: a declared domain that carries `;`, a quote or a space adds to the policy. So this is
/// a closed grammar, narrower than a URL's, and what is written out is rebuilt from its parts.
/// Cost: international names must be given as punycode, and CSP has no way to name an IPv6 address.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    scheme: String,
    wildcard: bool,
    host: String,
    /// `None` for the scheme's default.
    port: Option<u16>,
}

impl Origin {
    /// Accepts `https:` and `wss:`, and `http:` and `ws:` on loopback.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let origin = Self::parse_any(text)?;
        if !origin.is_secure() && !origin.is_loopback() {
            return Err("only https: and wss: are allowed off loopback");
        }
        if origin.wildcard && !origin.host.contains('.') && !origin.is_loopback() {
            return Err("a wildcard cannot span a top-level domain");
        }
        Ok(origin)
    }

    /// Like [`Origin::parse`], for origins that are kept from widgets rather than granted to them.
    pub fn parse_any(text: &str) -> Result<Self, &'static str> {
        Self::parse_with(text, |scheme| matches!(scheme, "https" | "wss" | "http" | "ws"))
    }

    /// For the page and the proxy, which in a desktop shell are on schemes of its own. Nothing that
    /// a widget is granted is read in this way.
    pub(crate) fn parse_own(text: &str) -> Option<Self> {
        Self::parse_with(text, |_| true).ok()
    }

    fn parse_with(text: &str, takes_scheme: fn(&str) -> bool) -> Result<Self, &'static str> {
        let text = text.trim_ascii().to_ascii_lowercase();
        let parts = split_scheme(&text).filter(|(scheme, _)| takes_scheme(scheme));
        let (scheme, rest) = parts.ok_or("an origin starts with https:// or wss://")?;
        let rest = rest.strip_suffix('/').unwrap_or(rest);
        if rest.bytes().any(|byte| matches!(byte, b'/' | b'?' | b'#' | b'@')) {
            return Err("an origin has no path, query or user name");
        }
        let (wildcard, rest) = rest.strip_prefix("*.").map_or((false, rest), |rest| (true, rest));
        let (host, port) = rest.split_once(':').map_or((rest, None), |(host, port)| (host, Some(port)));
        let is_label = |label: &str| {
            (1..64).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        if host.len() > 253 || !host.split('.').all(is_label) {
            return Err("a host name holds only ASCII letters, digits, hyphens and dots");
        }
        let mut origin = Self { scheme: scheme.into(), wildcard, host: host.into(), port: None };
        if let Some(port) = port {
            let number = port.parse::<u16>().ok().filter(|number| *number > 0 && !port.starts_with('+'));
            let number = number.ok_or("a port is a number from 1 to 65535")?;
            origin.port = Some(number).filter(|number| *number != if origin.is_secure() { 443 } else { 80 });
        }
        Ok(origin)
    }

    fn is_secure(&self) -> bool {
        matches!(self.scheme.as_str(), "https" | "wss")
    }

    fn is_loopback(&self) -> bool {
        let is_address =
            self.host.split('.').filter(|part| part.parse::<u16>().is_ok_and(|n| n < 256)).count() == 4
                && self.host.split('.').count() == 4;
        self.host == "localhost"
            || self.host.ends_with(".localhost")
            || (is_address && self.host.starts_with("127."))
    }

    pub fn is_wildcard(&self) -> bool {
        self.wildcard
    }

    fn covers_host(&self, other: &Self) -> bool {
        let is_below = other.host.strip_suffix(self.host.as_str()).is_some_and(|rest| rest.ends_with('.'));
        (self.wildcard && is_below) || (self.wildcard == other.wildcard && self.host == other.host)
    }

    /// Whether everything that `other` names is named by this origin too.
    pub fn covers(&self, other: &Self) -> bool {
        self.scheme == other.scheme && self.port == other.port && self.covers_host(other)
    }

    /// Whether a CSP source for one could reach the other. Schemes are left out, since CSP lets
    /// `http:` match `https:` and `wss:` match `https:`.
    pub fn overlaps(&self, other: &Self) -> bool {
        let port = |origin: &Self| origin.port.filter(|port| !matches!(port, 80 | 443));
        port(self) == port(other) && (self.covers_host(other) || other.covers_host(self))
    }

    /// Whether a CSP source names this origin's host. Such a source may leave out its scheme, and
    /// may have a path or `*` for its port. A desktop shell's scheme is its own, whatever the host.
    pub(crate) fn is_named_by(&self, source: &str) -> bool {
        let mut parts = source.split('/');
        let first = parts.next().unwrap_or_default();
        let is_web = matches!(self.scheme.as_str(), "https" | "http");
        if !is_web && first.strip_suffix(':').is_some_and(|scheme| scheme.eq_ignore_ascii_case(&self.scheme))
        {
            return true;
        }
        let address = if first.ends_with(':') { parts.nth(1).unwrap_or_default() } else { first };
        let host = address.strip_suffix(":*");
        Self::parse_any(&format!("https://{}", host.unwrap_or(address))).is_ok_and(|named| {
            self.overlaps(&Self { port: if host.is_some() { self.port } else { named.port }, ..named })
        })
    }
}

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}{}", self.scheme, if self.wildcard { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(out, ":{port}"))
    }
}

/// A URL or a rejected entry for a diagnostic, with "…" for the parts that may be secret.
pub fn describe(text: &str) -> String {
    let (mut slashes, mut start, mut rest) = (0, String::new(), text.chars());
    for c in rest.by_ref() {
        slashes += u32::from(c == '/');
        start.push(c);
        if c == '@' {
            start.clear();
        } else if slashes == 3 || matches!(c, '?' | '#') {
            break;
        }
    }
    start.extend(rest.next().map(|_| '…'));
    start
}
