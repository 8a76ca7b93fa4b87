//! What leaves the host is what was judged, and nothing that was only beside it.

use super::rig::*;
use crate::runtime::protocol::ServerRequest;
use serde_json::{Value, json};

/// Makes choices from arbitrary bytes, and the first choice once they have run out.
pub struct Dice<'a>(pub std::slice::Iter<'a, u8>);

impl Dice<'_> {
    pub fn roll(&mut self, sides: usize) -> usize {
        usize::from(self.0.next().copied().unwrap_or_default()) % sides
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.roll(choices.len())].clone()
    }

    /// Adds a few of these members, each with the secret in it somewhere.
    pub fn plant(&mut self, mut object: Value, keys: &[&str]) -> Value {
        for _ in 0..self.roll(4) {
            object[self.pick(keys)] =
                self.pick(&[json!(SECRET), json!([SECRET]), json!({ "ok": { "action": SECRET } })]);
        }
        object
    }
}

const UNJUDGED: [&str; 9] =
    ["Name", "URI", "Arguments", "_Meta", "inputResponses", "requestState", "task", "__proto__", "x"];
const RESERVED: [&str; 4] =
    ["io.modelcontextprotocol/clientInfo", "IO.MODELCONTEXTPROTOCOL/x", "dev.mcp/x", "PROGRESSTOKEN"];

/// A request with any members beside its own, from a widget, the route or the model.
pub fn judged(script: &[u8]) {
    let dice = &mut Dice(script.iter());
    let (sender, is_call) = (dice.roll(4), dice.roll(4) > 0);
    if sender == 3 {
        return judged_for_widget(dice);
    }
    let meta = json!({ "vendor/key": dice.roll(256) });
    let (method, judged) = if is_call || sender == 2 {
        let arguments = json!({ dice.pick(&UNJUDGED): dice.roll(256) });
        (
            "tools/call",
            json!({ "name": dice.pick(&["read", "write"]), "arguments": arguments, "_meta": meta }),
        )
    } else {
        ("resources/read", json!({ "uri": format!("ui://{}", dice.roll(256)), "_meta": meta }))
    };
    let mut params = dice.plant(judged.clone(), &UNJUDGED);
    params["_meta"] = dice.plant(meta, &RESERVED);
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });

    let mut rig = Rig::new(with_allow_call(match sender {
        1 => on_server(json!({})),
        _ => with_consent(in_page(json!({}))),
    }));
    match sender {
        0 => {
            let widget = rig.live();
            rig.say(widget, dice.plant(message, &["_meta", "Params", "Method"]));
        }
        1 => drop(rig.route(message)),
        _ => {
            let call = rig.judge_for_model(params).unwrap();
            rig.start(async move |job| job.call(&call, None, Default::default()).await);
        }
    }
    while let Some((id, operation)) = rig.operations.first() {
        let id = *id;
        match consulted(operation) {
            Some((name, shown)) if name == "allowCall" => assert_eq!(shown[0], judged),
            Some((name, shown)) if name == "ask" => {
                assert_eq!(
                    (&shown[0]["tool"]["name"], &shown[0]["arguments"]),
                    (&judged["name"], &judged["arguments"])
                )
            }
            _ => {}
        }
        let answer = rig.usual_answer(0).unwrap_or(json!("once"));
        rig.answer(id, Ok(answer.into()));
    }
    let sent = rig.requests.iter().rfind(|request| !matches!(request, ServerRequest::List { .. }));
    assert_eq!(value(&sent.expect("it is sent").params()), judged);
}

/// The model's call of a widget's own tool, with any members beside its own.
fn judged_for_widget(dice: &mut Dice) {
    let mut rig = Rig::new(with_consent(in_page(json!({ "widgetTools": true }))));
    let widgets: Vec<_> = (0..=dice.roll(3)).map(|_| rig.live()).collect();
    let own = dice.pick(&["set", "a.b", "hidden "]);
    let listed = json!([{ "name": "hidden", "_meta": { "ui": { "visibility": ["app"] } } }, { "name": own }]);
    let (chosen, arguments) = (dice.pick(&widgets), json!({ dice.pick(&UNJUDGED): dice.roll(256) }));
    let mut call = json!({ "name": rig.widget_tools(&listed)[0]["name"], "arguments": arguments, "_meta": { "a/b": SECRET } });
    call["arguments"]["_widget"] = json!(format!("call-{chosen}"));
    let answer = dice.pick(&["once", "always", "deny", "yes"]);
    let sent = rig.judge_for_widget(dice.plant(call, &UNJUDGED), &listed, Some(answer)).ok().flatten();
    let is_allowed = ["once", "always"].contains(&answer);
    assert_eq!(sent, is_allowed.then(|| (chosen, json!({ "name": own, "arguments": arguments }))));
}
