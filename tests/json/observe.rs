//! Every operation of one back end, with what it gives in a form that can be compared.

pub use super::backend::Json;

/// Members are sorted, since only the browser keeps their order.
fn shown(value: &Json) -> String {
    let mut members: Vec<_> =
        value.entries().iter().map(|(key, member)| format!("{key:?}:{}", shown(member))).collect();
    members.sort();
    let items: Vec<_> = value.items().map(|item| shown(&item)).collect();
    // Adding zero takes the sign from a zero, as JSON text does.
    let number = value.number().map(|number| number + 0.0);
    let scalar = (value.whole_text(), number, value.boolean());
    format!("{:?} {scalar:?} [{}] {{{}}}", value.kind(), items.join(","), members.join(","))
}

pub fn is_json(text: &str) -> bool {
    !Json::from(text).decoded().is_absent()
}

pub fn all(one: &str, other: &str) -> Vec<(&'static str, String)> {
    let [one, other] = [one, other].map(|text| Json::from(text).decoded());
    let mut seen = Vec::new();
    macro_rules! note {
        ($show:expr; $($operation:expr),* $(,)?) => { $(seen.push((stringify!($operation), $show(&$operation)));)* };
    }
    note!(shown;
        one,
        one.decoded(),
        one.snapshot(),
        one.member("a"),
        one.member("length"),
        one.at(0),
        one.at(2),
        one.entry("__proto__"),
        one.merged(&other),
        one.with("a", other.clone()),
        one.only(&["a", "b"]),
        one.without_keys(|key| key == "a"),
        one.without_nulls(),
        Json::list(one.items().chain([other.clone()])).snapshot(),
        Json::from(one.changed_since(&other)),
        Json::of_entries([("__proto__", one.clone()), ("b", other.clone())]).snapshot(),
        Json::of(&(1, "é", [0.5], None::<bool>)),
    );
    // The runtime gives these only strings.
    if one.is_string() && other.is_string() {
        note!(shown; Json::concat(&[&one, &other]), one.slice(0, 1), one.slice(1, 3), one.slice(2, 99), one.replace_all("a", "&amp;"));
    }
    let limits = || [0, 1, 2, 3, 4, 5, 8, 9, 13, 21, 34, 55].into_iter();
    note!(|value: &dyn std::fmt::Debug| format!("{value:?}");
        one == other,
        one == one.snapshot(),
        one.length(),
        one.text(),
        one.is("a"),
        one.is_truthy(),
        one.includes("a"),
        one.encoded().length(),
        limits().map(|bytes| one.fits(bytes)).collect::<Vec<_>>(),
        limits().map(|bytes| one.text_fits(bytes)).collect::<Vec<_>>(),
        limits().map(|bytes| one.is_within(9, bytes)).collect::<Vec<_>>(),
        limits().map(|depth| one.is_within(depth, 9999)).collect::<Vec<_>>(),
    );
    seen
}
