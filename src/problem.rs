/// An error or a diagnostic. It never holds arguments, results, `_meta` or a URL's path or query.
// Boxed, since each `Result` that carries one is otherwise copied word by word, in every caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem(Box<Details>);

impl std::ops::Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    /// Stable; every code is listed in `docs/errors.md`.
    pub code: &'static str,
    pub message: String,
    /// What to change for a different outcome.
    pub hint: String,
}

impl Problem {
    pub fn new(code: &'static str, message: &str, hint: &str) -> Self {
        Self(Box::new(Details { code, message: message.into(), hint: hint.into() }))
    }

    pub(crate) fn option(name: &str, expected: &str) -> Self {
        Self::new(
            "invalid-option",
            &format!("{} must be {expected}.", quote(name)),
            "Correct the option; docs/api.md lists them all.",
        )
    }

    pub(crate) fn limit(what: &str, limit: &str) -> Self {
        Self::new("limit-exceeded", what, &format!("Raise limits.{limit} if this is intended."))
    }

    pub(crate) fn fixed_limit(what: &str) -> Self {
        Self::new("limit-exceeded", what, "This limit is fixed, so the sender must stay within it.")
    }
}

/// Untrusted text for a message: short, on one line, and visibly a quotation.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text, 120))
}

pub(crate) fn clip(text: &str, length: usize) -> String {
    let mut clipped: String =
        text.chars().take(length).map(|c| if is_unprintable(c) { ' ' } else { c }).collect();
    if text.chars().nth(length).is_some() {
        clipped.push('…');
    }
    clipped
}

/// Control characters, and the marks that hide or reorder the text around them.
pub(crate) fn is_unprintable(c: char) -> bool {
    matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{61c}' | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
