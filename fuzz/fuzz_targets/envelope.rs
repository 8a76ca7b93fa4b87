#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    casement::laws::envelope(text);
    casement::laws::message(text);
});
