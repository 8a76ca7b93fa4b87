#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    laws::envelope(text);
    casement::laws::message(text);
});
