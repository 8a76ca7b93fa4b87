use super::{Json, Origin, names, typed, words};
use crate::Problem;
use crate::runtime::policy::vendors::{Conventions, PageParams};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub connect: Vec<Origin>,
    pub media: Vec<Origin>,
    pub script: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub page_origins: Vec<Origin>,
    pub features: Vec<&'static str>,
    pub permissions: Vec<&'static str>,
    pub sandbox: Vec<&'static str>,
    pub no_data_images: bool,
    pub unlisted_tools: bool,
    pub prompts: bool,
    pub contextforge: bool,
    pub csp: Option<String>,
    pub page_params: Json,
    pub reserved_host_names: Json,
    pub given: Json,
    pub ignored: Vec<Problem>,
}

impl Policy {
    pub fn read(value: &Json) -> Result<Self, Problem> {
        let policy = typed::Policy::read(&value.handle())?;
        let typed::Approval { connect, media, script, frame, base_uri, permissions, sandbox, .. } =
            policy.approved;
        Ok(Self {
            connect,
            media,
            script,
            frame,
            base_uri,
            page_origins: policy.page_origins,
            features: names(&policy.features),
            permissions: names(&permissions),
            sandbox: names(&sandbox),
            no_data_images: policy.no_data_images,
            unlisted_tools: policy.unlisted_tools,
            prompts: policy.prompts,
            contextforge: policy.conventions == Conventions::ContextForge,
            csp: policy.csp,
            page_params: value.get("pageParams"),
            reserved_host_names: value.get("reservedHostNames"),
            given: value.clone(),
            ignored: policy.ignored,
        })
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }

    pub fn check_host_name(&self, name: &str) -> Result<(), Problem> {
        self.typed().check_host_name(name)
    }

    pub(super) fn typed(&self) -> typed::Policy {
        let Self { connect, media, script, frame, base_uri, page_origins, csp, .. } = self.clone();
        let (permissions, sandbox) = (words(&self.permissions), words(&self.sandbox));
        typed::Policy {
            approved: typed::Approval {
                connect,
                media,
                script,
                frame,
                base_uri,
                permissions,
                sandbox,
                features: Vec::new(),
            },
            features: words(&self.features),
            no_data_images: self.no_data_images,
            unlisted_tools: self.unlisted_tools,
            prompts: self.prompts,
            csp,
            conventions: if self.contextforge { Conventions::ContextForge } else { Conventions::Standard },
            page_origins,
            page_params: PageParams::read(&self.page_params.0).unwrap_or_default(),
            reserved_host_names: self.reserved_host_names.items().filter_map(|name| name.text()).collect(),
            ..typed::Policy::default()
        }
    }
}

macro_rules! limits {
    ($($field:ident)*) => {
        #[derive(Clone, Debug)]
        pub struct Limits { $(pub $field: u32,)* }

        impl Limits {
            fn of(limits: typed::Limits) -> Self {
                Self { $($field: limits.$field,)* }
            }

            /// The limits that came later could not be raised through this struct, so they do not apply.
            pub(in crate::released) fn typed(&self) -> typed::Limits {
                typed::Limits { $($field: self.$field,)* question_rounds: 10, handshakes_per_window: u32::MAX, traffic_per_window: u32::MAX, call_ceiling_ms: 0, show_ms: 0, retries: 0, pulse_ms: 0 }
            }
        }
    };
}

limits! {
    resource_bytes message_bytes message_depth model_context_bytes view_state_bytes calls_in_flight
    messages_per_window links_per_window requests_per_window logs_per_window rate_window_ms frame_height
    call_ms teardown_ms handshake_ms remounts widget_tools widget_tool_ms widget_tool_bytes
}

impl Default for Limits {
    fn default() -> Self {
        Self::of(typed::Limits::default())
    }
}

impl Limits {
    pub fn read(value: &Json) -> Result<Self, Problem> {
        typed::Limits::read(&value.0).map(Self::of)
    }

    pub fn client_timeout(&self) -> u32 {
        self.call_ms.saturating_add(1000).min(i32::MAX as u32)
    }
}
