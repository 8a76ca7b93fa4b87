use crate::laws;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ORIGIN: &str = r#"(https|HTTPS|wss|http|data)://(\*\.)?((a|b|host|localhost|127|0|0x1)\.){0,3}(example|localhost|1)(:(443|8443|0))?/?([;, '"\n@?][a-z*':]{0,6})?"#;
const WHOLE: &str =
    "((frame-src|FORM-ACTION|img-src|base-uri)([ \t\n]('self'|'SELF'|\\*|data:)){0,3};? ?){1,4}";
const MESSAGE: &str = r#"\{("id":(0|0|"a"|null|\[\]|1e99),)?"jsonrpc":"2\.[0001]"(,"method":("ping"|"tools/(call|list)"|"resources/(read|list)"|"ui/(message|initialize|open-link|download-file)"|7))?(,"(params|params|result|error)":(null|\[\]|\{\}|\{"(name|uri|url|content|contents)":("read"|"show"|"model-only"|"ui://w"|"file:///a"|\[\{\}\]|1)\}))?\}"#;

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
    fn the_way_from_a_window_to_the_client_holds_in_any_order_of_events(script in vec(any::<u8>(), 0..200)) {
        laws::way(&script);
    }

    #[test]
    fn a_call_runs_at_most_once_in_any_order_of_events_and_crashes(script in vec(any::<u8>(), 0..200)) {
        laws::ledger(&script);
    }

    #[test]
    fn a_request_that_can_be_answered_is_answered_exactly_once(text in MESSAGE) {
        laws::message(&text);
    }

    #[test]
    fn the_route_gives_no_more_than_a_widget_would_get(body in MESSAGE) {
        laws::route(&body);
    }

    #[test]
    fn what_reaches_the_client_equals_what_was_judged(script in vec(any::<u8>(), 0..40)) {
        laws::judged(&script);
    }

    #[test]
    fn nothing_withheld_reaches_the_model(script in vec(any::<u8>(), 0..80)) {
        laws::withheld(&script);
    }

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
        super::lifecycle::play(&script);
    }
}
