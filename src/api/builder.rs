use super::client::RustClient;
use super::{
    Client, Consent, ContentType, DisplayMode, Error, Host, Limits, ModelResult, Policy, Strings, argument,
    handler, read, to_json,
};
use crate::runtime::host::{self, ChosenPolicies, PolicySource, Server, Settings};
use crate::runtime::protocol::content::ContentTypes;
use crate::runtime::protocol::{Callback, Handle, Json, object};
use crate::runtime::web::client::{Transport, adapt, transport};
use crate::runtime::web::page;
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::JsValue;

/// The options of a [`Host`]. A handler that answers `false` refuses the widget's request.
#[must_use]
pub struct HostBuilder {
    pub(super) settings: Settings,
    host_info: Json,
    client: Option<Rc<dyn Transport>>,
    sandbox_url: Option<String>,
}

impl Host {
    /// `name` and `version` are your product's, as widgets are told them.
    pub fn builder(name: &str, version: &str) -> HostBuilder {
        let settings = Settings { caches_resources: true, takes_model_context: true, ..Settings::default() };
        let host_info = object! { "name": name, "version": version };
        HostBuilder { settings, host_info, client: None, sandbox_url: None }
    }
}

impl HostBuilder {
    pub fn client(mut self, client: impl Client) -> Self {
        self.client = Some(Rc::new(RustClient(client)));
        self
    }

    /// A client of the JavaScript SDK, in place of one written in Rust.
    pub fn js_client(mut self, client: &JsValue) -> Self {
        self.settings.client = Handle::of(client);
        self
    }

    pub fn policy(mut self, policy: Policy) -> Self {
        self.settings.policy = PolicySource::Fixed(Rc::new(policy.0));
        self
    }

    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// A proxy on another origin; see `docs/deploy.md`.
    pub fn sandbox_url(mut self, url: &str) -> Self {
        self.sandbox_url = Some(url.into());
        self
    }

    /// Names the server and the user, so that a resource keeps its site and storage between mounts.
    pub fn stable_salt(mut self, salt: &str) -> Self {
        self.settings.stable_salt = Some(salt.into());
        self
    }

    /// The modes that widgets may take beside inline.
    pub fn display_modes(mut self, modes: &[DisplayMode]) -> Self {
        self.settings.context = self.settings.context.with("availableDisplayModes", Json::of(&modes));
        self
    }

    /// Lets widgets offer files, which the user is asked to save.
    pub fn downloads(mut self) -> Self {
        self.settings.saves_downloads = true;
        self
    }

    /// Your own name for the server. Answers are stored under `id`, and the user is shown `name`.
    pub fn server(mut self, id: &str, name: &str) -> Self {
        self.settings.server = Some(Server { id: id.into(), name: name.into() });
        self
    }

    /// Puts to the user what the policy did not approve.
    pub fn consent(mut self, consent: Consent) -> Self {
        self.settings.consent = Some(consent.0);
        self
    }

    /// Chooses a policy for each resource, from `{ uri, requested, tool, htmlHash }`.
    pub fn policy_for_each(mut self, choose: impl AsyncFn(Value) -> Policy + 'static) -> Self {
        let chosen = Rc::new(ChosenPolicies::default());
        let kept = chosen.clone();
        let callback = handler(read, async move |resource, _| kept.keep(choose(resource).await.0).json());
        self.settings.policy = PolicySource::PerResource(callback, chosen);
        self
    }

    /// Part of a site's name. The default is the host's name.
    pub fn product(mut self, product: &str) -> Self {
        self.settings.product = Some(product.into());
        self
    }

    /// Members of the protocol's host context.
    pub fn context(mut self, context: &Value) -> Self {
        self.settings.context = self.settings.context.merged(&to_json(context));
        self
    }

    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.settings.dialects.push(dialect.0);
        self
    }

    /// The block types that widgets may put in messages and model context. The default is text.
    pub fn content_types(mut self, types: &[ContentType]) -> Self {
        self.settings.content_types = ContentTypes(types.into());
        self
    }

    pub fn model_result(mut self, extent: ModelResult) -> Self {
        self.settings.model_result = Some(extent);
        self
    }

    pub fn strings(mut self, strings: Strings) -> Self {
        self.settings.labels = strings;
        self
    }

    /// `false` reads a widget's HTML for each mount.
    pub fn cache_resources(mut self, caches: bool) -> Self {
        self.settings.caches_resources = caches;
        self
    }

    /// `false` stops widgets from adding to the model's context.
    pub fn model_context(mut self, takes: bool) -> Self {
        self.settings.takes_model_context = takes;
        self
    }

    /// Offers the model the tools of the widgets that are open.
    pub fn widget_tools(mut self) -> Self {
        self.settings.serves_widget_tools = true;
        self
    }

    /// Quotes a widget's error text in diagnostics. That text can hold anything the widget knows.
    pub fn script_error_text(mut self) -> Self {
        self.settings.script_error_text = true;
        self
    }

    pub fn build(mut self) -> Result<Host, Error> {
        let given = &self.settings.client;
        let client = self.client.or(transport(given, adapt(given.js()))?);
        self.settings.has_client = client.is_some();
        self.settings.put_in_page(page::origin(), &self.host_info, self.sandbox_url)?;
        page::Host::new(self.settings, client, Handle::absent()).map(Host)
    }
}

/// Translates another protocol's declarations into MCP Apps', before anything judges them.
#[derive(Default)]
#[must_use]
pub struct Dialect(host::Dialect);

fn translator(translate: impl Fn(Value) -> Value + 'static) -> Option<Callback> {
    Some(Callback::new(move |arguments| Ok(to_json(&translate(read(&argument(arguments, 0).json()))).into())))
}

impl Dialect {
    /// One of the npm package's, from `casement/dialects`.
    pub fn from_js(dialect: &JsValue) -> Result<Self, Error> {
        Ok(Self(host::Dialect::read(Handle::of(dialect))?))
    }

    pub fn tool(self, translate: impl Fn(Value) -> Value + 'static) -> Self {
        Self(host::Dialect { tool: translator(translate), ..self.0 })
    }

    pub fn content(self, translate: impl Fn(Value) -> Value + 'static) -> Self {
        Self(host::Dialect { content: translator(translate), ..self.0 })
    }

    /// A `ui://` resource that is embedded in a result is shown.
    pub fn shows_embedded(self) -> Self {
        Self(host::Dialect { shows_embedded: true, ..self.0 })
    }
}
