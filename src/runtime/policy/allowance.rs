const MOST_OF_A_KIND: usize = 100;

/// Lets each diagnostic of a widget through once, and a bounded number of each code. A flood of
/// one kind then hides no other.
#[derive(Debug, Default)]
pub struct Allowance(Vec<(String, String)>);

impl Allowance {
    pub fn is_news(&mut self, code: &str, words: String) -> bool {
        let of_kind = || self.0.iter().filter(|(known, _)| known == code);
        let is_new = of_kind().count() < MOST_OF_A_KIND && of_kind().all(|(_, known)| *known != words);
        if is_new {
            self.0.push((code.into(), words));
        }
        is_new
    }
}
