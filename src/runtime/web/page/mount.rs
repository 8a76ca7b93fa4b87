//! Showing a widget, by itself or while its tool is called.

use super::{Host, Open};
use crate::Problem;
use crate::runtime::host::{CallOptions, Fault, Initiator, Launch, keeps_widget, read_call};
use crate::runtime::link::{Document, blocked_by_host_csp};
use crate::runtime::policy::{Path, Tool};
use crate::runtime::protocol::{Handle, Json};
use crate::runtime::session::Input;
use crate::runtime::web::connection::signals_of;
use crate::runtime::web::dom;
use crate::runtime::web::error::Error;
use crate::runtime::web::js::{self, Abort, Deferred};
use crate::runtime::web::widget::{Parent, Widget};
use futures::future::select;
use gloo_timers::future::TimeoutFuture;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const MOST_DEPARTED: usize = 100;

thread_local! {
    static LAST_NUMBER: Cell<u32> = const { Cell::new(0) };
}

pub struct Called {
    pub result: Json,
    pub model_result: Json,
    /// `None` also where the widget has not been shown in time.
    pub widget: Option<Widget>,
    /// A promise of the widget's handle, however late it is shown.
    pub shown: Handle,
}

/// A widget that loads while its tool runs. Whichever ends last gives the widget the result.
#[derive(Default)]
struct Showing {
    widget: RefCell<Option<Widget>>,
    result: RefCell<Option<Result<Json, Error>>>,
    call_ended: Deferred,
}

impl Showing {
    fn join(&self) {
        let (widget, result) = (self.widget.borrow().clone(), self.result.borrow().clone());
        match (widget, result) {
            (Some(widget), Some(Ok(result))) => widget.input(Input::Result(result)),
            (Some(widget), Some(Err(error))) => widget.input(Input::Cancel(error.code().into())),
            _ => {}
        }
    }
}

fn check_container(container: &Handle) -> Result<(), Problem> {
    if dom::is_container(container.js()) {
        Ok(())
    } else {
        Err(Problem::option("container", "an element or a shadow root"))
    }
}

/// Checks that a srcdoc widget can run on this page, and prepares it if that is not yet done.
fn prepare_srcdoc(document: &Document) -> Result<(), Problem> {
    if dom::runs_inline_scripts() != Ok(true) {
        return Err(blocked_by_host_csp());
    }
    if document.escaped_halves().is_none() {
        document
            .keep_halves(&dom::split_document(document.html.js()).map_err(|_| blocked_by_host_csp())?.into());
    }
    Ok(())
}

impl Host {
    /// Reads and parses a tool's widget ahead of need.
    pub async fn prefetch(&self, tool: String) -> Result<(), Error> {
        let open = self.open()?;
        if let Some(document) = open.run(Box::pin(open.job().prefetch(&tool))).await? {
            prepare_srcdoc(&document)?;
        }
        Ok(())
    }

    /// Asks the user what a call on the server has asked.
    pub async fn elicit(&self, asked: Json, options: CallOptions) -> Result<Json, Error> {
        let open = self.open()?;
        let signals = open.begin(&options)?;
        let (job, tool) = (open.job(), options.tool.unwrap_or_default());
        Ok(open.connection.run(&signals, Box::pin(job.ask_relayed(&asked, &tool, options.container))).await?)
    }

    /// Shows a call that was made elsewhere. It calls no tool.
    pub async fn mount(&self, options: CallOptions) -> Result<Widget, Error> {
        let open = self.open()?;
        let signals = open.begin(&options)?;
        check_container(&options.container)?;
        Ok(open.show(None, options, &signals, None).await?)
    }

    /// Calls a tool, and shows its widget in `options.container`.
    pub async fn call(
        &self,
        initiator: Initiator,
        call: &Json,
        options: CallOptions,
    ) -> Result<Called, Error> {
        let open = self.open()?;
        let signals = open.begin(&options)?;
        let has_container = options.container.is_some();
        if has_container {
            check_container(&options.container)?;
        }
        let call = read_call(call)?;
        if initiator == Initiator::Model
            && let Some(called) = open.call_widget(&call, &signals).await?
        {
            return Ok(called);
        }
        let job = open.connection.job_with(options.on_progress.clone());
        let permitted = open.connection.run(&signals, Box::pin(job.judge(initiator, call))).await?;
        let (showing, stop_showing) = (Rc::new(Showing::default()), Abort::new());
        let has_widget = has_container && !matches!(permitted.tool.resource_uri(), Ok(None));
        let show = |resource: Json| {
            let signals = [&signals[..], &[stop_showing.signal()]].concat();
            let options = CallOptions {
                resource,
                arguments: permitted.arguments.clone(),
                result: Json::absent(),
                ..options.clone()
            };
            let tool = permitted.tool.clone();
            js::promise(Box::pin(open.clone().show_alongside(tool, options, signals, showing.clone())))
        };
        let mut shown = has_widget.then(|| show(Json::absent()));

        let calling = job.call(&permitted, options.wait_ms, Json::absent());
        let result = open.connection.run(&signals, Box::pin(calling)).await.map_err(Error::from);
        let is_kept = keeps_widget(result.as_ref().ok(), options.keeps_on_error);
        if !is_kept {
            stop_showing.abort();
        }
        if let (Ok(result), true) = (&result, has_container && is_kept) {
            let embedded = open.connection.settings().embedded_widget(Some(&permitted.tool), result);
            shown = shown.or_else(|| embedded.is_some().then(|| show(embedded.snapshot())));
        }
        if shown.is_some() {
            showing.result.replace(Some(result.clone().map(|result| result.snapshot())));
            showing.join();
            showing.call_ended.settle(Ok(Handle::absent()));
        }

        let shown = shown.unwrap_or_else(js::nothing);
        // A resource that is slow to come, or a user who is slow to agree, must not hold up the model.
        let settings = open.connection.settings();
        select(js::settled(shown.clone()), TimeoutFuture::new(settings.limits.show_ms)).await;
        let widget = showing.widget.borrow().clone();
        if let Some(widget) = widget.as_ref().filter(|_| !is_kept) {
            widget.close().await;
        }
        let (result, widget) = (result?, widget.filter(|_| is_kept));
        let model_result = settings.model_result(Some(&permitted.tool), &result, widget.is_some());
        let shown = if is_kept { shown } else { js::nothing() };
        Ok(Called { result, model_result, widget, shown })
    }
}

