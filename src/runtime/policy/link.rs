use crate::Problem;
use crate::runtime::protocol::Url;

/// The URL to open, as the browser will read it.
///
/// Threat: `javascript:` runs in the host, and a user name disguises the real site. So only plain
/// web URLs pass. Cost: a URL can still carry data out in its path or query.
pub fn check_link(text: &str) -> Result<String, Problem> {
    let why = match Url::parse(text) {
        None => "it is not an absolute URL",
        Some(url) if !url.is_web() => "its scheme is not https: or http:",
        Some(url) if url.has_credentials => "it holds a user name or password",
        Some(url) => return Ok(url.href),
    };
    Err(Problem::new(
        "link-refused",
        &format!("A link was refused: {why}."),
        "A widget can open only https: and http: URLs without credentials. No option changes this.",
    ))
}
