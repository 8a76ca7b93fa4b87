//! Every decision about what a widget may do, as pure functions.

mod csp;
mod download;
mod grant;
mod limits;
mod link;
mod origin;
mod page;
mod resource;
mod sandbox;
mod tools;

pub use csp::Csp;
pub use download::{Download, safe_file_name};
pub use grant::{Grant, Requested};
pub use limits::Limits;
pub use link::check_link;
pub use origin::Origin;
pub use page::Page;
pub use resource::{Resource, is_ui_uri, pick_content, ui_meta};
pub use sandbox::SandboxUrl;
pub use tools::{Tool, Tools};

use crate::problem::quote;
use crate::{Json, Problem};

const FEATURES: [&str; 6] = ["eval", "wasm", "blob-scripts", "data-scripts", "blob-media", "forms"];

/// Each permission's name in the protocol and in an `allow` attribute.
const PERMISSIONS: [(&str, &str); 4] = [
    ("camera", "camera"),
    ("microphone", "microphone"),
    ("geolocation", "geolocation"),
    ("clipboardWrite", "clipboard-write"),
];

/// The sandbox flags that a host can approve. `allow-same-origin` would undo the isolation, and
/// the popup flags would get around the link check.
const SANDBOX_FLAGS: [&str; 3] = ["allow-forms", "allow-modals", "allow-downloads"];

/// What a host approves. The default grants nothing.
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
    /// Applies the ContextForge gateway's conventions.
    pub contextforge: bool,
    /// A whole policy string, in place of the directives built from grants.
    pub csp: Option<String>,
    pub page_params: Json,
    pub reserved_host_names: Json,
    /// The object itself, for its `allowRead` and `allowCall`, which may be methods.
    pub given: Json,
    /// Entries that were left out, and why.
    pub ignored: Vec<Problem>,
}

impl Policy {
    /// Reads the `policy` option. A wrong type or an unknown key is an error, so that a typo
    /// cannot switch a check off. A malformed origin only approves nothing.
    pub fn read(value: &Json) -> Result<Self, Problem> {
        if value.is_some() && !value.is_object() {
            return Err(Problem::option("policy", "an object, or a function that returns one"));
        }
        let mut policy = Self { given: value.clone(), ..Self::default() };
        for (key, value) in value.entries().into_iter().filter(|(_, value)| !value.is_absent()) {
            let name = format!("policy.{key}");
            let wrong = |expected: &str| Problem::option(&name, expected);
            let flag = || value.boolean().ok_or_else(|| wrong("true or false"));
            let mut origins = || read_origins(&name, &value, &mut policy.ignored);
            match key.as_str() {
                "connect" => policy.connect = origins()?,
                "media" => policy.media = origins()?,
                "script" => policy.script = origins()?,
                "frame" => policy.frame = origins()?,
                "baseUri" => policy.base_uri = origins()?,
                "pageOrigins" => policy.page_origins = origins()?,
                "features" => policy.features = read_words(&name, &value, &FEATURES)?,
                "permissions" => policy.permissions = read_words(&name, &value, &PERMISSIONS.map(|p| p.0))?,
                "sandbox" => policy.sandbox = read_words(&name, &value, &SANDBOX_FLAGS)?,
                "dataImages" => policy.no_data_images = !flag()?,
                "unlistedTools" => policy.unlisted_tools = flag()?,
                "prompts" => policy.prompts = flag()?,
                "conventions" if value.is("contextforge") => policy.contextforge = true,
                "csp" => {
                    policy.csp = Some(csp::check_whole(&value).ok_or_else(|| wrong("one CSP, in ASCII"))?)
                }
                "pageParams" if value.is_object() => policy.page_params = value,
                "reservedHostNames" if value.is_array() => policy.reserved_host_names = value,
                "allowRead" | "allowCall" if value.is_function() => {}
                _ => return Err(wrong("a known policy option, of its documented type")),
            }
        }
        Ok(policy)
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }

    /// Some widgets behave differently under the names of their vendor's own hosts.
    pub fn check_host_name(&self, name: &str) -> Result<(), Problem> {
        let mut reserved = self.reserved_host_names.items().filter_map(|name| name.text());
        if reserved.any(|reserved| reserved.eq_ignore_ascii_case(name.trim_ascii())) {
            let message = format!("The host name {} is reserved by the widgets' vendor.", quote(name));
            return Err(Problem::new(
                "host-name-reserved",
                &message,
                "Set hostInfo.name to your product's name.",
            ));
        }
        Ok(())
    }
}

fn read_origins(name: &str, list: &Json, ignored: &mut Vec<Problem>) -> Result<Vec<Origin>, Problem> {
    if !list.is_array() {
        return Err(Problem::option(name, "a list of origins"));
    }
    let mut origins = Vec::new();
    for entry in list.items() {
        let text = entry.text().unwrap_or_default();
        match Origin::parse(&text) {
            Ok(origin) => origins.push(origin),
            Err(why) => ignored.push(Problem::new(
                "policy-entry-ignored",
                &format!("{} in {name} approves nothing: {why}.", origin::describe(&text)),
                &format!("Write each entry of {name} as https://host or https://*.host."),
            )),
        }
    }
    Ok(origins)
}

fn read_words(name: &str, list: &Json, known: &[&'static str]) -> Result<Vec<&'static str>, Problem> {
    let words: Option<Vec<_>> =
        list.items().map(|item| known.iter().copied().find(|word| item.is(word))).collect();
    words
        .filter(|_| list.is_array())
        .ok_or_else(|| Problem::option(name, &format!("a list of {}", join(known, ", "))))
}

pub(crate) fn join(parts: &[&str], separator: &str) -> String {
    parts.iter().fold(
        String::new(),
        |joined, part| if joined.is_empty() { joined } else { joined + separator } + part,
    )
}
