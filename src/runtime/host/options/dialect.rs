//! The `dialects` option.

use crate::Problem;
use crate::runtime::protocol::{Callback, Handle, Json, Options};

/// Translates another protocol's declarations into MCP Apps', before anything judges them.
#[derive(Debug, Default)]
pub struct Dialect {
    pub tool: Option<Callback>,
    pub content: Option<Callback>,
    pub shows_embedded: bool,
}

impl Dialect {
    pub fn read(dialect: Handle) -> Result<Self, Problem> {
        let options = Options::new(&dialect, "dialects.");
        let shows_embedded = options.json("showsEmbedded").boolean() == Some(true);
        let dialect =
            Self { tool: options.callback("tool"), content: options.callback("content"), shows_embedded };
        options.first_problem().map(|()| dialect)
    }

    pub(super) fn read_all(list: &Json) -> Result<Vec<Self>, Problem> {
        if list.is_some() && !(list.is_array() && list.items().all(|dialect| dialect.is_object())) {
            return Err(Problem::option("dialects", "a list of dialects from casement/dialects"));
        }
        list.items().map(Handle::from).map(Self::read).collect()
    }
}
