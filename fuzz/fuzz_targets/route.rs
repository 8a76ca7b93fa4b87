#![no_main]

libfuzzer_sys::fuzz_target!(|body: &str| casement::laws::route(body));
