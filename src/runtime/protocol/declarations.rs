//! What a server says about its tools and resources, in each spelling that servers use.

use super::{DisplayMode, Field, Json};
use serde::Deserialize;

/// Anything that can carry MCP Apps metadata: a tool, a resource, a result.
#[derive(Default, Deserialize)]
struct Carrier {
    _meta: Json,
    /// Where a gateway keeps it.
    #[serde(rename = "extensionMetadata")]
    stored: Json,
    #[serde(rename = "extension_metadata")]
    stored_snake_case: Json,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/ui")]
    ui: Json,
}

#[derive(Default, Deserialize)]
pub struct Meta {
    pub ui: Json,
    #[serde(rename = "ui/resourceUri")]
    pub flat_resource_uri: Json,
    /// The whole of `_meta`, for a vendor's own keys.
    #[serde(skip)]
    pub whole: Json,
}

impl Meta {
    pub fn of(item: &Json) -> Self {
        let Carrier { _meta: whole, stored, stored_snake_case } = item.shape();
        let Self { ui, flat_resource_uri, .. } = whole.shape();
        let ui = if ui.is_some() { ui } else { stored.or(stored_snake_case).shape::<Extensions>().ui };
        Self { ui, flat_resource_uri, whole }
    }

    /// `item` with its MCP Apps metadata in `_meta.ui`, wherever its server put it.
    pub fn gathered(item: Json) -> Json {
        let Self { ui, whole, .. } = Self::of(&item);
        if ui.is_some() { item.with("_meta", whole.with("ui", ui)) } else { item }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolDefinition {
    pub name: Json,
    pub title: Json,
    pub description: Json,
    pub input_schema: Json,
    pub output_schema: Json,
    pub annotations: Json,
    pub execution: Json,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    pub title: Json,
    pub read_only_hint: Field<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub task_support: Json,
}

/// A schema or an entrypoint.
#[derive(Default, Deserialize)]
pub struct Typed {
    #[serde(rename = "type")]
    pub kind: Json,
}

/// A tool's `_meta.ui`.
#[derive(Default, Deserialize)]
pub struct ToolUi {
    #[serde(rename = "resourceUri")]
    pub resource_uri: Json,
    #[serde(rename = "resource_uri")]
    pub resource_uri_snake_case: Json,
    pub visibility: Json,
    pub audience: Json,
    pub entrypoints: Json,
    /// These two belong on the resource.
    pub csp: Json,
    pub permissions: Json,
}

/// A resource's `_meta.ui`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceUi {
    pub csp: Json,
    pub permissions: Json,
    pub sandbox: Json,
    pub prefers_border: Field<bool>,
    #[serde(rename = "prefers_border")]
    pub prefers_border_snake_case: Field<bool>,
    pub available_display_modes: Json,
    pub preferred_display_mode: Field<DisplayMode>,
    /// Set by a dialect whose widgets read their result as they start.
    #[serde(rename = "casement/awaitsResult")]
    pub awaits_result: Field<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Domains {
    pub connect_domains: Json,
    pub resource_domains: Json,
    pub frame_domains: Json,
    pub base_uri_domains: Json,
    #[serde(rename = "connect_domains")]
    pub connect_snake_case: Json,
    #[serde(rename = "resource_domains")]
    pub resource_snake_case: Json,
    #[serde(rename = "frame_domains")]
    pub frame_snake_case: Json,
    #[serde(rename = "base_uri_domains")]
    pub base_uri_snake_case: Json,
}

/// An item of a `resources/read` result, or an entry in a list of resources or templates.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceItem {
    pub uri: Field<String>,
    pub uri_template: Field<String>,
    pub mime_type: Field<String>,
    pub text: Json,
    pub blob: Json,
}

/// The result of a read, or one page of a list.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub contents: Json,
    pub tools: Json,
    pub resources: Json,
    pub resource_templates: Json,
    pub next_cursor: Field<String>,
    /// How long it may be kept, from protocol 2026-07-28 on.
    pub ttl_ms: Field<f64>,
}
