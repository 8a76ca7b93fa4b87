//! The context that a widget is told, and its display mode.

use super::{Effect, Phase, Session, Setup};
use crate::protocol::DisplayMode;
use crate::{Json, object};

#[derive(Debug, Default)]
pub(super) struct Context {
    host: Json,
    told: Json,
    pub mode: DisplayMode,
    declared: Option<Vec<DisplayMode>>,
    /// Taken at the first handshake.
    preferred: Option<DisplayMode>,
    width: u32,
    height: u32,
}

impl Context {
    pub fn new(host: Json, setup: &Setup) -> Self {
        Self { host, declared: setup.modes.clone(), preferred: setup.preferred_mode, ..Self::default() }
    }

    /// Inline is always allowed, since it is the user's way out of the others.
    pub fn allows(&self, mode: DisplayMode) -> bool {
        mode == DisplayMode::Inline
            || (self.host.get("availableDisplayModes").includes(mode.name())
                && self.declared.as_ref().is_none_or(|declared| declared.contains(&mode)))
    }

    /// One of the dimensions that the host has set itself.
    pub fn dimension(&self, name: &'static str) -> Option<u32> {
        self.host.get("containerDimensions").get(name).number().map(|pixels| pixels as u32)
    }
}

impl Session {
    pub(super) fn set_context(&mut self, host: Json) {
        self.context.host = host;
        self.leave_forbidden_mode();
        self.fit_height();
        self.announce_context();
    }

    pub(super) fn measured(&mut self, width: u32, height: u32) {
        (self.context.width, self.context.height) = (width, height);
        self.announce_context();
    }

    /// The resource's own list wins over the app's.
    pub(super) fn declare_modes(&mut self, by_app: Option<Vec<DisplayMode>>) {
        self.context.declared = self.setup.modes.clone().or(by_app);
        self.leave_forbidden_mode();
        if let Some(mode) = self.context.preferred.take() {
            self.switch_mode(mode);
        }
    }

    fn leave_forbidden_mode(&mut self) {
        if !self.context.allows(self.context.mode) {
            self.switch_mode(DisplayMode::Inline);
        }
    }

    pub(super) fn switch_mode(&mut self, mode: DisplayMode) {
        if mode != self.context.mode && self.context.allows(mode) {
            self.context.mode = mode;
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
        let dimensions = if context.mode == DisplayMode::Inline {
            let (fixed, widest) = (context.dimension("height"), context.dimension("maxWidth"));
            object! {
                "width": context.dimension("width").or(shown(context.width).filter(|_| widest.is_none())),
                "maxWidth": widest,
                "height": fixed,
                "maxHeight": fixed.is_none().then(|| self.tallest()),
            }
        } else {
            object! { "width": shown(context.width), "height": shown(context.height) }
        };
        let modes = DisplayMode::ALL.into_iter().filter(|mode| context.allows(*mode));
        context.host.merged(&object! {
            "displayMode": context.mode.name(),
            "availableDisplayModes": Json::list(modes.map(DisplayMode::name)),
            "containerDimensions": dimensions,
        })
    }
}
