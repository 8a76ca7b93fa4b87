//! Where the ContextForge gateway is stricter than the protocol.

use crate::Problem;
use crate::runtime::policy::{Requested, Resource, Tool, Tools};
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::Meta;
use crate::runtime::protocol::{Field, shapes, words};

words! {
    #[derive(Default)]
    Conventions {
        #[default]
        Standard = "standard",
        ContextForge = "contextforge",
    }
}

shapes! {
    /// What `casement/contextforge` adds to the `_meta` of each tool that the gateway lists.
    struct Naming {
        upstream: Field<String> = "casement/upstreamName",
        /// What the gateway puts before the names of all the tools of that upstream server.
        prefix: Field<String> = "casement/namePrefix",
    }
}

impl Naming {
    fn of(tool: &Tool) -> Self {
        Meta::of(&tool.definition).whole.shape()
    }
}

/// The names of the one tool that a call means.
pub struct ToolNames {
    /// What `allowCall` is asked about.
    pub for_policy: String,
    /// What the tool list and the server know it by.
    pub for_server: String,
}

impl ToolNames {
    pub fn only(name: &str) -> Self {
        Self { for_policy: name.into(), for_server: name.into() }
    }
}

impl Conventions {
    /// Threat: the gateway runs a tool by its own name and by its upstream server's, so a widget gets
    /// round a rule on one by sending the other. So the policy sees only the upstream name. Cost: a
    /// call is refused if the list does not tell which name that is.
    pub fn names_of(self, sent: &str, tools: &Tools) -> Result<ToolNames, Problem> {
        if self == Self::Standard {
            return Ok(ToolNames::only(sent));
        }
        if let Ok(tool) = tools.find(sent) {
            let upstream = Naming::of(tool).upstream.given();
            return Ok(ToolNames {
                for_policy: upstream.unwrap_or_else(|| sent.into()),
                for_server: sent.into(),
            });
        }
        let refusal = |why: &str, hint: &str| {
            let message = format!("policy.allowCall cannot be asked about {}, which {why}.", quote(sent));
            Err(Problem::new("tool-refused", &message, hint))
        };
        let has_prefix = |tool: &Tool| {
            Naming::of(tool)
                .prefix
                .given()
                .is_some_and(|prefix| !prefix.is_empty() && sent.starts_with(&prefix))
        };
        let mut meant =
            tools.iter().filter(|tool| Naming::of(tool).upstream.given().as_deref() == Some(sent));
        match (meant.next(), meant.next()) {
            (Some(tool), None) => Ok(ToolNames { for_policy: sent.into(), for_server: tool.name.clone() }),
            (Some(_), Some(_)) => refusal(
                "is the upstream name of several tools",
                "The widget must use the name that the gateway lists.",
            ),
            _ if tools.iter().any(|tool| has_prefix(tool)) => refusal(
                "is not listed and has the gateway's prefix",
                "The widget must use the tool's upstream name. If this is that name, register its server under another name in the gateway.",
            ),
            _ => Ok(ToolNames::only(sent)),
        }
    }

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
