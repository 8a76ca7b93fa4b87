//! A widget's resource: which content item is the widget, and what it declares.

use super::{Policy, Requested};
use crate::problem::quote;
use crate::protocol::DisplayMode;
use crate::{Json, Problem};

pub fn is_ui_uri(uri: &str) -> bool {
    uri.len() > 5 && uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("ui://"))
}

/// The MCP Apps metadata of a tool or resource, wherever a server or a gateway keeps it.
pub fn ui_meta(item: &Json) -> Json {
    let stored = || item.get("extensionMetadata").or(item.get("extension_metadata"));
    Some(item.get("_meta").get("ui"))
        .filter(Json::is_some)
        .unwrap_or_else(|| stored().get("io.modelcontextprotocol/ui"))
}

fn is_app_mime_type(mime_type: &str) -> bool {
    let mut parts = mime_type.split(';');
    let is = |text: &str, word: &str| text.trim_ascii().trim_matches('"').eq_ignore_ascii_case(word);
    parts.next().is_some_and(|essence| is(essence, "text/html"))
        && parts
            .filter_map(|part| part.split_once('='))
            .any(|(name, value)| is(name, "profile") && is(value, "mcp-app"))
}

/// The widget's item in a `resources/read` result: the one for `uri`, else the first that is an app.
pub fn pick_content(result: &Json, uri: &str) -> Result<Json, Problem> {
    let mime_type = |item: &Json| item.get("mimeType").text().unwrap_or_default();
    let contents = result.get("contents");
    let apps = || contents.items().filter(|item| is_app_mime_type(&mime_type(item)));
    let item = apps().find(|item| item.get("uri").text().as_deref() == Some(uri)).or_else(|| apps().next());
    let fault = match (item, contents.items().next()) {
        (Some(item), _) if item.get("text").is_string() || item.get("blob").is_string() => return Ok(item),
        (Some(_), _) => "neither text nor blob".into(),
        (None, Some(first)) => format!("the MIME type {}", quote(&mime_type(&first))),
        (None, None) => "no contents".into(),
    };
    Err(Problem::new(
        "resource-invalid",
        &format!("The resource {} has {fault}.", quote(uri)),
        "The server must return HTML in text or blob, typed text/html;profile=mcp-app.",
    ))
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub requested: Requested,
    pub prefers_border: bool,
    pub modes: Option<Vec<DisplayMode>>,
    pub preferred_mode: Option<DisplayMode>,
    declares_csp_and_sandbox: bool,
}

impl Resource {
    pub fn read(ui: &Json) -> Self {
        Self {
            requested: Requested::read(ui),
            prefers_border: ui.get("prefersBorder").or(ui.get("prefers_border")).is_true(),
            modes: DisplayMode::read_list(&ui.get("availableDisplayModes")),
            preferred_mode: DisplayMode::read(&ui.get("preferredDisplayMode")),
            declares_csp_and_sandbox: ui.get("csp").is_object()
                && !ui.get("csp").entries().is_empty()
                && ui.get("sandbox").items().next().is_some(),
        }
    }

    pub fn check(&self, policy: &Policy) -> Result<(), Problem> {
        if policy.contextforge && !self.declares_csp_and_sandbox {
            return Err(Problem::new(
                "resource-invalid",
                "The resource does not declare both csp and sandbox, which ContextForge requires.",
                "Give the resource's _meta.ui a non-empty csp object and a non-empty sandbox list.",
            ));
        }
        Ok(())
    }
}
