//! Nothing that is withheld from the model reaches it, by any of the ways that lead there.

use super::judged::Dice;
use super::rig::*;
use crate::runtime::host::ToolList;
use serde_json::{Value, json};

const SHOWN: &str = "for-the-model";
const HIDING_PLACES: [&str; 5] = ["_meta", "_Meta", "meta", "__proto__", "extension"];

fn block(dice: &mut Dice) -> Value {
    let is_for_user = dice.roll(3) == 1;
    let text = if is_for_user { SECRET } else { SHOWN };
    let audience = match is_for_user {
        true => dice.pick(&[json!(["user"]), json!("user"), json!(["user", "other"])]),
        false => dice.pick(&[Value::Null, json!([]), json!(["user", "assistant"])]),
    };
    let mut block = match dice.roll(3) {
        0 => json!({ "type": "text", "text": text }),
        1 => json!({ "type": "image", "data": text, "mimeType": "image/png" }),
        _ => {
            json!({ "type": "resource", "resource": dice.plant(json!({ "uri": "a:b", "text": text }), &HIDING_PLACES) })
        }
    };
    block["annotations"] = dice.plant(json!({ "audience": audience }), &HIDING_PLACES);
    dice.plant(block, &HIDING_PLACES)
}

/// A body with the secret in any of the places that are not for the model.
pub fn withheld(script: &[u8]) {
    let dice = &mut Dice(script.iter());
    let way = dice.roll(7);
    let mut content: Vec<_> = (0..dice.roll(4)).map(|_| block(dice)).collect();
    content.push(json!({ "type": "text", "text": SHOWN }));
    let body = dice.plant(json!({ "content": content }), &HIDING_PLACES);
    let app_only =
        json!({ "name": "hidden", "description": SECRET, "_meta": { "ui": { "visibility": ["app"] } } });
    let tools = json!([dice.plant(json!({ "name": SHOWN }), &HIDING_PLACES), app_only]);
    let mut rig =
        Rig::new(in_page(json!({ "contentTypes": ["text", "image", "resource"], "widgetTools": true })));
    let widget = rig.live();
    let seen = match way {
        0 => value(&rig.host.model_result("show", &body.into())),
        1 => {
            rig.say(widget, json!({ "id": 1, "method": "ui/message", "params": body }));
            consulted(&rig.operations[0].1).unwrap().1.remove(0)
        }
        2 => {
            rig.say(widget, json!({ "id": 1, "method": "ui/update-model-context", "params": body }));
            value(&rig.widgets[widget].session.context_for_model(true).unwrap().1)
        }
        3 => json!(rig.widget_tools(&tools)),
        4 => rig.widget_answer_for_model(widget, json!({ "result": body })),
        5 => {
            let error = dice.plant(json!({ "code": -32602, "message": SHOWN }), &["data", "_meta"]);
            rig.widget_answer_for_model(widget, json!({ "error": error }))
        }
        _ => {
            rig.tools = tools;
            rig.host.forget(None);
            let job = rig.list(ToolList::ForModel);
            rig.settle();
            job.outcome().unwrap()
        }
    };
    let seen = seen.to_string();
    assert!(seen.contains(SHOWN) && !seen.contains(SECRET), "{seen}");
}
