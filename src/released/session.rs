pub use crate::runtime::protocol::Listing;
pub use crate::runtime::session::Ticket;

use super::Json;
use super::policy::{Download, Limits};
use super::protocol::Malformed;
use super::protocol::content::ContentTypes;
use crate::Problem;
use crate::runtime::link::Heard;
use crate::runtime::protocol::context::HostContext;
use crate::runtime::protocol::{self, Change, DisplayMode, Method, RpcError, ServerRequest, Word};
use crate::runtime::session::{self as typed, WidgetRequest};

#[derive(Clone, Debug, Default)]
pub struct Offers {
    pub tools: bool,
    pub resources: bool,
    pub prompts: bool,
    pub messages: bool,
    pub model_context: bool,
    pub downloads: bool,
    pub sampling: bool,
    pub load_state: bool,
    pub save_state: bool,
    pub content_types: ContentTypes,
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub host_info: Json,
    pub offers: Offers,
    pub limits: Limits,
    pub granted: Json,
    pub tool_info: Json,
    pub modes: Option<Vec<DisplayMode>>,
    pub preferred_mode: Option<DisplayMode>,
    pub height: u32,
    pub script_error_text: bool,
}

#[derive(Debug)]
pub enum Input {
    Message { message: Json, by_window: bool },
    Unreadable(Malformed),
    Answer(Ticket, Result<Json, RpcError>),
    Progress(Ticket, Json),
    PartialArguments(Json),
    Arguments(Json),
    Result(Json),
    Cancel(Json),
    Context(Json),
    Measured { width: u32, height: u32 },
    SetMode(DisplayMode),
    Notify(String, Json),
    ServerChanged(String),
    Ask(Ticket, &'static str, Json),
    Started,
    Detached,
    Rest,
    Reloaded,
    SecondDocument,
    Fail(Problem),
    Close,
    Tick,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Send(Json),
    Serve(Ticket, Service),
    Abort(Ticket),
    Settled(Ticket, Result<Json, Problem>),
    Resize(u32),
    Mode(DisplayMode),
    Log(Json),
    Notification(Json),
    ModelContext(Json),
    ToolsChanged,
    Diagnostic(Problem),
    Ready,
    Remount,
    Rested,
    Closed(Option<Problem>),
}

#[derive(Debug, PartialEq)]
pub enum Service {
    CallTool { name: String, params: Json },
    Read { uri: String, params: Json },
    List(Listing, Json),
    Message(Json),
    OpenLink(String),
    ModelContext(Json),
    Download(Vec<Download>),
    Sample(Json),
    Mode(DisplayMode),
    LoadState,
    SaveState(Json),
}

#[derive(Debug, Default)]
pub struct Session {
    typed: typed::Session,
    model_context: Json,
}

impl Session {
    pub fn new(setup: Setup, context: Json) -> Self {
        let Offers { tools, resources, prompts, messages, model_context, downloads, sampling, .. } =
            setup.offers;
        let offers = typed::Offers {
            tools,
            resources,
            prompts,
            messages,
            model_context,
            downloads,
            sampling,
            load_state: setup.offers.load_state,
            save_state: setup.offers.save_state,
            content_types: setup.offers.content_types.0,
            ..typed::Offers::default()
        };
        let setup = typed::Setup {
            host_info: setup.host_info.0,
            offers,
            limits: setup.limits.typed(),
            granted: setup.granted.0,
            tool_info: setup.tool_info.0,
            modes: setup.modes,
            preferred_mode: setup.preferred_mode,
            height: setup.height,
            script_error_text: setup.script_error_text,
            ..typed::Setup::default()
        };
        Self {
            typed: typed::Session::new(setup, HostContext::read(context.0)),
            model_context: Json::absent(),
        }
    }

    pub fn handle(&mut self, now: f64, input: Input) -> Vec<Effect> {
        // This interface cannot report a gesture, so it must not be held to one.
        self.typed.handle(now, typed::Input::Heard(Heard::Gesture));
        let effects = input.typed().map(|input| self.typed.handle(now, input)).unwrap_or_default();
        self.model_context = Json(self.typed.model_context());
        effects.into_iter().filter_map(Effect::of).collect()
    }

    pub fn deadline(&self) -> Option<f64> {
        self.typed.deadline()
    }

