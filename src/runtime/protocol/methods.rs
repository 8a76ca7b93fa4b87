//! The methods that a widget and a server can send.

use super::declarations::ResourceItem;
use super::{Json, Word, words};

words! {
    /// A widget's requests.
    Method {
        Initialize = "ui/initialize",
        /// The spec's sample without an SDK uses MCP's own names.
        PlainInitialize = "initialize",
        Ping = "ping",
        CallTool = "tools/call",
        ListTools = "tools/list",
        Read = "resources/read",
        ListResources = "resources/list",
        ListTemplates = "resources/templates/list",
        ListPrompts = "prompts/list",
        Message = "ui/message",
        ModelContext = "ui/update-model-context",
        OpenLink = "ui/open-link",
        Download = "ui/download-file",
        Sample = "sampling/createMessage",
        DisplayMode = "ui/request-display-mode",
        SaveState = "ui/set-view-state",
    }
}

words! {
    /// Notifications from a widget, and from the guard in its frame.
    Notice {
        Initialized = "ui/notifications/initialized",
        PlainInitialized = "notifications/initialized",
        SizeChanged = "ui/notifications/size-changed",
        RequestTeardown = "ui/notifications/request-teardown",
        Cancelled = "notifications/cancelled",
        ToolsChanged = "notifications/tools/list_changed",
        Log = "notifications/message",
        Escape = "casement/escape",
        Violation = "casement/violation",
        ScriptError = "casement/error",
        FormBlocked = "casement/form",
        Lack = "casement/lack",
        FailedLoad = "casement/load",
        Sound = "casement/sound",
        /// The tools on `document.modelContext` have changed, and the guard serves them.
        PageTools = "casement/tools",
        /// From a dialect, whose widget looked for its result too early.
        Restart = "casement/restart",
    }
}

words! {
    /// Notifications from a server.
    Change {
        Tools = "notifications/tools/list_changed",
        Resources = "notifications/resources/list_changed",
        Prompts = "notifications/prompts/list_changed",
        Resource = "notifications/resources/updated",
    }
}

impl Change {
    /// With the URI that it names, if any.
    pub fn read(notification: &Json) -> Option<(Self, Option<String>)> {
        let super::rpc::Envelope { method, params, .. } = notification.shape();
        Some((Self::parse(&method.text()?)?, params.shape::<ResourceItem>().uri.given()))
    }
}
