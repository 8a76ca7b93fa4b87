//! What a widget may offer the user as a file.

use super::check_link;
use crate::runtime::problem::is_unprintable;
use crate::runtime::protocol::content::{Block, ContentType};
use crate::runtime::protocol::declarations::ResourceItem;
use crate::runtime::protocol::{Json, RpcError};

pub const MOST_FILES: u32 = 16;
const LONGEST_NAME_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Download {
    /// `content` is a resource's contents, with `text` or `blob`.
    Embedded {
        name: String,
        content: Json,
    },
    Linked {
        name: String,
        uri: String,
    },
}

impl Download {
    pub fn read_all(contents: &Json) -> Result<Vec<Self>, RpcError> {
        let counted = contents.is_array() && (1..=MOST_FILES).contains(&contents.length());
        let files: Option<Vec<_>> =
            if counted { contents.items().map(|item| Self::read(item.shape())).collect() } else { None };
        files.ok_or_else(|| {
            RpcError::params("contents must list 1 to 16 embedded resources or resource links")
        })
    }

    fn read(block: Block) -> Option<Self> {
        match block.kind.given()? {
            ContentType::ResourceLink => {
                let uri = block.uri.text()?;
                let name =
                    block.name.text().map_or_else(|| name_from_uri(&uri), |name| safe_file_name(&name));
                Some(Self::Linked { name, uri })
            }
            ContentType::Resource => {
                let ResourceItem { uri, text, blob, .. } = block.resource.shape();
                let name = name_from_uri(&uri.given()?);
                (text.is_string() || blob.is_string())
                    .then_some(Self::Embedded { name, content: block.resource })
            }
            _ => None,
        }
    }

    /// A file on the web is opened as a link. Fetching it would lend the widget the host page's
    /// network and cookies.
    pub fn as_link(&self) -> Option<String> {
        if let Self::Linked { uri, .. } = self { check_link(uri).ok() } else { None }
    }
}

fn name_from_uri(uri: &str) -> String {
    let mut rest = uri.bytes().take_while(|byte| !matches!(byte, b'?' | b'#'));
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        let mut ahead = rest.clone();
        let mut digit = || char::from(ahead.next()?).to_digit(16);
        match (byte, digit(), digit()) {
            (b'%', Some(high), Some(low)) => {
                bytes.push((high * 16 + low) as u8);
                rest = ahead;
            }
            _ => bytes.push(byte),
        }
    }
    safe_file_name(&String::from_utf8_lossy(&bytes))
}

/// A name that stays in the download folder, is not hidden, and shows its true extension.
pub fn safe_file_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let visible = last.chars().filter(|c| !is_unprintable(*c));
    let plain: String =
        visible.map(|c| if matches!(c, '<' | '>' | ':' | '"' | '|' | '?' | '*') { '_' } else { c }).collect();
    // Cut from the front, so that the extension survives.
    let start = plain.len().saturating_sub(LONGEST_NAME_BYTES);
    let short = (start..=plain.len()).find_map(|start| plain.get(start..)).unwrap_or_default();
    let name = short.trim_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_port = stem.len() == 4 && (stem.starts_with("com") || stem.starts_with("lpt"));
    let is_device = matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
        || (is_port && stem.bytes().last().is_some_and(|byte| byte.is_ascii_digit()));
    match name {
        "" => "download".into(),
        _ if is_device => format!("_{name}"),
        _ => name.into(),
    }
}
