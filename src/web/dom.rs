//! Small helpers over web-sys.

use super::js::{self, Callback};
use crate::Json;
use wasm_bindgen::prelude::*;
use web_sys::{Crypto, Document, EventTarget, HtmlElement, Performance, ResizeObserver, Window};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = window)]
    static WINDOW: Window;
    #[wasm_bindgen(thread_local_v2, js_name = document)]
    static DOCUMENT: Document;
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;
    #[wasm_bindgen(thread_local_v2, js_name = crypto)]
    static CRYPTO: Crypto;
}

#[wasm_bindgen(module = "/src/js/page/glue/page.js")]
extern "C" {
    fn route(target: &JsValue, frame: &JsValue, receive: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = watchNearness)]
    fn watch_nearness(element: &JsValue, report: &JsValue) -> JsValue;
    #[wasm_bindgen(catch, js_name = runsInlineScripts)]
    pub(super) fn runs_inline_scripts() -> Result<bool, JsValue>;
    #[wasm_bindgen(js_name = browserContext)]
    pub(super) fn browser_context() -> JsValue;
    #[wasm_bindgen(js_name = focusedElement)]
    pub(super) fn focused_element() -> Option<HtmlElement>;
    #[wasm_bindgen(catch, js_name = decodeBlob)]
    pub(super) fn decode_blob(base64: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = toFile)]
    pub(super) fn to_file(name: &str, content: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = saveFile)]
    pub(super) fn save_file(file: &JsValue);
}

pub(super) fn window() -> Window {
    WINDOW.with(Clone::clone)
}

pub(super) fn document() -> Document {
    DOCUMENT.with(Clone::clone)
}

pub(super) fn now() -> f64 {
    PERFORMANCE.with(Performance::now)
}

/// 128 random bits, in letters.
pub(super) fn random_word() -> String {
    let mut bytes = [0; 32];
    let _ = CRYPTO.with(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    bytes.iter().map(|byte| char::from(b'a' + byte % 16)).collect()
}

/// Styles go through the CSSOM, which a strict `style-src` allows. Empty attributes are left out.
pub(super) fn element(tag: &str, style: &str, attributes: &[(&str, &str)]) -> HtmlElement {
    let element: HtmlElement =
        document().create_element(tag).map(JsValue::from).unwrap_or_default().unchecked_into();
    element.style().set_css_text(style);
    for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
        let _ = element.set_attribute(name, value);
    }
    element
}

pub(super) fn set_style(element: &HtmlElement, name: &str, value: &str) {
    let _ = element.style().set_property(name, value);
}

pub(super) fn append(parent: &JsValue, child: &HtmlElement) {
    let _ = parent.unchecked_ref::<web_sys::Node>().append_child(child);
}

/// A listener or an observer, which ends when this is dropped.
pub(super) struct Watcher {
    callback: Callback,
    stop: Stop,
}

enum Stop {
    Listening(EventTarget, &'static str),
    Calling(Json),
    Observing(Option<ResizeObserver>),
}

impl Watcher {
    pub fn event(target: &JsValue, name: &'static str, run: Box<dyn Fn(Json)>) -> Self {
        let (callback, target) = (Callback::new(run), target.clone().unchecked_into::<EventTarget>());
        let _ = target.add_event_listener_with_callback(name, callback.as_function());
        Self { callback, stop: Stop::Listening(target, name) }
    }

    /// Messages that `frame`, or a child of it, posts to `target`.
    pub fn messages(target: &Json, frame: &Json, run: Box<dyn Fn(Json)>) -> Self {
        let callback = Callback::new(run);
        Self { stop: Stop::Calling(route(target.js(), frame.js(), callback.function.js()).into()), callback }
    }

    pub fn nearness(element: &HtmlElement, run: Box<dyn Fn(Json)>) -> Self {
        let callback = Callback::new(run);
        Self { stop: Stop::Calling(watch_nearness(element, callback.function.js()).into()), callback }
    }

    pub fn size(element: &HtmlElement, run: Box<dyn Fn(Json)>) -> Self {
        let callback = Callback::new(run);
        let observer = ResizeObserver::new(callback.as_function()).ok();
        observer.iter().for_each(|observer| observer.observe(element));
        Self { callback, stop: Stop::Observing(observer) }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        match &self.stop {
            Stop::Listening(target, name) => {
                drop(target.remove_event_listener_with_callback(name, self.callback.as_function()));
            }
            Stop::Calling(stop) => js::tell(stop, &[]),
            Stop::Observing(observer) => observer.iter().for_each(ResizeObserver::disconnect),
        }
    }
}

/// A timeout, which is cleared when this is dropped.
pub(super) struct Timer {
    pub due: f64,
    id: i32,
    _callback: Callback,
}

impl Timer {
    pub fn at(due: f64, run: Box<dyn Fn(Json)>) -> Self {
        let (callback, delay) = (Callback::new(run), (due - now()).ceil() as i32);
        let id =
            window().set_timeout_with_callback_and_timeout_and_arguments_0(callback.as_function(), delay);
        Self { due, id: id.unwrap_or_default(), _callback: callback }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        window().clear_timeout_with_handle(self.id);
    }
}
