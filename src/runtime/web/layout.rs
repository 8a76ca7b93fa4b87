//! The elements around a frame. Display modes restyle them and never move it, which would reload it.

use super::dom;
use super::js::Stop;
use super::prompt::{BUTTON, SURFACE};
use crate::runtime::protocol::DisplayMode;
use crate::runtime::protocol::context::{Dimensions, Theme};
use gloo_events::EventListener;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use web_sys::{HtmlElement, Node};

const BORDER: &str = "border:1px solid var(--casement-border,#8886);border-radius:var(--casement-radius,10px);\
                      overflow:hidden;background:Canvas";
const RAISED: &str = "display:flex;flex-direction:column;position:fixed;box-sizing:border-box;margin:0;padding:0;\
                      max-width:none;max-height:none;overflow:hidden;color:CanvasText;background:Canvas;";
const FULLSCREEN: &str = "inset:0;width:100%;height:100%;border:0";
const PIP: &str = "inset:auto 16px 16px auto;width:min(420px,100% - 32px);height:min(360px,100% - 32px);\
                   border:1px solid var(--casement-border,#8886);border-radius:var(--casement-radius,10px);\
                   box-shadow:0 8px 32px #0005";
const BAR: &str = "display:flex;align-items:center;gap:12px;padding-block:6px;padding-inline:14px 8px;\
                   border-bottom:1px solid var(--casement-border,#8884)";

pub struct Layout {
    /// Keeps the widget's place in the page, whatever the mode.
    pub slot: HtmlElement,
    pub panel: HtmlElement,
    frame: RefCell<HtmlElement>,
    /// Stands where the slot stood, once a widget has gone and left the model a last word.
    mark: RefCell<Option<Node>>,
    inline_style: &'static str,
    height: Cell<u32>,
    raised: RefCell<Option<Raised>>,
}

/// The bar that lets the user out of a mode.
pub struct WayOut {
    pub title: String,
    pub label: String,
    pub leave: Rc<dyn Fn()>,
}

/// What exists only outside inline mode.
struct Raised {
    bar: HtmlElement,
    focused_before: Option<HtmlElement>,
    /// Keeps the page behind a fullscreen widget out of reach.
    inert: Option<Stop>,
    _listeners: [EventListener; 2],
}

impl Layout {
    pub fn new(frame: HtmlElement, height: u32, has_border: bool) -> Self {
        let inline_style = if has_border { BORDER } else { "" };
        let slot = dom::element("div", "", &[("data-casement", "widget")]);
        let panel = dom::element("div", inline_style, &[("part", "panel")]);
        dom::append(&slot, &panel);
        let layout = Self {
            slot,
            panel,
            frame: RefCell::new(frame),
            mark: RefCell::default(),
            inline_style,
            height: Cell::new(height),
            raised: RefCell::default(),
        };
        layout.resize(height);
        layout
    }

    pub fn hold(&self, frame: &HtmlElement) {
        self.frame.replace(frame.clone());
        self.resize(self.height.get());
        dom::append(&self.panel, frame);
        self.raise_again();
    }

    pub fn remove(&self, leaves_mark: bool) {
        if leaves_mark {
            let mark = dom::document().create_text_node("");
            let _ = self.slot.before_with_node_1(&mark);
            self.mark.replace(Some(mark.into()));
        }
        self.slot.remove();
    }

    pub fn is_in_page(&self) -> bool {
        self.mark.borrow().as_ref().unwrap_or(&self.slot).is_connected()
    }

    /// Moving the container takes the panel out of the top layer, and gives it other ancestors.
    fn raise_again(&self) {
        if let Some(raised) = self.raised.borrow_mut().as_mut() {
            raised.inert =
                raised.inert.take().map(drop).map(|()| Stop(dom::make_others_inert(&self.panel).into()));
        } else {
            return;
        }
        dom::raise(&self.panel);
    }

    fn with_border(&self, pixels: u32) -> String {
        format!("{}px", pixels.saturating_add(if self.inline_style.is_empty() { 0 } else { 2 }))
    }

