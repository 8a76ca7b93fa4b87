#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| casement::laws::ledger(script));
