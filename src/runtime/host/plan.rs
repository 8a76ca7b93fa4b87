//! From a tool or a resource to a widget: what it is granted, and which path it takes.

use super::audit::Record;
use super::calls::undeclared_widget;
use super::catalog::Source;
use super::consent::Question;
use super::{CallOptions, Fault, Job, PolicySource, Settings, UserGrant};
use crate::Problem;
use crate::runtime::link::Document;
use crate::runtime::policy::vendors::TrustedPage;
use crate::runtime::policy::{
    Action, Approval, Containment, Csp, Grant, Origin, Path, Policy, Rule, SandboxUrl, Tool, is_ui_uri,
};
use crate::runtime::problem::quote;
use crate::runtime::protocol::declarations::ResourceItem;
use crate::runtime::protocol::{Json, Url, object};
use crate::runtime::session::{Offers, Setup};
use std::cell::Cell;
use std::rc::Rc;

const FIRST_HEIGHT: u32 = 150;

/// What the client can be asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct ServerOffers {
    pub tools: bool,
    pub resources: bool,
    pub prompts: bool,
}

/// A widget to show.
#[derive(Default)]
pub struct Launch {
    pub widget_id: String,
    pub options: CallOptions,
    /// The tool itself, where its call has already found it.
    pub tool: Option<Rc<Tool>>,
    /// Random. It names the widget's site unless `stableSalt` does.
    pub salt: String,
    pub server_offers: ServerOffers,
}

/// Who a request is from, and the policy that binds it.
#[derive(Clone, Debug, Default)]
pub struct WidgetProfile {
    pub id: String,
    pub uri: String,
    pub title: String,
    pub tool: Option<Rc<Tool>>,
    pub policy: Rc<Policy>,
    /// How many revocations there had been when the user allowed all its app-only tools.
    pub allowed_since: Rc<Cell<Option<usize>>>,
}

/// Everything that is settled before a widget's first frame is made.
pub struct Plan {
    pub profile: Rc<WidgetProfile>,
    pub document: Rc<Document>,
    pub by_user: Option<UserGrant>,
    pub setup: Setup,
    pub diagnostics: Vec<Fault>,
}

impl Settings {
    /// The origins that no widget is ever granted.
    fn reserved(&self) -> Vec<Origin> {
        let sandbox = self.sandbox.iter().map(|sandbox| sandbox.origins.clone());
        Origin::parse_own(&self.origin).into_iter().chain(sandbox).collect()
    }

    fn offers(&self, server: ServerOffers, policy: &Policy) -> Offers {
        let handlers = &self.handlers;
        Offers {
            tools: server.tools,
            resources: server.resources,
            prompts: server.prompts && policy.prompts,
            messages: handlers.message.is_some(),
            model_context: self.takes_model_context,
            downloads: self.saves_downloads || handlers.download.is_some(),
            sampling: handlers.sampling.is_some(),
            load_state: handlers.load_state.is_some(),
            save_state: handlers.save_state.is_some(),
            widget_tools: self.serves_widget_tools,
            decides_modes: handlers.display_mode.is_some(),
            decides_teardown: handlers.teardown.is_some(),
            content_types: self.content_types.clone(),
        }
    }
}

/// A widget whose containment is being decided.
struct Candidate<'a> {
    profile: &'a WidgetProfile,
    source: &'a Source,
    page: Option<TrustedPage>,
    salt: &'a str,
}

impl Job {
    /// Gives the document if it will take the srcdoc path.
    pub async fn prefetch(&self, name: &str) -> Result<Option<Rc<Document>>, Fault> {
        let Some(uri) = self.tools().await?.find(name)?.resource_uri()? else { return Ok(None) };
        let source = self.source(&uri).await?;
        Ok((self.settings().sandbox.is_none() && !source.page.is_some()).then(|| source.document.clone()))
    }

