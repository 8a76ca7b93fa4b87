//! Requests for the tools that a widget itself offers.

use super::Widget;
use crate::Problem;
use crate::runtime::host::{Fault, OpenWidget, WidgetPermit};
use crate::runtime::policy::Pages;
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::rpc::Named;
use crate::runtime::protocol::{Handle, Json, object};
use crate::runtime::session::{Input, WidgetRequest};
use crate::runtime::web::error::Error;
use crate::runtime::web::js::{self, Deferred};

impl Widget {
    pub async fn list_tools(&self) -> Result<Json, Error> {
        self.ready().await?;
        self.list(WidgetRequest::ListTools).await
    }

    pub async fn call_tool(&self, call: &Json) -> Result<Json, Error> {
        let call = call.snapshot_object("call")?;
        self.ready().await?;
        self.ask(WidgetRequest::CallTool, call, &[]).await
    }

    pub fn call_for_model(
        &self,
        permit: WidgetPermit,
        signals: &[Handle],
    ) -> impl Future<Output = Result<Json, Error>> {
        self.ask(WidgetRequest::CallForModel, permit.params(), signals)
    }

    /// `None` while it is out of the page, where the user cannot see what the model does in it.
    pub fn as_open(&self) -> Option<OpenWidget> {
        self.0.layout.is_in_page().then(|| OpenWidget {
            profile: self.0.profile.clone(),
            key: self.0.parent.key.json().text(),
            is_raised: self.0.layout.is_raised(),
            is_fresh: self.0.event_loop.with(|session| session.is_fresh()) == Some(true),
        })
    }

    /// A promise of its list. One that rests or hangs is taken at its last word, so that a widget
    /// is woken or waited for only once.
    pub fn offered_tools(&self) -> Handle {
        let widget = self.clone();
        js::promise(Box::pin(async move {
            let mut known = widget.0.known_tools.borrow().clone();
            if known.is_absent() || widget.0.event_loop.with(|session| session.is_live()) == Some(true) {
                let listed = widget.list(WidgetRequest::ListForModel).await;
                if let Err(error) = &listed
                    && widget.0.event_loop.with(|session| session.is_live()) == Some(true)
                {
                    widget.diagnose(&error.into());
                }
                known = listed.unwrap_or(known.or(Json::array()));
                widget.0.known_tools.replace(known.clone());
            }
            Ok(known.into())
        }))
    }

    async fn list(&self, request: WidgetRequest) -> Result<Json, Error> {
        let (mut pages, mut cursor) = (Pages::of("tools"), None::<String>);
        loop {
            let Page { tools, next_cursor, .. } =
                self.ask(request, object! { "cursor": cursor }, &[]).await?.shape();
            let most = self.0.parent.connection.settings().limits.widget_tools as usize;
            cursor = pages.add(&tools, next_cursor.given())?;
            // A page with no tools counts as one, so that empty pages cannot hold up a turn.
            if pages.items().len().max(pages.count()) > most {
                return Err(Problem::limit("The widget offers too many tools.", "widgetTools").into());
            }
            if cursor.is_none() {
                return Ok(Json::list(
                    pages.items().iter().filter(|tool| tool.shape::<Named>().name.is_string()),
                ));
            }
        }
    }

    async fn ask(&self, request: WidgetRequest, params: Json, signals: &[Handle]) -> Result<Json, Error> {
        let is_call = matches!(request, WidgetRequest::CallTool | WidgetRequest::CallForModel);
        let _drawing = is_call.then(|| self.0.layout.keep_drawing());
        let ticket = self.0.last_asked.get().wrapping_add(1);
        let answer = Deferred::default();
        self.0.last_asked.set(ticket);
        self.0.asked.borrow_mut().push((ticket, answer.clone()));
        self.input(Input::Ask(ticket, request, params));
        self.run_if_needed();
        match js::until(js::aborted(signals), js::settled(answer.promise())).await {
            Ok(result) => Ok(result.json()),
            Err(_) if js::any_aborted(signals) => {
                self.input(Input::Withdraw(ticket));
                Err(Fault::aborted().into())
            }
            Err(error) => Err(Error(error)),
        }
    }
}
