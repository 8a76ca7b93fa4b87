//! The documents of the srcdoc and sandbox paths. A widget's HTML never enters wasm memory.

use super::mount::Plan;
use super::{dom, js};
use crate::{Json, Problem};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/document.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = splitDocument)]
    fn split_document(html: &JsValue) -> Result<JsValue, JsValue>;
}

const GUARD: &str = include_str!(concat!(env!("CASEMENT_FRAME_SCRIPTS"), "/guard.js"));
const SHELL: &str = include_str!(concat!(env!("CASEMENT_FRAME_SCRIPTS"), "/shell.js"));

/// Without it a srcdoc document's base is the host page's URL, query and all.
const NEUTRAL_BASE: &str = "<base href=\"about:srcdoc\">";

pub(super) fn host_csp_blocks_srcdoc() -> Problem {
    Problem::new(
        "host-csp",
        "The host page's CSP blocks inline scripts or requires Trusted Types, and a srcdoc widget inherits it.",
        "Set sandboxUrl, so that widgets load from another origin. docs/deploy.md has the steps.",
    )
}

/// Checks that a srcdoc widget can run on this page, and parses it if that is not yet done.
pub(super) fn prepare_srcdoc(source: &Json) -> Result<(), Problem> {
    if dom::runs_inline_scripts() != Ok(true) {
        return Err(host_csp_blocks_srcdoc());
    }
    if source.get("parts").is_absent() {
        let parts = split_document(source.get("html").js()).map_err(|_| host_csp_blocks_srcdoc())?;
        // Escaped for the wrapper's `srcdoc` here, so that each later mount only joins them.
        source.clone().set("parts", Json::list(Json::from(parts).items().map(|part| escape(&part))));
    }
    Ok(())
}

fn escape(text: &Json) -> Json {
    let replace =
        |text: &Json, from: &str, to: &str| js::call_method(text, "replaceAll", &[&from.into(), &to.into()]);
    replace(text, "&", "&amp;").and_then(|text| replace(&text, "\"", "&quot;")).unwrap_or_default()
}

fn policy_element(csp: &str) -> String {
    let csp = escape(&csp.into()).js().as_string().unwrap_or_else(|| "default-src 'none'".into());
    format!("<meta http-equiv=\"Content-Security-Policy\" content=\"{csp}\">")
}

fn join(parts: [Json; 3]) -> Json {
    js::call_method(&Json::list(parts), "join", &[&"".into()]).unwrap_or_default()
}

/// What goes first in a widget's head. Only the first `<base>` counts, so a widget that was
/// granted its own gets none from us.
pub(super) fn head(plan: &Plan, theme: &str, nonce: &str) -> String {
    format!(
        "{}{}<meta name=\"color-scheme\" content=\"{theme}\"><script data-nonce=\"{nonce}\" data-flags=\"{}\">{GUARD}</script>",
        if plan.grant.base_uri.is_empty() { NEUTRAL_BASE } else { "" },
        policy_element(&plan.csp.inner),
        plan.grant.sandbox(false),
    )
}

/// The frame around a srcdoc widget.
///
/// Threat: no CSP of its own stops a document from navigating, with data in the URL. Its parent's
/// `frame-src` does. So the widget gets a parent that is ours. Cost: a second frame.
pub(super) fn wrapper(plan: &Plan, theme: &str, nonce: &str) -> Json {
    let mut parts = plan.source.get("parts").items();
    let inner = join([parts.next().into(), escape(&head(plan, theme, nonce).into()), parts.next().into()]);
    let start = format!(
        "<!doctype html><html data-casement style=\"color-scheme:{theme}\">{NEUTRAL_BASE}{}<script>{SHELL}</script>\
         <iframe style=\"{FILL}\" title=\"Widget\" referrerpolicy=\"no-referrer\" sandbox=\"{}\" allow=\"{}\" srcdoc=\"",
        policy_element(&plan.csp.outer),
        plan.grant.sandbox(false),
        plan.grant.allow(),
    );
    join([start.into(), inner, "\"></iframe>".into()])
}

pub(super) const FILL: &str = "position:fixed;inset:0;width:100%;height:100%;border:0";