impl Open {
    /// Reports what is odd in the options, and gives the signals that end the work.
    fn begin(&self, options: &CallOptions) -> Result<Vec<Handle>, Problem> {
        self.connection.note(&options.diagnostics);
        Ok([signals_of(options)?, vec![self.closing.signal()]].concat())
    }

    /// The model still gets its result if the widget cannot be shown.
    async fn show_alongside(
        self: Rc<Self>,
        tool: Rc<Tool>,
        options: CallOptions,
        signals: Vec<Handle>,
        showing: Rc<Showing>,
    ) -> Result<Handle, Handle> {
        match self.show(Some(tool), options, &signals, Some(&showing.call_ended)).await {
            Ok(widget) => {
                showing.widget.replace(Some(widget.clone()));
                showing.join();
                return Ok(widget.handle().clone());
            }
            Err(_) if js::any_aborted(&signals) => {}
            Err(fault) => self.connection.diagnose(&(&fault).into(), Handle::absent()),
        }
        Ok(Handle::absent())
    }

    async fn show(
        self: &Rc<Self>,
        tool: Option<Rc<Tool>>,
        options: CallOptions,
        signals: &[Handle],
        call_ended: Option<&Deferred>,
    ) -> Result<Widget, Fault> {
        let number = LAST_NUMBER.get().wrapping_add(1);
        LAST_NUMBER.set(number);
        let tool_name = tool.as_ref().map(|tool| &tool.name).or(options.tool.as_ref()).cloned();
        let launch = Launch {
            widget_id: format!("widget-{number}"),
            tool,
            options,
            salt: dom::random_word(),
            server_offers: self.connection.client().map(|client| client.offers()).unwrap_or_default(),
        };
        let mut plan = self.connection.run(signals, Box::pin(self.job().plan(&launch))).await?;
        if let Some(call_ended) = call_ended.filter(|_| plan.setup.resource.awaits_result) {
            let _ = js::until(js::aborted(signals), js::settled(call_ended.promise())).await;
        }
        if js::any_aborted(signals) {
            return Err(Fault::aborted());
        }
        if matches!(plan.setup.containment.path, Path::Srcdoc) {
            prepare_srcdoc(&plan.document)?;
        }
        let (diagnostics, options) = (std::mem::take(&mut plan.diagnostics), launch.options);
        let widget = Widget::new(self.parent(number, options.key, tool_name), plan);
        self.enrol(&widget);
        widget.send_call(options.arguments, options.result);
        if options.model_context.is_some() {
            widget.input(Input::SavedModelContext(options.model_context));
        }
        widget.place(&options.container, options.is_lazy);
        diagnostics.iter().for_each(|fault| widget.diagnose(&fault.into()));
        Ok(widget)
    }

    fn parent(self: &Rc<Self>, number: u32, key: Handle, tool: Option<String>) -> Parent {
        let made = self.make_handle.invoke(&Handle::absent(), &[Json::from(number).into()]).ok();
        let handle = made
            .or_else(|| web_sys::EventTarget::new().ok().map(|target| Handle::of(&target)))
            .unwrap_or_default();
        let open = self.clone();
        let on_closed = Box::new(move |closed: &Widget| {
            open.widgets.borrow_mut().retain(|widget| widget.number() != number);
            let mut departed = open.departed.borrow_mut();
            departed.extend(closed.has_model_context().then(|| closed.clone()));
            if departed.len() > MOST_DEPARTED {
                departed.remove(0);
            }
        });
        Parent {
            number,
            connection: self.connection.clone(),
            context: self.context(),
            handle,
            key,
            tool,
            on_closed,
        }
    }

    fn enrol(&self, widget: &Widget) {
        let mut widgets = self.widgets.borrow_mut();
        let place = widgets.partition_point(|earlier| earlier.number() < widget.number());
        widgets.insert(place, widget.clone());
    }
}
