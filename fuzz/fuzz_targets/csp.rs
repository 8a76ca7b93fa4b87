#![no_main]

// The input is `asked|asked…~approved|approved…~whole policy`.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.splitn(3, '~');
    let mut list = || parts.next().unwrap_or_default().split('|').collect::<Vec<_>>();
    let (asked, approved) = (list(), list());
    casement::laws::csp(&asked, &approved, parts.next());
});
