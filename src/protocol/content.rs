//! Content blocks and results: what a widget may add to the conversation, and who may see what.

use super::{Field, Payload, payload, words};
use serde::Deserialize;

pub const MOST_BLOCKS: u32 = 1000;

words! {
    /// The types of content block.
    ContentType {
        Text = "text",
        Image = "image",
        Audio = "audio",
        Resource = "resource",
        ResourceLink = "resource_link",
    }
}

#[derive(Default, Deserialize)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: Field<ContentType>,
    text: Payload,
    data: Payload,
    pub resource: Payload,
    pub uri: Payload,
    pub name: Payload,
    annotations: Payload,
}

/// A tool's result, a message or an update of the model's context.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    pub role: Payload,
    pub content: Payload,
    pub structured_content: Payload,
    pub is_error: Field<bool>,
}

/// The block types that a host accepts from widgets.
#[derive(Clone, Debug)]
pub struct ContentTypes(pub Vec<ContentType>);

impl Default for ContentTypes {
    fn default() -> Self {
        Self(vec![ContentType::Text])
    }
}

impl ContentTypes {
    pub fn capability(&self) -> Payload {
        let key =
            |kind: ContentType| if kind == ContentType::ResourceLink { "resourceLink" } else { kind.name() };
        self.0.iter().fold(payload! {}, |capability, kind| capability.set(key(*kind), payload! {}))
    }

    /// The blocks as a list. The spec's sample sends one bare block where the SDK sends a list.
    pub fn check(&self, content: Payload) -> Result<Payload, String> {
        let blocks = if content.is_object() { Payload::list([content]) } else { content };
        if !blocks.is_array() || blocks.length() > MOST_BLOCKS {
            return Err("content must be a list of up to 1,000 content blocks".into());
        }
        for block in blocks.items() {
            let Block { kind, text, data, resource, uri, .. } = block.shape();
            let kind = kind.given().filter(|kind| self.0.contains(kind));
            let kind = kind.ok_or("content holds a type that is not in the host's contentTypes")?;
            let (is_whole, member) = match kind {
                ContentType::Text => (text.is_string(), "text"),
                ContentType::Image | ContentType::Audio => (data.is_string(), "data"),
                ContentType::Resource => (resource.is_object(), "resource"),
                ContentType::ResourceLink => (uri.is_string(), "uri"),
            };
            if !is_whole {
                return Err(format!("A {} block needs its {member}", kind.name()));
            }
        }
        Ok(blocks)
    }
}

/// Applies `edit` to each object that the protocol defines in a [`Body`], and never to its data.
fn at_each_level(body: &Payload, edit: fn(&Payload) -> Payload) -> Payload {
    let edited = |value: &Payload| if value.is_object() { edit(value) } else { value.clone() };
    let content = body.shape::<Body>().content;
    if !content.is_array() {
        return edited(body);
    }
    let blocks = content.items().map(|block| {
        let Block { resource, annotations, .. } = block.shape();
        let parts = [("resource", resource), ("annotations", annotations)].into_iter();
        parts
            .filter(|(_, part)| part.is_object())
            .fold(edited(&block), |all, (key, part)| all.set(key, edit(&part)))
    });
    edited(body).set("content", Payload::list(blocks))
}

/// A body without `_meta`, which may hold a capability.
pub fn for_model(body: &Payload) -> Payload {
    at_each_level(body, |part| part.with("_meta", Payload::absent()))
}

/// A result without `null` for its optional members. Python and Java servers write them, and a
/// widget on the SDK discards such a result.
pub fn for_widget(result: &Payload) -> Payload {
    at_each_level(result, Payload::without_nulls)
}
