//! What stays fixed for the life of a widget.

use crate::inner::policy::{Limits, Permission, Requested};
use crate::inner::protocol::content::ContentTypes;
use crate::inner::protocol::{DisplayMode, Method};
use crate::inner::protocol::{Payload, payload};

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
    pub host_info: Payload,
    pub offers: Offers,
    pub limits: Limits,
    /// The `sandbox` capability: what was granted.
    pub granted: Payload,
    pub tool_info: Payload,
    /// The modes that the resource declares.
    pub modes: Option<Vec<DisplayMode>>,
    pub preferred_mode: Option<DisplayMode>,
    pub height: u32,
    /// These only choose the words of a diagnostic.
    pub script_error_text: bool,
    pub requested: Requested,
    pub permissions: Vec<Permission>,
    pub has_own_site: bool,
}

impl Setup {
    pub(super) fn capabilities(&self, with_state: bool) -> Payload {
        let Self { offers, limits, .. } = self;
        let when = |offered: bool, value: Payload| if offered { value } else { Payload::absent() };
        let listed = || payload! { "listChanged": true };
        let content = || offers.content_types.capability();
        let state = payload! { "maxBytes": limits.view_state_bytes, "readOnly": (!offers.save_state).then_some(true) };
        payload! {
            "openLinks": payload! {},
            "logging": payload! {},
            "serverTools": when(offers.tools, listed()),
            "serverResources": when(offers.resources, listed()),
            "message": when(offers.messages, content()),
            "updateModelContext": when(offers.model_context, content().set("structuredContent", payload! {})),
            "downloadFile": when(offers.downloads, payload! {}),
            "sampling": when(offers.sampling, payload! {}),
            "viewState": when(with_state, state),
            "sandbox": &self.granted,
        }
    }
}
