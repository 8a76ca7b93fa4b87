//! The `dialects` option.

use crate::Problem;
use crate::runtime::protocol::{Callback, Field, Function, Handle, Json};
use serde::Deserialize;

/// Translates another protocol's declarations into MCP Apps', before anything judges them.
#[derive(Debug, Default)]
pub struct Dialect {
    pub tool: Option<Callback>,
    pub content: Option<Callback>,
    pub shows_embedded: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct GivenDialect {
    tool: Field<Function>,
    content: Field<Function>,
    shows_embedded: Field<bool>,
}

impl Dialect {
    pub fn read(dialect: Handle) -> Result<Self, Problem> {
        let GivenDialect { tool, content, shows_embedded } = dialect.shape();
        let hook = |field| Callback::option(field, &dialect, "dialects");
        Ok(Self {
            tool: hook(tool)?,
            content: hook(content)?,
            shows_embedded: shows_embedded.given() == Some(true),
        })
    }

    pub(super) fn read_all(list: &Json) -> Result<Vec<Self>, Problem> {
        if list.is_some() && !(list.is_array() && list.items().all(|dialect| dialect.is_object())) {
            return Err(Problem::option("dialects", "a list of dialects from casement/dialects"));
        }
        list.items().map(Handle::from).map(Self::read).collect()
    }
}
