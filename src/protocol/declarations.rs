//! What a server says about its tools and resources, in each spelling that servers use.

use super::{DisplayMode, Field, Payload};
use serde::Deserialize;

/// Anything that can carry MCP Apps metadata: a tool, a resource, a result.
#[derive(Default, Deserialize)]
struct Carrier {
    _meta: Payload,
    /// Where a gateway keeps it.
    #[serde(rename = "extensionMetadata")]
    stored: Payload,
    #[serde(rename = "extension_metadata")]
    stored_snake_case: Payload,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/ui")]
    ui: Payload,
}

#[derive(Default, Deserialize)]
pub struct Meta {
    pub ui: Payload,
    #[serde(rename = "ui/resourceUri")]
    pub flat_resource_uri: Payload,
    /// The whole of `_meta`, for a vendor's own keys.
    #[serde(skip)]
    pub whole: Payload,
}

impl Meta {
    pub fn of(item: &Payload) -> Self {
        let Carrier { _meta: whole, stored, stored_snake_case } = item.shape();
        let Self { ui, flat_resource_uri, .. } = whole.shape();
        let ui = if ui.is_some() { ui } else { stored.or(stored_snake_case).shape::<Extensions>().ui };
        Self { ui, flat_resource_uri, whole }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolDefinition {
    pub name: Field<String>,
    pub title: Payload,
    pub description: Payload,
    pub input_schema: Payload,
    pub output_schema: Payload,
    pub annotations: Payload,
    pub execution: Payload,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    pub read_only_hint: Field<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub task_support: Payload,
}

/// A schema or an entrypoint.
#[derive(Default, Deserialize)]
pub struct Typed {
    #[serde(rename = "type")]
    pub kind: Payload,
}

/// A tool's `_meta.ui`.
#[derive(Default, Deserialize)]
pub struct ToolUi {
    #[serde(rename = "resourceUri")]
    pub resource_uri: Payload,
    #[serde(rename = "resource_uri")]
    pub resource_uri_snake_case: Payload,
    pub visibility: Payload,
    pub audience: Payload,
    pub entrypoints: Payload,
    /// These two belong on the resource.
    pub csp: Payload,
    pub permissions: Payload,
}

/// A resource's `_meta.ui`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceUi {
    pub csp: Payload,
    pub permissions: Payload,
    pub sandbox: Payload,
    pub prefers_border: Field<bool>,
    #[serde(rename = "prefers_border")]
    pub prefers_border_snake_case: Field<bool>,
    pub available_display_modes: Payload,
    pub preferred_display_mode: Field<DisplayMode>,
    /// Set by a dialect whose widgets read their result as they start.
    #[serde(rename = "casement/awaitsResult")]
    pub awaits_result: Field<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Domains {
    pub connect_domains: Payload,
    pub resource_domains: Payload,
    pub frame_domains: Payload,
    pub base_uri_domains: Payload,
    #[serde(rename = "connect_domains")]
    pub connect_snake_case: Payload,
    #[serde(rename = "resource_domains")]
    pub resource_snake_case: Payload,
    #[serde(rename = "frame_domains")]
    pub frame_snake_case: Payload,
    #[serde(rename = "base_uri_domains")]
    pub base_uri_snake_case: Payload,
}

/// An item of a `resources/read` result, or an entry in a list of resources or templates.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceItem {
    pub uri: Field<String>,
    pub uri_template: Field<String>,
    pub mime_type: Field<String>,
    pub text: Payload,
    pub blob: Payload,
}

/// The result of a read, or one page of a list.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub contents: Payload,
    pub tools: Payload,
    pub resources: Payload,
    pub resource_templates: Payload,
    pub next_cursor: Field<String>,
    /// How long it may be kept, from protocol 2026-07-28 on.
    pub ttl_ms: Field<f64>,
}
