//! A widget's place in the page, and whether a lazy one runs.

use super::Widget;
use crate::runtime::protocol::{DisplayMode, Handle, Leaf};
use crate::runtime::session::{Input, PageNews};
use crate::runtime::web::dom;
use crate::runtime::web::js::Watch;
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};

/// No event tells the page that the focus has gone from one frame to another.
const RECHECK_MS: u32 = 500;

#[derive(Default)]
pub(super) struct Presence {
    is_lazy: Cell<bool>,
    is_near: Cell<bool>,
    recheck: RefCell<Option<Timeout>>,
}

impl Widget {
    pub fn place(&self, container: &Handle, is_lazy: bool) {
        let layout = &self.0.layout;
        self.set_context(self.0.parent.context.clone());
        let bounds = self.0.parent.context.dimensions;
        layout.bound(bounds.width, bounds.max_width);
        let [sent_back, resized, moved, told] = [(); 4].map(|()| self.clone());
        let mut watches = vec![
            Watch::new(
                &|leave| layout.place(container.js(), leave).err().unwrap_or_default(),
                Box::new(move |_| sent_back.input(Input::SetMode(DisplayMode::Inline))),
            ),
            Watch::new(
                &|report| dom::watch_size(&layout.panel(), report),
                Box::new(move |_| resized.measure()),
            ),
            Watch::new(
                &dom::watch_page,
                Box::new(move |news| {
                    PageNews::read(&news.json()).into_iter().for_each(|news| told.input(Input::Page(news)))
                }),
            ),
        ];
        if is_lazy {
            let come_or_go = move |is_near: Handle| {
                moved.0.presence.is_near.set(is_near.json().is_truthy());
                moved.run_if_needed();
            };
            watches.push(Watch::new(
                &|report| dom::watch_nearness(&layout.slot(), report),
                Box::new(come_or_go),
            ));
        }
        self.0.watches.replace(watches);
        self.0.presence.is_lazy.set(is_lazy);
        if !is_lazy {
            self.start_frame();
        }
    }

    /// A lazy widget runs while it is near the viewport, in use, heard, or asked something.
    pub(super) fn run_if_needed(&self) {
        let presence = &self.0.presence;
        presence.recheck.take();
        if !presence.is_lazy.get() {
            return;
        }
        let is_busy = self.0.layout.is_in_use()
            || self.0.event_loop.with(|session| session.is_asked() || session.plays_sound()) == Some(true);
        if is_busy && !presence.is_near.get() {
            let widget = self.clone();
            presence.recheck.replace(Some(Timeout::new(RECHECK_MS, move || widget.run_if_needed())));
        }
        match (is_busy || presence.is_near.get(), self.frame()) {
            (true, None) => self.start_frame(),
            (false, Some(_)) => self.input(Input::Rest),
            _ => {}
        }
    }

    pub(super) fn rested(&self) {
        self.drop_frame();
        self.run_if_needed();
    }

    pub(super) fn leave_page(&self) {
        self.0.presence.is_lazy.set(false);
        drop((self.0.watches.take(), self.0.presence.recheck.take()));
        self.drop_frame();
        self.0.layout.remove(self.has_model_context());
    }
}
