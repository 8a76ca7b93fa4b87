//! The server's tools and widgets, read once and shared.

use super::cache::{Cached, Kept};
use super::jobs::{Failure, Job};
use super::{ClientOptions, Errand, Fault};
use crate::Problem;
use crate::inner::link::Document;
use crate::inner::policy::vendors::TrustedPage;
use crate::inner::policy::{Limits, Pages, Resource, Tool, Tools, pick_content};
use crate::inner::problem::quote;
use crate::inner::protocol::declarations::{Meta, Page, ResourceItem};
use crate::inner::protocol::{Callback, Listing, Payload, RpcError, ServerRequest};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// However short a tool list's `ttlMs` is, a burst of calls is judged by one read of it.
const SHORTEST_TOOLS_TTL_MS: f64 = 1000.0;
const NOT_KEPT: f64 = f64::NEG_INFINITY;

/// A widget as its server gives it.
pub struct Source {
    pub document: Rc<Document>,
    pub resource: Resource,
    pub page: Payload,
    /// Why its declarations may be incomplete.
    pub listing_fault: Option<Fault>,
    pub html_hash: OnceCell<Payload>,
}

/// Resources by their URIs.
type Sources = Vec<(String, Rc<Cached<Rc<Source>>>)>;

#[derive(Default)]
pub(super) struct Catalog {
    tools: Rc<Cached<Rc<Tools>>>,
    listing: Rc<Cached<Payload>>,
    sources: RefCell<Sources>,
}

impl Catalog {
    pub fn forget(&self, uri: Option<&str>) {
        self.sources.borrow_mut().retain(|(known, _)| uri.is_some_and(|uri| uri != known));
        self.listing.forget();
        if uri.is_none() {
            self.tools.forget();
        }
    }

    pub fn known_tool(&self, name: &str) -> Option<Rc<Tool>> {
        self.tools.peek()?.find(name).ok().cloned()
    }

    fn source(&self, uri: &str) -> Rc<Cached<Rc<Source>>> {
        let mut sources = self.sources.borrow_mut();
        let known = sources.iter().find(|(known, _)| known == uri).map(|(_, cached)| cached.clone());
        known.unwrap_or_else(|| {
            let cached = Rc::default();
            sources.push((uri.into(), Rc::clone(&cached)));
            cached
        })
    }
}

impl Job {
    pub(super) async fn tools(&self) -> Result<Rc<Tools>, Fault> {
        if !self.settings().has_client {
            return Err(Problem::option("client", "given, to use a server's tools").into());
        }
        let read = self.shared.catalog.tools.get(self, &|job| Box::pin(job.read_tools()));
        Ok(read.await?.value)
    }

    async fn read_tools(self) -> Result<Kept<Rc<Tools>>, Fault> {
        let Kept { value: mut list, until } = self.read_list(Listing::Tools).await?;
        for translate in self.settings().dialects.iter().filter_map(|dialect| dialect.tool.as_ref()) {
            list = self.translate(translate, list).await?;
        }
        Ok(Kept { value: Rc::new(Tools::read(&list)), until: until.max(self.now() + SHORTEST_TOOLS_TTL_MS) })
    }

    async fn translate(&self, translate: &Callback, items: Payload) -> Result<Payload, Fault> {
        self.run(Errand::Map(translate.clone(), items)).await.map_err(|failure| {
            let problem = Problem::new("handler-failed", "A dialect threw.", "See this error's cause.");
            Fault::of_embedder(failure, "A dialect", problem)
        })
    }

    async fn fetch(&self, request: ServerRequest, what: &str) -> Result<Kept<Payload>, Fault> {
        let timeout_ms = Limits::client_timeout(self.settings().limits.call_ms);
        let options = ClientOptions { timeout_ms, is_fresh: true, ..ClientOptions::default() };
        let value = self
            .run(Errand::Client(request, options))
            .await
            .map_err(|failure| Fault::of_client(failure, what))?;
        Ok(Kept { until: self.now() + value.shape::<Page>().ttl_ms.given().unwrap_or(f64::INFINITY), value })
    }

    /// Every page of the tools or of the resources.
    async fn read_list(&self, listing: Listing) -> Result<Kept<Payload>, Fault> {
        let is_tools = listing == Listing::Tools;
        let (name, what) =
            if is_tools { ("tools", "Listing the tools") } else { ("resources", "Listing the resources") };
        let (mut pages, mut cursor, mut until) = (Pages::of(name), None, f64::INFINITY);
        loop {
            let page = self.fetch(ServerRequest::List { listing, cursor }, what).await?;
            until = until.min(page.until);
            let Page { tools, resources, next_cursor, .. } = page.value.shape();
            cursor = pages.add(if is_tools { &tools } else { &resources }, next_cursor.given())?;
            if cursor.is_none() {
                return Ok(Kept { value: pages.items.snapshot(), until });
            }
        }
    }