    pub async fn plan(&self, launch: &Launch) -> Result<Plan, Fault> {
        let (settings, options) = (self.settings(), &launch.options);
        let mut tool = self.tool_of(launch).await?;
        let mut found = self.source_of(options, tool.as_deref()).await;
        if found.as_ref().is_err_and(Fault::is_not_found)
            && let Some(moved) = self.moved(tool.as_deref()).await
        {
            found = self.source_of(options, Some(&moved)).await;
            tool = Some(moved);
        }
        let (uri, source) = found?;
        let policy = self.policy_for(&uri, &source, tool.as_deref()).await?;
        let given = |title: Option<String>| title.filter(|title| !title.is_empty());
        let title = given(options.title.clone())
            .or_else(|| given(tool.as_ref()?.title()))
            .or_else(|| given(Some(tool.as_ref()?.name.clone())))
            .unwrap_or_else(|| settings.labels.widget.clone());
        let (id, allowed_since) = (launch.widget_id.clone(), Rc::default());
        let profile = Rc::new(WidgetProfile { id, uri, title, tool, policy, allowed_since });
        let (policy, resource) = (&profile.policy, &source.resource);
        let record = |verdict| Record::new(Action::Mount, verdict).url(&profile.uri);
        policy
            .conventions
            .check(resource)
            .inspect_err(|_| self.audit(&profile, record(Err(Rule::Policy))))?;

        let mut problems =
            if settings.fixed_policy().is_some() { Vec::new() } else { policy.ignored.clone() };
        problems.extend(profile.tool.as_ref().and_then(|tool| tool.misplaced_meta()));
        let page = TrustedPage::choose(&source.page, policy, &settings.origin)
            .map_err(|problem| problems.push(problem));
        let candidate =
            Candidate { profile: &profile, source: &source, page: page.ok().flatten(), salt: &launch.salt };
        let mut containment = self.contain(&candidate, &Approval::default()).await?;
        let (mut by_user, revocations) = (None, self.host.consent.revocations.clone());
        let since = revocations.count();
        if let Some(extra) = self.ask_for_the_rest(&candidate, &containment.grant).await {
            let wider = self.contain(&candidate, &extra).await?;
            let without = std::mem::replace(&mut containment, wider);
            by_user = Some(UserGrant { granted: extra, without, revocations, since });
        }
        // A page sets its own CSP, so what the grant lacks does not affect it.
        let matters = |problem: &&Problem| candidate.page.is_none() || problem.code == "permission-refused";
        problems.extend(containment.grant.refusals.iter().filter(matters).cloned());
        self.audit(&profile, record(Ok(Rule::Policy)).csp(containment.csp_in_force()));

        let setup = Setup {
            host_info: settings.host_info.clone(),
            offers: settings.offers(launch.server_offers, policy),
            limits: settings.limits.clone(),
            containment: containment.clone(),
            tool_info: profile.tool.as_ref().map(|tool| tool.info()).into(),
            resource: resource.clone(),
            // Lazy widgets with no height would all be in one place, and so all near the viewport.
            height: options.height.filter(|height| *height > 0 || !options.is_lazy).unwrap_or(FIRST_HEIGHT),
            is_held: options.is_held,
            is_restored: options.is_restored,
            is_read_only: options.is_read_only,
            can_send_out: containment.grant.allowed.has_origins()
                || policy.csp.is_some()
                || matches!(containment.path, Path::Page(_))
                || (matches!(containment.path, Path::Site { .. }) && settings.stable_salt.is_some()),
            script_error_text: settings.script_error_text,
            has_whole_csp: policy.csp.is_some(),
        };
        let diagnostics =
            source.listing_fault.iter().cloned().chain(problems.into_iter().map(Fault::from)).collect();
        Ok(Plan { profile, document: source.document.clone(), by_user, setup, diagnostics })
    }

    /// The tool as it is listed now, if its widget has another address.
    async fn moved(&self, tool: Option<&Tool>) -> Option<Rc<Tool>> {
        let tool = tool?;
        let listed = self.tools().await.ok()?.find(&tool.name).ok()?.clone();
        (listed.widget() != tool.widget()).then_some(listed)
    }

