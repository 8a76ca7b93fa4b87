//! The sandbox paths: the widget inside a proxy page on another origin.

use super::markup::policy_element;
use super::{Effect, Heard, Link, Posted, State, Windows};
use crate::Problem;
use crate::runtime::policy::{Containment, Path};
use crate::runtime::protocol::rpc::{Envelope, notification};
use crate::runtime::protocol::{Json, object, shapes};

shapes! {
    struct Ready {
        /// Only our own proxy sets it.
        casement: Json = "casement",
        /// The page is a file, and no server checks the names that it is loaded under.
        is_static: Json = "isStatic",
    }
}

impl Link {
    pub(super) fn hear_proxy(&mut self, posted: &Posted, windows: &Windows) -> Vec<Effect> {
        let Envelope { method, params, .. } = posted.data.shape();
        if method.is("ui/notifications/sandbox-proxy-ready") {
            let has_spoken = std::mem::replace(&mut self.proxy_has_spoken, true);
            let Ready { casement, is_static } = params.shape();
            if has_spoken {
                return self.document_gone(windows);
            }
            // Threat: one mount loads its site again under a wider policy, which only a server can
            // refuse, and another mount on that site scripts it. Cost: a static proxy keeps no storage.
            if is_static.is_some() && matches!(self.containment.path, Path::Site { is_stable: true, .. }) {
                return self.retire(Heard::Fail(static_site()).into());
            }
            [Heard::ProxySpoke.into()].into_iter().chain(self.hand_over(casement.is_some())).collect()
        } else if matches!(self.state, State::BoundToWindow) {
            self.hear_value(posted)
        } else {
            self.hear_shell(&posted.data, windows)
        }
    }

    fn hand_over(&mut self, is_ours: bool) -> Vec<Effect> {
        let Containment { path, grant, csp } = &*self.containment;
        let own_part = match path {
            _ if is_ours => object! {
                "html": &self.document.html,
                "casement": object! { "head": self.head(), "allow": grant.allow(), "theme": self.theme.name() },
            },
            // Threat: a widget on its proxy's origin can act in the proxy's realm, and another proxy
            // may have no policy there. So the widget stays opaque. Cost: it has no storage.
            Path::Site { src, origin, .. } => {
                let path = Path::Sandbox { src: src.clone(), origin: origin.clone() };
                let opaque = Box::new(Containment { path, grant: grant.clone(), csp: csp.clone() });
                self.state = State::Retired;
                return vec![Heard::Diagnostic(foreign_site()).into(), Effect::Restart(Some(opaque))];
            }
            // Another proxy may set no policy at all, so the document carries its own.
            _ => {
                self.state = State::BoundToWindow;
                let html = &self.document.html;
                let start = format!("<!doctype html>{}", policy_element(&csp.inner));
                let after_bom = html.slice(html.slice(0, 1).is("\u{feff}").into(), html.length());
                object! { "html": Json::concat(&[&start.into(), &after_bom]) }
            }
        };
        let params = own_part.merged(&object! {
            "sandbox": grant.sandbox(matches!(path, Path::Site { .. })),
            "csp": grant.proxy_domains(),
            "permissions": grant.permissions(),
        });
        let message = notification("ui/notifications/sandbox-resource-ready", params);
        path.origin().map(|origin| Effect::Post { message, origin: origin.into() }).into_iter().collect()
    }
}

/// Threat: a widget that shares its proxy's origin can navigate the proxy, which only the proxy's
/// parent can forbid. So the proxy gets a parent whose `frame-src` names that one site. Cost: a
/// third frame.
pub(super) fn wrap(src: &str, origin: &str) -> Effect {
    Effect::Wrap { policy: format!("frame-src {origin}"), src: src.into() }
}

pub fn silent() -> Problem {
    Problem::new(
        "sandbox-silent",
        "No proxy answered at sandboxUrl.",
        "Check that the network is up, that the proxy is running there, and that its --host-origin lists this page's origin.",
    )
}

pub(super) fn refused() -> Problem {
    Problem::new(
        "sandbox-refused",
        "The proxy does not serve this host origin, or its name is not the hash that it should be.",
        "Give the proxy this page's origin with --host-origin, and check sandboxUrl.",
    )
}

fn static_site() -> Problem {
    Problem::new(
        "sandbox-static",
        "The proxy at sandboxUrl is a static file, under which a widget that keeps its site could escape its CSP.",
        "Serve the proxy with casement sandbox or sandboxHandler. Or leave out stableSalt, or a generated widget's id.",
    )
}

fn foreign_site() -> Problem {
    Problem::new(
        "sandbox-foreign",
        "The proxy at sandboxUrl is not Casement's, so the widget gets no origin and no storage of its own.",
        "Serve the wildcard with casement sandbox if widgets need storage or devices.",
    )
}
