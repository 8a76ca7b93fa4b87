/// The parts of an absolute URL that policies judge, from the platform's own parser.
#[derive(Clone, Debug, PartialEq)]
pub struct Url {
    pub href: String,
    /// Without the colon.
    pub scheme: String,
    pub origin: String,
    pub has_credentials: bool,
}

impl Url {
    #[cfg(target_arch = "wasm32")]
    pub fn parse(text: &str) -> Option<Self> {
        web_sys::Url::new(text).ok().map(Self::from)
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn parse(text: &str) -> Option<Self> {
        let url = url::Url::parse(text).ok()?;
        Some(Self {
            href: url.to_string(),
            scheme: url.scheme().into(),
            origin: url.origin().ascii_serialization(),
            has_credentials: !url.username().is_empty() || url.password().is_some(),
        })
    }

    /// `text` with these parameters added to its query.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn with_query(text: &str, query: &[(&str, String)]) -> Option<Self> {
        let url = web_sys::Url::new(text).ok()?;
        query.iter().for_each(|(name, value)| url.search_params().set(name, value));
        Some(url.into())
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn with_query(text: &str, query: &[(&str, String)]) -> Option<Self> {
        Self::parse(url::Url::parse_with_params(text, query).ok()?.as_str())
    }

    pub fn is_web(&self) -> bool {
        matches!(self.scheme.as_str(), "https" | "http")
    }

    /// The origin of a web URL, or of one whose scheme a desktop shell has registered. A parser that
    /// does not know such a scheme calls its origin "null".
    pub(crate) fn page_origin(&self) -> Option<String> {
        const BUILT_IN: [&str; 9] =
            ["about", "blob", "data", "file", "filesystem", "ftp", "javascript", "ws", "wss"];
        let address =
            self.href.strip_prefix(&self.scheme)?.strip_prefix("://")?.split(['/', '?', '#']).next()?;
        let is_usable =
            !address.is_empty() && !self.has_credentials && !BUILT_IN.contains(&self.scheme.as_str());
        is_usable.then(|| format!("{}://{}", self.scheme, address.to_ascii_lowercase()))
    }

    /// True for a bare `?` or `#` too, which `search` and `hash` report as empty.
    pub fn has_query_or_fragment(&self) -> bool {
        self.href.bytes().any(|byte| matches!(byte, b'?' | b'#'))
    }
}

#[cfg(target_arch = "wasm32")]
impl From<web_sys::Url> for Url {
    fn from(url: web_sys::Url) -> Self {
        let mut scheme = url.protocol();
        scheme.pop();
        let has_credentials = !url.username().is_empty() || !url.password().is_empty();
        Self { href: url.href(), scheme, origin: url.origin(), has_credentials }
    }
}

/// What is before and after the `://` of an origin.
pub fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    Some((scheme, rest.strip_prefix("//")?))
}