    async fn tool_of(&self, Launch { tool, options, .. }: &Launch) -> Result<Option<Rc<Tool>>, Fault> {
        match &options.tool {
            _ if tool.is_some() => Ok(tool.clone()),
            Some(_) if options.resource.is_some() && !self.settings().has_client => Ok(None),
            Some(name) => match self.tools_with(name).await?.find(name) {
                Ok(tool) => Ok(Some(tool.clone())),
                // The server's route lists no model-only tool, and a restored call's tool may be gone.
                Err(_)
                    if options.resource_uri.is_some()
                        || self.settings().embedded_widget(None, &options.result).is_some() =>
                {
                    Ok(None)
                }
                Err(unknown) => Err(unknown.into()),
            },
            None if options.resource.is_some() || options.resource_uri.is_some() => Ok(None),
            None => Err(Problem::option("tool", "the name of a tool").into()),
        }
    }

    async fn source_of(
        &self,
        options: &CallOptions,
        tool: Option<&Tool>,
    ) -> Result<(String, Rc<Source>), Fault> {
        if let Some(uri) = options.resource_uri.as_ref().filter(|_| !options.resource.is_some()) {
            return Ok((uri.clone(), self.source(uri).await?));
        }
        let resource = options.resource.clone().or(self.settings().embedded_widget(tool, &options.result));
        let Some(tool) = tool.filter(|_| !resource.is_some()) else {
            let uri = resource.shape::<ResourceItem>().uri.given().filter(|uri| is_ui_uri(uri));
            let uri = uri.ok_or_else(|| Problem::option("resource.uri", "a ui:// URI"))?;
            let content = self.pick(Json::list([&resource]), &uri)?;
            let source = self.source_from(&uri, &[content])?;
            return Ok((uri, Rc::new(source)));
        };
        let Some(uri) = tool.resource_uri()? else {
            undeclared_widget(tool, &options.result)
                .into_iter()
                .for_each(|problem| self.report(&problem.into()));
            let message = format!("The tool {} has no widget.", quote(&tool.name));
            let hint = "Show its result as text; a widget needs _meta.ui.resourceUri.";
            return Err(Problem::new("no-widget", &message, hint).into());
        };
        let source = self.source(&uri).await?;
        Ok((uri, source))
    }

    async fn policy_for(&self, uri: &str, source: &Source, tool: Option<&Tool>) -> Result<Rc<Policy>, Fault> {
        let (choose, chosen) = match &self.settings().policy {
            PolicySource::Fixed(policy) => return Ok(policy.clone()),
            PolicySource::PerResource(choose, chosen) => (choose, chosen),
        };
        if source.html_hash.get().is_none() {
            let hash = self.digest(&source.document.html).await;
            source.html_hash.get_or_init(|| hash);
        }
        let question = object! {
            "uri": uri,
            "requested": source.resource.requested.to_json(),
            "tool": tool.map(Tool::summary),
            "htmlHash": source.html_hash.get().cloned().flatten(),
        };
        let answer = self.consult(choose, vec![question.into()], None).await.map_err(|failure| {
            let problem =
                Problem::new("policy-failed", "The policy function failed.", "See this error's cause.");
            Fault::of_embedder(failure, "The policy function", problem)
        })?;
        let policy = chosen.read(&answer)?;
        policy.check_host_name(&self.settings().host_name)?;
        Ok(Rc::new(policy))
    }

