use crate::Problem;
use crate::runtime::protocol::Json;

const MOST_PAGES: usize = 1000;
const MOST_ITEMS: usize = 20_000;

/// Gathers a list that comes in pages, and refuses one that does not end.
pub struct Pages {
    what: &'static str,
    items: Vec<Json>,
    cursors: Vec<Json>,
}

impl Pages {
    pub fn of(what: &'static str) -> Self {
        Self { what, items: Vec::new(), cursors: Vec::new() }
    }

    pub fn items(&self) -> &[Json] {
        &self.items
    }

    /// How many pages have named a next one.
    pub fn count(&self) -> usize {
        self.cursors.len()
    }

    /// Returns the cursor to ask for next, if there is more.
    pub fn add(&mut self, items: &Json, next: Option<String>) -> Result<Option<String>, Problem> {
        let fault = |why: &str| format!("The list of {} {why}.", self.what);
        let invalid = |why| Problem::new("list-invalid", &fault(why), "Its sender must be corrected.");
        if !items.is_array() {
            return Err(invalid("is not a list"));
        }
        let next = next.filter(|cursor| !cursor.is_empty());
        let cursor = next.as_ref().map(Json::from);
        if cursor.as_ref().is_some_and(|cursor| self.cursors.contains(cursor)) {
            return Err(invalid("has pages without end"));
        }
        if next.is_some() && self.cursors.len() + 1 == MOST_PAGES {
            return Err(Problem::fixed_limit(&fault("has more than 1,000 pages")));
        }
        if items.length() as usize > MOST_ITEMS - self.items.len() {
            return Err(Problem::fixed_limit(&fault("has more than 20,000 entries")));
        }
        self.items.extend(items.items());
        self.cursors.extend(cursor);
        Ok(next)
    }
}
