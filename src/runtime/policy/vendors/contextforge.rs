//! Where the ContextForge gateway is stricter than the protocol.

use crate::Problem;
use crate::runtime::policy::{Requested, Resource};
use crate::runtime::protocol::words;

words! {
    #[derive(Default)]
    Conventions {
        #[default]
        Standard = "standard",
        ContextForge = "contextforge",
    }
}

impl Conventions {
    /// Whether widgets may call a tool that does not say whom it is for.
    pub fn opens_unmarked_tools(self) -> bool {
        self == Self::Standard
    }

    /// The gateway rejects every source with a `*` in it. The others that it rejects are no origins.
    pub fn narrow(self, requested: &Requested) -> Requested {
        let mut kept = requested.clone();
        for origins in [&mut kept.connect, &mut kept.resource, &mut kept.frame, &mut kept.base_uri] {
            let rejected =
                origins.extract_if(.., |origin| self == Self::ContextForge && origin.is_wildcard());
            kept.malformed.extend(rejected.map(|origin| {
                let message = format!("{origin} is not granted: ContextForge allows no wildcard.");
                Problem::new("origin-malformed", &message, "The server must declare each domain in full.")
            }));
        }
        kept
    }

    pub fn check(self, resource: &Resource) -> Result<(), Problem> {
        if self == Self::ContextForge && !resource.declares_csp_and_sandbox {
            return Err(Problem::new(
                "resource-invalid",
                "The resource does not declare both csp and sandbox, which ContextForge requires.",
                "Give the resource's _meta.ui a non-empty csp object and a non-empty sandbox list.",
            ));
        }
        Ok(())
    }
}
