use super::*;
use crate::runtime::policy::{Tool, Tools};

#[test]
fn the_model_cannot_call_a_tool_that_is_only_for_widgets() {
    let mut rig = Rig::new(in_page(json!({ "policy": { "unlistedTools": true } })));
    rig.tools[1]["_meta"] = json!({ "ui": { "visibility": ["app"] } });
    let permitted =
        ["read", "unlisted", "write"].map(|name| rig.judge_for_model(json!({ "name": name })).is_ok());
    assert_eq!(permitted, [false, false, true]);
}

#[test]
fn the_model_gets_no_meta_from_any_level_of_a_result() {
    let meta = json!({ "key": SECRET });
    let block = json!({ "type": "resource", "resource": { "uri": "a:b", "_meta": meta }, "_meta": meta });
    let result = json!({ "content": [block], "structuredContent": { "n": 1 }, "_meta": meta });
    assert_eq!(
        value(&in_page(json!({ "modelResult": "whole" })).model_result(None, &result.into(), true)),
        json!({ "content": [{ "type": "resource", "resource": { "uri": "a:b" } }], "structuredContent": { "n": 1 } })
    );
}

#[test]
fn a_block_for_the_user_alone_is_withheld_from_the_model() {
    let block = |text, audience: &[&str]| json!({ "type": "text", "text": text, "annotations": { "audience": audience } });
    let content = [block("a", &["user"]), block("b", &["user", "assistant"]), block("c", &[])];
    let seen = value(&in_page(json!({})).model_result(None, &json!({ "content": content }).into(), true));
    assert_eq!(seen["content"], json!(content[1..]));
}

#[test]
fn a_dialect_can_close_a_tool_and_never_open_one() {
    let list =
        |visibility: Value| json!([{ "name": "t", "_meta": { "ui": { "visibility": visibility } } }]).into();
    let is_open = |translated, declared| {
        Tools::translated(&list(translated), &list(declared)).check_model_call("t").is_ok()
    };
    assert!(is_open(json!(["model", "app"]), Value::Null));
    assert!(!is_open(json!(["model", "app"]), json!(["app"])));
    assert!(!is_open(json!(["app"]), json!(["model"])));
}

#[test]
fn a_widgets_data_stays_from_the_model_unless_its_server_meant_it_for_both() {
    let gets_data = |options: Value, meta: Value, content: Value| {
        let tool = Tool::read(json!({ "name": "t", "_meta": meta }).into());
        let result = json!({ "content": content, "structuredContent": { "n": 1 } }).into();
        value(&in_page(options).model_result(tool.as_ref(), &result, false))["structuredContent"].is_object()
    };
    let (ui, text) = (json!({ "resourceUri": "ui://w" }), json!([{ "type": "text", "text": "One" }]));
    assert!(!gets_data(json!({}), json!({ "ui": ui }), text.clone()));
    assert!(gets_data(json!({}), json!({}), text.clone()));
    assert!(gets_data(json!({}), json!({ "ui": ui }), json!([])));
    assert!(gets_data(json!({}), json!({ "ui": ui, "openai/outputTemplate": "ui://w" }), text.clone()));
    assert!(gets_data(json!({ "modelResult": "whole" }), json!({ "ui": ui }), text));
}
