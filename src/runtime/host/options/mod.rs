//! The options of a host, checked once.

mod call;
mod dialect;
mod labels;
mod server;

pub use call::CallOptions;
pub use dialect::Dialect;
pub use labels::Labels;

use super::calls::ModelResult;
use super::consent::Consent;
use crate::Problem;
use crate::runtime::policy::{Limits, Policy, SandboxUrl};
use crate::runtime::protocol::content::ContentTypes;
use crate::runtime::protocol::{Callback, Field, Handle, Json, Kind, Options, Url, shapes};
use serde::Serialize;
use std::cell::RefCell;
use std::rc::Rc;

/// The embedder's name for the server, since a server can call itself anything.
#[derive(Clone, Debug, Serialize)]
pub struct Server {
    pub id: String,
    pub name: String,
}

#[derive(Debug)]
pub enum PolicySource {
    Fixed(Rc<Policy>),
    PerResource(Callback, Rc<ChosenPolicies>),
}

/// A Rust front end's policy has no JavaScript form, so it waits here while a token stands for it.
#[derive(Debug, Default)]
pub struct ChosenPolicies(RefCell<Vec<(Handle, Policy)>>);

impl ChosenPolicies {
    #[cfg(feature = "rust-api")]
    pub fn keep(&self, policy: Policy) -> Handle {
        let token = Handle::from(Json::object());
        self.0.borrow_mut().push((token.clone(), policy));
        token
    }

    /// The policy that a policy function's answer is, or stands for.
    pub fn read(&self, answer: &Handle) -> Result<Policy, Problem> {
        let kept = self.0.borrow_mut().extract_if(.., |(token, _)| token == answer).next();
        kept.map_or_else(|| Policy::read(answer), |(_, policy)| Ok(policy))
    }
}

impl Default for PolicySource {
    fn default() -> Self {
        Self::Fixed(Rc::default())
    }
}

#[derive(Debug, Default)]
pub struct Handlers {
    pub message: Option<Callback>,
    pub open_link: Option<Callback>,
    pub model_context: Option<Callback>,
    pub display_mode: Option<Callback>,
    pub teardown: Option<Callback>,
    pub download: Option<Callback>,
    pub sampling: Option<Callback>,
    pub elicit: Option<Callback>,
    pub load_state: Option<Callback>,
    pub save_state: Option<Callback>,
    /// What these five return changes nothing.
    pub log: Option<Callback>,
    pub notification: Option<Callback>,
    pub traffic: Option<Callback>,
    pub diagnostic: Option<Callback>,
    pub audit: Option<Callback>,
}

#[derive(Debug, Default)]
pub struct Settings {
    pub host_info: Json,
    pub host_name: String,
    /// The page's. Empty on a server.
    pub origin: String,
    pub server: Option<Server>,
    pub has_client: bool,
    pub policy: PolicySource,
    pub consent: Option<Consent>,
    pub limits: Limits,
    pub dialects: Vec<Dialect>,
    pub sandbox: Option<SandboxUrl>,
    pub product: Option<String>,
    pub stable_salt: Option<String>,
    pub content_types: ContentTypes,
    pub model_result: Option<ModelResult>,
    pub caches_resources: bool,
    pub takes_model_context: bool,
    pub serves_widget_tools: bool,
    pub saves_downloads: bool,
    pub script_error_text: bool,
    /// Other sites whose pages may use a server's route.
    pub allowed_origins: Vec<String>,
    pub labels: Labels,
    pub handlers: Handlers,
    /// Options that have no effect here.
    pub ignored: Vec<Problem>,
    /// These two are for the driver.
    pub client: Handle,
    pub context: Json,
}

shapes! {
    struct Names {
        id: Field<String> = "id",
        name: Field<String> = "name",
        version: Field<String> = "version",
    }
}

impl Handlers {
    fn of(options: &Options) -> Self {
        let given = options.handle("viewState");
        let store = Options::new(&given, "viewState.");
        let load_state = store.callback("load");
        options.check(store.first_problem());
        if given.is_some() && load_state.is_none() {
            options.refuse("viewState", "{ load, save? }");
        }
        Self {
            message: options.callback("onMessage"),
            open_link: options.callback("onOpenLink"),
            model_context: options.callback("onUpdateModelContext"),
            display_mode: options.callback("onRequestDisplayMode"),
            teardown: options.callback("onRequestTeardown"),
            download: options.callback("onDownload"),
            sampling: options.callback("onSampling"),
            elicit: options.callback("onElicit"),
            load_state,
            save_state: store.callback("save"),
            log: options.callback("onLog"),
            notification: options.callback("onNotification"),
            traffic: options.callback("onTraffic"),
            diagnostic: options.callback("onDiagnostic"),
            audit: options.callback("onAudit"),
        }
    }
}

