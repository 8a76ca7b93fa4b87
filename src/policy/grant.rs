//! What a widget gets: the part of its request that the policy approves.

use super::origin::describe;
use super::{Origin, PERMISSIONS, Policy, SANDBOX_FLAGS, join};
use crate::problem::quote;
use crate::{Json, Problem, object};

const MOST_ENTRIES: usize = 64;

/// What a resource's `_meta.ui` asks for, less the entries that are malformed.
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
        let mut malformed = Vec::new();
        let csp = ui.get("csp");
        let mut list = |key: &'static str, snake_case: &'static str| {
            read_domains(key, &csp.get(key).or(csp.get(snake_case)), &mut malformed)
        };
        let asked = ui.get("permissions");
        let is_asked = |(name, token): &(&'static str, &'static str)| {
            asked.get(name).is_object()
                || asked.get(name).is_true()
                || asked.includes(name)
                || asked.includes(token)
        };
        Self {
            connect: list("connectDomains", "connect_domains"),
            resource: list("resourceDomains", "resource_domains"),
            frame: list("frameDomains", "frame_domains"),
            base_uri: list("baseUriDomains", "base_uri_domains"),
            permissions: PERMISSIONS.into_iter().filter(is_asked).map(|(name, _)| name).collect(),
            sandbox: ui.get("sandbox").items().take(MOST_ENTRIES).filter_map(|token| token.text()).collect(),
            malformed,
        }
    }

    /// ContextForge rejects every source with a `*` in it. The others that it rejects are no origins.
    fn without_wildcards(&self) -> Self {
        let mut kept = self.clone();
        for origins in [&mut kept.connect, &mut kept.resource, &mut kept.frame, &mut kept.base_uri] {
            kept.malformed.extend(origins.extract_if(.., |origin| origin.is_wildcard()).map(|origin| {
                let message = format!("{origin} is not granted: ContextForge allows no wildcard.");
                Problem::new("origin-malformed", &message, "The server must declare each domain in full.")
            }));
        }
        kept
    }

    pub fn to_json(&self) -> Json {
        domains(&self.connect, &self.resource, &self.frame, &self.base_uri)
            .set("permissions", Json::list(self.permissions.iter().copied()))
            .set("sandbox", Json::list(&self.sandbox))
    }
}

fn read_domains(key: &str, list: &Json, malformed: &mut Vec<Problem>) -> Vec<Origin> {
    const FIX: &str = "The server must declare each domain as https://host, in a list.";
    if (list.is_some() && !list.is_array()) || list.length() as usize > MOST_ENTRIES {
        let message = format!("csp.{key} is not a list of up to 64 origins, so none of it is granted.");
        malformed.push(Problem::new("origin-malformed", &message, FIX));
        return Vec::new();
    }
    let mut origins = Vec::new();
    for text in list.items().map(|entry| entry.text().unwrap_or_default()) {
        match Origin::parse(&text) {
            Ok(origin) => origins.push(origin),
            Err(why) => malformed.push(Problem::new(
                "origin-malformed",
                &format!("{} in csp.{key} is not granted: {why}.", describe(&text)),
                match text.as_str() {
                    "blob:" => "Add \"blob-scripts\" or \"blob-media\" to policy.features.",
                    "data:" => "Set policy.dataImages, or add \"data-scripts\" to policy.features.",
                    "'unsafe-eval'" => "Add \"eval\" to policy.features.",
                    _ => FIX,
                },
            )),
        }
    }
    origins
}

