//! The embedder's MCP client, of either SDK generation or hand-made.

use super::error::Failure;
use super::js::{self, Patience};
use crate::{Json, Problem, object};

const MOST_PAGES: u32 = 1000;

#[derive(Clone)]
pub(super) struct Client {
    object: Json,
    /// The 1.x SDK takes a schema before the options of `callTool`.
    takes_schema: bool,
}

impl Client {
    pub fn new(object: Json) -> Result<Self, Problem> {
        let has = |name| object.get(name).is_function();
        if !["listTools", "readResource", "callTool"].into_iter().all(has) {
            return Err(Problem::option("client", "an MCP client with listTools, readResource and callTool"));
        }
        // Every 1.x client has these two, and only 2.x has the third.
        let takes_schema =
            has("assertCapabilityForMethod") && has("getServerVersion") && !has("getProtocolEra");
        Ok(Self { object, takes_schema })
    }

    pub fn has(&self, method: &'static str) -> bool {
        self.object.get(method).is_function()
    }

    /// Whether a widget may be offered `tools`, `resources` or `prompts`.
    pub fn serves(&self, capability: &'static str) -> bool {
        match js::call_method(&self.object, "getServerCapabilities", &[]) {
            Ok(capabilities) if capabilities.is_object() => capabilities.get(capability).is_some(),
            _ => capability != "prompts" || self.has("listPrompts"),
        }
    }

    /// Starts a request, and returns what the client returned.
    pub fn request(&self, method: &'static str, params: &Json, options: &Json) -> Result<Json, Failure> {
        if self.takes_schema && method == "callTool" {
            js::call_method(&self.object, method, &[params, &Json::absent(), options])
        } else {
            js::call_method(&self.object, method, &[params, options])
        }
    }

    /// Casement has its own cache, so a 2.x client must not answer from one.
    pub fn fresh(patience: &Patience) -> Json {
        object! { "cacheMode": "refresh", "timeout": patience.ms }
    }

    /// The `key` members of every page of a list.
    pub async fn list_all(
        &self,
        method: &'static str,
        key: &'static str,
        patience: &Patience,
    ) -> Result<Json, Failure> {
        let fetch = |params: Json| self.request(method, &params, &Self::fresh(patience));
        all_pages(&fetch, key, u32::MAX, patience).await
    }
}

/// Stops early once it has more than `most` items.
pub(super) async fn all_pages(
    fetch: &dyn Fn(Json) -> Result<Json, Failure>,
    key: &'static str,
    most: u32,
    patience: &Patience,
) -> Result<Json, Failure> {
    let invalid = |why| {
        let problem = Problem::new(
            "list-invalid",
            &format!("The list of {key} {why}."),
            "Its sender must be corrected.",
        );
        Failure::from(super::Error::from(problem))
    };
    let (mut all, mut cursor, mut seen) = (Json::array(), Json::absent(), Json::array());
    while seen.length() < MOST_PAGES {
        let page = patience.wait(fetch(object! { "cursor": &cursor })).await?;
        if !page.get(key).is_array() {
            return Err(invalid("is not a list"));
        }
        all = page.get(key).items().fold(all, Json::push);
        cursor = page.get("nextCursor");
        if cursor.length() == 0 || all.length() > most {
            return Ok(all);
        }
        if seen.items().any(|earlier| earlier == cursor) {
            break;
        }
        seen = seen.push(cursor.clone());
    }
    Err(invalid("has pages without end"))
}
