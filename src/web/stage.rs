//! The elements around a frame. Display modes restyle them and never move it, which would reload it.

use super::Widget;
use super::dom::{self, Watcher};
use super::mount::Plan;
use crate::Json;
use crate::protocol::DisplayMode;
use crate::session::Input;
use std::cell::{Cell, RefCell};
use web_sys::HtmlElement;

const BORDER: &str = "border:1px solid #8886;border-radius:10px;overflow:hidden;background:Canvas";
const RAISED: &str = "display:flex;flex-direction:column;position:fixed;box-sizing:border-box;margin:0;padding:0;\
                      max-width:none;max-height:none;overflow:hidden;color:CanvasText;background:Canvas;";
const FULLSCREEN: &str = "inset:0;width:100%;height:100%;border:0";
const PIP: &str = "inset:auto 16px 16px auto;width:min(420px,100% - 32px);height:min(360px,100% - 32px);\
                   border:1px solid #8886;border-radius:10px;box-shadow:0 8px 32px #0005";
pub(super) const BUTTON: &str = "flex:none;font:inherit;padding:5px 12px;border:1px solid #8888;border-radius:7px;\
                                 color:inherit;background:none;cursor:pointer";

pub(super) struct Stage {
    /// Keeps the widget's place in the page, whatever the mode.
    pub slot: HtmlElement,
    pub panel: HtmlElement,
    frame: RefCell<HtmlElement>,
    inline_style: &'static str,
    height: Cell<u32>,
    raised: RefCell<Option<Raised>>,
    is_measured: Cell<bool>,
}

/// What exists only outside inline mode.
struct Raised {
    bar: HtmlElement,
    focused_before: Option<HtmlElement>,
    _watchers: [Watcher; 2],
}

impl Stage {
    pub fn new(plan: &Plan, frame: HtmlElement, height: u32) -> Self {
        let inline_style = if plan.has_border { BORDER } else { "" };
        let slot = dom::element("div", "", &[("data-casement", "widget")]);
        let panel = dom::element("div", inline_style, &[]);
        dom::append(&slot, &panel);
        let (frame, height) = (RefCell::new(frame), Cell::new(height));
        let stage = Self {
            slot,
            panel,
            frame,
            inline_style,
            height,
            raised: RefCell::default(),
            is_measured: Cell::new(false),
        };
        stage.resize(stage.height.get());
        stage
    }

    pub fn hold(&self, frame: &HtmlElement) {
        self.frame.replace(frame.clone());
        self.resize(self.height.get());
        dom::append(&self.panel, frame);
    }

    pub fn resize(&self, height: u32) {
        self.height.set(height);
        let (frame, is_raised) = (self.frame.borrow(), self.raised.borrow().is_some());
        let border = if self.inline_style.is_empty() { 0 } else { 2 };
        dom::set_style(&self.slot, "min-height", &format!("{}px", height.saturating_add(border)));
        dom::set_style(&frame, "height", &format!("{height}px"));
        dom::set_style(&frame, "flex", if is_raised { "1 1 0" } else { "" });
    }

    /// A frame whose scheme differs from its document's is painted opaque.
    pub fn show_theme(&self, theme: &str) {
        dom::set_style(&self.slot, "color-scheme", theme);
    }

    pub fn is_measured(&self) -> bool {
        self.is_measured.get()
    }

    pub fn is_in_use(&self) -> bool {
        self.raised.borrow().is_some() || dom::focused_element().as_ref() == Some(&*self.frame.borrow())
    }
}

impl Widget {
    pub(super) fn measure(&self) {
        let stage = &self.0.stage;
        let frame = stage.frame.borrow().clone();
        stage.is_measured.set(true);
        self.input(Input::Measured {
            width: frame.client_width() as u32,
            height: frame.client_height() as u32,
        });
    }

    pub(super) fn show_mode(&self, mode: DisplayMode) {
        let Stage { panel, raised, inline_style, .. } = &self.0.stage;
        let earlier = raised.take();
        let focused_before =
            earlier.as_ref().map_or_else(dom::focused_element, |raised| raised.focused_before.clone());
        earlier.iter().for_each(|raised| raised.bar.remove());
        if mode == DisplayMode::Inline {
            // Without the attribute it also leaves the top layer.
            ["popover", "role", "aria-label"].iter().for_each(|name| drop(panel.remove_attribute(name)));
            panel.style().set_css_text(inline_style);
            focused_before.iter().for_each(|element| drop(element.focus()));
        } else {
            panel.style().set_css_text(
                &(String::from(RAISED) + if mode == DisplayMode::Pip { PIP } else { FULLSCREEN }),
            );
            for (name, value) in
                [("popover", "manual"), ("role", "dialog"), ("aria-label", &self.0.plan.title)]
            {
                let _ = panel.set_attribute(name, value);
            }
            // The top layer escapes any clipping or transform around the container.
            let _ = panel.show_popover();
            let way_out = self.add_way_out(mode, focused_before);
            raised.replace(Some(way_out));
        }
        self.0.stage.resize(self.0.stage.height.get());
        self.measure();
    }

    /// The bar is outside the frame, so that a widget cannot cover it.
    fn add_way_out(&self, mode: DisplayMode, focused_before: Option<HtmlElement>) -> Raised {
        let bar_style = "display:flex;align-items:center;gap:12px;padding:6px 8px 6px 14px;\
                         font:14px system-ui,sans-serif;border-bottom:1px solid #8884";
        let bar = dom::element("div", bar_style, &[]);
        let title =
            dom::element("span", "flex:1;overflow:hidden;white-space:nowrap;text-overflow:ellipsis", &[]);
        let exit = dom::element("button", BUTTON, &[("type", "button")]);
        title.set_text_content(Some(&self.0.plan.title));
        exit.set_text_content(Some(if mode == DisplayMode::Pip {
            "Exit picture-in-picture"
        } else {
            "Exit full screen"
        }));
        dom::append(&bar, &title);
        dom::append(&bar, &exit);
        let _ = self.0.stage.panel.prepend_with_node_1(&bar);
        if mode == DisplayMode::Fullscreen && !self.0.stage.is_in_use() {
            let _ = exit.focus();
        }
        let leave = || -> Box<dyn Fn(Json)> {
            let widget = self.clone();
            Box::new(move |event| {
                if event.get("type").is("click")
                    || (event.get("key").is("Escape") && !event.get("defaultPrevented").is_true())
                {
                    widget.input(Input::SetMode(DisplayMode::Inline));
                }
            })
        };
        let watchers =
            [Watcher::event(&exit, "click", leave()), Watcher::event(&dom::document(), "keydown", leave())];
        Raised { bar, focused_before, _watchers: watchers }
    }
}