    pub fn resize(&self, height: u32) {
        self.height.set(height);
        let (frame, is_raised) = (self.frame.borrow(), self.raised.borrow().is_some());
        dom::set_style(&self.slot, "min-height", &self.with_border(height));
        dom::set_style(&frame, "height", &format!("{height}px"));
        dom::set_style(&frame, "flex", if is_raised { "1 1 0" } else { "" });
    }

    pub fn bound(&self, Dimensions { width, max_width, .. }: Dimensions) {
        for (name, pixels) in [("width", width), ("max-width", max_width)] {
            dom::set_style(
                &self.slot,
                name,
                &pixels.map(|pixels| self.with_border(pixels)).unwrap_or_default(),
            );
        }
    }

    /// A frame whose scheme differs from its document's is painted opaque.
    pub fn show_theme(&self, theme: Theme) {
        dom::set_style(&self.slot, "color-scheme", theme.name());
    }

    /// The frame's width and height.
    pub fn room(&self) -> (u32, u32) {
        let frame = self.frame.borrow();
        (frame.client_width() as u32, frame.client_height() as u32)
    }

    fn has_focus(&self) -> bool {
        dom::focused_element().as_ref() == Some(&*self.frame.borrow())
    }

    pub fn is_in_use(&self) -> bool {
        self.raised.borrow().is_some() || self.has_focus()
    }

    pub fn show_mode(&self, mode: DisplayMode, way_out: WayOut) {
        let panel = &self.panel;
        let focused_before = self.raised.take().map_or_else(dom::focused_element, |earlier| {
            earlier.bar.remove();
            earlier.focused_before
        });
        if mode == DisplayMode::Inline {
            // Without the attribute it also leaves the top layer.
            ["popover", "role", "aria-label"].iter().for_each(|name| drop(panel.remove_attribute(name)));
            panel.style().set_css_text(self.inline_style);
            focused_before.iter().for_each(|element| drop(element.focus()));
        } else {
            let is_fullscreen = mode == DisplayMode::Fullscreen;
            panel
                .style()
                .set_css_text(&(String::from(RAISED) + if is_fullscreen { FULLSCREEN } else { PIP }));
            for (name, value) in [("popover", "manual"), ("role", "dialog"), ("aria-label", &way_out.title)] {
                let _ = panel.set_attribute(name, value);
            }
            // The top layer escapes any clipping or transform around the container.
            dom::raise(panel);
            let raised = self.add_bar(way_out, is_fullscreen, focused_before);
            self.raised.replace(Some(raised));
        }
        self.resize(self.height.get());
    }

    /// The bar is outside the frame, so that a widget cannot cover it.
    fn add_bar(&self, way_out: WayOut, is_fullscreen: bool, focused_before: Option<HtmlElement>) -> Raised {
        let bar = dom::element("div", &(String::from(SURFACE) + BAR), &[("part", "bar")]);
        let title =
            dom::element("span", "flex:1;overflow:hidden;white-space:nowrap;text-overflow:ellipsis", &[]);
        let exit = dom::element("button", BUTTON, &[("type", "button"), ("part", "button")]);
        for (part, text) in [(&title, &way_out.title), (&exit, &way_out.label)] {
            part.set_text_content(Some(text));
            dom::append(&bar, part);
        }
        let _ = self.panel.prepend_with_node_1(&bar);
        if is_fullscreen && !self.has_focus() {
            let _ = exit.focus();
        }
        let (on_click, on_key) = (way_out.leave.clone(), way_out.leave);
        let listeners = [
            dom::listen(&exit, "click", Box::new(move |_| on_click())),
            dom::listen(
                &dom::document(),
                "keydown",
                Box::new(move |event| {
                    if dom::is_escape(event) {
                        on_key();
                    }
                }),
            ),
        ];
        let inert = is_fullscreen.then(|| Stop(dom::make_others_inert(&self.panel).into()));
        Raised { bar, focused_before, inert, _listeners: listeners }
    }
}
