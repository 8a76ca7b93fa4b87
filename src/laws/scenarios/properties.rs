use crate::laws;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MESSAGE: &str = r#"\{("id":(0|0|"a"|null|\[\]),)?"jsonrpc":"2\.[0001]"(,"method":("ping"|"tools/(call|list)"|"resources/(read|list)"|"ui/(message|initialize|open-link|download-file)"|7))?(,"(params|params|result|error)":(null|\[\]|\{\}|\{"(name|uri|url|content|contents)":("read"|"show"|"model-only"|"ui://w"|"file:///a"|\[\{\}\]|1)\}))?\}"#;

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
}
