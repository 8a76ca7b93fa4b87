//! Showing a widget, by itself or while its tool is called.

use super::{Host, Open};
use crate::Problem;
use crate::inner::host::{Admitted, CallOptions, Fault, Gate, Launch, Outcome, Request};
use crate::inner::link::{Document, blocked_by_host_csp};
use crate::inner::policy::{Path, Tool};
use crate::inner::protocol::Payload;
use crate::inner::protocol::content::Body;
use crate::inner::session::Input;
use crate::inner::web::connection::signals_of;
use crate::inner::web::dom;
use crate::inner::web::error::{Diagnostic, Error};
use crate::inner::web::js::{self, Abort, Deferred};
use crate::inner::web::pump::Driver;
use crate::inner::web::widget::{Home, Widget};
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

thread_local! {
    static LAST_NUMBER: Cell<u32> = const { Cell::new(0) };
}

pub struct Called {
    pub result: Payload,
    pub model_result: Payload,
    /// `None` also where the widget has not been shown in time.
    pub widget: Option<Widget>,
    /// A promise of the widget's handle, however late it is shown.
    pub shown: Payload,
}

/// A widget that loads while its tool runs. Whichever ends last gives the widget the result.
struct Showing {
    widget: RefCell<Option<Widget>>,
    result: RefCell<Option<Result<Payload, Error>>>,
    call_ended: Deferred,
}

impl Showing {
    fn new() -> Self {
        Self { widget: RefCell::default(), result: RefCell::default(), call_ended: Deferred::new() }
    }

    fn join(&self) {
        let (widget, result) = (self.widget.borrow().clone(), self.result.borrow().clone());
        match (widget, result) {
            (Some(widget), Some(Ok(result))) => widget.input(Input::Result(result)),
            (Some(widget), Some(Err(error))) => widget.cancel(Some(&error.code())),
            _ => {}
        }
    }
}

fn check_container(container: &Payload) -> Result<(), Problem> {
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
        if let Outcome::Document(Some(document)) = self.request(Request::Prefetch(tool)).await? {
            prepare_srcdoc(&document)?;
        }
        Ok(())
    }

    /// Shows a call that was made elsewhere. It calls no tool.
    pub async fn mount(&self, options: CallOptions) -> Result<Widget, Error> {
        let open = self.open()?;
        let signals = open.begin(&options)?;
        check_container(&options.container)?;
        Ok(open.show(None, options, &signals, None).await?)
    }

    /// Calls a tool, and shows its widget in `options.container`.
    pub async fn call(&self, gate: Gate, call: &Payload, options: CallOptions) -> Result<Called, Error> {
        let open = self.open()?;
        let signals = open.begin(&options)?;
        let has_container = options.container.is_some();
        if has_container {
            check_container(&options.container)?;
        }
        let admitted = open.connection.admit(gate, call, &signals).await?;
        let (showing, stop_showing) = (Rc::new(Showing::new()), Abort::new());
        let has_widget = has_container && !matches!(admitted.tool.resource_uri(), Ok(None));
        let show = |resource: Payload| {
            let signals = [&signals[..], &[stop_showing.signal()]].concat();
            let options = CallOptions { resource, ..options.clone() };
            js::promise(Box::pin(open.clone().show_alongside(
                admitted.clone(),
                options,
                signals,
                showing.clone(),
            )))
        };
        let mut shown = has_widget.then(|| show(Payload::absent()));

        let result = open.connection.call(admitted.clone(), &options, &signals).await;
        let has_failed =
            result.as_ref().map_or(true, |result| result.shape::<Body>().is_error.given() == Some(true));
        let is_kept = !has_failed || options.keeps_on_error;
        if !is_kept {
            stop_showing.abort();
        }
        if let (Ok(result), true) = (&result, has_container && is_kept) {
            let embedded = open.connection.settings().embedded_widget(Some(&admitted.tool), result);
            shown = shown.or_else(|| embedded.is_some().then(|| show(embedded.snapshot())));
        }
        if shown.is_some() {
            showing.result.replace(Some(result.clone().map(|result| result.snapshot())));
            showing.join();
            showing.call_ended.settle(Ok(Payload::absent()));
        }
        let nothing = || js::promise(Box::pin(async { Ok(Payload::absent()) }));
        let shown = shown.unwrap_or_else(nothing);
        // A resource that is slow to come, or a user who is slow to agree, must not hold up the model.
        let (too_late, settings) = (Abort::new(), open.connection.settings());
        let signal = too_late.signal();
        let _timer = Timeout::new(settings.limits.show_ms, move || too_late.abort());
        js::settled(&shown, &[signal]).await;
        let widget = showing.widget.borrow().clone();
        if let Some(widget) = widget.as_ref().filter(|_| !is_kept) {
            widget.close().await;
        }
        let (result, widget) = (result?, widget.filter(|_| is_kept));
        let model_result = settings.model_result(&result, widget.is_some());
        let shown = if is_kept { shown } else { nothing() };
        Ok(Called { result, model_result, widget, shown })
    }
}

