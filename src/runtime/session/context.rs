//! The context that a widget is told, and its display mode.

use super::pending::Reply;
use super::{Effect, Phase, Service, Session, Setup};
use crate::Problem;
use crate::runtime::protocol::context::{Dimensions, HostContext};
use crate::runtime::protocol::{DisplayMode, Json, Word, object};

#[derive(Debug, Default)]
pub(super) struct Context {
    pub host: HostContext,
    told: Json,
    pub mode: DisplayMode,
    /// It is in a panel, and is told `fullscreen` if it knows that mode.
    pub is_presented: bool,
    declared: Option<Vec<DisplayMode>>,
    /// Taken at the first handshake.
    preferred: Option<DisplayMode>,
    pub width: u32,
    height: u32,
    /// What the frame was last bound to.
    bounds: Dimensions,
    /// The user has taken it out of fullscreen or pip.
    was_sent_back: bool,
}

impl Context {
    pub fn new(host: HostContext, setup: &Setup) -> Self {
        Self {
            host,
            declared: setup.resource.modes.clone(),
            preferred: setup.resource.preferred_mode,
            ..Self::default()
        }
    }

    /// Inline is always allowed, since it is the user's way out of the others.
    pub fn allows(&self, mode: DisplayMode) -> bool {
        mode == DisplayMode::Inline || (self.host.modes.contains(&mode) && self.is_declared(mode))
    }

    fn is_declared(&self, mode: DisplayMode) -> bool {
        self.declared.as_ref().is_none_or(|declared| declared.contains(&mode))
    }

    fn mode_in_panel(&self) -> DisplayMode {
        if self.is_declared(DisplayMode::Fullscreen) { DisplayMode::Fullscreen } else { DisplayMode::Inline }
    }

    /// It is in its own place, where its height follows its content.
    pub fn is_in_place(&self) -> bool {
        self.mode == DisplayMode::Inline && !self.is_presented
    }
}

impl Session {
    pub(super) fn set_context(&mut self, host: HostContext) {
        self.context.host = host;
        self.leave_forbidden_mode();
        self.fit_frame();
        self.announce_context();
    }

    pub(super) fn measured(&mut self, width: u32, height: u32) {
        (self.context.width, self.context.height) = (width, height);
        if !self.context.is_in_place() {
            self.size.raised_to(width, height);
        }
        self.announce_context();
    }

    pub(super) fn fit_frame(&mut self) {
        let bounds = self.context.host.dimensions;
        if std::mem::replace(&mut self.context.bounds, bounds) != bounds {
            self.emit(Effect::Bound(bounds));
        }
        self.fit_height();
    }

    /// The resource's own list wins over the app's.
    pub(super) fn declare_modes(&mut self, by_app: Option<Vec<DisplayMode>>) {
        self.context.declared = self.setup.resource.modes.clone().or(by_app);
        self.leave_forbidden_mode();
        match self
            .context
            .preferred
            .take()
            .filter(|mode| !self.context.is_presented && self.may_ask_for(*mode))
        {
            Some(mode) if self.setup.offers.decides_modes => {
                self.serve(Json::absent(), Reply::Mode(mode), Service::Mode(mode));
            }
            Some(mode) => self.switch_mode(mode),
            None => {}
        }
    }

    /// Threat: a widget that asks for the screen whenever it is inline cannot be left. So once the
    /// user has left, it takes a new gesture in the widget to come back.
    pub(super) fn may_ask_for(&mut self, mode: DisplayMode) -> bool {
        let is_open = mode != self.context.mode && self.context.allows(mode);
        let is_unwanted =
            mode != DisplayMode::Inline && self.context.was_sent_back && !self.gestures.is_recent(self.now);
        if is_open && is_unwanted {
            self.diagnose(Problem::new(
                "gesture-needed",
                &format!("The widget asked for {} after the user sent it back.", mode.name()),
                "It must ask in answer to a click or a key press.",
            ));
        }
        is_open && !is_unwanted
    }

    pub(super) fn choose_mode(&mut self, mode: DisplayMode) {
        if self.context.is_presented
            || (self.context.mode != DisplayMode::Inline && mode != self.context.mode)
        {
            self.context.was_sent_back = true;
            self.gestures.forget();
        }
        self.switch_mode(mode);
    }

    pub(super) fn present(&mut self, is_presented: bool) {
        if is_presented {
            (self.context.is_presented, self.context.mode) = (true, self.context.mode_in_panel());
            self.emit(Effect::Mode(self.context.mode));
        } else if self.context.is_presented {
            self.choose_mode(DisplayMode::Inline);
        }
    }

    fn leave_forbidden_mode(&mut self) {
        match &self.context {
            context if context.is_presented && context.mode != context.mode_in_panel() => self.present(true),
            context if context.is_presented || context.allows(context.mode) => {}
            _ => self.switch_mode(DisplayMode::Inline),
        }
    }

    /// Any mode that it is put in takes it out of a panel.
    pub(super) fn switch_mode(&mut self, mode: DisplayMode) {
        if (self.context.is_presented || mode != self.context.mode) && self.context.allows(mode) {
            (self.context.is_presented, self.context.mode) = (false, mode);
            self.emit(Effect::Mode(mode));
        }
    }

    pub(super) fn first_context(&mut self) -> Json {
        self.context.told = self.current_context();
        self.context.told.clone()
    }

    pub(super) fn announce_context(&mut self) {
        if self.phase == Phase::Live {
            let earlier = std::mem::take(&mut self.context.told);
            if let Some(changes) = self.first_context().changed_since(&earlier) {
                self.notify("ui/notifications/host-context-changed", changes);
            }
        }
    }

    fn current_context(&self) -> Json {
        let context = &self.context;
        // A hidden container measures nothing, which is not a size to lay out for.
        let shown = |pixels: u32| (pixels > 0).then_some(pixels);
        let dimensions = if context.is_in_place() {
            let Dimensions { width, max_width, height, .. } = context.host.dimensions;
            object! {
                "width": width.or(shown(context.width).filter(|_| max_width.is_none())),
                "maxWidth": max_width,
                "height": height,
                "maxHeight": height.is_none().then(|| self.tallest()),
            }
        } else {
            object! { "width": shown(context.width), "height": shown(context.height) }
        };
        let modes = <DisplayMode as Word>::ALL
            .iter()
            .copied()
            .filter(|mode| *mode == context.mode || context.allows(*mode));
        context.host.whole.merged(&object! {
            "displayMode": context.mode.name(),
            "availableDisplayModes": Json::list(modes.map(DisplayMode::name)),
            "containerDimensions": dimensions,
        })
    }
}
