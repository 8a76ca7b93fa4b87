//! A widget's place in the page, and whether a lazy one runs.

use super::Widget;
use crate::runtime::protocol::Handle;
use crate::runtime::session::Input;
use crate::runtime::web::dom;
use crate::runtime::web::event_loop::Driver;
use crate::runtime::web::js::Watch;
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};

/// No event tells the page that the focus has gone from one frame to another.
const RECHECK_MS: u32 = 500;

#[derive(Default)]
pub(super) struct Presence {
    is_near: Cell<bool>,
    recheck: RefCell<Option<Timeout>>,
}

impl Widget {
    pub fn place(&self, container: &Handle, is_lazy: bool) {
        let layout = &self.0.layout;
        self.set_context(self.0.parent.context.clone());
        layout.bound(self.0.parent.context.dimensions);
        dom::append(container.js(), &layout.slot);
        let (resized, moved) = (self.clone(), self.clone());
        let mut watches = vec![Watch::new(
            &|report| dom::watch_size(&layout.panel, report),
            Box::new(move |_| resized.measure()),
        )];
        if is_lazy {
            let come_or_go = move |is_near: Handle| {
                moved.0.presence.is_near.set(is_near.json().is_truthy());
                moved.run_if_near();
            };
            watches
                .push(Watch::new(&|report| dom::watch_nearness(&layout.slot, report), Box::new(come_or_go)));
        }
        self.0.watches.replace(watches);
        if !is_lazy {
            self.start_frame();
        }
    }

    fn run_if_near(&self) {
        let presence = &self.0.presence;
        presence.recheck.take();
        match (presence.is_near.get(), self.frame()) {
            (true, None) => self.start_frame(),
            (false, Some(_)) if self.0.layout.is_in_use() => {
                let widget = self.clone();
                presence.recheck.replace(Some(Timeout::new(RECHECK_MS, move || widget.run_if_near())));
            }
            (false, Some(_)) => self.input(Input::Rest),
            _ => {}
        }
    }

    pub(super) fn rested(&self) {
        self.drop_frame();
        self.run_if_near();
    }

    pub(super) fn leave_page(&self) {
        drop((self.0.watches.take(), self.0.presence.recheck.take()));
        self.drop_frame();
        self.0.layout.remove(self.has_model_context());
    }
}
