//! Asks the user whether to open a link or save a file, outside the widget's frame.

use super::dom;
use super::js::{self, Deferred};
use crate::runtime::host::{Confirmation, Labels};
use crate::runtime::protocol::{Field, Handle, Json};
use gloo_timers::callback::Timeout;
use serde::Deserialize;
use std::cell::RefCell;
use web_sys::HtmlElement;

/// The look that Casement's own interface shares. A page restyles it through these variables.
pub const SURFACE: &str = "font:var(--casement-font,14px/1.4 system-ui,sans-serif);\
                           color:var(--casement-text,CanvasText);background:var(--casement-background,Canvas);";
pub const BUTTON: &str = "flex:none;font:inherit;padding:5px 12px;border:1px solid var(--casement-border,#8888);\
                          border-radius:7px;color:inherit;background:none;cursor:pointer";
/// Fixed to the viewport, so that a widget cannot move it under the pointer by resizing.
const BOX: &str = "display:flex;flex-wrap:wrap;justify-content:end;gap:8px;position:fixed;inset:auto 0 24px;\
                   box-sizing:border-box;width:min(480px,100% - 24px);margin:auto;padding:14px 16px;\
                   border:1px solid var(--casement-border,#8886);border-radius:var(--casement-radius,12px);\
                   box-shadow:0 8px 32px #0005";
const SUBJECT: &str = "width:100%;max-height:4.2em;overflow:auto;overflow-wrap:anywhere;font-family:ui-monospace,monospace;direction:ltr";
const ROW_PX: u32 = 168;

thread_local! {
    /// Each open prompt's row and widget. A prompt keeps its row, so none moves under the pointer.
    static OPEN: RefCell<Vec<(u32, HtmlElement)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default, Deserialize)]
struct File {
    name: Field<String>,
    size: Field<u32>,
}

pub struct Prompt {
    question: String,
    subject: String,
    yes: String,
    no: String,
}

impl Prompt {
    pub fn new(confirmation: Confirmation, widget: &str, labels: &Labels) -> Self {
        let (question, subject, yes) = match confirmation {
            Confirmation::Open(url) => (&labels.asks_to_open, url, &labels.open),
            Confirmation::Save(file) => {
                let File { name, size } = file.shape();
                let (name, size) =
                    (name.given().unwrap_or_default(), size.given().unwrap_or_default().to_string());
                (
                    &labels.asks_to_save,
                    Labels::fill(&labels.file, &[("name", &name), ("size", &size)]),
                    &labels.save,
                )
            }
        };
        Self {
            question: Labels::fill(question, &[("widget", widget)]),
            subject,
            yes: yes.clone(),
            no: labels.cancel.clone(),
        }
    }

    /// Whether the user agreed. A widget has one prompt at a time, and holds up no other widget's.
    pub async fn ask(self, panel: HtmlElement, deaf_ms: u32, signal: Handle) -> bool {
        let Some(row) = take_row(&panel) else { return false };
        let attributes = [
            ("popover", "manual"),
            ("role", "alertdialog"),
            ("part", "prompt"),
            ("aria-label", &self.question),
        ];
        let prompt = dom::element("div", &(String::from(SURFACE) + BOX), &attributes);
        let rows = (dom::window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or_default()
            as u32
            / ROW_PX)
            .max(1);
        dom::set_style(&prompt, "bottom", &format!("{}px", 24 + row % rows * ROW_PX));
        let add = |tag, style, attributes: &[(&str, &str)], text: &str| {
            let part = dom::element(tag, style, attributes);
            part.set_text_content(Some(text));
            dom::append(&prompt, &part);
            part
        };
        add("div", "width:100%", &[], &self.question);
        add("div", SUBJECT, &[("tabindex", "0")], &self.subject);
        let cancel = add("button", BUTTON, &[("type", "button"), ("part", "button")], &self.no);
        let agree = add(
            "button",
            BUTTON,
            &[("type", "button"), ("part", "button"), ("disabled", "disabled")],
            &self.yes,
        );
        agree.style().set_css_text(&(String::from(BUTTON) + ";opacity:.5;pointer-events:none"));
        let enabled = agree.clone();
        let _deaf = Timeout::new(deaf_ms, move || {
            let _ = enabled.remove_attribute("disabled");
            enabled.style().set_css_text(BUTTON);
        });

        let answer = Deferred::new();
        let on = |target: &HtmlElement, name: &'static str, agreed: bool| {
            let answer = answer.clone();
            dom::listen(
                target,
                name,
                Box::new(move |event| {
                    if name == "click" || dom::is_escape(event) {
                        event.prevent_default();
                        answer.settle(Ok(Json::from(agreed).into()));
                    }
                }),
            )
        };
        let _listeners =
            [on(&agree, "click", true), on(&cancel, "click", false), on(&prompt, "keydown", false)];
        // Someone who is typing elsewhere keeps the focus.
        let in_widget = dom::focused_element().filter(|focused| panel.contains(Some(focused)));
        dom::append(&panel, &prompt);
        dom::raise(&prompt);
        let _ = in_widget.as_ref().map(|_| cancel.focus());
        let agreed = js::settled(&answer.promise(), &[signal]).await;
        if dom::focused_element().is_some_and(|focused| prompt.contains(Some(&focused))) {
            in_widget.iter().for_each(|element| drop(element.focus()));
        }
        prompt.remove();
        OPEN.with_borrow_mut(|open| open.retain(|(taken, _)| *taken != row));
        agreed.is_some_and(|agreed| agreed.is_ok_and(|agreed| agreed.json().is_truthy()))
    }
}

fn take_row(panel: &HtmlElement) -> Option<u32> {
    OPEN.with_borrow_mut(|open| {
        let row = (0..u32::MAX).find(|row| open.iter().all(|(taken, _)| taken != row))?;
        let is_first = open.iter().all(|(_, asking)| asking != panel);
        is_first.then(|| open.push((row, panel.clone()))).map(|()| row)
    })
}
