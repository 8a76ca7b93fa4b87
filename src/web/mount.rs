//! From a tool or a resource to a widget: what it is granted, and which path it takes.

use super::catalog::read_source;
use super::js::{self, Patience};
use super::{Error, Host, Widget, dom, markup};
use crate::policy::{Csp, Grant, Origin, Page, Policy, Resource, SandboxUrl, Tool, is_ui_uri, pick_content};
use crate::problem::quote;
use crate::protocol::Url;
use crate::session::{Input, Setup};
use crate::{Json, Problem, object};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/js/shared/site.js")]
extern "C" {
    #[wasm_bindgen(js_name = siteLabel)]
    fn site_label(parts: &JsValue) -> JsValue;
}

const FIRST_HEIGHT: u32 = 150;

#[derive(Default)]
pub(super) struct Launch {
    pub tool: Option<Tool>,
    pub arguments: Json,
    pub result: Json,
    /// A content item in place of the tool's resource.
    pub resource: Json,
    pub options: Json,
}

pub(super) enum Path {
    Srcdoc,
    Sandbox { src: String, origin: String, is_own_site: bool },
    Page(Page),
}

/// Everything that is settled before a widget's first frame is made.
pub(super) struct Plan {
    pub uri: String,
    pub title: String,
    /// From [`read_source`].
    pub source: Json,
    pub policy: Rc<Policy>,
    pub grant: Grant,
    pub csp: Csp,
    pub path: Path,
    pub has_border: bool,
}

pub(super) fn check_container(container: &Json) -> Result<(), Problem> {
    let is_parent = matches!(container.get("nodeType").number(), Some(1.0 | 11.0));
    if is_parent { Ok(()) } else { Err(Problem::option("container", "an element or a shadow root")) }
}

impl Host {
    /// Shows a call that was made elsewhere. It calls no tool.
    pub async fn mount(&self, container: &JsValue, options: &Json) -> Result<Widget, Error> {
        let (container, patience) = (Json::of(container), self.open()?.and(&js::read_signal(options)?));
        check_container(&container)?;
        let copy = |key| {
            Some(options.get(key)).filter(Json::is_some).map(|value| js::snapshot(key, &value)).transpose()
        };
        let mut launch = Launch {
            tool: None,
            arguments: copy("arguments")?.into(),
            result: copy("result")?.into(),
            resource: options.get("resource"),
            options: options.clone(),
        };
        match options.get("tool").text() {
            Some(_) if launch.resource.is_some() && self.0.options.client.is_none() => {}
            Some(name) => launch.tool = Some(self.listed_tools(&patience).await?.find(&name)?.clone()),
            None if launch.resource.is_some() => {}
            None => return Err(Problem::option("tool", "the name of a tool").into()),
        }
        self.show(&container, launch, &patience).await
    }

    /// Reads and parses a tool's widget ahead of need.
    pub async fn prefetch(&self, tool: &str) -> Result<(), Error> {
        let patience = self.open()?;
        if let Some(uri) = self.listed_tools(&patience).await?.find(tool)?.resource_uri()? {
            let source = self.widget_source(&uri, &patience).await?;
            if self.0.options.sandbox.is_none() && source.get("page").is_absent() {
                markup::prepare_srcdoc(&source)?;
            }
        }
        Ok(())
    }

    pub(super) async fn show(
        &self,
        container: &Json,
        launch: Launch,
        patience: &Patience,
    ) -> Result<Widget, Error> {
        let (uri, source) = self.source_of(&launch, patience).await?;
        let (options, resource) = (&self.0.options, Resource::read(&source.get("ui")));
        let policy = self.policy_for(&uri, &resource, patience).await?;
        resource.check(&policy)?;
        let reserved = Origin::parse_any(&options.origin)
            .into_iter()
            .chain(options.sandbox.iter().map(|s| s.origins.clone()));
        let grant = Grant::decide(&resource.requested, &policy, &reserved.collect::<Vec<_>>());
        let csp = Csp::build(&grant, &policy);

        let mut problems = if options.policy.is_none() { policy.ignored.clone() } else { Vec::new() };
        problems.extend(launch.tool.as_ref().and_then(Tool::misplaced_meta));
        let page = Page::choose(&source.get("page"), &policy, &options.origin)
            .map_err(|problem| problems.push(problem));
        let path = match (page.ok().flatten(), &options.sandbox) {
            (Some(page), _) => Path::Page(page),
            (None, Some(sandbox)) => self.sandbox_path(sandbox, &uri, &grant, &csp).await?,
            (None, None) => markup::prepare_srcdoc(&source).map(|_| Path::Srcdoc)?,
        };
        // A page sets its own CSP, so what the grant lacks does not affect it.
        let is_page = matches!(path, Path::Page(_));
        problems.extend(
            grant.refusals.iter().filter(|problem| !is_page || problem.code == "permission-refused").cloned(),
        );
        patience.check().map_err(|failure| failure.blame("client-failed", ""))?;

        let definition = Json::from(launch.tool.as_ref().map(|tool| &tool.definition));
        let titles = [launch.options.get("title"), definition.get("title"), definition.get("name")];
        let setup = Setup {
            host_info: options.host_info.clone(),
            offers: options.offers(&policy),
            limits: options.limits.clone(),
            granted: object! { "permissions": grant.permissions_json(), "csp": (!is_page).then(|| grant.csp_json()) },
            tool_info: launch.tool.as_ref().map(Tool::info).into(),
            modes: resource.modes,
            preferred_mode: resource.preferred_mode,
            height: launch.options.get("height").number().map_or(FIRST_HEIGHT, |height| height as u32),
            script_error_text: options.get("scriptErrorText").is_true(),
        };
        let facts = object! {
            "tool": definition.get("name").or(launch.options.get("tool")),
            "resourceUri": &uri,
            "key": launch.options.get("key"),
            "requested": resource.requested.to_json(),
            "csp": (!is_page).then_some(&csp.inner),
        };
        let title = titles.iter().find_map(|title| title.text().filter(|title| !title.is_empty()));
        let title = title.unwrap_or_else(|| "Widget".into());
        let plan = Plan { uri, title, source, policy, grant, csp, path, has_border: resource.prefers_border };
        let widget = Widget::new(self, plan, setup, &facts);
        if launch.arguments.is_some() {
            widget.input(Input::Arguments(launch.arguments));
        }
        if launch.result.is_some() {
            widget.input(Input::Result(launch.result));
        }
        widget.place(container, launch.options.get("lazy").is_true());
        problems.iter().for_each(|problem| widget.diagnose(problem));
        Ok(widget)
    }