impl Open {
    /// Reports what is odd in the options, and gives the signals that end the work.
    fn begin(&self, options: &CallOptions) -> Result<Vec<Payload>, Problem> {
        self.connection.note(&options.diagnostics);
        Ok([signals_of(options)?, vec![self.closing.signal()]].concat())
    }

    /// The model still gets its result if the widget cannot be shown.
    async fn show_alongside(
        self: Rc<Self>,
        admitted: Rc<Admitted>,
        options: CallOptions,
        signals: Vec<Payload>,
        showing: Rc<Showing>,
    ) -> Result<Payload, Payload> {
        let options = CallOptions { arguments: admitted.arguments(), result: Payload::absent(), ..options };
        match self.show(Some(admitted.tool.clone()), options, &signals, Some(&showing.call_ended)).await {
            Ok(widget) => {
                showing.widget.replace(Some(widget.clone()));
                showing.join();
                return Ok(widget.handle().clone());
            }
            Err(_) if js::any_aborted(&signals) => {}
            Err(fault) => self.connection.diagnose(&Diagnostic::from(&fault), Payload::absent()),
        }
        Ok(Payload::absent())
    }

    async fn show(
        self: &Rc<Self>,
        tool: Option<Rc<Tool>>,
        options: CallOptions,
        signals: &[Payload],
        call_ended: Option<&Deferred>,
    ) -> Result<Widget, Fault> {
        let number = LAST_NUMBER.get().wrapping_add(1);
        LAST_NUMBER.set(number);
        let tool_name = tool.as_ref().map(|tool| tool.name.clone()).or(options.tool);
        let launch = Launch {
            widget_id: format!("widget-{number}"),
            tool_name: tool_name.clone(),
            tool,
            resource: options.resource,
            result: options.result.clone(),
            title: options.title,
            height: options.height,
            is_lazy: options.is_lazy,
            salt: dom::random_word(),
            server_offers: self.connection.client().map(|client| client.offers()).unwrap_or_default(),
        };
        let planned = self.connection.request(Request::Plan(Box::new(launch)), signals, None).await?;
        if let (Outcome::Plan(plan), Some(call_ended)) = (&planned, call_ended)
            && plan.awaits_result
        {
            js::settled(&call_ended.promise(), signals).await;
        }
        let (Outcome::Plan(mut plan), false) = (planned, js::any_aborted(signals)) else {
            return Err(Fault::aborted());
        };
        if matches!(plan.containment.path, Path::Srcdoc) {
            prepare_srcdoc(&plan.document)?;
        }
        let diagnostics = std::mem::take(&mut plan.diagnostics);
        let widget = Widget::new(self.home(number, options.key, tool_name), *plan);
        self.enrol(&widget);
        let start = [
            (options.arguments, Input::Arguments as fn(_) -> _),
            (options.result, Input::Result),
            (options.model_context, Input::SavedModelContext),
        ];
        start
            .into_iter()
            .filter(|(value, _)| value.is_some())
            .for_each(|(value, input)| widget.input(input(value)));
        widget.place(&options.container, options.is_lazy);
        diagnostics.iter().for_each(|fault| widget.diagnose(&fault.into()));
        Ok(widget)
    }

    fn home(self: &Rc<Self>, number: u32, key: Payload, tool: Option<String>) -> Home {
        let made = self.make_handle.invoke(&Payload::absent(), &[number.into()]).ok();
        let handle =
            made.or_else(|| web_sys::EventTarget::new().ok().map(|target| Payload::of(&target))).into();
        let open = self.clone();
        let on_closed = Box::new(move |last_model_context: Option<Payload>| {
            open.widgets.borrow_mut().retain(|widget| widget.number() != number);
            open.last_model_context.borrow_mut().extend(last_model_context);
        });
        Home {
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
