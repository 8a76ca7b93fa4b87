//! The elements around a frame. They decide nothing, so `layout.js` draws them.

use super::js::Stop;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(module = "/src/js/page/glue/layout.js")]
extern "C" {
    pub type Layout;
    #[wasm_bindgen(constructor)]
    pub fn new(frame: &HtmlElement, height: u32, has_border: bool) -> Layout;
    #[wasm_bindgen(method, getter)]
    pub fn slot(this: &Layout) -> HtmlElement;
    #[wasm_bindgen(method, getter)]
    pub fn panel(this: &Layout) -> HtmlElement;
    #[wasm_bindgen(method, getter = "box")]
    pub fn presented_in(this: &Layout) -> JsValue;
    #[wasm_bindgen(method, setter = "box")]
    pub fn set_presented_in(this: &Layout, element: &JsValue);
    #[wasm_bindgen(method, catch)]
    pub fn place(this: &Layout, container: &JsValue, leave: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn hold(this: &Layout, frame: &HtmlElement);
    #[wasm_bindgen(method)]
    pub fn remove(this: &Layout, leaves_mark: bool);
    #[wasm_bindgen(method, js_name = isInPage)]
    pub fn is_in_page(this: &Layout) -> bool;
    #[wasm_bindgen(method, js_name = isRaised)]
    pub fn is_raised(this: &Layout) -> bool;
    #[wasm_bindgen(method, js_name = isInUse)]
    pub fn is_in_use(this: &Layout) -> bool;
    #[wasm_bindgen(method)]
    pub fn width(this: &Layout) -> u32;
    #[wasm_bindgen(method)]
    pub fn height(this: &Layout) -> u32;
    #[wasm_bindgen(method)]
    pub fn resize(this: &Layout, height: u32);
    #[wasm_bindgen(method)]
    pub fn bound(this: &Layout, width: Option<u32>, max_width: Option<u32>);
    #[wasm_bindgen(method)]
    pub fn conceal(this: &Layout, is_blank: bool);
    #[wasm_bindgen(method, js_name = printInstead)]
    pub fn print_instead(this: &Layout, result: &JsValue, title: &str);
    #[wasm_bindgen(method, js_name = showTheme)]
    pub fn show_theme(this: &Layout, theme: &str);
    /// It moves the focus, and so runs the embedder's code.
    #[wasm_bindgen(method, catch)]
    pub fn show(this: &Layout, mode: &str, words: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = keepDrawing)]
    fn start_drawing(this: &Layout) -> JsValue;
}

// A build by cargo alone ships only the scripts that Rust names.
// Only the other glue reads this file, but wasm-bindgen ships no file that is not named.
#[wasm_bindgen(module = "/src/js/page/glue/tokens.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = FONT)]
    static _FONT: JsValue;
}

#[wasm_bindgen(module = "/src/js/page/glue/panel.js")]
extern "C" {
    #[wasm_bindgen(js_name = isInPage)]
    pub fn is_element_in_page(value: &JsValue) -> bool;
}

impl Layout {
    /// The frame gets animation frames, wherever it is, for as long as this is kept.
    pub fn keep_drawing(&self) -> Stop {
        Stop(self.start_drawing().into())
    }
}