    async fn source_of(&self, launch: &Launch, patience: &Patience) -> Result<(String, Json), Error> {
        let Some(tool) = launch.tool.as_ref().filter(|_| !launch.resource.is_some()) else {
            let uri = launch.resource.get("uri").text().filter(|uri| is_ui_uri(uri));
            let uri = uri.ok_or_else(|| Problem::option("resource.uri", "a ui:// URI"))?;
            let content = pick_content(&object! { "contents": Json::list([&launch.resource]) }, &uri)?;
            return Ok((uri.clone(), read_source(&uri, &[content], &self.0.options.limits)?));
        };
        let uri = tool.resource_uri()?.ok_or_else(|| {
            let message = format!("The tool {} has no widget.", quote(&tool.name));
            Problem::new(
                "no-widget",
                &message,
                "Show its result as text; a widget needs _meta.ui.resourceUri.",
            )
        })?;
        Ok((uri.clone(), self.widget_source(&uri, patience).await?))
    }

    async fn policy_for(
        &self,
        uri: &str,
        resource: &Resource,
        patience: &Patience,
    ) -> Result<Rc<Policy>, Error> {
        let options = &self.0.options;
        if let Some(policy) = &options.policy {
            return Ok(policy.clone());
        }
        let question = object! { "uri": uri, "requested": resource.requested.to_json() };
        let answer = patience.wait(js::call(&Json::absent(), &options.get("policy"), &[&question])).await;
        let policy =
            Policy::read(&answer.map_err(|failure| failure.blame("policy-failed", "The policy function"))?)?;
        policy.check_host_name(&options.host_name)?;
        Ok(Rc::new(policy))
    }

    /// `csp` in the query is for the spec's example proxy; ours reads `policy`.
    async fn sandbox_path(
        &self,
        sandbox: &SandboxUrl,
        uri: &str,
        grant: &Grant,
        csp: &Csp,
    ) -> Result<Path, Error> {
        let options = &self.0.options;
        let mut query = vec![
            ("csp", grant.proxy_csp_json().stringify().unwrap_or_default()),
            ("policy", csp.outer.clone()),
        ];
        let mut label = String::new();
        if sandbox.gives_sites() {
            let product = options.get("product").text().unwrap_or_else(|| options.host_name.clone());
            let salt = match options.get("stableSalt").text() {
                Some(server) => hash(&[&server, uri]).await?,
                None => dom::random_word(),
            };
            label = hash(&[&product, &options.origin, &csp.outer, &salt]).await?;
            query.extend([("product", product), ("salt", salt)]);
        }
        let url =
            web_sys::Url::new(&sandbox.href(&label)).map_err(|_| Problem::option("sandboxUrl", "a URL"))?;
        query.iter().for_each(|(name, value)| url.search_params().set(name, value));
        let Url { href, origin, .. } = Url::from(url);
        Ok(Path::Sandbox { src: href, origin, is_own_site: sandbox.gives_sites() })
    }
}

async fn hash(parts: &[&str]) -> Result<String, Problem> {
    let label = Patience::endless().wait(Ok(site_label(Json::list(parts.iter().copied()).js()).into())).await;
    let label = label.ok().and_then(|label| label.text());
    label.ok_or_else(|| {
        Problem::option("sandboxUrl", "without a wildcard on a page that is not a secure context")
    })
}
