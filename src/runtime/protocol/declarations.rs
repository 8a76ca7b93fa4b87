//! What a server says about its tools and resources, in each spelling that servers use.

use super::{DisplayMode, Field, Json, shapes};

shapes! {
    /// Anything that can carry MCP Apps metadata: a tool, a resource, a result.
    struct Carrier {
        _meta: Json = "_meta",
        /// Where a gateway keeps it.
        stored: Json = "extensionMetadata",
        stored_snake_case: Json = "extension_metadata",
    }


    pub struct AppsSdkMeta {
        pub visibility: Json = "openai/visibility",
    }
}

pub struct Meta {
    pub ui: Json,
    flat_resource_uri: Json,
    /// The whole of `_meta`, for a vendor's own keys.
    pub whole: Json,
}

impl Meta {
    pub fn of(item: &Json) -> Self {
        let Carrier { _meta: whole, stored, stored_snake_case } = item.shape();
        let (ui, flat_resource_uri) = (whole.member("ui"), whole.member("ui/resourceUri"));
        let ui =
            if ui.is_some() { ui } else { stored.or(stored_snake_case).member("io.modelcontextprotocol/ui") };
        Self { ui, flat_resource_uri, whole }
    }

    /// The address of a widget, as it is written. A nested key wins by being there, even if it is unusable.
    pub fn resource_uri(&self) -> Json {
        let ToolUi { resource_uri, resource_uri_snake_case, .. } = self.ui.shape();
        let spellings = [resource_uri, resource_uri_snake_case, self.flat_resource_uri.clone()];
        spellings.into_iter().find(|uri| !uri.is_absent()).into()
    }

    /// `item` with its MCP Apps metadata in `_meta.ui`, wherever its server put it.
    pub fn gathered(item: Json) -> Json {
        let Self { ui, whole, .. } = Self::of(&item);
        if ui.is_some() { item.with("_meta", whole.with("ui", ui)) } else { item }
    }
}

shapes! {
    pub struct ToolDefinition {
        pub name: Json = "name",
        pub title: Json = "title",
        pub description: Json = "description",
        pub input_schema: Json = "inputSchema",
        pub output_schema: Json = "outputSchema",
        pub annotations: Json = "annotations",
        pub execution: Json = "execution",
    }

    pub struct Annotations {
        pub title: Json = "title",
        pub read_only_hint: Field<bool> = "readOnlyHint",
    }

    pub struct Execution {
        pub task_support: Json = "taskSupport",
    }

    /// A schema or an entrypoint.
    pub struct Typed {
        pub kind: Json = "type",
    }

    /// A tool's `_meta.ui`.
    pub struct ToolUi {
        resource_uri: Json = "resourceUri",
        resource_uri_snake_case: Json = "resource_uri",
        pub visibility: Json = "visibility",
        pub audience: Json = "audience",
        pub entrypoints: Json = "entrypoints",
        /// These two belong on the resource.
        pub csp: Json = "csp",
        pub permissions: Json = "permissions",
    }

    /// A resource's `_meta.ui`.
    pub struct ResourceUi {
        pub csp: Json = "csp",
        pub permissions: Json = "permissions",
        pub sandbox: Json = "sandbox",
        pub prefers_border: Field<bool> = "prefersBorder",
        pub prefers_border_snake_case: Field<bool> = "prefers_border",
        pub available_display_modes: Json = "availableDisplayModes",
        pub preferred_display_mode: Field<DisplayMode> = "preferredDisplayMode",
        /// Set by a dialect whose widgets read their result as they start.
        pub awaits_result: Field<bool> = "casement/awaitsResult",
    }

    pub struct Domains {
        pub connect_domains: Json = "connectDomains",
        pub resource_domains: Json = "resourceDomains",
        pub frame_domains: Json = "frameDomains",
        pub base_uri_domains: Json = "baseUriDomains",
        pub connect_snake_case: Json = "connect_domains",
        pub resource_snake_case: Json = "resource_domains",
        pub frame_snake_case: Json = "frame_domains",
        pub base_uri_snake_case: Json = "base_uri_domains",
    }

    /// An item of a `resources/read` result, or an entry in a list of resources or templates.
    pub struct ResourceItem {
        pub uri: Field<String> = "uri",
        pub uri_template: Field<String> = "uriTemplate",
        pub mime_type: Field<String> = "mimeType",
        pub text: Json = "text",
        pub blob: Json = "blob",
    }

    /// The result of a read, or one page of a list.
    pub struct Page {
        pub contents: Json = "contents",
        pub tools: Json = "tools",
        pub resources: Json = "resources",
        pub resource_templates: Json = "resourceTemplates",
        pub next_cursor: Field<String> = "nextCursor",
        /// How long it may be kept, from protocol 2026-07-28 on.
        pub ttl_ms: Field<f64> = "ttlMs",
        /// Set by the adapter, where no notification can say that it has changed.
        pub is_short_lived: Json = "casement/shortLived",
    }
}