impl Settings {
    /// An unknown key is an error, so that a misspelt `sandboxUrl` cannot pick a weaker path.
    pub fn for_page(given: &Handle, origin: String) -> Result<Self, Problem> {
        let options = Options::new(given, "");
        let mut settings = Self::of(&options);
        let sandbox_url = options.get("sandboxUrl");
        options.finish()?;
        settings.put_in_page(origin, &options.json("hostInfo"), sandbox_url)?;
        settings.ignored.extend(options.json("allowedOrigins").is_some().then(server::no_route));
        Ok(settings)
    }

    pub(crate) fn of(options: &Options) -> Self {
        // JavaScript reads the first two, and a page's host the others.
        for name in ["wasm", "user", "hostInfo", "sandboxUrl"] {
            options.json(name);
        }
        // JavaScript acts on this one too, and here only its type is checked.
        options.is_off("warm");
        let (client, policy, consent) =
            (options.handle("client"), options.handle("policy"), options.handle("consent"));
        Self {
            server: read_server(options),
            has_client: options.json("connect").is_some() || client.is_some(),
            policy: match policy.json().kind() {
                Kind::Function => {
                    PolicySource::PerResource(options.required_callback("policy"), Rc::default())
                }
                _ => PolicySource::Fixed(Rc::new(options.check(Policy::read(&policy)).unwrap_or_default())),
            },
            consent: consent.is_some().then(|| Consent::read(&consent, options)),
            limits: options.check(Limits::read(&options.json("limits"))).unwrap_or_default(),
            dialects: options.check(Dialect::read_all(&options.json("dialects"))).unwrap_or_default(),
            product: options.get("product"),
            stable_salt: options.get("stableSalt"),
            content_types: options.get("contentTypes").map(ContentTypes).unwrap_or_default(),
            model_result: options.get("modelResult"),
            caches_resources: !options.is_off("cacheResources"),
            takes_model_context: !options.is_off("modelContext"),
            serves_widget_tools: options.is_on("widgetTools"),
            saves_downloads: options.is_on("downloads"),
            script_error_text: options.is_on("scriptErrorText"),
            allowed_origins: read_allowed_origins(options),
            labels: Labels::read(&options.handle("strings"), options),
            handlers: Handlers::of(options),
            client,
            context: options.json("context"),
            host_info: Json::absent(),
            host_name: String::new(),
            origin: String::new(),
            sandbox: None,
            ignored: Vec::new(),
        }
    }

    /// Completes and checks the settings of a host that shows widgets.
    pub fn put_in_page(
        &mut self,
        origin: String,
        host_info: &Json,
        sandbox_url: Option<String>,
    ) -> Result<(), Problem> {
        self.host_info = host_info.snapshot_object("hostInfo")?;
        let Names { name, version, .. } = self.host_info.shape();
        self.host_name = version
            .given()
            .and(name.given())
            .ok_or_else(|| Problem::option("hostInfo", "{ name, version }, both strings"))?;
        self.sandbox = sandbox_url.map(|url| SandboxUrl::read(&url, &origin)).transpose()?;
        self.origin = origin;
        // Without it, one server's answers would count for every other that shares the store.
        if self.server.is_none() && self.consent.as_ref().is_some_and(|consent| consent.store.is_some()) {
            return Err(Problem::option("server", "given with consent.store, as { id, name }"));
        }
        self.fixed_policy().map_or(Ok(()), |policy| policy.check_host_name(&self.host_name))
    }

    /// `None` where a function chooses one for each resource.
    pub fn fixed_policy(&self) -> Option<&Rc<Policy>> {
        if let PolicySource::Fixed(policy) = &self.policy { Some(policy) } else { None }
    }
}

fn read_server(options: &Options) -> Option<Server> {
    let given = options.json("server");
    let Names { id, name, .. } = given.shape();
    let server = id.given().zip(name.given()).map(|(id, name)| Server { id, name });
    if given.is_some() && server.is_none() {
        options.refuse("server", "{ id, name }, both strings");
    }
    server
}

fn read_allowed_origins(options: &Options) -> Vec<String> {
    let mut origins: Vec<String> = options.get("allowedOrigins").unwrap_or_default();
    for text in &mut origins {
        match Url::parse(text).and_then(|url| url.page_origin()).filter(|origin| !origin.contains('*')) {
            Some(origin) => *text = origin,
            None => options.refuse("allowedOrigins", "a list of exact origins"),
        }
    }
    origins
}
