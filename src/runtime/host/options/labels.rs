//! The `strings` option: every word that the core itself shows to a user.

use crate::Problem;
use crate::runtime::protocol::{Field, Json};
use serde::Deserialize;

macro_rules! labels {
    ($($field:ident = $default:literal,)*) => {
        /// Every word that the host itself shows to a user. Names in braces are filled in.
        #[derive(Debug)]
        #[non_exhaustive]
        pub struct Labels { $(pub $field: String,)* }

        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct Given { $($field: Field<String>,)* }

        impl Labels {
            pub(crate) fn read(value: &Json) -> Result<Self, Problem> {
                let given: Given = value.options("strings.")?;
                let read = |field: &Field<String>, default: &str| {
                    field.option("strings.*").map(|given| given.unwrap_or_else(|| default.into()))
                };
                Ok(Self { $($field: read(&given.$field, $default)?,)* })
            }
        }

        impl Default for Labels {
            fn default() -> Self {
                Self { $($field: $default.into(),)* }
            }
        }
    };
}

labels! {
    widget = "Widget",
    widget_from_server = "{widget} from {server}",
    asks_to_open = "{widget} asks to open:",
    asks_to_save = "{widget} asks to save:",
    file = "{name} ({size} bytes)",
    open = "Open",
    save = "Save",
    cancel = "Cancel",
    exit_fullscreen = "Exit full screen",
    exit_pip = "Exit picture-in-picture",
    in_panel = "{widget} is open in the panel",
    go_to_panel = "Go to it",
    exit_panel = "Bring it back",
}

impl Labels {
    /// Fills in each `{name}` in one pass, so that a value cannot bring a placeholder of its own.
    pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
        let mut parts = template.split('{');
        let start = String::from(parts.next().unwrap_or_default());
        parts.fold(start, |text, part| {
            let filled = values
                .iter()
                .find_map(|(name, value)| Some((*value, part.strip_prefix(name)?.strip_prefix('}')?)));
            let (value, rest) = filled.unwrap_or(("{", part));
            text + value + rest
        })
    }
}
