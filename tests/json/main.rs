//! The laws and the fuzzers run on `json/native.rs`, and what ships is `json/browser.rs`. Both are
//! compiled here, and must say the same of every value.
#![cfg(target_arch = "wasm32")]
#![allow(dead_code, clippy::duplicate_mod)]

use runtime::protocol::{browser, native};
use wasm_bindgen_test::*;

wasm_bindgen_test_configure!(run_in_browser);

// The files name the modules that they are in.
#[path = "."]
mod runtime {
    #[path = "."]
    pub mod protocol {
        #[path = "."]
        pub mod browser {
            #[path = "../../src/runtime/protocol/json/browser.rs"]
            mod backend;
            #[path = "../../src/runtime/protocol/json/common.rs"]
            mod common;
            pub mod observe;
            use common::{Kind, LONGEST_TEXT};
        }

        #[path = "."]
        pub mod native {
            #[path = "../../src/runtime/protocol/json/native.rs"]
            mod backend;
            #[path = "../../src/runtime/protocol/json/common.rs"]
            mod common;
            pub mod observe;
            use common::{Kind, LONGEST_TEXT};
        }
    }
}

const SCALARS: [&str; 20] = [
    "null",
    "true",
    "false",
    "0",
    "-0",
    "1",
    "1.0",
    "-2.5",
    "1e2",
    "100",
    "9007199254740993",
    "9007199254740992",
    r#""""#,
    r#""a""#,
    r#""1""#,
    r#""a&a""#,
    r#""é€😀""#,
    r#""\u0000\n\"\\\u2028\u007f""#,
    r#""{\"a\":[1]}""#,
    r#""null""#,
];
const KEYS: [&str; 8] = ["a", "b", "0", "", "é", "length", "__proto__", "constructor"];
const NOT_JSON: [&str; 8] = ["", "{", "[1,]", "01", "'a'", "\"\n\"", "\u{feff}1", "NaN"];

/// Xorshift, so that each run tries the same values.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % sides as u64) as usize
    }

    fn text(&mut self, depth: u32) -> String {
        let (kind, count) = (if depth == 0 { 0 } else { self.roll(4) }, self.roll(4));
        let mut parts = Vec::new();
        for _ in 0..if kind == 0 { 0 } else { count } {
            let key = if kind == 1 { String::new() } else { format!("\"{}\":", KEYS[self.roll(KEYS.len())]) };
            parts.push(key + &self.text(depth - 1));
        }
        match kind {
            0 => SCALARS[self.roll(SCALARS.len())].into(),
            1 => format!("[{}]", parts.join(",")),
            _ => format!("{{{}}}", parts.join(",")),
        }
    }
}

fn compare(one: &str, other: &str) {
    let pairs = browser::observe::all(one, other).into_iter().zip(native::observe::all(one, other));
    for (in_browser, natively) in pairs {
        assert_eq!(in_browser, natively, "for {one} and {other}");
    }
}

#[wasm_bindgen_test]
fn both_back_ends_agree_on_each_pair_of_small_values() {
    let objects = KEYS.map(|key| format!("{{\"{key}\":{{}}}}"));
    let texts: Vec<&str> = SCALARS
        .into_iter()
        .chain(NOT_JSON)
        .chain(["[]", "{}"])
        .chain(objects.iter().map(String::as_str))
        .collect();
    for one in &texts {
        texts.iter().for_each(|other| compare(one, other));
    }
}

#[wasm_bindgen_test]
fn both_back_ends_agree_on_seeded_values() {
    let mut dice = Dice(1);
    for _ in 0..1000 {
        compare(&dice.text(3), &dice.text(2));
    }
}

#[wasm_bindgen_test]
fn both_back_ends_copy_a_text_up_to_the_same_length() {
    for (unit, count) in [("a", 65_536), ("a", 65_537), ("😀", 32_768), ("😀", 32_769)] {
        compare(&format!("\"{}\"", unit.repeat(count)), "1");
    }
}

/// No law sees these, so `docs/architecture.md` names them.
#[wasm_bindgen_test]
fn only_the_browser_reads_a_lone_surrogate_an_infinite_number_or_very_deep_nesting() {
    for text in [r#""\ud800""#, "1e999", &("[".repeat(128) + &"]".repeat(128))] {
        assert_eq!([browser::observe::is_json(text), native::observe::is_json(text)], [true, false]);
    }
}

#[wasm_bindgen_test]
fn a_value_with_a_cycle_has_no_text_and_fits_no_limit() {
    let cycle = js_sys::Object::new();
    js_sys::Reflect::set(&cycle, &"self".into(), &cycle).unwrap();
    let cycle = browser::observe::Json::from(wasm_bindgen::JsValue::from(cycle));
    assert!(cycle.encoded().is_absent() && !cycle.fits(u32::MAX) && !cycle.is_within(256, u32::MAX));
}
