use super::client::RustClient;
use super::{
    Client, Diagnostic, DisplayMode, Error, Host, Limits, Policy, WidgetInfo, handler, text, to_payload,
    to_value, to_values,
};
use crate::inner::host::{PolicySource, Settings};
use crate::inner::protocol::content::Body;
use crate::inner::protocol::{Callback, Leaf, Payload, Word, payload};
use crate::inner::web::client::{JsClient, Transport};
use crate::inner::web::{js, page};
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::JsValue;

/// The options of a [`Host`]. A handler that answers `false` refuses the widget's request.
#[must_use]
pub struct HostBuilder {
    settings: Settings,
    host_info: Payload,
    client: Option<Rc<dyn Transport>>,
    sandbox_url: Option<String>,
}

impl Host {
    /// `name` and `version` are your product's, as widgets are told them.
    pub fn builder(name: &str, version: &str) -> HostBuilder {
        let settings = Settings { caches_resources: true, takes_model_context: true, ..Settings::default() };
        let host_info = payload! { "name": name, "version": version };
        HostBuilder { settings, host_info, client: None, sandbox_url: None }
    }
}

impl HostBuilder {
    pub fn client(mut self, client: impl Client) -> Self {
        self.client = Some(Rc::new(RustClient(Rc::new(client))));
        self
    }

    /// A client of the JavaScript SDK, in place of one written in Rust.
    pub fn js_client(mut self, client: &JsValue) -> Self {
        self.settings.client = Payload::of(client);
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
        self.settings.context = payload! { "availableDisplayModes": Word::list(modes) };
        self
    }

    /// Lets widgets offer files, which the user is asked to save.
    pub fn downloads(mut self) -> Self {
        self.settings.saves_downloads = true;
        self
    }

    /// Takes the content blocks of a message for the model. Without it, messages are not offered.
    pub fn on_message(mut self, run: impl AsyncFn(Vec<Value>, WidgetInfo) -> bool + 'static) -> Self {
        self.settings.handlers.message = handler(|message| to_values(&message.shape::<Body>().content), run);
        self
    }

    /// Without it, a prompt shows the URL.
    pub fn on_open_link(mut self, run: impl AsyncFn(String, WidgetInfo) -> bool + 'static) -> Self {
        self.settings.handlers.open_link = handler(text, run);
        self
    }

    pub fn on_update_model_context(mut self, run: impl AsyncFn(Value, WidgetInfo) -> bool + 'static) -> Self {
        self.settings.handlers.model_context = handler(to_value, run);
        self
    }

    pub fn on_request_display_mode(
        mut self,
        run: impl AsyncFn(DisplayMode, WidgetInfo) -> bool + 'static,
    ) -> Self {
        self.settings.handlers.display_mode = handler(|mode| Leaf::read(mode).unwrap_or_default(), run);
        self
    }

    /// A store for widgets' view state, where `Value::Null` stands for none.
    pub fn view_state(
        mut self,
        load: impl AsyncFn(WidgetInfo) -> Value + 'static,
        save: impl AsyncFn(Value, WidgetInfo) -> bool + 'static,
    ) -> Self {
        let load = Rc::new(load);
        self.settings.handlers.load_state = Some(Callback::new(move |arguments| {
            let (load, widget) = (load.clone(), WidgetInfo::read(&arguments.first().into()));
            Ok(js::promise(Box::pin(async move { Ok(to_payload(&load(widget).await)) })))
        }));
        self.settings.handlers.save_state = handler(to_value, save);
        self
    }

    /// Without it, diagnostics go to the console.
    pub fn on_diagnostic(mut self, listen: impl Fn(Diagnostic) + 'static) -> Self {
        self.settings.handlers.diagnostic = Some(Callback::new(move |arguments| {
            listen(Diagnostic::read(&arguments.first().into()));
            Ok(Payload::absent())
        }));
        self
    }

    pub fn build(mut self) -> Result<Host, Error> {
        let client = self.client.or(JsClient::read(&self.settings.client)?);
        self.settings.has_client = client.is_some();
        self.settings.put_in_page(page::origin(), &self.host_info, self.sandbox_url)?;
        page::Host::new(self.settings, client, Payload::absent()).map(Host)
    }
}
