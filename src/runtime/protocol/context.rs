//! The host context. SDK widgets fail their handshake on one bad field, so the host hears first.

use super::{Field, Json, Leaf, Options, shapes, words};
use crate::Problem;

words! {
    #[derive(Default)]
    DisplayMode {
        #[default]
        Inline = "inline",
        Fullscreen = "fullscreen",
        Pip = "pip",
    }
}

impl DisplayMode {
    /// `None` where nothing is declared. Modes from a later protocol version are skipped.
    pub(crate) fn declared(list: &Json) -> Option<Vec<Self>> {
        list.is_array().then(|| list.items().take(16).filter_map(|item| Leaf::read(&item)).collect())
    }
}

words! {
    #[derive(Default)]
    Theme {
        Light = "light",
        Dark = "dark",
        /// Follows `prefers-color-scheme`.
        #[default]
        System = "system",
    }
}

words! {
    Platform {
        Web = "web",
        Desktop = "desktop",
        Mobile = "mobile",
    }
}

shapes! {
    struct Given {
        theme: Field<Theme> = "theme",
        available_display_modes: Field<Vec<DisplayMode>> = "availableDisplayModes",
        container_dimensions: Json = "containerDimensions",
    }

    struct GivenDimensions {
        width: Field<f64> = "width",
        max_width: Field<f64> = "maxWidth",
        height: Field<f64> = "height",
        max_height: Field<f64> = "maxHeight",
    }

}

/// The sizes that the host has set itself, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dimensions {
    pub width: Option<u32>,
    pub max_width: Option<u32>,
    pub height: Option<u32>,
    pub max_height: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct HostContext {
    pub theme: Theme,
    pub modes: Vec<DisplayMode>,
    pub dimensions: Dimensions,
    /// What widgets are told, members that Casement does not know included.
    pub whole: Json,
}

impl HostContext {
    pub fn read(whole: Json) -> Self {
        let given: Given = whole.shape();
        let GivenDimensions { width, max_width, height, max_height } = given.container_dimensions.shape();
        let [width, max_width, height, max_height] =
            [width, max_width, height, max_height].map(|pixels| pixels.given().map(|pixels| pixels as u32));
        Self {
            theme: given.theme.given().unwrap_or_default(),
            modes: given.available_display_modes.given().unwrap_or_default(),
            dimensions: Dimensions { width, max_width, height, max_height },
            whole,
        }
    }

    /// `styles.css.fonts`.
    pub fn fonts(&self) -> Json {
        self.whole.member("styles").member("css").member("fonts")
    }

    pub fn with_fonts(&self, fonts: Json) -> Self {
        let styles = self.whole.member("styles");
        let css = styles.member("css").with("fonts", fonts);
        Self { whole: self.whole.with("styles", styles.with("css", css)), ..self.clone() }
    }

    /// With "system" replaced by the theme that it stands for.
    pub fn resolved(mut self, prefers_dark: bool) -> Self {
        if self.theme == Theme::System {
            self.theme = if prefers_dark { Theme::Dark } else { Theme::Light };
        }
        self.whole = self.whole.with("theme", self.theme.name().into());
        self
    }
}

/// Checks a context as the embedder gave it.
pub fn check(context: &Json) -> Result<(), Problem> {
    if !context.is_object() {
        return Err(Problem::option("context", "an object that JSON can hold"));
    }
    let options = Options::new(&context.clone().into(), "context.");
    let _: (Option<Theme>, Option<Platform>, Option<Vec<DisplayMode>>) =
        (options.get("theme"), options.get("platform"), options.get("availableDisplayModes"));
    for name in ["locale", "timeZone", "userAgent"] {
        options.get::<String>(name);
    }
    fn all(object: &Json, test: fn(&Json) -> bool) -> bool {
        object.is_object() && object.entries().iter().all(|(_, member)| test(member))
    }
    const OURS: &str = "left out: Casement sets it for each widget";
    type Test<'a> = &'a dyn Fn(&Json) -> bool;
    let rules: [(_, _, Test); 7] = [
        ("containerDimensions", "an object of finite numbers", &|sizes| {
            all(sizes, |size| size.number() >= Some(0.0))
        }),
        ("deviceCapabilities", "an object of booleans", &|flags| all(flags, |flag| flag.boolean().is_some())),
        ("safeAreaInsets", "numbers for top, right, bottom and left", &|insets| {
            ["top", "right", "bottom", "left"].iter().all(|side| insets.member(side).number().is_some())
        }),
        ("styles", "{ variables?, css?: { fonts? } }", &|styles| {
            options.check(styles_are_valid(styles)) == Some(true)
        }),
        ("displayMode", "left out: call widget.setDisplayMode", &|mode| mode.is("inline")),
        ("toolInfo", OURS, &|_| false),
        ("viewState", OURS, &|_| false),
    ];
    for (name, expected, is_valid) in &rules {
        let value = options.json(name);
        if !value.is_absent() && !is_valid(&value) {
            options.refuse(name, expected);
        }
    }
    options.first_problem()
}

fn styles_are_valid(styles: &Json) -> Result<bool, Problem> {
    let (variables, css) = (styles.member("variables"), styles.member("css"));
    for (name, value) in variables.entries() {
        if !is_style_variable(&name) || !value.is_string() {
            return Err(Problem::option(&name, "one of the protocol's style variables, set to a string"));
        }
    }
    let fonts = css.member("fonts");
    let optional_object = |value: &Json| value.is_absent() || value.is_object();
    Ok(styles.is_object()
        && optional_object(&variables)
        && optional_object(&css)
        && (fonts.is_absent() || fonts.is_string()))
}

/// The 76 names that the SDK accepts, as prefix, middles and suffix.
fn is_style_variable(name: &str) -> bool {
    const SURFACES: &str = "primary secondary tertiary inverse ghost info danger success warning disabled";
    const TEXT: &str = "text-xs text-sm text-md text-lg heading-xs heading-sm heading-md heading-lg \
                        heading-xl heading-2xl heading-3xl";
    [
        ("--color-background-", SURFACES, ""),
        ("--color-text-", SURFACES, ""),
        ("--color-border-", SURFACES, ""),
        ("--color-ring-", "primary secondary inverse info danger success warning", ""),
        ("--font-", "sans mono weight-normal weight-medium weight-semibold weight-bold", ""),
        ("--font-", TEXT, "-size"),
        ("--font-", TEXT, "-line-height"),
        ("--border-", "radius-xs radius-sm radius-md radius-lg radius-xl radius-full width-regular", ""),
        ("--shadow-", "hairline sm md lg", ""),
    ]
    .iter()
    .any(|(prefix, middles, suffix)| {
        let middle = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        middles.split_ascii_whitespace().any(|known| Some(known) == middle)
    })
}
