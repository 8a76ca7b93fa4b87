#![cfg(not(target_arch = "wasm32"))]

mod laws;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ORIGIN: &str = r#"(https|HTTPS|wss|http|data)://(\*\.)?((a|b|host|localhost|127|0|0x1)\.){0,3}(example|localhost|1)(:(443|8443|0))?/?([;, '"\n@?][a-z*':]{0,6})?"#;
const WHOLE: &str =
    "((frame-src|FORM-ACTION|img-src|base-uri)([ \t\n]('self'|'SELF'|\\*|data:)){0,3};? ?){1,4}";
const MESSAGE: &str = r#"\{("id":(0|"a"|null|\[\]|1e99),)?"jsonrpc":"2\.[01]"(,"method":("ping"|"tools/call"|"ui/message"|"ui/initialize"|"ui/download-file"|7))?(,"(params|result|error)":(null|\[\]|\{\}|\{"(name|content|contents)":("a"|\[\{\}\]|1)\}))?\}"#;

fn borrowed(list: &[String]) -> Vec<&str> {
    list.iter().map(String::as_str).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_message_is_read_or_refused(text in MESSAGE) {
        laws::envelope(&text);
    }

    #[test]
    fn an_accepted_origin_is_safe_to_write(text in prop_oneof![ORIGIN, ".{0,40}"]) {
        laws::origin(&text);
    }

    #[test]
    fn a_csp_holds_only_what_was_asked_for_and_approved(
        asked in vec(ORIGIN, 0..8),
        mut approved in vec(ORIGIN, 0..8),
        whole in proptest::option::of(WHOLE),
    ) {
        approved.extend(asked.iter().step_by(2).cloned());
        laws::csp(&borrowed(&asked), &borrowed(&approved), whole.as_deref());
    }

    #[test]
    fn a_session_keeps_its_promises_in_any_order_of_events(script in vec(any::<u8>(), 0..160)) {
        laws::session(&script);
    }
}
