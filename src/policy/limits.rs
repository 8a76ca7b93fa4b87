use crate::{Json, Problem};

macro_rules! limits {
    ($($field:ident $option:literal = $default:expr,)*) => {
        /// The bounds on one widget. `docs/api.md` describes each.
        #[derive(Clone, Debug)]
        pub struct Limits { $(pub $field: u32,)* }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limits {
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
    logs_per_window "logsPerWindow" = 1000,
    rate_window_ms "rateWindowMs" = 10_000,
    frame_height "frameHeight" = 10_000,
    call_ms "callMs" = 60_000,
    teardown_ms "teardownMs" = 800,
    handshake_ms "handshakeMs" = 10_000,
    remounts "remounts" = 2,
    widget_tools "widgetTools" = 50,
    widget_tool_ms "widgetToolMs" = 30_000,
    widget_tool_bytes "widgetToolBytes" = 10_000_000,
}

impl Limits {
    pub fn read(value: &Json) -> Result<Self, Problem> {
        if value.is_some() && !value.is_object() {
            return Err(Problem::option("limits", "an object"));
        }
        let mut limits = Self::default();
        for (key, value) in value.entries().into_iter().filter(|(_, value)| !value.is_absent()) {
            // A timer set past this bound fires at once.
            let number = value.number().filter(|number| (0.0..=f64::from(i32::MAX)).contains(number));
            match (limits.field(&key), number) {
                (Some(field), Some(number)) => *field = number as u32,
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

    /// The timeout to give a client: past ours, so that a late call always fails in the same way.
    pub fn client_timeout(&self) -> u32 {
        self.call_ms.saturating_add(1000).min(i32::MAX as u32)
    }
}
