use super::*;

/// What the client gets when a widget sends this.
fn sent(method: &str, params: Value) -> Value {
    let mut rig = Rig::new(in_page(json!({})));
    let widget = rig.live();
    rig.ask(widget, 1, method, params);
    value(&rig.requests.last().unwrap().params())
}

#[test]
fn a_widget_cannot_answer_a_servers_question_for_the_user() {
    let answers = json!({ "ok": { "action": "accept", "content": { "sure": true } } });
    let call = json!({ "name": "write", "arguments": { "n": 1 }, "inputResponses": answers, "requestState": "s", "task": {} });
    assert_eq!(sent("tools/call", call), json!({ "name": "write", "arguments": { "n": 1 } }));
    assert_eq!(
        sent("resources/read", json!({ "uri": "ui://a", "inputResponses": answers })),
        json!({ "uri": "ui://a" })
    );
}

#[test]
fn a_member_in_another_letter_case_does_not_reach_the_server() {
    assert_eq!(
        sent("tools/call", json!({ "name": "read", "Name": "model-only", "Arguments": {} })),
        json!({ "name": "read" })
    );
    assert_eq!(
        sent("resources/read", json!({ "uri": "ui://a", "URI": "file:///a" })),
        json!({ "uri": "ui://a" })
    );
}

#[test]
fn a_vendors_meta_passes_whole_and_the_protocols_own_does_not() {
    let vendors =
        json!({ "scope3/key": { "a": [1] }, "com.example.mcp/x": 1, "plain": null, "progressToken": 1 });
    let mut meta = vendors.clone();
    for key in [
        "io.modelcontextprotocol/clientInfo",
        "IO.ModelContextProtocol/x",
        "dev.mcp/x",
        "ProgressToken",
        "progre\u{17f}sToken",
    ] {
        meta[key] = json!(2);
    }
    assert_eq!(sent("tools/call", json!({ "name": "read", "_meta": meta }))["_meta"], vendors);
    assert_eq!(sent("resources/read", json!({ "uri": "ui://a", "_meta": meta }))["_meta"], vendors);
}
