//! The host context. SDK widgets fail their handshake on one bad field, so the host hears first.

use super::DisplayMode;
use crate::{Json, Problem};

/// Checks a context, or changes to one. `theme` may also be `"system"`.
pub fn check(context: &Json) -> Result<(), Problem> {
    if !context.is_object() {
        return Err(Problem::option("context", "an object that JSON can hold"));
    }
    for (key, value) in context.entries() {
        let one_of = |words: &[&'static str]| words.iter().any(|word| value.is(word));
        let all = |test: fn(&Json) -> bool| value.is_object() && value.entries().iter().all(|(_, v)| test(v));
        let (valid, expected) = match key.as_str() {
            "theme" => (one_of(&["light", "dark", "system"]), "\"light\", \"dark\" or \"system\""),
            "platform" => (one_of(&["web", "desktop", "mobile"]), "\"web\", \"desktop\" or \"mobile\""),
            "locale" | "timeZone" | "userAgent" => (value.is_string(), "a string"),
            "availableDisplayModes" => (
                value.is_array() && value.items().all(|mode| DisplayMode::read(&mode).is_some()),
                "a list of \"inline\", \"fullscreen\" and \"pip\"",
            ),
            "containerDimensions" => (all(|size| size.number() >= Some(0.0)), "an object of finite numbers"),
            "deviceCapabilities" => (all(|flag| flag.boolean().is_some()), "an object of booleans"),
            "safeAreaInsets" => (
                ["top", "right", "bottom", "left"].iter().all(|side| value.get(side).number().is_some()),
                "numbers for top, right, bottom and left",
            ),
            "styles" => (styles_are_valid(&value)?, "{ variables?, css?: { fonts? } }"),
            "displayMode" => (value.is("inline"), "left out: call widget.setDisplayMode"),
            "toolInfo" | "viewState" => (false, "left out: Casement sets it for each widget"),
            _ => (true, ""),
        };
        if !valid {
            return Err(Problem::option(&format!("context.{key}"), expected));
        }
    }
    Ok(())
}

fn styles_are_valid(styles: &Json) -> Result<bool, Problem> {
    let (variables, css) = (styles.get("variables"), styles.get("css"));
    for (name, value) in variables.entries() {
        if !is_style_variable(&name) || !value.is_string() {
            return Err(Problem::option(&name, "one of the protocol's style variables, set to a string"));
        }
    }
    let fonts = css.get("fonts");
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
