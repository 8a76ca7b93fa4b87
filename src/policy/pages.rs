use crate::Problem;
use crate::inner::protocol::Payload;

const MOST_PAGES: usize = 1000;

/// Gathers a list that comes in pages, and refuses one that does not end.
pub struct Pages {
    what: &'static str,
    pub items: Payload,
    cursors: Vec<String>,
}

impl Pages {
    pub fn of(what: &'static str) -> Self {
        Self { what, items: Payload::array(), cursors: Vec::new() }
    }

    /// Returns the cursor to ask for next, if there is more.
    pub fn add(&mut self, items: &Payload, next: Option<String>) -> Result<Option<String>, Problem> {
        let fault = |why: &str| format!("The list of {} {why}.", self.what);
        let invalid = |why| Problem::new("list-invalid", &fault(why), "Its sender must be corrected.");
        if !items.is_array() {
            return Err(invalid("is not a list"));
        }
        let next = next.filter(|cursor| !cursor.is_empty());
        if next.as_ref().is_some_and(|cursor| self.cursors.contains(cursor)) {
            return Err(invalid("has pages without end"));
        }
        if next.is_some() && self.cursors.len() + 1 == MOST_PAGES {
            return Err(Problem::fixed_limit(&fault("has more than 1,000 pages")));
        }
        self.items = items.items().fold(std::mem::take(&mut self.items), Payload::push);
        self.cursors.extend(next.clone());
        Ok(next)
    }
}
