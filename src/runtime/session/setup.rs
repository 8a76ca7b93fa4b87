//! What stays fixed for the life of a widget.

use crate::runtime::policy::{Containment, Limits, Path, Resource};
use crate::runtime::protocol::content::ContentTypes;
use crate::runtime::protocol::{Json, Method, object};
use std::rc::Rc;

/// What the host can serve. A method is answered only if its capability is advertised.
#[derive(Clone, Debug, Default)]
pub struct Offers {
    pub tools: bool,
    pub resources: bool,
    pub prompts: bool,
    pub messages: bool,
    pub model_context: bool,
    pub downloads: bool,
    pub sampling: bool,
    pub load_state: bool,
    pub save_state: bool,
    /// The model may use the widget's own tools.
    pub widget_tools: bool,
    /// The embedder has a say in these two, so they take a round trip through the host.
    pub decides_modes: bool,
    pub decides_teardown: bool,
    pub content_types: ContentTypes,
}

impl Offers {
    pub fn includes(&self, method: Method) -> bool {
        match method {
            Method::Initialize | Method::PlainInitialize | Method::Ping => true,
            Method::OpenLink | Method::DisplayMode => true,
            Method::CallTool | Method::ListTools => self.tools,
            Method::Read | Method::ListResources | Method::ListTemplates => self.resources,
            Method::ListPrompts => self.prompts,
            Method::Message => self.messages,
            Method::ModelContext => self.model_context,
            Method::Download => self.downloads,
            Method::Sample => self.sampling,
            Method::SaveState => self.load_state,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub host_info: Json,
    pub offers: Offers,
    pub limits: Limits,
    pub containment: Rc<Containment>,

    pub tool_info: Json,
    pub resource: Resource,
    pub height: u32,
    /// Its call is not yet cleared.
    pub is_held: bool,
    /// Its call is from a saved conversation.
    pub is_restored: bool,
    pub is_read_only: bool,
    /// It can pass on what it knows without the host: to an origin, or to storage that outlasts it.
    pub can_send_out: bool,
    /// These only choose the words of a diagnostic.
    pub script_error_text: bool,
    pub has_whole_csp: bool,
}

impl Setup {
    pub(super) fn has_proxy(&self) -> bool {
        matches!(self.containment.path, Path::Sandbox { .. } | Path::Site { .. })
    }

    pub(super) fn has_own_site(&self) -> bool {
        matches!(self.containment.path, Path::Site { .. } | Path::Page(_))
    }

    pub(super) fn capabilities(&self, with_state: bool) -> Json {
        let Self { offers, limits, .. } = self;
        let when = |offered: bool, value: Json| if offered { value } else { Json::absent() };
        let listed = || object! { "listChanged": true };
        let content = || offers.content_types.capability();
        let state =
            object! { "maxBytes": limits.view_state_bytes, "readOnly": (!offers.save_state).then_some(true) };
        object! {
            "openLinks": object! {},
            "logging": object! {},
            "serverTools": when(offers.tools, listed()),
            "serverResources": when(offers.resources, listed()),
            "message": when(offers.messages, content()),
            "updateModelContext": when(offers.model_context, content().with("structuredContent", object! {})),
            "downloadFile": when(offers.downloads, object! {}),
            "sampling": when(offers.sampling, object! {}),
            "viewState": when(with_state, state),
            "sandbox": self.containment.capability(),
        }
    }
}