fn domains(connect: &[Origin], resource: &[Origin], frame: &[Origin], base_uri: &[Origin]) -> Json {
    let list = |origins: &[Origin]| Json::list(origins.iter().map(Origin::to_string));
    object! {
        "connectDomains": list(connect),
        "resourceDomains": list(resource),
        "frameDomains": list(frame),
        "baseUriDomains": list(base_uri),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Grant {
    pub connect: Vec<Origin>,
    /// Includes `script`.
    pub media: Vec<Origin>,
    pub script: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub permissions: Vec<&'static str>,
    /// Sandbox flags beside `allow-scripts`.
    pub flags: Vec<&'static str>,
    /// Everything asked for and not granted.
    pub refusals: Vec<Problem>,
}

impl Grant {
    /// `reserved` holds the host's and the sandbox's origins, which no policy can grant.
    pub fn decide(requested: &Requested, policy: &Policy, reserved: &[Origin]) -> Self {
        let requested = &if policy.contextforge { requested.without_wildcards() } else { requested.clone() };
        let mut refusals = requested.malformed.clone();
        let script = intersect(&requested.resource, &policy.script, reserved);
        let mut grant = |asked: &[Origin], approved: &[Origin], option: &str| {
            let granted = intersect(asked, approved, reserved);
            let refused = asked.iter().filter(|origin| !granted.contains(origin));
            refusals.extend(refused.map(|origin| refusal(origin, option, reserved)));
            granted
        };
        let media: Vec<_> = policy.media.iter().chain(&policy.script).cloned().collect();
        let mut granted = Self {
            connect: grant(&requested.connect, &policy.connect, "connect"),
            media: grant(
                &requested.resource,
                &media,
                "media, or to policy.script if it serves code or styles",
            ),
            script,
            frame: grant(&requested.frame, &policy.frame, "frame"),
            base_uri: grant(&requested.base_uri, &policy.base_uri, "baseUri"),
            refusals,
            ..Self::default()
        };
        granted.decide_permissions(requested, policy);
        granted.decide_flags(requested, policy);
        granted
    }

    fn decide_permissions(&mut self, requested: &Requested, policy: &Policy) {
        for name in &requested.permissions {
            if policy.permissions.contains(name) {
                self.permissions.push(name);
            } else {
                self.refusals.push(Problem::new(
                    "permission-refused",
                    &format!("The widget asks for the {name} permission, which is not granted."),
                    &format!("Add \"{name}\" to policy.permissions."),
                ));
            }
        }
    }

    fn decide_flags(&mut self, requested: &Requested, policy: &Policy) {
        let is_granted = |flag: &&str| {
            (*flag == "allow-forms" && policy.has("forms"))
                || (policy.sandbox.contains(flag) && requested.sandbox.iter().any(|asked| asked == flag))
        };
        self.flags = SANDBOX_FLAGS.into_iter().filter(is_granted).collect();
        for token in &requested.sandbox {
            if token != "allow-scripts" && !self.flags.contains(&token.as_str()) {
                self.refusals.push(Problem::new(
                    "sandbox-flag-refused",
                    &format!("The widget asks for the sandbox flag {}, which is not granted.", quote(token)),
                    "policy.sandbox can approve allow-forms, allow-modals and allow-downloads, and no others.",
                ));
            }
        }
    }

    /// The `sandbox` attribute of a frame that holds the widget.
    pub fn sandbox(&self, same_origin: bool) -> String {
        let start = if same_origin { "allow-scripts allow-same-origin" } else { "allow-scripts" };
        self.flags.iter().fold(start.into(), |flags: String, flag| flags + " " + flag)
    }

    /// The `allow` attribute of every frame around the widget.
    pub fn allow(&self) -> String {
        let granted = PERMISSIONS.iter().filter(|(name, _)| self.permissions.contains(name));
        join(&granted.map(|(_, token)| *token).collect::<Vec<_>>(), "; ")
    }

    pub fn permissions_json(&self) -> Json {
        self.permissions.iter().fold(object! {}, |all, name| all.set(name, object! {}))
    }

    /// The grant as the widget is told it.
    pub fn csp_json(&self) -> Json {
        domains(&self.connect, &self.media, &self.frame, &self.base_uri)
    }

    /// The grant for a proxy that is not ours. There a resource domain may serve scripts, so one
    /// approved for media alone is withheld.
    pub fn proxy_csp_json(&self) -> Json {
        domains(&self.connect, &self.script, &self.frame, &self.base_uri)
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

fn refusal(origin: &Origin, option: &str, reserved: &[Origin]) -> Problem {
    let hint = if reserved.iter().any(|own| own.overlaps(origin)) {
        "It takes in the host's or the sandbox's origin, which no policy can grant. Use another origin."
            .into()
    } else {
        format!("Add it to policy.{option}.")
    };
    let extent = if origin.is_wildcard() { " in full" } else { "" };
    Problem::new(
        "origin-refused",
        &format!("The widget asks for {origin}, which is not granted{extent}."),
        &hint,
    )
}