    fn keep_resource_until(&self, until: f64) -> f64 {
        if self.settings().caches_resources { until } else { NOT_KEPT }
    }

    async fn read_listing(self) -> Result<Kept<Payload>, Fault> {
        let Kept { value, until } = match self.read_list(Listing::Resources).await {
            // A server need not list its resources at all.
            Err(fault) if fault.reply.code == RpcError::UNKNOWN_METHOD => {
                Kept { value: Payload::array(), until: f64::INFINITY }
            }
            listed => listed?,
        };
        Ok(Kept { value, until: self.keep_resource_until(until) })
    }

    pub(super) async fn source(&self, uri: &str) -> Result<Rc<Source>, Fault> {
        let cached = self.shared.catalog.source(uri);
        Ok(cached.get(self, &|job| Box::pin(job.read_source(uri.into()))).await?.value)
    }

    async fn read_source(self, uri: String) -> Result<Kept<Rc<Source>>, Fault> {
        let what = format!("Reading the resource {}", quote(&uri));
        let Kept { value: result, mut until } = self.fetch(ServerRequest::reading(&uri), &what).await?;
        let content = self.pick(result.shape::<Page>().contents, &uri).await?;
        let mut listed = Ok(Payload::absent());
        if !Meta::of(&content).ui.is_some() {
            // The tool may name it with a query that the content and the listing leave out.
            let uris = [Some(uri.clone()), content.shape::<ResourceItem>().uri.given()];
            let listing = self.shared.catalog.listing.get(&self, &|job| Box::pin(job.read_listing())).await;
            until = until.min(listing.as_ref().map_or(NOT_KEPT, |listing| listing.until));
            listed = listing.map(|listing| {
                let entry = |uri| {
                    listing.value.items().find(|entry| entry.shape::<ResourceItem>().uri.given() == uri)
                };
                uris.into_iter().filter(Option::is_some).find_map(entry).into()
            });
        }
        let places = [content, result, listed.clone().unwrap_or_default()];
        let source = Source { listing_fault: listed.err(), ..self.source_from(&uri, &places).await? };
        Ok(Kept { value: Rc::new(source), until: self.keep_resource_until(until) })
    }

    pub(super) async fn pick(&self, mut contents: Payload, uri: &str) -> Result<Payload, Fault> {
        for translate in self.settings().dialects.iter().filter_map(|dialect| dialect.content.as_ref()) {
            contents = self.translate(translate, Payload::list(contents.items())).await?;
        }
        Ok(pick_content(&contents, uri)?)
    }

    /// `places` starts with the content item. Metadata comes whole from the first place that has it.
    pub(super) async fn source_from(&self, uri: &str, places: &[Payload]) -> Result<Source, Fault> {
        let html = self.html_of(uri, places.first().map(Payload::shape).unwrap_or_default()).await?;
        let first = |read: fn(Meta) -> Payload| {
            Payload::from(places.iter().map(Meta::of).map(read).find(Payload::is_some)).snapshot()
        };
        Ok(Source {
            document: Rc::new(Document::new(html)),
            resource: Resource::read(&first(|meta| meta.ui)),
            page: first(|meta| TrustedPage::declared_in(&meta.whole)),
            listing_fault: None,
            html_hash: OnceCell::new(),
        })
    }

    async fn html_of(
        &self,
        uri: &str,
        ResourceItem { text, blob, .. }: ResourceItem,
    ) -> Result<Payload, Problem> {
        let most = self.settings().limits.resource_bytes;
        let fault = |what: &str| format!("The resource {} {what}.", quote(uri));
        let too_large = || Problem::limit(&fault("is too large"), "resourceBytes");
        let html = match text {
            text if text.is_string() => text,
            // Line breaks may pad base64, so this early check is a loose one.
            _ if blob.length() / 2 > most => return Err(too_large()),
            _ => self.run(Errand::DecodeBlob(blob)).await.map_err(|_: Failure| {
                let hint = "The server must encode the HTML as UTF-8, and that as standard base64.";
                Problem::new("resource-invalid", &fault("has a blob that is not base64 of UTF-8 text"), hint)
            })?,
        };
        let is_blank = |text: String| text.chars().all(|c| c.is_ascii_whitespace() || c == '\u{feff}');
        if html.length() < 1000 && html.text().is_some_and(is_blank) {
            return Err(Problem::new(
                "resource-invalid",
                &fault("is empty"),
                "The server must return the widget's HTML.",
            ));
        }
        if html.text_fits(most) { Ok(html) } else { Err(too_large()) }
    }
}