    pub fn mode(&self) -> DisplayMode {
        self.typed.mode()
    }

    pub fn model_context(&self) -> &Json {
        &self.model_context
    }
}

impl Input {
    fn typed(self) -> Option<typed::Input> {
        use typed::Input as To;
        Some(match self {
            Self::Message { message, by_window } => {
                To::Heard(Heard::Message { message: message.0, by_window })
            }
            Self::Unreadable(Malformed { id, error }) => {
                To::Heard(Heard::Unreadable(protocol::Malformed { id: id.0, error }))
            }
            Self::Detached => To::Heard(Heard::Detached),
            Self::Reloaded => To::Heard(Heard::Reloaded),
            Self::SecondDocument => To::Heard(Heard::SecondDocument),
            Self::Fail(problem) => To::Heard(Heard::Fail(problem)),
            Self::Answer(ticket, outcome) => To::Answer(ticket, outcome.map(|result| result.0)),
            Self::Progress(ticket, step) => To::Progress(ticket, step.0),
            Self::PartialArguments(arguments) => To::PartialArguments(arguments.0),
            Self::Arguments(arguments) => To::Arguments(arguments.0),
            Self::Result(result) => To::Result(result.0),
            Self::Cancel(reason) => To::Cancel(reason.0),
            Self::Context(context) => To::Context(HostContext::read(context.0)),
            Self::Measured { width, height } => To::Measured { width, height },
            Self::SetMode(mode) => To::SetMode(mode),
            Self::Notify(method, params) => To::Notify(method, params.0),
            Self::ServerChanged(method) => To::ServerChanged(Change::parse(&method)?),
            Self::Ask(ticket, method, params) => {
                let is_list = method == Method::ListTools.name();
                To::Ask(
                    ticket,
                    if is_list { WidgetRequest::ListTools } else { WidgetRequest::CallTool },
                    params.0,
                )
            }
            Self::Started => To::Started,
            Self::Rest => To::Rest,
            Self::Close => To::Close,
            Self::Tick => To::Tick,
        })
    }
}

impl Effect {
    fn of(effect: typed::Effect) -> Option<Self> {
        use typed::Effect as From;
        Some(match effect {
            From::Send(message) => Self::Send(Json(message)),
            From::Serve { ticket, service, .. } => Self::Serve(ticket, Service::of(service)?),
            From::Abort(ticket) => Self::Abort(ticket),
            From::Settled(ticket, outcome) => Self::Settled(ticket, outcome.map(Json)),
            From::Resize(height) => Self::Resize(height),
            From::Mode(mode) => Self::Mode(mode),
            From::Log(entry) => Self::Log(Json(entry)),
            From::Notification(notification) => Self::Notification(Json(notification)),
            From::ModelContext(update) => Self::ModelContext(Json(update)),
            From::ToolsChanged => Self::ToolsChanged,
            From::Diagnostic(problem) => Self::Diagnostic(problem),
            From::Ready => Self::Ready,
            From::Remount => Self::Remount,
            From::Rested => Self::Rested,
            From::Closed(failure) => Self::Closed(failure),
            From::Refused(..) | From::Bound(_) | From::Stalled => return None,
            From::Status(_) | From::Unload | From::Freed | From::PrintInstead(_) => return None,
        })
    }
}

impl Service {
    fn of(service: typed::Service) -> Option<Self> {
        use typed::Service as From;
        Some(match service {
            From::Server(ServerRequest::Call(call)) => {
                Self::CallTool { params: Json(call.params()), name: call.name }
            }
            From::Server(ref request @ ServerRequest::Read { ref uri, .. }) => {
                Self::Read { uri: uri.clone(), params: Json(request.params()) }
            }
            From::Server(request @ ServerRequest::List { listing, .. }) => {
                Self::List(listing, Json(request.params()))
            }
            From::Message(message) => Self::Message(Json(message)),
            From::OpenLink(url) => Self::OpenLink(url),
            From::ModelContext(update) => Self::ModelContext(Json(update)),
            From::Download(files) => Self::Download(files.into_iter().map(Download::of).collect()),
            From::Sample(params) => Self::Sample(Json(params)),
            From::Mode(mode) => Self::Mode(mode),
            From::LoadState => Self::LoadState,
            From::SaveState(state) => Self::SaveState(Json(state)),
            From::Teardown => return None,
        })
    }
}
