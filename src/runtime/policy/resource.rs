//! A widget's resource: which content item is the widget, and what it declares.

use super::Requested;
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::{ResourceItem, ResourceUi};
use crate::runtime::protocol::{DisplayMode, Json};

pub fn is_ui_uri(uri: &str) -> bool {
    uri.len() > 5 && uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("ui://"))
}

fn is_app_mime_type(mime_type: &str) -> bool {
    let mut parts = mime_type.split(';');
    let is = |text: &str, word: &str| text.trim_ascii().trim_matches('"').eq_ignore_ascii_case(word);
    parts.next().is_some_and(|essence| is(essence, "text/html"))
        && parts
            .filter_map(|part| part.split_once('='))
            .any(|(name, value)| is(name, "profile") && is(value, "mcp-app"))
}

/// The widget among the `contents` of a read: the one for `uri`, else the first that is an app.
pub fn pick_content(contents: &Json, uri: &str) -> Result<Json, Problem> {
    let read = Json::shape::<ResourceItem>;
    let mime_type = |item: &Json| read(item).mime_type.given().unwrap_or_default();
    let apps = || contents.items().filter(|item| is_app_mime_type(&mime_type(item)));
    let item = apps().find(|item| read(item).uri.given().as_deref() == Some(uri)).or_else(|| apps().next());
    let fault = match (item, contents.items().next()) {
        (Some(item), _) if read(&item).text.is_string() || read(&item).blob.is_string() => return Ok(item),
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

#[derive(Clone, Debug, Default)]
pub struct Resource {
    pub requested: Requested,
    pub prefers_border: bool,
    /// It reads its result as it starts, so a call should show it only once that is there.
    pub awaits_result: bool,
    pub modes: Option<Vec<DisplayMode>>,
    pub preferred_mode: Option<DisplayMode>,
    pub declares_csp_and_sandbox: bool,
}

impl Resource {
    pub fn read(ui: &Json) -> Self {
        let ui: ResourceUi = ui.shape();
        Self {
            requested: Requested::read(&ui),
            prefers_border: ui.prefers_border.given().or(ui.prefers_border_snake_case.given()) == Some(true),
            awaits_result: ui.awaits_result.given() == Some(true),
            modes: DisplayMode::declared(&ui.available_display_modes),
            preferred_mode: ui.preferred_display_mode.given(),
            declares_csp_and_sandbox: !ui.csp.entries().is_empty() && ui.sandbox.items().next().is_some(),
        }
    }
}
