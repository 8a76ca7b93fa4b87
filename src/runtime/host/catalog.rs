//! The server's tools and widgets, read once and shared.

use super::cache::{Cached, Kept};
use super::job::Failure;
use super::{Fault, Job, Permit, Wait};
use crate::Problem;
use crate::runtime::link::Document;
use crate::runtime::policy::vendors::TrustedPage;
use crate::runtime::policy::{Pages, Resource, Tool, Tools, pick_content};
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::{Meta, Page, ResourceItem};
use crate::runtime::protocol::{Callback, Handle, Json, Listing, RpcError};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// However short a tool list's `ttlMs` is, a burst of calls is judged by one read of it.
const SHORTEST_TOOLS_TTL_MS: f64 = 1000.0;
/// For what has no `ttlMs`, from a server that cannot say when it has changed.
const SHORT_LIFE_MS: f64 = 60_000.0;
const NOT_KEPT: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy)]
#[cfg_attr(all(target_arch = "wasm32", feature = "js-api"), wasm_bindgen::prelude::wasm_bindgen)]
pub enum ToolList {
    All,
    ForModel,
    Entrypoints,
}

/// A widget as its server gives it.
pub struct Source {
    pub document: Rc<Document>,
    pub resource: Resource,
    pub page: Json,
    /// Why its declarations may be incomplete.
    pub listing_fault: Option<Fault>,
    pub html_hash: OnceCell<Option<String>>,
}

/// What is kept of each resource, by its URI.
type ByUri<T> = RefCell<Vec<(String, Rc<Cached<T>>)>>;

#[derive(Default)]
pub(super) struct Catalog {
    tools: Rc<Cached<Rc<Tools>>>,
    tools_read_at: Cell<f64>,
    listing: Rc<Cached<Json>>,
    sources: ByUri<Rc<Source>>,
    /// Widgets as the server's route hands them on.
    relayed: ByUri<Json>,
}

fn entry<T>(all: &ByUri<T>, uri: &str) -> Rc<Cached<T>> {
    let mut all = all.borrow_mut();
    let known = all.iter().find(|(known, _)| known == uri).map(|(_, cached)| cached.clone());
    known.unwrap_or_else(|| {
        let cached = Rc::default();
        all.push((uri.into(), Rc::clone(&cached)));
        cached
    })
}

impl Catalog {
    pub fn forget(&self, uri: Option<&str>) {
        let stays = |known: &str| uri.is_some_and(|uri| uri != known);
        self.sources.borrow_mut().retain(|(known, _)| stays(known));
        self.relayed.borrow_mut().retain(|(known, _)| stays(known));
        self.listing.forget();
        if uri.is_none() {
            self.tools.forget();
        }
    }

    /// Something was not found, so the server may have been deployed again. Forgets a tool list that
    /// is kept by time, unless it is new: a caller who names unknown things costs one read a second.
    pub fn doubt_tools(&self, now: f64) {
        if self.tools_kept_until().is_finite() && now >= self.tools_read_at.get() + SHORTEST_TOOLS_TTL_MS {
            self.tools.forget();
        }
    }

    pub fn known_tool(&self, name: &str) -> Option<Rc<Tool>> {
        self.tools.peek()?.value.find(name).ok().cloned()
    }

    pub fn tools_kept_until(&self) -> f64 {
        self.tools.peek().map_or(NOT_KEPT, |kept| kept.until)
    }
}

/// A list of what a dialect makes of each item.
fn translated(translate: &Callback, items: &Json) -> Result<Json, Fault> {
    let items: Result<Vec<_>, _> = items.items().map(|item| translate.call(&[item.into()])).collect();
    let items = items.map_err(|thrown| {
        let problem = Problem::new("handler-failed", "A dialect threw.", "See this error's cause.");
        Fault::of_embedder(Failure::Threw(thrown), "A dialect", problem)
    })?;
    Ok(Json::list(items.iter().map(Handle::json)))
}

