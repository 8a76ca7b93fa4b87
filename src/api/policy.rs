use super::{Feature, Origin, Permission, SandboxFlag, ToolCall, WidgetInfo, handler, text};
use crate::inner::policy;

/// What a host approves. The default grants nothing, and an origin or a permission is granted only
/// if a resource also asks for it. `docs/api.md` describes each part.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Policy(pub(super) policy::Policy);

macro_rules! approvals {
    ($($(#[$about:meta])* $name:ident($type:ty) => $($field:ident).+;)*) => {$(
        $(#[$about])*
        pub fn $name(mut self, approved: $type) -> Self {
            self.0.$($field).+.push(approved);
            self
        }
    )*};
}

impl Policy {
    approvals! {
        connect(Origin) => approved.connect;
        /// For images, fonts, audio and video.
        media(Origin) => approved.media;
        /// For scripts and styles, and for media too.
        script(Origin) => approved.script;
        frame(Origin) => approved.frame;
        base_uri(Origin) => approved.base_uri;
        permission(Permission) => approved.permissions;
        sandbox(SandboxFlag) => approved.sandbox;
        feature(Feature) => features;
    }

    /// Lets widgets, never the model, call tools that the server does not list.
    pub fn unlisted_tools(mut self) -> Self {
        self.0.unlisted_tools = true;
        self
    }

    /// Judges each call that passes the tool's visibility.
    pub fn allow_call(mut self, judge: impl AsyncFn(ToolCall, WidgetInfo) -> bool + 'static) -> Self {
        self.0.allow_call = handler(ToolCall::read, judge);
        self
    }

    /// Judges each read by its URI. Without it, only `ui://` resources can be read.
    pub fn allow_read(mut self, judge: impl AsyncFn(String, WidgetInfo) -> bool + 'static) -> Self {
        self.0.allow_read = handler(text, judge);
        self
    }
}
