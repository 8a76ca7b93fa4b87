//! The options of a host, checked once.

mod call;
mod labels;

pub use call::CallOptions;
pub use labels::Labels;

use super::calls::ModelResult;
use super::consent::Consent;
use crate::Problem;
use crate::inner::policy::{Limits, Policy, SandboxUrl};
use crate::inner::protocol::content::{ContentType, ContentTypes};
use crate::inner::protocol::{Callback, Field, Function, Kind, Payload, Url, payload};
use serde::Deserialize;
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
    pub fn to_payload(&self) -> Payload {
        payload! { "id": &self.id, "name": &self.name }
    }
}

#[derive(Debug)]
pub enum PolicySource {
    Fixed(Rc<Policy>),
    PerResource(Callback),
}

impl Default for PolicySource {
    fn default() -> Self {
        Self::Fixed(Rc::default())
    }
}

/// Translates another protocol's declarations into MCP Apps', before anything judges them.
#[derive(Debug)]
pub struct Dialect {
    pub tool: Option<Callback>,
    pub content: Option<Callback>,
    pub shows_embedded: bool,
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
    pub host_info: Payload,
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
    pub saves_downloads: bool,
    pub script_error_text: bool,
    /// Other sites whose pages may use a server's route.
    pub allowed_origins: Vec<String>,
    pub labels: Labels,
    pub handlers: Handlers,
    /// These two are for the driver.
    pub client: Payload,
    pub context: Payload,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    host_info: Payload,
    server: Payload,
    client: Payload,
    policy: Payload,
    consent: Payload,
    context: Payload,
    limits: Payload,
    dialects: Payload,
    strings: Payload,
    view_state: Payload,
    /// The loader reads it.
    #[serde(rename = "wasm")]
    _wasm: Payload,
    sandbox_url: Field<String>,
    product: Field<String>,
    stable_salt: Field<String>,
    allowed_origins: Field<Vec<String>>,
    content_types: Field<Vec<ContentType>>,
    model_result: Field<ModelResult>,
    cache_resources: Field<bool>,
    model_context: Field<bool>,
    downloads: Field<bool>,
    script_error_text: Field<bool>,
    on_message: Field<Function>,
    on_open_link: Field<Function>,
    on_update_model_context: Field<Function>,
    on_request_display_mode: Field<Function>,
    on_request_teardown: Field<Function>,
    on_download: Field<Function>,
    on_sampling: Field<Function>,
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

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct GivenDialect {
    tool: Field<Function>,
    content: Field<Function>,
    shows_embedded: Field<bool>,
}

impl Settings {
    /// An unknown key is an error, so that a misspelt `sandboxUrl` cannot pick a weaker path.
    pub fn read(options: &Payload, place: Place) -> Result<Self, Problem> {
        let given: Given = options.options("")?;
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
            policy: match given.policy.kind() {
                Kind::Function => PolicySource::PerResource(Callback::method(given.policy, options)),
                _ => PolicySource::Fixed(Rc::new(Policy::read(&given.policy)?)),
            },
            consent: given.consent.is_some().then(|| Consent::read(&given.consent)).transpose()?,
            limits: Limits::read(&given.limits)?,
            dialects: read_dialects(&given.dialects)?,
            product: given.product.option("product")?,
            stable_salt: given.stable_salt.option("stableSalt")?,
            content_types: given.content_types.option("contentTypes")?.map(ContentTypes).unwrap_or_default(),
            model_result: given.model_result.option("modelResult")?.unwrap_or_default(),
            caches_resources: given.cache_resources.option("cacheResources")?.unwrap_or(true),
            takes_model_context: given.model_context.option("modelContext")?.unwrap_or(true),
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
            Place::Server => settings.check_for_server()?,
        }
        Ok(settings)
    }

    /// Completes and checks the settings of a host that shows widgets.
    pub fn put_in_page(
        &mut self,
        origin: String,
        host_info: &Payload,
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
            PolicySource::PerResource(_) => Ok(()),
        }
    }

    fn check_for_server(&self) -> Result<(), Problem> {
        match &self.policy {
            _ if !self.has_client => Err(Problem::option("client", "an MCP client")),
            _ if self.consent.is_some() => {
                Err(Problem::option("consent", "left out on a server: the page asks the user"))
            }
            PolicySource::PerResource(_) => Err(Problem::option(
                "policy",
                "an object on a server, which cannot tell one widget from another",
            )),
            PolicySource::Fixed(_) => Ok(()),
        }
    }
}

fn read_server(value: &Payload) -> Result<Server, Problem> {
    let Names { id, name, .. } = value.shape();
    let server = id.given().zip(name.given()).map(|(id, name)| Server { id, name });
    server.ok_or_else(|| Problem::option("server", "{ id, name }, both strings"))
}

fn read_dialects(list: &Payload) -> Result<Vec<Dialect>, Problem> {
    if list.is_some() && !(list.is_array() && list.items().all(|dialect| dialect.is_object())) {
        return Err(Problem::option("dialects", "a list of dialects from casement/dialects"));
    }
    let read = |dialect: Payload| {
        let GivenDialect { tool, content, shows_embedded } = dialect.shape();
        let hook = |field| Callback::option(field, &dialect, "dialects");
        Ok(Dialect {
            tool: hook(tool)?,
            content: hook(content)?,
            shows_embedded: shows_embedded.given() == Some(true),
        })
    };
    list.items().map(read).collect()
}

fn read_allowed_origins(list: Field<Vec<String>>) -> Result<Vec<String>, Problem> {
    let read = |text: String| {
        let url = Url::parse(&text).filter(|url| url.is_web() && !url.origin.contains('*'));
        url.map(|url| url.origin).ok_or_else(|| Problem::option("allowedOrigins", "a list of exact origins"))
    };
    list.option("allowedOrigins")?.unwrap_or_default().into_iter().map(read).collect()
}
