//! Tool calls by the model or the user, with the widget loading alongside.

use super::js::{self, Abort, Callback, Patience};
use super::mount::{Launch, check_container};
use super::{Error, Host, Widget};
use crate::policy::{Tool, Tools};
use crate::protocol::content::for_model;
use crate::session::Input;
use crate::{Json, Problem, object};
use std::cell::Cell;
use std::rc::Rc;

pub struct Outcome {
    pub result: Json,
    /// The result without `_meta`.
    pub model_result: Json,
    pub widget: Option<Widget>,
}

type Gate = for<'a> fn(&'a Tools, &str) -> Result<&'a Tool, Problem>;

impl Host {
    /// Calls a tool that the model may see, and shows its widget in `options.container`.
    pub async fn call_from_model(&self, call: &Json, options: &Json) -> Result<Outcome, Error> {
        self.call_through(Tools::check_model_call, call, options).await
    }

    /// Starts an entrypoint.
    pub async fn launch(&self, tool: &str, options: &Json) -> Result<Outcome, Error> {
        self.call_through(Tools::check_launch, &object! { "name": tool, "arguments": object! {} }, options)
            .await
    }

    pub(super) async fn call_through(
        &self,
        gate: Gate,
        call: &Json,
        options: &Json,
    ) -> Result<Outcome, Error> {
        let patience = self.open()?.and(&js::read_signal(options)?);
        let call = js::snapshot("call", call)?;
        let name = call.get("name").text().ok_or_else(|| Problem::option("call.name", "a string"))?;
        let arguments = js::snapshot("call.arguments", &call.get("arguments").or(Json::object()))?;
        let container = Some(options.get("container")).filter(Json::is_some);
        container.iter().try_for_each(check_container)?;
        let tools = self.listed_tools(&patience).await?;
        let tool = gate(&tools, &name)?;
        patience.check().map_err(|failure| failure.blame("client-failed", ""))?;

        let (showing, shown) = (Abort::new(), Rc::new(Cell::new(None)));
        let mounting = container.filter(|_| !matches!(tool.resource_uri(), Ok(None))).map(|container| {
            let launch =
                Launch { tool: Some(tool.clone()), arguments, options: options.clone(), ..Launch::default() };
            let (host, patience, shown) = (self.clone(), patience.and(&showing.signal()), shown.clone());
            js::promise(Box::pin(async move {
                // The model still gets its result if the widget cannot be shown.
                match host.show(&container, launch, &patience).await {
                    Ok(widget) => shown.set(Some(widget)),
                    Err(error) if patience.check().is_ok() => {
                        host.diagnose(&error.to_json(), &Json::absent())
                    }
                    Err(_) => {}
                }
                Ok(Json::absent())
            }))
        });

        let result = self.call_as_model(&call, options, &patience).await;
        let has_failed = result.as_ref().map_or(true, |result| result.get("isError").is_true());
        let is_kept = !has_failed || options.get("keepOnError").is_true();
        if !is_kept {
            showing.abort();
        }
        let _ = Patience::endless().wait(Ok(mounting.into())).await;
        let widget: Option<Widget> = shown.take();
        if let Some(widget) = &widget {
            match &result {
                Ok(result) => widget.send_result(result)?,
                Err(error) => widget.input(Input::Cancel(error.code().into())),
            }
            if !is_kept {
                widget.close().await;
            }
        }
        result.map(|result| Outcome {
            model_result: for_model(&result),
            result,
            widget: widget.filter(|_| is_kept),
        })
    }

    async fn call_as_model(&self, call: &Json, options: &Json, patience: &Patience) -> Result<Json, Error> {
        let (abort, listener) = (Abort::new(), options.get("onProgress"));
        let on_progress = listener
            .is_function()
            .then(|| Callback::new(Box::new(move |step| js::tell(&listener, &[&step]))));
        let request_options = object! {
            "signal": abort.signal(),
            "timeout": self.0.options.limits.client_timeout(),
            "caller": "model",
            "onprogress": on_progress.as_ref().map(|callback| &callback.function),
        };
        let result = patience.wait(self.client()?.request("callTool", call, &request_options)).await;
        if matches!(result, Err(super::error::Failure::Aborted | super::error::Failure::TimedOut)) {
            abort.abort();
        }
        let result = result.map_err(|failure| failure.blame("client-failed", "The tool call"))?;
        if result.is_object() && result.encoded().is_string() {
            return Ok(result);
        }
        Err(Problem::new(
            "client-failed",
            "The tool's result is not a JSON object.",
            "Correct the client's callTool.",
        )
        .into())
    }
}