    /// What the user approves of that which the resource asks for and the policy does not approve.
    async fn ask_for_the_rest(&self, candidate: &Candidate<'_>, by_policy: &Grant) -> Option<Approval> {
        let (profile, requested) = (candidate.profile, &candidate.source.resource.requested);
        let record = |verdict, grant: &Approval| {
            self.audit(profile, Record::new(Action::Grant, verdict).grant(grant));
        };
        if !by_policy.allowed.is_empty() {
            record(Ok(Rule::Policy), &by_policy.allowed);
        }
        let consent = self.settings().consent.as_ref();
        let ceiling = consent.map(|consent| consent.most_for(requested));
        let widest = Grant::decide(
            requested,
            &profile.policy,
            &ceiling.unwrap_or_default(),
            &self.settings().reserved(),
        );
        let unaskable = requested.in_full().beyond(&widest.allowed);
        if !unaskable.is_empty() {
            record(Err(Rule::Policy), &unaskable);
        }

        // Nothing is asked that would have no effect.
        let mut extra = widest.allowed.beyond(&by_policy.allowed);
        extra.media.retain(|origin| !extra.script.contains(origin));
        if candidate.page.is_some() {
            extra = Approval { permissions: extra.permissions, ..Approval::default() };
        } else if profile.policy.csp.is_some() {
            let Approval { frame, base_uri, permissions, sandbox, .. } = extra;
            extra = Approval { frame, base_uri, permissions, sandbox, ..Approval::default() };
        }
        if extra.is_empty() {
            return None;
        }
        let verdict = self.put_to_user(profile, &Question::about_grant(&extra)).await;
        record(verdict, &extra);
        verdict.ok().map(|_| extra)
    }

    async fn contain(
        &self,
        candidate: &Candidate<'_>,
        by_user: &Approval,
    ) -> Result<Rc<Containment>, Problem> {
        let (policy, reserved) = (&candidate.profile.policy, self.settings().reserved());
        let mut grant = Grant::decide(&candidate.source.resource.requested, policy, by_user, &reserved);
        let (csp, dropped) = Csp::enforcing(&grant.allowed, policy, &reserved);
        grant.refusals.extend(dropped);
        let path = match (&candidate.page, &self.settings().sandbox) {
            (Some(page), _) => Path::Page(page.clone()),
            (None, Some(sandbox)) => self.sandbox_path(sandbox, candidate, &grant, &csp).await?,
            (None, None) => Path::Srcdoc,
        };
        Ok(Rc::new(Containment { path, grant, csp }))
    }

    /// `csp` in the query is for the spec's example proxy; ours reads `policy`.
    async fn sandbox_path(
        &self,
        sandbox: &SandboxUrl,
        candidate: &Candidate<'_>,
        grant: &Grant,
        csp: &Csp,
    ) -> Result<Path, Problem> {
        let settings = self.settings();
        let domains = grant.proxy_domains().encoded().whole_text().unwrap_or_default();
        let mut query = vec![("csp", domains), ("policy", csp.outer.clone())];
        let mut label = String::new();
        if sandbox.gives_sites() {
            let product = settings.product.as_ref().unwrap_or(&settings.host_name);
            let salt = match &settings.stable_salt {
                Some(server) => self.site_label(&[server, &candidate.profile.uri]).await?,
                None => candidate.salt.into(),
            };
            label = self.site_label(&[product, &settings.origin, &csp.outer, &salt]).await?;
            query.extend([("product", product.clone()), ("salt", salt)]);
        }
        let url = Url::with_query(&sandbox.href(&label), &query);
        let (origin, src) = url
            .and_then(|url| Some((url.page_origin()?, url.href)))
            .ok_or_else(|| Problem::option("sandboxUrl", "a URL"))?;
        if !sandbox.gives_sites() {
            return Ok(Path::Sandbox { src, origin });
        }
        Ok(Path::Site { src, origin, is_stable: settings.stable_salt.is_some() })
    }

    /// Browsers keep a widget's storage under this name, and deployed proxies check it, so its form
    /// is fixed: the first half of the SHA-256 of the parts as a JSON list.
    async fn site_label(&self, parts: &[&str]) -> Result<String, Problem> {
        let hash = self.digest(&Json::list(parts.iter().copied()).encoded()).await;
        hash.and_then(|hash| hash.get(..32).map(String::from)).ok_or_else(|| {
            Problem::option("sandboxUrl", "without a wildcard on a page that is not a secure context")
        })
    }
}
