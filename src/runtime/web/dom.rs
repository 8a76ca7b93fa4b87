//! Small helpers over web-sys, and what the page's own glue offers.

use gloo_events::{EventListener, EventListenerOptions};
use std::borrow::Cow;
use wasm_bindgen::prelude::*;
use web_sys::{Document, Event, EventTarget, HtmlElement, Window};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = window)]
    static WINDOW: Window;
    #[wasm_bindgen(thread_local_v2, js_name = document)]
    static DOCUMENT: Document;
}

#[wasm_bindgen(module = "/src/js/page/glue/page.js")]
extern "C" {
    pub fn route(target: &JsValue, frame: &JsValue, receive: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = innerWindow)]
    pub fn inner_window(holder: &JsValue) -> JsValue;
    pub fn post(target: &JsValue, message: &JsValue, origin: &str);
    #[wasm_bindgen(js_name = userActsIn)]
    pub fn user_acts_in(frame: &HtmlElement) -> bool;
    #[wasm_bindgen(js_name = watchNearness)]
    pub fn watch_nearness(element: &HtmlElement, report: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = watchPage)]
    pub fn watch_page(report: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = announceFreed)]
    pub fn announce_freed();
    #[wasm_bindgen(js_name = watchSize)]
    pub fn watch_size(element: &HtmlElement, report: &JsValue) -> JsValue;
    #[wasm_bindgen(catch, js_name = runsInlineScripts)]
    pub fn runs_inline_scripts() -> Result<bool, JsValue>;
    #[wasm_bindgen(js_name = isContainer)]
    pub fn is_container(value: &JsValue) -> bool;
    #[wasm_bindgen(js_name = browserContext)]
    pub fn browser_context() -> JsValue;
    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(file: &JsValue);
}

#[wasm_bindgen(module = "/src/js/page/glue/focus.js")]
extern "C" {
    #[wasm_bindgen(js_name = watchFocus)]
    pub fn watch_focus(frame: &HtmlElement, report: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = inviteFocus)]
    pub fn invite_focus(frame: &HtmlElement);
}

#[wasm_bindgen(module = "/src/js/page/glue/fonts.js")]
extern "C" {
    #[wasm_bindgen(js_name = inlineFonts)]
    pub fn inline_fonts(css: &JsValue, may_fetch: &JsValue) -> JsValue;
}

#[wasm_bindgen(module = "/src/js/shared/document.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = splitDocument)]
    pub fn split_document(html: &JsValue) -> Result<JsValue, JsValue>;
}

pub fn window() -> Window {
    WINDOW.with(Clone::clone)
}

/// 128 random bits, in letters.
pub fn random_word() -> String {
    let mut bytes = [0; 32];
    let _ = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    bytes.iter().map(|byte| char::from(b'a' + byte % 16)).collect()
}

/// Styles go through the CSSOM, which a strict `style-src` allows. Empty attributes are left out.
pub fn element(tag: &str, style: &str, attributes: &[(&str, &str)]) -> HtmlElement {
    let made = DOCUMENT.with(|document| document.create_element(tag));
    let element: HtmlElement = made.map(JsValue::from).unwrap_or_default().unchecked_into();
    element.style().set_css_text(style);
    for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
        let _ = element.set_attribute(name, value);
    }
    element
}

pub fn append(parent: &JsValue, child: &HtmlElement) {
    let _ = parent.unchecked_ref::<web_sys::Node>().append_child(child);
}

/// The closure is boxed, so that gloo's code is not repeated for each listener.
pub fn listen(target: &EventTarget, name: &'static str, run: Box<dyn FnMut(&Event)>) -> EventListener {
    EventListener::new_with_options(
        target,
        Cow::Borrowed(name),
        EventListenerOptions::enable_prevent_default(),
        run,
    )
}
