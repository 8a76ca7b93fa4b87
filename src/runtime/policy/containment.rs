//! How one widget is held: where its document loads, and under which policy.

use super::vendors::TrustedPage;
use super::{Csp, Grant};
use crate::runtime::protocol::{Json, object};

#[derive(Clone, Debug, Default)]
pub enum Path {
    #[default]
    Srcdoc,
    /// Through a proxy that all widgets share. The widget's origin is opaque.
    Sandbox {
        src: String,
        origin: String,
    },
    /// Through a proxy on an origin that is this widget's alone.
    Site {
        src: String,
        origin: String,
        /// `stableSalt` names it, so other mounts of the widget share it.
        is_stable: bool,
    },
    Page(TrustedPage),
}

impl Path {
    /// As `widget.path` gives it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Srcdoc => "srcdoc",
            Self::Sandbox { .. } | Self::Site { .. } => "sandbox",
            Self::Page(_) => "page",
        }
    }

    /// The origin of the proxy or the page.
    pub fn origin(&self) -> Option<&str> {
        match self {
            Self::Srcdoc => None,
            Self::Sandbox { origin, .. } | Self::Site { origin, .. } => Some(origin),
            Self::Page(page) => Some(&page.origin),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Containment {
    pub path: Path,
    pub grant: Grant,
    pub csp: Csp,
}

impl Containment {
    /// A page sets its own.
    pub fn csp_in_force(&self) -> Option<&String> {
        (!matches!(self.path, Path::Page(_))).then_some(&self.csp.inner)
    }

    /// The `sandbox` capability.
    pub fn capability(&self) -> Json {
        object! { "permissions": self.grant.permissions(), "csp": self.csp_in_force().map(|_| self.grant.domains()) }
    }
}
