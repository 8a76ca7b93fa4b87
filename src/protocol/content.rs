//! Content blocks: what a widget adds to the conversation, and what the model may see of them.

use super::RpcError;
use crate::{Json, object};

const MOST_BLOCKS: u32 = 1000;

/// Each block type, its capability key, and the member that it cannot do without.
const TYPES: [(&str, &str, &str); 5] = [
    ("text", "text", "text"),
    ("image", "image", "data"),
    ("audio", "audio", "data"),
    ("resource", "resource", "resource"),
    ("resource_link", "resourceLink", "uri"),
];

/// The block types that a host accepts from widgets.
#[derive(Clone, Debug)]
pub struct ContentTypes(Json);

impl Default for ContentTypes {
    fn default() -> Self {
        Self(Json::list(["text"]))
    }
}

impl ContentTypes {
    pub fn read(list: Json) -> Option<Self> {
        let known = list.items().all(|name| TYPES.iter().any(|(kind, ..)| name.is(kind)));
        (list.is_array() && known).then_some(Self(list))
    }

    pub fn capability(&self) -> Json {
        let accepted = TYPES.iter().filter(|(kind, ..)| self.0.includes(kind));
        accepted.fold(object! {}, |capability, (_, key, _)| capability.set(key, object! {}))
    }

    /// The blocks as a list. The spec's sample sends one bare block where the SDK sends a list.
    pub fn check(&self, content: Json) -> Result<Json, RpcError> {
        let blocks = if content.is_object() { Json::list([content]) } else { content };
        if !blocks.is_array() || blocks.length() > MOST_BLOCKS {
            return Err(RpcError::params("content must be a list of up to 1,000 content blocks"));
        }
        for block in blocks.items() {
            let found = TYPES.iter().find(|(kind, ..)| block.get("type").is(kind) && self.0.includes(kind));
            let Some((kind, _, member)) = found else {
                return Err(RpcError::params("content holds a type that is not in the host's contentTypes"));
            };
            let value = block.get(member);
            if !if *kind == "resource" { value.is_object() } else { value.is_string() } {
                return Err(RpcError::params(&format!("A {kind} block needs its {member}")));
            }
        }
        Ok(blocks)
    }
}

/// A result or a context update without `_meta`, which may hold a capability, at any protocol level.
pub fn for_model(value: &Json) -> Json {
    let bare =
        |value: &Json| if value.is_object() { value.with("_meta", Json::absent()) } else { value.clone() };
    let content = value.get("content");
    if !content.is_array() {
        return bare(value);
    }
    let blocks = content.items().map(|block| match block.get("resource") {
        resource if resource.is_object() => bare(&block).set("resource", bare(&resource)),
        _ => bare(&block),
    });
    bare(value).set("content", Json::list(blocks))
}
