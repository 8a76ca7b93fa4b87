//! The `strings` option: every word that the core itself shows to a user.

use crate::runtime::protocol::{Handle, Options};

macro_rules! labels {
    ($($field:ident $option:literal = $default:literal,)*) => {
        /// Every word that the host itself shows to a user. Names in braces are filled in.
        #[derive(Debug)]
        #[non_exhaustive]
        pub struct Labels { $(pub $field: String,)* }

        impl Labels {
            pub(crate) fn of(options: &Options) -> Self {
                let read = |name, default: &str| options.get(name).unwrap_or_else(|| String::from(default));
                Self { $($field: read($option, $default),)* }
            }
        }

        impl Default for Labels {
            fn default() -> Self {
                Self::of(&Options::new(&Handle::absent(), ""))
            }
        }
    };
}

labels! {
    widget "widget" = "Widget",
    widget_from_server "widgetFromServer" = "{widget} from {server}",
    asks_to_open "asksToOpen" = "{widget} asks to open:",
    asks_to_save "asksToSave" = "{widget} asks to save:",
    file "file" = "{name} ({size} bytes)",
    open "open" = "Open",
    save "save" = "Save",
    cancel "cancel" = "Cancel",
    exit_fullscreen "exitFullscreen" = "Exit full screen",
    exit_pip "exitPip" = "Exit picture-in-picture",
    in_panel "inPanel" = "{widget} is open in the panel",
    go_to_panel "goToPanel" = "Show",
    exit_panel "exitPanel" = "Move here",
}

impl Labels {
    pub(crate) fn read(value: &Handle, parent: &Options) -> Self {
        let options = Options::new(value, "strings.");
        let labels = Self::of(&options);
        parent.check(options.finish());
        labels
    }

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
