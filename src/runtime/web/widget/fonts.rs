//! The host's own fonts. The page fetches them and hands widgets the bytes, so that no widget's CSP
//! grows and no site's name changes.

use super::Widget;
use crate::runtime::protocol::Json;
use crate::runtime::protocol::context::HostContext;
use crate::runtime::web::dom;
use crate::runtime::web::js::{self, JsClosure};
use std::cell::RefCell;

/// The CSS as the host gave it, and with its fonts inside it once they have come.
#[derive(Default)]
pub(super) struct Fonts(RefCell<(Json, Json)>);

impl Widget {
    /// Fonts that are still on their way are left out, since the SDK applies only the first it gets.
    pub(super) fn with_shared_fonts(&self, context: HostContext) -> HostContext {
        let css = context.fonts();
        if !css.is_string() || self.0.containment.borrow().csp_in_force().is_none() {
            return context;
        }
        if self.0.fonts.0.borrow().0 != css {
            self.0.fonts.0.replace((css.clone(), Json::absent()));
            js::spawn(Box::pin(self.clone().fetch_fonts(css)));
        }
        context.with_fonts(self.0.fonts.0.borrow().1.clone())
    }

    async fn fetch_fonts(self, css: Json) {
        let (policy, origin) =
            (self.0.profile.policy.clone(), self.0.parent.connection.settings().origin.clone());
        let may_fetch = JsClosure::answering(Box::new(move |url| {
            Json::from(policy.shares_font(&url.json().text().unwrap_or_default(), &origin)).into()
        }));
        let inlined = js::settled(dom::inline_fonts(css.js(), may_fetch.function.js()).into()).await;
        if self.0.fonts.0.borrow().0 == css {
            self.0.fonts.0.replace((css.clone(), inlined.map_or(css, |inlined| inlined.json())));
            let latest = self.0.context.borrow().clone();
            self.set_context(latest);
        }
    }
}
