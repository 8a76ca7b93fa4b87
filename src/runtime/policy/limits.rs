use crate::Problem;
use crate::runtime::protocol::{Json, Leaf};

macro_rules! limits {
    ($($field:ident $option:literal = $default:expr,)*) => {
        /// The bounds on one widget. `docs/api.md` describes each.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct Limits { $(pub $field: u32,)* }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limits {
            #[cfg(all(test, not(target_arch = "wasm32")))]
            pub(crate) const NAMES: &[&str] = &[$($option,)*];

            fn field(&mut self, option: &str) -> Option<&mut u32> {
                [$(($option, &mut self.$field),)*].into_iter().find(|(name, _)| *name == option).map(|(_, field)| field)
            }
        }
    };
}

const MIB: u32 = 1 << 20;

limits! {
    resource_bytes "resourceBytes" = 32 * MIB,
    message_bytes "messageBytes" = 32 * MIB,
    message_depth "messageDepth" = 256,
    model_context_bytes "modelContextBytes" = MIB,
    view_state_bytes "viewStateBytes" = MIB,
    calls_in_flight "callsInFlight" = 64,
    messages_per_window "messagesPerWindow" = 10,
    links_per_window "linksPerWindow" = 10,
    requests_per_window "requestsPerWindow" = 10,
    handshakes_per_window "handshakesPerWindow" = 10,
    logs_per_window "logsPerWindow" = 1000,
    traffic_per_window "trafficPerWindow" = 3000,
    rate_window_ms "rateWindowMs" = 10_000,
    frame_height "frameHeight" = 10_000,
    call_ms "callMs" = 60_000,
    call_ceiling_ms "callCeilingMs" = 600_000,
    question_rounds "questionRounds" = 10,
    show_ms "showMs" = 3000,
    teardown_ms "teardownMs" = 800,
    handshake_ms "handshakeMs" = 10_000,
    remounts "remounts" = 2,
    retries "retries" = 5,
    pulse_ms "pulseMs" = 5000,
    widget_tools "widgetTools" = 50,
    widget_tool_ms "widgetToolMs" = 30_000,
    widget_tool_bytes "widgetToolBytes" = 10_000_000,
}

impl Limits {
    pub(crate) fn read(value: &Json) -> Result<Self, Problem> {
        if value.is_some() && !value.is_object() {
            return Err(Problem::option("limits", "an object"));
        }
        let mut limits = Self::default();
        for (key, value) in value.entries().into_iter().filter(|(_, value)| !value.is_absent()) {
            match (limits.field(&key), u32::read(&value)) {
                (Some(field), Some(number)) => *field = number,
                _ => {
                    return Err(Problem::option(
                        &format!("limits.{key}"),
                        "a known limit, from 0 to 2147483647",
                    ));
                }
            }
        }
        Ok(limits)
    }
}