impl Job {
    pub async fn list_tools(&self, list: ToolList) -> Result<Json, Fault> {
        let tools = self.tools().await?;
        let listed = match list {
            ToolList::All => tools.all(),
            ToolList::ForModel => tools.for_model(),
            ToolList::Entrypoints => tools.entrypoints(),
        };
        Ok(listed.snapshot())
    }

    fn check_client(&self) -> Result<(), Problem> {
        if self.settings().has_client {
            Ok(())
        } else {
            Err(Problem::option("client", "given, to use a server's tools"))
        }
    }

    pub(super) async fn tools(&self) -> Result<Rc<Tools>, Fault> {
        self.check_client()?;
        let read = self.host.catalog.tools.get(self, &|job| Box::pin(job.read_tools()));
        Ok(read.await?.value)
    }

    /// The tool list, read again if it lacks this tool and may be out of date.
    pub(super) fn tools_with(&self, name: &str) -> impl Future<Output = Result<Rc<Tools>, Fault>> {
        let catalog = &self.host.catalog;
        if catalog.known_tool(name).is_none() {
            catalog.doubt_tools(self.now());
        }
        self.tools()
    }

    async fn read_tools(self) -> Result<Kept<Rc<Tools>>, Fault> {
        let Kept { value: by_server, until } = self.read_list(Listing::Tools).await?;
        Tools::left_out(&by_server).into_iter().for_each(|problem| self.report(&problem.into()));
        let mut list = by_server.clone();
        for translate in self.settings().dialects.iter().filter_map(|dialect| dialect.tool.as_ref()) {
            list = translated(translate, &Json::list(list.snapshot().items().map(Meta::gathered)))?;
        }
        self.host.catalog.tools_read_at.set(self.now());
        let until = until.max(self.now() + SHORTEST_TOOLS_TTL_MS);
        Ok(Kept { value: Rc::new(Tools::translated(&list, &by_server)), until })
    }

    /// When the server's `ttlMs` for this answer runs out, if it gave one.
    fn expiry(&self, answer: &Json) -> Option<f64> {
        Some(self.now() + answer.shape::<Page>().ttl_ms.given()?)
    }

    /// The same, or else for as long as the host would hear of a change.
    fn kept_until(&self, answer: &Json) -> f64 {
        let is_short_lived = answer.shape::<Page>().is_short_lived.is_truthy();
        self.expiry(answer).unwrap_or(if is_short_lived { self.now() + SHORT_LIFE_MS } else { f64::INFINITY })
    }

    /// A widget for a page, kept for no longer than its `ttlMs`.
    pub(super) async fn relay(&self, uri: &str) -> Result<Kept<Json>, Fault> {
        let permit = Permit::to_show(uri)?;
        let read = |job: Job| -> Wait<_> {
            let permit = permit.clone();
            Box::pin(async move {
                let value = job.send(permit, job.wait_ms, false, "A widget's request").await?;
                Ok(Kept { until: job.keep_resource_until(job.expiry(&value).unwrap_or(NOT_KEPT)), value })
            })
        };
        entry(&self.host.catalog.relayed, uri).get(self, &read).await
    }

    /// Every page of the tools or of the resources. All of them together have `callMs`.
    async fn read_list(&self, listing: Listing) -> Result<Kept<Json>, Fault> {
        let is_tools = listing == Listing::Tools;
        let (name, what) =
            if is_tools { ("tools", "Listing the tools") } else { ("resources", "Listing the resources") };
        let (mut pages, mut cursor, mut until) = (Pages::of(name), None, f64::INFINITY);
        let due = self.now() + f64::from(self.settings().limits.call_ms);
        loop {
            let time_left = (due - self.now()).ceil() as u32;
            if time_left == 0 && cursor.is_some() {
                return Err(Fault::timed_out(what));
            }
            let page = self.send(Permit::to_list(listing, cursor), Some(time_left), false, what).await?;
            until = until.min(self.kept_until(&page));
            let Page { tools, resources, next_cursor, .. } = page.shape();
            cursor = pages.add(if is_tools { &tools } else { &resources }, next_cursor.given())?;
            if cursor.is_none() {
                return Ok(Kept { value: Json::list(pages.items()).snapshot(), until });
            }
        }
    }

