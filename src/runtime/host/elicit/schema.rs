//! The flat schemas of a server's form, and whether an answer fits one.

use crate::runtime::protocol::{Field, Json, Url, shapes};

shapes! {
    struct Schema {
        kind: Json = "type",
        properties: Json = "properties",
        required: Json = "required",
        format: Json = "format",
        items: Json = "items",
        listed: Json = "enum",
        one_of: Json = "oneOf",
        any_of: Json = "anyOf",
        constant: Json = "const",
        minimum: Field<f64> = "minimum",
        maximum: Field<f64> = "maximum",
        min_length: Field<f64> = "minLength",
        max_length: Field<f64> = "maxLength",
        min_items: Field<f64> = "minItems",
        max_items: Field<f64> = "maxItems",
    }
}

fn is_between(number: f64, least: &Field<f64>, most: &Field<f64>) -> bool {
    least.given().is_none_or(|least| least <= number) && most.given().is_none_or(|most| number <= most)
}

/// A `9` in `pattern` stands for any digit.
fn starts_like(text: &str, pattern: &str) -> bool {
    let agrees = |(byte, wanted): (u8, u8)| byte == wanted || (wanted == b'9' && byte.is_ascii_digit());
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(agrees)
}

impl Schema {
    fn has_format(&self, text: &str) -> bool {
        match self.format.text().unwrap_or_default().as_str() {
            "email" => text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty()),
            "uri" => Url::parse(text).is_some(),
            "date" => text.len() == 10 && starts_like(text, "9999-99-99"),
            "date-time" => starts_like(text, "9999-99-99T99:99:99"),
            _ => true,
        }
    }

    fn takes_text(&self, value: &Json) -> bool {
        let titled = self.one_of.clone().or(self.any_of.clone());
        value.text().is_some_and(|text| {
            is_between(text.chars().count() as f64, &self.min_length, &self.max_length)
                && self.has_format(&text)
        }) && (!self.listed.is_some() || self.listed.items().any(|choice| choice == *value))
            && (!titled.is_some() || titled.items().any(|choice| choice.shape::<Self>().constant == *value))
    }

    fn takes(&self, value: &Json) -> bool {
        let number = value.number().filter(|number| is_between(*number, &self.minimum, &self.maximum));
        match self.kind.text().unwrap_or_default().as_str() {
            "string" => self.takes_text(value),
            "boolean" => value.boolean().is_some(),
            "number" => number.is_some(),
            "integer" => number.is_some_and(|number| number.trunc() == number),
            "array" => {
                let choices: Self = self.items.shape();
                value.is_array()
                    && is_between(value.length().into(), &self.min_items, &self.max_items)
                    && value.items().all(|item| choices.takes_text(&item))
            }
            _ => false,
        }
    }
}

pub(super) fn is_form(schema: &Json) -> bool {
    schema.shape::<Schema>().properties.is_object()
}

/// Whether `content` has each field that is required, and only values that their fields take.
pub(super) fn fits(schema: &Json, content: &Json) -> bool {
    let Schema { properties, required, .. } = schema.shape();
    content.is_object()
        && required.items().all(|name| content.entry(&name.text().unwrap_or_default()).is_some())
        && content.entries().iter().all(|(name, value)| properties.entry(name).shape::<Schema>().takes(value))
}
