//! What is written into a frame. A widget's HTML never enters wasm memory.

use super::Link;
use crate::runtime::policy::vendors::TrustedPage;
use crate::runtime::policy::{Containment, Path};
use crate::runtime::protocol::Json;
use std::cell::OnceCell;

/// `scripts/frame-scripts.mjs` writes it, so that cargo alone builds with the very same guard.
const GUARD: &str = include_str!("guard.min.js");

/// Without it a srcdoc document's base is the host page's URL, query and all.
pub(super) const NEUTRAL_BASE: &str = "<base href=\"about:srcdoc\">";
pub const FILL: &str = "position:fixed;inset:0;width:100%;height:100%;border:0";

/// A widget's HTML, which all its mounts share.
#[derive(Debug, Default)]
pub struct Document {
    pub html: Json,
    halves: OnceCell<[Json; 2]>,
}

impl Document {
    pub fn new(html: Json) -> Self {
        Self { html, halves: OnceCell::new() }
    }

    /// Takes the HTML cut at the start of its head. It is
    /// escaped for the wrapper here, so that each mount only joins the halves.
    pub fn keep_halves(&self, halves: &Json) {
        self.halves.get_or_init(|| [0, 1].map(|half| escape(&halves.at(half))));
    }

    pub fn escaped_halves(&self) -> Option<&[Json; 2]> {
        self.halves.get()
    }
}

/// What the outermost frame loads.
#[derive(Debug)]
pub enum Load {
    Srcdoc(Json),
    Src(String),
    /// Nothing, until [`super::Effect::Wrap`].
    Empty,
}

/// The attributes that contain a widget, for each frame that the host makes itself.
pub fn attributes(Containment { path, grant, .. }: &Containment) -> [(&'static str, String); 3] {
    let (sandbox, referrer) = match path {
        Path::Srcdoc => (grant.sandbox(false), "no-referrer"),
        // The spec's example proxy learns its host from the referrer.
        Path::Sandbox { .. } | Path::Site { .. } => (grant.sandbox(true), "origin"),
        Path::Page(_) => (TrustedPage::SANDBOX.into(), "no-referrer"),
    };
    [("sandbox", sandbox), ("allow", grant.allow()), ("referrerpolicy", referrer.into())]
}

/// Some servers, such as those of map tiles, refuse a request with no `Referer`. A site's name is a
/// hash, and says nothing of the host page. For a srcdoc frame, Firefox and WebKit would name the host page.
fn referrer_policy(path: &Path) -> &'static str {
    if matches!(path, Path::Site { .. }) { "strict-origin" } else { "no-referrer" }
}

impl Link {
    pub fn load(&self) -> Load {
        match &self.containment.path {
            Path::Srcdoc => Load::Srcdoc(self.wrapper()),
            Path::Sandbox { src, .. } => Load::Src(src.clone()),
            Path::Site { .. } => Load::Empty,
            Path::Page(page) => Load::Src(page.src(self.theme)),
        }
    }

    /// What goes first in a widget's head. Only the first `<base>` counts, so a widget that was
    /// granted its own gets none from us.
    pub(super) fn head(&self) -> String {
        let Containment { path, grant, csp } = &*self.containment;
        format!(
            "{}{}<meta name=\"referrer\" content=\"{}\"><meta name=\"color-scheme\" content=\"{}\"><script data-nonce=\"{}\" data-flags=\"{}\">{GUARD}</script>",
            if grant.allowed.base_uri.is_empty() { NEUTRAL_BASE } else { "" },
            policy_element(&csp.inner),
            referrer_policy(path),
            self.theme.name(),
            self.nonce,
            grant.sandbox(false),
        )
    }
}

/// For an attribute in double quotes.
pub(super) fn escape(text: &Json) -> Json {
    text.replace_all("&", "&amp;").replace_all("\"", "&quot;")
}

pub(super) fn policy_element(csp: &str) -> String {
    let csp = escape(&csp.into()).whole_text().unwrap_or_else(|| "default-src 'none'".into());
    format!("<meta http-equiv=\"Content-Security-Policy\" content=\"{csp}\">")
}
