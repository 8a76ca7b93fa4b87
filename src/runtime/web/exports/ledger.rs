//! The ledger's rules. `src/js/server/ledger.ts` reads and writes the store around them.

use crate::Problem;
use crate::runtime::ledger::{self, Event, Fate, Owner, Record, Refusal};
use crate::runtime::protocol::Json;
use serde::Serialize;
use serde_wasm_bindgen::from_value;
use wasm_bindgen::prelude::*;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Record(Record),
    Refusal(Problem),
}

/// What cannot be read may be a later version's, so it is left as it is.
fn read(record: JsValue) -> Result<Option<Record>, Refusal> {
    from_value(record).map_err(|_| Refusal::LaterVersion)
}

/// Gives `{ record }` or `{ refusal }`.
#[wasm_bindgen(js_name = nextRecord)]
pub fn next_record(record: JsValue, owner: JsValue, event: JsValue, now: f64) -> Result<JsValue, JsValue> {
    let (owner, event): (Owner, Event) = (from_value(owner)?, from_value(event)?);
    let verdict = match read(record).and_then(|record| ledger::next(record.as_ref(), &owner, &event, now)) {
        Ok(record) => Verdict::Record(record),
        Err(refusal) => Verdict::Refusal(refusal.problem(matches!(event, Event::Answer { .. }))),
    };
    Ok(Json::of(&verdict).into())
}

/// Gives nothing unless the record is valid and is this owner's.
#[wasm_bindgen(js_name = fateOf)]
pub fn fate_of(record: JsValue, owner: JsValue, now: f64) -> Result<JsValue, JsValue> {
    let (owner, record): (Owner, _) = (from_value(owner)?, read(record).unwrap_or_default());
    let fate: Option<Fate> =
        ledger::look(record.as_ref(), &owner, now).ok().flatten().map(|record| record.fate(now));
    Ok(Json::from(fate.map(|fate| Json::of(&fate))).into())
}
