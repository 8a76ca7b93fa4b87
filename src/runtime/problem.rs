use serde::{Serialize, Serializer};

/// An error or a diagnostic. It never holds arguments, results, `_meta` or a URL's path or query.
// Boxed, since each `Result` that carries one is otherwise copied word by word, in every caller.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    /// Stable; every code is listed in `docs/errors.md`.
    pub code: &'static str,
    pub message: String,
    /// What to change for a different outcome.
    pub hint: String,
    /// Each is enough by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fixes: Vec<Fix>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stops_script: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
}

/// A change to the policy that would lift a refusal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fix {
    /// Add this entry to the list of that name.
    Add(&'static str, String),
    /// Set this option to true.
    Set(&'static str),
}

/// In the form of a policy.
impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Add(list, entry) => serializer.collect_map([(list, [entry])]),
            Self::Set(option) => serializer.collect_map([(option, true)]),
        }
    }
}

impl std::ops::Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Problem {
    pub fn new(code: &'static str, message: &str, hint: &str) -> Self {
        Self(Box::new(Details { code, message: message.into(), hint: hint.into(), ..Details::default() }))
    }

    pub(crate) fn or_add(mut self, list: &'static str, entry: &str) -> Self {
        self.0.fixes.push(Fix::Add(list, entry.into()));
        self
    }

    pub(crate) fn or_set(mut self, option: &'static str) -> Self {
        self.0.fixes.push(Fix::Set(option));
        self
    }

    /// Says whether one of the widget's scripts did not run, so that it may never start.
    pub(crate) fn stopping_script(mut self, stops_script: bool) -> Self {
        self.0.stops_script = stops_script;
        self
    }

    pub(crate) fn about_tool(mut self, name: &str) -> Self {
        self.0.tool = Some(name.into());
        self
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

/// Whether `words` is in an error's text. `str::contains` would add Unicode tables of 4 kB to the module.
pub(crate) fn mentions(text: &str, words: &str) -> bool {
    (0..=text.len()).filter_map(|start| text.get(start..)).any(|rest| rest.starts_with(words))
}

/// Control characters, and the marks that hide or reorder the text around them.
pub(crate) fn is_unprintable(c: char) -> bool {
    matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{61c}' | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
