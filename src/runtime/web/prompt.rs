//! The words of the prompt for a link or a file.

use crate::runtime::host::{Labels, Offer};
use crate::runtime::protocol::{Field, Json, object, shapes};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(module = "/src/js/page/glue/prompt.js")]
extern "C" {
    /// A promise of whether the user agreed.
    pub fn confirm(panel: &HtmlElement, words: &JsValue, deaf_ms: u32, signal: &JsValue) -> JsValue;
}

shapes! {
    struct File {
        name: Field<String> = "name",
        size: Field<u32> = "size",
    }
}

pub fn words(offer: &Offer, widget: &str, labels: &Labels) -> Json {
    let (question, subject, yes) = match offer {
        Offer::Open(url) => (&labels.asks_to_open, url.clone(), &labels.open),
        Offer::Save(file) => {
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
    let question = Labels::fill(question, &[("widget", widget)]);
    object! { "question": question, "subject": subject, "yes": yes, "no": &labels.cancel }
}
