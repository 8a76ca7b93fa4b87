//! The server's tools and widgets, read once and shared.

use super::client::Client;
use super::error::{Error, Failure};
use super::js::{self, Patience, Task};
use super::{Host, dom};
use crate::policy::{Limits, Tools, pick_content, ui_meta};
use crate::problem::quote;
use crate::{Json, Problem, object};
use std::cell::RefCell;
use std::rc::Rc;

/// Keys that no `ui://` URI can be.
const TOOLS: &str = "tools";
const RESOURCES: &str = "resources";

#[derive(Default)]
pub(super) struct Catalog {
    /// Promises, so that those who ask at the same time share one request.
    reads: RefCell<Vec<(String, Json)>>,
    tools: RefCell<Option<Rc<Tools>>>,
}

impl Catalog {
    fn find(&self, key: &str) -> Option<Json> {
        self.reads.borrow().iter().find(|(known, _)| known == key).map(|(_, read)| read.clone())
    }

    pub fn drop_resource(&self, uri: &str) {
        self.reads.borrow_mut().retain(|(key, _)| key != uri && key != RESOURCES);
    }

    pub fn drop_all(&self) {
        self.reads.take();
        self.tools.take();
    }
}

impl Host {
    pub(super) fn client(&self) -> Result<Client, Error> {
        self.0
            .options
            .client
            .clone()
            .ok_or_else(|| Problem::option("client", "given, to use a server's tools").into())
    }

    /// A failure is not kept. Returns the outcome, and whether it is still the current one.
    async fn shared(
        &self,
        key: &str,
        read: Task<Result<Json, Error>>,
        patience: &Patience,
    ) -> Result<(Json, bool), Error> {
        let catalog = &self.0.catalog;
        let promise = catalog.find(key).unwrap_or_else(|| {
            let promise = js::promise(read);
            catalog.reads.borrow_mut().push((key.into(), promise.clone()));
            promise
        });
        // The read has its own deadline.
        let outcome = Patience { ms: None, ..patience.clone() }.wait(Ok(promise.clone())).await;
        let is_kept = key == TOOLS || !self.0.options.get("cacheResources").is_false();
        if matches!(outcome, Err(Failure::Threw(_))) || !is_kept {
            catalog.reads.borrow_mut().retain(|(_, read)| *read != promise);
        }
        Ok((outcome.map_err(client_failed)?, catalog.find(key) == Some(promise)))
    }

    fn listing(&self, method: &'static str, key: &'static str) -> Task<Result<Json, Error>> {
        let host = self.clone();
        Box::pin(async move {
            let all = host.client()?.list_all(method, key, &host.patience()).await.map_err(client_failed)?;
            Ok(all.encoded().decoded())
        })
    }

    pub(super) async fn listed_tools(&self, patience: &Patience) -> Result<Rc<Tools>, Error> {
        if let Some(tools) = self.0.catalog.tools.borrow().clone() {
            return Ok(tools);
        }
        let (definitions, is_current) =
            self.shared(TOOLS, self.listing("listTools", TOOLS), patience).await?;
        let tools = Rc::new(Tools::read(&definitions));
        if is_current {
            self.0.catalog.tools.replace(Some(tools.clone()));
        }
        Ok(tools)
    }

    /// `{ html, ui, page }` of a widget. Frames add `parts`, its parsed document.
    pub(super) async fn widget_source(&self, uri: &str, patience: &Patience) -> Result<Json, Error> {
        let (host, key) = (self.clone(), String::from(uri));
        let read = Box::pin(async move { host.read_widget(&key).await });
        Ok(self.shared(uri, read, patience).await?.0)
    }

    async fn read_widget(&self, uri: &str) -> Result<Json, Error> {
        let (client, patience) = (self.client()?, self.patience());
        let request = client.request("readResource", &object! { "uri": uri }, &Client::fresh(&patience));
        let result = patience.wait(request).await.map_err(client_failed)?;
        let content = pick_content(&result, uri)?;
        let mut listed = Json::absent();
        if !ui_meta(&content).is_some() && client.has("listResources") {
            // A server need not list its resources at all.
            let listing = self.shared(RESOURCES, self.listing("listResources", RESOURCES), &patience).await;
            let entries = listing.unwrap_or_default().0;
            listed = entries.items().find(|entry| entry.get("uri").text().as_deref() == Some(uri)).into();
        }
        Ok(read_source(uri, &[content, result, listed], &self.0.options.limits)?)
    }
}

fn client_failed(failure: Failure) -> Error {
    failure.blame("client-failed", "The MCP client")
}

/// `places` starts with the content item. Metadata comes whole from the first place that has it.
pub(super) fn read_source(uri: &str, places: &[Json], limits: &Limits) -> Result<Json, Problem> {
    let content = places.first().cloned().unwrap_or_default();
    let (text, blob) = (content.get("text"), content.get("blob"));
    let too_large = || Problem::limit(&format!("The resource {} is too large.", quote(uri)), "resourceBytes");
    let html = match text {
        text if text.is_string() => text,
        // Line breaks may pad base64, so this early check is a loose one.
        _ if blob.length() / 2 > limits.resource_bytes => return Err(too_large()),
        _ => dom::decode_blob(blob.js()).map(Json::from).map_err(|_| {
            let message = format!("The blob of the resource {} is not base64.", quote(uri));
            Problem::new("resource-invalid", &message, "The server must encode it as standard base64.")
        })?,
    };
    if !html.text_fits(limits.resource_bytes) {
        return Err(too_large());
    }
    let first =
        |read: fn(&Json) -> Json| Json::from(places.iter().map(read).find(Json::is_some)).encoded().decoded();
    Ok(
        object! { "html": html, "ui": first(ui_meta), "page": first(|place| place.get("_meta").get("scope3/widget-page")) },
    )
}
