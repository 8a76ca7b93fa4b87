//! Content blocks and results: what a widget may add to the conversation, and who may see what.

use super::{Field, Json, object, shapes, words};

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

shapes! {
    pub struct Block {
        pub kind: Field<ContentType> = "type",
        text: Json = "text",
        data: Json = "data",
        pub resource: Json = "resource",
        pub uri: Json = "uri",
        pub name: Json = "name",
    }

    /// A tool's result, a message or an update of the model's context.
    pub struct Body {
        pub role: Json = "role",
        pub content: Json = "content",
        pub structured_content: Json = "structuredContent",
        pub is_error: Field<bool> = "isError",
    }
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
    pub fn capability(&self) -> Json {
        let key =
            |kind: ContentType| if kind == ContentType::ResourceLink { "resourceLink" } else { kind.name() };
        self.0.iter().fold(object! {}, |capability, kind| capability.with(key(*kind), object! {}))
    }

    /// The first of the protocol's types that `content` holds and this host does not take.
    pub fn lacking(&self, content: &Json) -> Option<ContentType> {
        let blocks = content.items().take(MOST_BLOCKS as usize).chain([content.clone()]);
        blocks.filter_map(|block| block.shape::<Block>().kind.given()).find(|kind| !self.0.contains(kind))
    }

    /// The blocks as a list. The spec's sample sends one bare block where the SDK sends a list.
    pub fn check(&self, content: Json) -> Result<Json, String> {
        let blocks = if content.is_object() { Json::list([content]) } else { content };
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

/// Applies `edit` to each object that the protocol defines in a block, and never to its data.
fn edit_block(block: Json, edit: fn(&Json) -> Json) -> Json {
    let parts = ["resource", "annotations"].map(|key| (key, block.member(key))).into_iter();
    let edited = if block.is_object() { edit(&block) } else { block };
    parts.filter(|(_, part)| part.is_object()).fold(edited, |block, (key, part)| block.with(key, edit(&part)))
}

/// The members that the protocol gives a block, its resource and its annotations, less `_meta`.
const BLOCK_MEMBERS: [&str; 16] = [
    "type",
    "text",
    "data",
    "blob",
    "mimeType",
    "uri",
    "name",
    "title",
    "description",
    "size",
    "icons",
    "resource",
    "annotations",
    "audience",
    "priority",
    "lastModified",
];

fn is_for_model(block: &Json) -> bool {
    let audience = block.member("annotations").member("audience");
    block.is_object()
        && (audience.length() == 0 || audience.includes("assistant") || audience.is("assistant"))
}

/// All that the model may see of a result, a message or a widget's context. Nothing reaches it any
/// other way.
///
/// Threat: `_meta` may hold a capability, and a member that nobody knows may hold anything. So only
/// the protocol's own members are copied. Cost: a later version's members must be added here.
pub fn for_model(body: &Json) -> Json {
    let Body { role, content, structured_content, is_error } = body.shape();
    let blocks =
        content.items().filter(is_for_model).map(|block| edit_block(block, |part| part.only(&BLOCK_MEMBERS)));
    object! {
        "role": role.is("user").then_some(role),
        "content": content.is_array().then(|| Json::list(blocks)),
        "structuredContent": structured_content,
        "isError": is_error.given(),
    }
}

/// A result without `null` for its optional members. Python and Java servers write them, and a
/// widget on the SDK discards such a result.
pub fn for_widget(result: &Json) -> Json {
    let content = result.shape::<Body>().content;
    if !content.is_array() {
        return result.without_nulls();
    }
    result
        .without_nulls()
        .with("content", Json::list(content.items().map(|block| edit_block(block, Json::without_nulls))))
}
