use super::{Csp, Json, Origin, Policy, names, typed, words};
use crate::Problem;
use crate::runtime::protocol::DisplayMode;

#[derive(Clone, Debug, Default)]
pub struct Requested {
    pub connect: Vec<Origin>,
    pub resource: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub permissions: Vec<&'static str>,
    pub sandbox: Vec<String>,
    pub malformed: Vec<Problem>,
}

impl Requested {
    pub fn read(ui: &Json) -> Self {
        let typed::Requested { connect, resource, frame, base_uri, permissions, sandbox, malformed } =
            typed::Requested::read(&ui.0.shape());
        Self { connect, resource, frame, base_uri, permissions: names(&permissions), sandbox, malformed }
    }

    pub fn to_json(&self) -> Json {
        Json(self.typed().to_json())
    }

    fn typed(&self) -> typed::Requested {
        let Self { connect, resource, frame, base_uri, permissions, sandbox, malformed } = self.clone();
        typed::Requested {
            connect,
            resource,
            frame,
            base_uri,
            permissions: words(&permissions),
            sandbox,
            malformed,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Grant {
    pub connect: Vec<Origin>,
    pub media: Vec<Origin>,
    pub script: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub permissions: Vec<&'static str>,
    pub flags: Vec<&'static str>,
    pub refusals: Vec<Problem>,
}

impl Grant {
    pub fn decide(requested: &Requested, policy: &Policy, reserved: &[Origin]) -> Self {
        let typed::Grant { allowed, refusals } =
            typed::Grant::decide(&requested.typed(), &policy.typed(), &Default::default(), reserved);
        let typed::Approval { connect, media, script, frame, base_uri, permissions, sandbox, .. } = allowed;
        Self {
            connect,
            media,
            script,
            frame,
            base_uri,
            permissions: names(&permissions),
            flags: names(&sandbox),
            refusals,
        }
    }

    pub fn sandbox(&self, same_origin: bool) -> String {
        self.typed().sandbox(same_origin)
    }

    pub fn allow(&self) -> String {
        self.typed().allow()
    }

    pub fn permissions_json(&self) -> Json {
        Json(self.typed().permissions())
    }

    pub fn csp_json(&self) -> Json {
        Json(self.typed().domains())
    }

    pub fn proxy_csp_json(&self) -> Json {
        Json(self.typed().proxy_domains())
    }

    fn typed(&self) -> typed::Grant {
        let Self { connect, media, script, frame, base_uri, permissions, flags, refusals } = self.clone();
        let (permissions, sandbox) = (words(&permissions), words(&flags));
        typed::Grant {
            allowed: typed::Approval {
                connect,
                media,
                script,
                frame,
                base_uri,
                permissions,
                sandbox,
                features: Vec::new(),
            },
            refusals,
        }
    }
}

impl Csp {
    pub fn build(grant: &Grant, policy: &Policy) -> Self {
        Self::enforcing(&grant.typed().allowed, &policy.typed(), &[]).0
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub requested: Requested,
    pub prefers_border: bool,
    pub modes: Option<Vec<DisplayMode>>,
    pub preferred_mode: Option<DisplayMode>,
    typed: typed::Resource,
}

impl Resource {
    pub fn read(ui: &Json) -> Self {
        let typed = typed::Resource::read(&ui.0);
        let typed::Resource { prefers_border, modes, preferred_mode, .. } = typed.clone();
        Self { requested: Requested::read(ui), prefers_border, modes, preferred_mode, typed }
    }

    pub fn check(&self, policy: &Policy) -> Result<(), Problem> {
        policy.typed().conventions.check(&self.typed)
    }
}
