use super::{
    Brand, Conventions, Corner, Error, Feature, Origin, Permission, SandboxFlag, ToolCall, WidgetInfo,
    handler, read, text,
};
use crate::runtime::policy;
use crate::runtime::policy::vendors::PageParams;
use crate::runtime::protocol::object;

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
        /// An origin whose widget pages may be framed.
        page_origin(Origin) => page_origins;
        /// A name that the host may not have.
        reserved_host_name(String) => reserved_host_names;
    }

    pub fn page_params(mut self, brand: Brand, corner: Option<Corner>) -> Self {
        self.0.page_params = PageParams { brand, corner };
        self
    }

    /// `false` blocks `data:` images, fonts and media.
    pub fn data_images(mut self, allowed: bool) -> Self {
        self.0.no_data_images = !allowed;
        self
    }

    /// Lets widgets list the server's prompts.
    pub fn prompts(mut self) -> Self {
        self.0.prompts = true;
        self
    }

    pub fn conventions(mut self, conventions: Conventions) -> Self {
        self.0.conventions = conventions;
        self
    }

    /// A whole CSP in place of the built one.
    pub fn csp(mut self, csp: &str) -> Result<Self, Error> {
        self.0.csp = policy::Policy::read(&object! { "csp": csp }.into())?.csp;
        Ok(self)
    }

    /// Lets widgets, never the model, call tools that the server does not list.
    pub fn unlisted_tools(mut self) -> Self {
        self.0.unlisted_tools = true;
        self
    }

    /// Judges each call that passes the tool's visibility.
    pub fn allow_call(mut self, judge: impl AsyncFn(ToolCall, WidgetInfo) -> bool + 'static) -> Self {
        self.0.allow_call = Some(handler(read, judge));
        self
    }

    /// Has the user asked, through `on_elicit`, before each call for which it gives `true`.
    pub fn needs_approval(mut self, check: impl AsyncFn(ToolCall) -> bool + 'static) -> Self {
        self.0.needs_approval = Some(handler(read, async move |call, _| check(call).await));
        self
    }

    /// Judges each read by its URI. Without it, only `ui://` resources can be read.
    pub fn allow_read(mut self, judge: impl AsyncFn(String, WidgetInfo) -> bool + 'static) -> Self {
        self.0.allow_read = Some(handler(text, judge));
        self
    }
}
