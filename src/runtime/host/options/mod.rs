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
use crate::runtime::protocol::content::{ContentType, ContentTypes};
use crate::runtime::protocol::{Callback, Field, Function, Handle, Json, Kind, Url, object};
use serde::Deserialize;
use std::cell::RefCell;
use std::rc::Rc;

/// Where a host runs.
pub enum Place {
    Page { origin: String },
    Server,
}

/// The embedder's name for the server, since a server can call itself anything.
#[derive(Clone, Debug)]
pub struct Server {
    pub id: String,
    pub name: String,
}

impl Server {
    pub fn to_json(&self) -> Json {
        object! { "id": &self.id, "name": &self.name }
    }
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
    pub model_result: ModelResult,
    pub caches_resources: bool,
    pub takes_model_context: bool,
    pub serves_widget_tools: bool,
    pub saves_downloads: bool,
    pub script_error_text: bool,
    /// Other sites whose pages may use a server's route.
    pub allowed_origins: Vec<String>,
    /// On a server: it seals, opens and spends the questions that go to a page.
    pub vault: Option<Callback>,
    pub labels: Labels,
    pub handlers: Handlers,
    /// Options that have no effect here.
    pub ignored: Vec<Problem>,
    /// These two are for the driver.
    pub client: Handle,
    pub context: Json,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    host_info: Json,
    server: Json,
    client: Handle,
    policy: Handle,
    consent: Handle,
    context: Json,
    limits: Json,
    dialects: Handle,
    strings: Json,
    view_state: Handle,
    /// The loader reads it.
    #[serde(rename = "wasm")]
    _wasm: Json,
    sandbox_url: Field<String>,
    product: Field<String>,
    stable_salt: Field<String>,
    allowed_origins: Field<Vec<String>>,
    content_types: Field<Vec<ContentType>>,
    model_result: Field<ModelResult>,
    cache_resources: Field<bool>,
    model_context: Field<bool>,
    widget_tools: Field<bool>,
    downloads: Field<bool>,
    script_error_text: Field<bool>,
    on_message: Field<Function>,
    on_open_link: Field<Function>,
    on_update_model_context: Field<Function>,
    on_request_display_mode: Field<Function>,
    on_request_teardown: Field<Function>,
    on_download: Field<Function>,
    on_sampling: Field<Function>,
    on_elicit: Field<Function>,
    on_log: Field<Function>,
    on_notification: Field<Function>,
    on_traffic: Field<Function>,
    on_diagnostic: Field<Function>,
    on_audit: Field<Function>,
}

#[derive(Default, Deserialize)]
struct Names {
    id: Field<String>,
    name: Field<String>,
    version: Field<String>,
}

#[derive(Default, Deserialize)]
struct GivenStore {
    load: Field<Function>,
    save: Field<Function>,
}

impl Settings {
    /// An unknown key is an error, so that a misspelt `sandboxUrl` cannot pick a weaker path.
    pub fn read(options: &Handle, place: Place) -> Result<Self, Problem> {
        let given: Given = options.json().options("")?;
        let handler = |field, name| Callback::option(field, options, name);
        let GivenStore { load, save } = given.view_state.shape();
        let handlers = Handlers {
            message: handler(given.on_message, "onMessage")?,
            open_link: handler(given.on_open_link, "onOpenLink")?,
            model_context: handler(given.on_update_model_context, "onUpdateModelContext")?,
            display_mode: handler(given.on_request_display_mode, "onRequestDisplayMode")?,
            teardown: handler(given.on_request_teardown, "onRequestTeardown")?,
            download: handler(given.on_download, "onDownload")?,
            sampling: handler(given.on_sampling, "onSampling")?,
            elicit: handler(given.on_elicit, "onElicit")?,
            load_state: Callback::option(load, &given.view_state, "viewState.load")?,
            save_state: Callback::option(save, &given.view_state, "viewState.save").unwrap_or_default(),
            log: handler(given.on_log, "onLog")?,
            notification: handler(given.on_notification, "onNotification")?,
            traffic: handler(given.on_traffic, "onTraffic")?,
            diagnostic: handler(given.on_diagnostic, "onDiagnostic")?,
            audit: handler(given.on_audit, "onAudit")?,
        };
        if given.view_state.is_some() && handlers.load_state.is_none() {
            return Err(Problem::option("viewState", "{ load, save? }"));
        }
        let mut settings = Self {
            server: given.server.is_some().then(|| read_server(&given.server)).transpose()?,
            has_client: given.client.is_some(),
            policy: match given.policy.json().kind() {
                Kind::Function => {
                    PolicySource::PerResource(Callback::method(given.policy.clone(), options), Rc::default())
                }
                _ => PolicySource::Fixed(Rc::new(Policy::read(&given.policy)?)),
            },
            consent: given.consent.is_some().then(|| Consent::read(&given.consent)).transpose()?,
            limits: Limits::read(&given.limits)?,
            dialects: Dialect::read_all(&given.dialects.json())?,
            product: given.product.option("product")?,
            stable_salt: given.stable_salt.option("stableSalt")?,
            content_types: given.content_types.option("contentTypes")?.map(ContentTypes).unwrap_or_default(),
            model_result: given.model_result.option("modelResult")?.unwrap_or_default(),
            caches_resources: given.cache_resources.option("cacheResources")?.unwrap_or(true),
            takes_model_context: given.model_context.option("modelContext")?.unwrap_or(true),
            serves_widget_tools: given.widget_tools.option("widgetTools")?.unwrap_or(false),
            saves_downloads: given.downloads.option("downloads")?.unwrap_or(false),
            script_error_text: given.script_error_text.option("scriptErrorText")?.unwrap_or(false),
            allowed_origins: read_allowed_origins(given.allowed_origins)?,
            labels: Labels::read(&given.strings)?,
            handlers,
            client: given.client,
            context: given.context,
            ..Self::default()
        };
        match place {
            Place::Page { origin } => {
                settings.put_in_page(origin, &given.host_info, given.sandbox_url.option("sandboxUrl")?)?
            }
            Place::Server => {
                settings.check_for_server()?;
                settings.ignored = server::ignored(&options.json(), &given.policy.json());
            }
        }
        Ok(settings)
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
        match &self.policy {
            PolicySource::Fixed(policy) => policy.check_host_name(&self.host_name),
            PolicySource::PerResource(..) => Ok(()),
        }
    }
}

fn read_server(value: &Json) -> Result<Server, Problem> {
    let Names { id, name, .. } = value.shape();
    let server = id.given().zip(name.given()).map(|(id, name)| Server { id, name });
    server.ok_or_else(|| Problem::option("server", "{ id, name }, both strings"))
}

fn read_allowed_origins(list: Field<Vec<String>>) -> Result<Vec<String>, Problem> {
    let read = |text: String| {
        let origin =
            Url::parse(&text).and_then(|url| url.page_origin()).filter(|origin| !origin.contains('*'));
        origin.ok_or_else(|| Problem::option("allowedOrigins", "a list of exact origins"))
    };
    list.option("allowedOrigins")?.unwrap_or_default().into_iter().map(read).collect()
}

/// Of a host, of a call, and of `strings`.
#[cfg(all(test, not(target_arch = "wasm32")))]
pub fn option_names() -> [&'static [&'static str]; 3] {
    use crate::runtime::protocol::shape::names;
    [names::<Given>(), names::<call::Given>(), names::<labels::Given>()]
}
