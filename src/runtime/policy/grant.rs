//! What a widget gets: the part of its request that is approved.

use super::requested::{domains, features_for};
use super::{Approval, Feature, Origin, Permission, Policy, Requested, SandboxFlag};
use crate::Problem;
use crate::runtime::problem::quote;
use crate::runtime::protocol::{Json, Word, object};

#[derive(Clone, Debug, Default)]
pub struct Grant {
    /// Its `media` includes its `script`.
    pub allowed: Approval,
    /// Everything asked for and not granted.
    pub refusals: Vec<Problem>,
}

impl Grant {
    /// `by_user` adds to what the policy approves. `reserved` holds the host's and the sandbox's
    /// origins, which nobody can grant.
    pub fn decide(requested: &Requested, policy: &Policy, by_user: &Approval, reserved: &[Origin]) -> Self {
        let (requested, approved) = (policy.conventions.narrow(requested), policy.approved.and(by_user));
        let is_added = |feature: &Feature| {
            by_user.features.contains(feature)
                && !policy.has(*feature)
                && requested.features().any(|asked| asked == *feature)
        };
        let features: Vec<_> = Feature::ALL.iter().copied().filter(is_added).collect();
        let mut refusals = requested.malformed.clone();
        refusals.retain(|problem| {
            !features_for(problem).any(|feature| policy.has(feature) || features.contains(&feature))
        });
        let mut grant = |asked: &[Origin], approved: &[Origin], list: &'static str| {
            let granted = intersect(asked, approved, reserved);
            let refused = asked.iter().filter(|origin| !granted.contains(origin));
            refusals.extend(refused.map(|origin| refusal(origin, list, reserved)));
            granted
        };
        let allowed = Approval {
            connect: grant(&requested.connect, &approved.connect, "connect"),
            media: grant(&requested.resource, &approved.media_origins(), "media"),
            script: intersect(&requested.resource, &approved.script, reserved),
            frame: grant(&requested.frame, &approved.frame, "frame"),
            base_uri: grant(&requested.base_uri, &approved.base_uri, "baseUri"),
            features,
            ..Approval::default()
        };
        let mut granted = Self { allowed, refusals };
        granted.decide_permissions(&requested, &approved);
        granted.decide_flags(&requested, &approved, policy);
        granted
    }

    fn decide_permissions(&mut self, requested: &Requested, approved: &Approval) {
        for permission in &requested.permissions {
            if approved.permissions.contains(permission) {
                self.allowed.permissions.push(*permission);
            } else {
                let name = permission.name();
                self.refusals.push(
                    Problem::new(
                        "permission-refused",
                        &format!("The widget asks for the {name} permission, which is not granted."),
                        &format!("Add \"{name}\" to policy.permissions."),
                    )
                    .or_add("permissions", name),
                );
            }
        }
    }

    fn decide_flags(&mut self, requested: &Requested, approved: &Approval, policy: &Policy) {
        let is_granted = |flag: &SandboxFlag| {
            (*flag == SandboxFlag::Forms && policy.has(Feature::Forms))
                || (*flag == SandboxFlag::Modals && policy.has(Feature::Modals))
                || (approved.sandbox.contains(flag)
                    && requested.sandbox.iter().any(|asked| asked == flag.name()))
        };
        self.allowed.sandbox = SandboxFlag::ALL.iter().copied().filter(is_granted).collect();
        for token in &requested.sandbox {
            if token != "allow-scripts" && !self.allowed.sandbox.iter().any(|flag| flag.name() == token) {
                let problem = Problem::new(
                    "sandbox-flag-refused",
                    &format!("The widget asks for the sandbox flag {}, which is not granted.", quote(token)),
                    "policy.sandbox can approve allow-forms, allow-modals and allow-downloads, and no others.",
                );
                let can_be_approved = SandboxFlag::parse(token).is_some();
                self.refusals.push(if can_be_approved { problem.or_add("sandbox", token) } else { problem });
            }
        }
    }

    /// The `sandbox` attribute of a frame that holds the widget.
    pub fn sandbox(&self, same_origin: bool) -> String {
        let start = if same_origin { "allow-scripts allow-same-origin" } else { "allow-scripts" };
        self.allowed.sandbox.iter().fold(start.into(), |flags: String, flag| flags + " " + flag.name())
    }

    /// The `allow` attribute of every frame around the widget.
    pub fn allow(&self) -> String {
        let granted =
            Permission::ALL.iter().filter(|permission| self.allowed.permissions.contains(permission));
        granted.fold(
            String::new(),
            |all, permission| if all.is_empty() { all } else { all + "; " } + permission.token(),
        )
    }

    pub fn permissions(&self) -> Json {
        self.allowed
            .permissions
            .iter()
            .fold(object! {}, |all, permission| all.with(permission.name(), object! {}))
    }

    /// The grant as the widget is told it.
    pub fn domains(&self) -> Json {
        let Approval { connect, media, frame, base_uri, .. } = &self.allowed;
        domains(connect, media, frame, base_uri)
    }

    /// The grant for a proxy that is not ours. There a resource domain may serve scripts, so one
    /// approved for media alone is withheld.
    pub fn proxy_domains(&self) -> Json {
        let Approval { connect, script, frame, base_uri, .. } = &self.allowed;
        domains(connect, script, frame, base_uri)
    }
}

/// For each pair, the narrower of the two where one covers the other.
fn intersect(requested: &[Origin], approved: &[Origin], reserved: &[Origin]) -> Vec<Origin> {
    let mut granted = Vec::new();
    for (asked, allowed) in
        requested.iter().flat_map(|asked| approved.iter().map(move |allowed| (asked, allowed)))
    {
        let narrower = if allowed.covers(asked) { asked } else { allowed };
        let related = allowed.covers(asked) || asked.covers(allowed);
        if related && !granted.contains(narrower) && !reserved.iter().any(|own| own.overlaps(narrower)) {
            granted.push(narrower.clone());
        }
    }
    granted
}

fn refusal(origin: &Origin, list: &'static str, reserved: &[Origin]) -> Problem {
    let (entry, extent) = (origin.to_string(), if origin.is_wildcard() { " in full" } else { "" });
    let message = format!("The widget asks for {entry}, which is not granted{extent}.");
    let refused = |hint: &str| Problem::new("origin-refused", &message, hint);
    if reserved.iter().any(|own| own.overlaps(origin)) {
        refused(
            "It takes in the host's or the sandbox's origin, which no policy can grant. Use another origin.",
        )
    } else if list == "media" {
        let hint = "Add it to policy.media, or to policy.script if it serves code or styles.";
        refused(hint).or_add(list, &entry).or_add("script", &entry)
    } else {
        refused(&format!("Add it to policy.{list}.")).or_add(list, &entry)
    }
}