    fn keep_resource_until(&self, until: f64) -> f64 {
        if self.settings().caches_resources { until } else { NOT_KEPT }
    }

    async fn read_listing(self) -> Result<Kept<Json>, Fault> {
        let Kept { value, until } = match self.read_list(Listing::Resources).await {
            // A server need not list its resources at all.
            Err(fault) if fault.reply.code == RpcError::UNKNOWN_METHOD => {
                Kept { value: Json::array(), until: f64::INFINITY }
            }
            listed => listed?,
        };
        Ok(Kept { value, until: self.keep_resource_until(until) })
    }

    pub(super) async fn source(&self, uri: &str) -> Result<Rc<Source>, Fault> {
        self.check_client()?;
        let cached = entry(&self.host.catalog.sources, uri);
        Ok(cached.get(self, &|job| Box::pin(job.read_source(uri.into()))).await?.value)
    }

    async fn read_source(self, uri: String) -> Result<Kept<Rc<Source>>, Fault> {
        let what = format!("Reading the resource {}", quote(&uri));
        let result = self.send(Permit::to_show(&uri)?, self.wait_ms, false, &what).await?;
        let mut until = self.kept_until(&result);
        let content = self.pick(result.shape::<Page>().contents, &uri)?;
        let mut listed = Ok(Json::absent());
        if !Meta::of(&content).ui.is_some() {
            // The tool may name it with a query that the content and the listing leave out.
            let uris = [Some(uri.clone()), content.shape::<ResourceItem>().uri.given()];
            let listing = self.host.catalog.listing.get(&self, &|job| Box::pin(job.read_listing())).await;
            until = until.min(listing.as_ref().map_or(NOT_KEPT, |listing| listing.until));
            listed = listing.map(|listing| {
                let entry = |uri| {
                    listing.value.items().find(|entry| entry.shape::<ResourceItem>().uri.given() == uri)
                };
                uris.into_iter().filter(Option::is_some).find_map(entry).into()
            });
        }
        let places = [content, result, listed.clone().unwrap_or_default()];
        let source = Source { listing_fault: listed.err(), ..self.source_from(&uri, &places)? };
        Ok(Kept { value: Rc::new(source), until: self.keep_resource_until(until) })
    }

    pub(super) fn pick(&self, mut contents: Json, uri: &str) -> Result<Json, Fault> {
        for translate in self.settings().dialects.iter().filter_map(|dialect| dialect.content.as_ref()) {
            contents = translated(translate, &contents)?;
        }
        Ok(pick_content(&contents, uri)?)
    }

    /// `places` starts with the content item. Metadata comes whole from the first place that has it.
    pub(super) fn source_from(&self, uri: &str, places: &[Json]) -> Result<Source, Fault> {
        let html = self.html_of(uri, Json::from(places.first()).shape())?;
        let first = |read: fn(Meta) -> Json| {
            Json::from(places.iter().map(Meta::of).map(read).find(Json::is_some)).snapshot()
        };
        Ok(Source {
            document: Rc::new(Document::new(html)),
            resource: Resource::read(&first(|meta| meta.ui)),
            page: first(|meta| TrustedPage::declared_in(&meta.whole)),
            listing_fault: None,
            html_hash: OnceCell::new(),
        })
    }

    fn html_of(&self, uri: &str, ResourceItem { text, blob, .. }: ResourceItem) -> Result<Json, Problem> {
        let most = self.settings().limits.resource_bytes;
        let fault = |what: &str| format!("The resource {} {what}.", quote(uri));
        let too_large = || Problem::limit(&fault("is too large"), "resourceBytes");
        let html = match text {
            text if text.is_string() => text,
            // Line breaks may pad base64, so this early check is a loose one.
            _ if blob.length() / 2 > most => return Err(too_large()),
            _ => self.outside().decode_blob(&blob).ok_or_else(|| {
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
