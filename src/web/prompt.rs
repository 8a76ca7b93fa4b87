//! Asks the user, outside the widget's frame.

use super::Widget;
use super::dom::{self, Watcher};
use super::error::Failure;
use super::js::{Deferred, Patience};
use super::stage::BUTTON;
use crate::Json;
use crate::problem::clip;
use std::cell::Cell;

/// Fixed to the viewport, so that a widget cannot move it under the pointer by resizing.
const STYLE: &str = "display:flex;flex-wrap:wrap;justify-content:end;gap:8px;position:fixed;inset:auto 0 24px;\
                     box-sizing:border-box;width:min(480px,100% - 24px);margin:auto;padding:14px 16px;\
                     font:14px/1.4 system-ui,sans-serif;color:CanvasText;background:Canvas;\
                     border:1px solid #8886;border-radius:12px;box-shadow:0 8px 32px #0005";
const SUBJECT: &str =
    "width:100%;max-height:7em;overflow:auto;overflow-wrap:anywhere;font-family:ui-monospace,monospace";

thread_local! {
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

impl Widget {
    /// Whether the user agreed. While one prompt is open others are refused, so that its subject
    /// cannot be swapped just before the click.
    pub(super) async fn ask_user(
        &self,
        verb: &str,
        subject: &str,
        patience: &Patience,
    ) -> Result<bool, Failure> {
        if IS_OPEN.replace(true) {
            return Ok(false);
        }
        let question = format!("{} asks to {}:", clip(&self.0.plan.title, 60), verb.to_ascii_lowercase());
        let attributes = [("popover", "manual"), ("role", "alertdialog"), ("aria-label", &question)];
        let prompt = dom::element("div", STYLE, &attributes);
        let add = |tag, style, text| {
            let part = dom::element(tag, style, &[("type", if tag == "button" { tag } else { "" })]);
            part.set_text_content(Some(text));
            dom::append(&prompt, &part);
            part
        };
        add("div", "width:100%", &question);
        add("div", SUBJECT, subject);
        let (cancel, agree) = (add("button", BUTTON, "Cancel"), add("button", BUTTON, verb));

        let answer = Deferred::new();
        let settle = |agreed: bool| -> Box<dyn Fn(Json)> {
            let answer = answer.clone();
            Box::new(move |event| {
                if event.get("type").is("click") || event.get("key").is("Escape") {
                    let _ = super::js::call_method(&event, "preventDefault", &[]);
                    answer.settle(Ok(agreed.into()));
                }
            })
        };
        let _watchers = [
            Watcher::event(&agree, "click", settle(true)),
            Watcher::event(&cancel, "click", settle(false)),
            Watcher::event(&prompt, "keydown", settle(false)),
        ];
        let focused_before = dom::focused_element();
        dom::append(&self.0.stage.panel, &prompt);
        let _ = (prompt.show_popover(), cancel.focus());
        let agreed = patience.wait(Ok(answer.promise())).await;
        if dom::focused_element().is_some_and(|focused| prompt.contains(Some(&focused))) {
            focused_before.iter().for_each(|element| drop(element.focus()));
        }
        prompt.remove();
        IS_OPEN.set(false);
        agreed.map(|agreed| agreed.is_true())
    }
}
