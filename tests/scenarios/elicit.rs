use super::*;

fn form(schema: Value) -> Value {
    json!({ "method": "elicitation/create", "params": { "message": SECRET, "requestedSchema": schema } })
}

fn asking(request: Value) -> Value {
    json!({ "resultType": "input_required", "inputRequests": { "ok": request }, "requestState": "state" })
}

fn sure() -> Value {
    asking(form(json!({ "properties": { "why": { "type": "string" } }, "required": ["why"] })))
}

fn yes() -> Value {
    json!({ "action": "accept", "content": { "why": SECRET } })
}

impl Rig {
    /// Answers the newest operation.
    fn give_last(&mut self, answer: Value) {
        self.answer(self.operations.last().unwrap().0, Ok(answer.into()));
    }

    fn last_consulted(&self) -> Option<(String, Vec<Value>)> {
        consulted(&self.operations.last()?.1)
    }

    fn last_sent(&self) -> Option<Value> {
        let Operation::Client(permit) = &self.operations.last()?.1 else { return None };
        Some(value(&permit.params()))
    }

    fn question_verdicts(&self) -> Vec<String> {
        let questions = self.audits.iter().filter(|record| record["action"] == "question");
        questions.map(|record| format!("{} {}", record["verdict"], record["rule"]).replace('"', "")).collect()
    }

    fn call_route(&mut self, params: Value, takes_questions: bool) -> Started<Value> {
        let text = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params, "takesQuestions": takes_questions });
        self.route(text)
    }
}

/// A widget whose call the server has answered with `result`.
fn asked(result: Value) -> Rig {
    let mut settings = in_page(json!({ "limits": { "questionRounds": 2 } }));
    settings.handlers.elicit = Some(hook("elicit"));
    let mut rig = Rig::new(settings);
    let widget = rig.live();
    let params = json!({ "name": "write", "arguments": { "n": 1 }, "_meta": { "progressToken": 7 } });
    rig.say(widget, json!({ "id": 1, "method": "tools/call", "params": params }));
    rig.give_last(result);
    rig
}

fn server() -> Rig {
    let mut rig = Rig::new(on_server(json!({})));
    rig.list(crate::runtime::host::ToolList::All);
    rig.settle();
    rig
}

#[test]
fn an_answer_goes_with_its_call_however_late_and_the_widget_sees_only_the_result() {
    let mut rig = asked(sure());
    let (_, arguments) = rig.last_consulted().unwrap();
    assert_eq!([&arguments[1]["server"]["name"], &arguments[1]["tool"]["name"]], ["Files", "write"]);
    rig.pass(3_600_000.0);
    assert_eq!(rig.widgets[0].sent[0]["method"], "notifications/progress");
    rig.give_last(yes());
    let sent = rig.last_sent().unwrap();
    assert_eq!([&sent["arguments"], &sent["inputResponses"]["ok"]], [&json!({ "n": 1 }), &yes()]);
    assert_eq!(sent["requestState"], "state");
    rig.give_last(json!({ "content": [] }));
    assert_eq!(rig.reply(0, 1).unwrap()["result"], json!({ "content": [] }));
    assert!(!format!("{:?}", rig.widgets[0].sent).contains(SECRET));
    assert_eq!(rig.question_verdicts(), ["allow user"]);
    rig.assert_no_secret_is_reported();
}

#[test]
fn a_refusal_carries_no_content() {
    for action in ["decline", "cancel"] {
        let mut rig = asked(sure());
        rig.give_last(json!({ "action": action, "content": { "why": "typed" }, "_meta": {} }));
        assert_eq!(rig.last_sent().unwrap()["inputResponses"]["ok"], json!({ "action": action }));
        assert_eq!(rig.question_verdicts(), ["deny user"]);
    }
}

#[test]
fn only_a_value_that_its_field_takes_is_sent() {
    let titled = json!([{ "const": "a", "title": "A" }]);
    let rows = [
        (
            json!({ "type": "string", "minLength": 2, "maxLength": 2 }),
            json!("é😀"),
            json!(["a", "abc", 12, null]),
        ),
        (json!({ "type": "string", "format": "email" }), json!("a@b.example"), json!(["a", "@b"])),
        (json!({ "type": "string", "format": "uri" }), json!("mailto:a@b"), json!(["/a"])),
        (
            json!({ "type": "string", "format": "date" }),
            json!("2026-01-31"),
            json!(["2026-1-31", "2026-01-31T"]),
        ),
        (
            json!({ "type": "string", "format": "date-time" }),
            json!("2026-01-31T10:00:00Z"),
            json!(["2026-01-31"]),
        ),
        (json!({ "type": "string", "enum": ["a"] }), json!("a"), json!(["b", ["a"]])),
        (json!({ "type": "string", "oneOf": titled }), json!("a"), json!(["A"])),
        (json!({ "type": "integer", "minimum": 0, "maximum": 5 }), json!(0), json!([-1, 6, 1.5, "1"])),
        (json!({ "type": "number" }), json!(1.5), json!([true])),
        (json!({ "type": "boolean" }), json!(false), json!(["true", 0])),
        (
            json!({ "type": "array", "minItems": 1, "items": { "anyOf": titled } }),
            json!(["a"]),
            json!([[], ["b"], "a"]),
        ),
    ];
    for (field, good, bad) in rows {
        let is_sent = |content: Value| {
            let mut rig = asked(asking(form(json!({ "properties": { "x": field }, "required": ["x"] }))));
            rig.give_last(json!({ "action": "accept", "content": content }));
            assert_eq!(rig.last_sent().is_none(), rig.codes() == ["elicit-answer"]);
            rig.last_sent().is_some()
        };
        assert!(is_sent(json!({ "x": good })), "{field}");
        assert!(!is_sent(json!({})) && !is_sent(json!({ "x": good, "y": good })), "{field}");
        bad.as_array()
            .unwrap()
            .iter()
            .for_each(|bad| assert!(!is_sent(json!({ "x": bad })), "{field} {bad}"));
    }
}

#[test]
fn what_is_no_form_or_web_address_is_not_put_to_the_user() {
    let visit = |url| json!({ "method": "elicitation/create", "params": { "mode": "url", "message": "", "url": url } });
    assert!(asked(asking(visit("https://pay.example/"))).last_consulted().is_some());
    let large = form(json!({ "properties": {}, "title": "x".repeat(300_000) }));
    let sampling =
        json!({ "method": "sampling/createMessage", "params": form(json!({ "properties": {} }))["params"] });
    for request in
        [visit("javascript:alert(1)"), visit("https://bank.example@evil.example"), large, sampling, json!(1)]
    {
        let rig = asked(asking(request));
        assert_eq!((rig.operations.len(), rig.codes()), (0, vec!["elicit-invalid"]));
    }
}

#[test]
fn the_rounds_are_bounded() {
    let mut rig = asked(sure());
    for _ in 0..2 {
        rig.give_last(yes());
        rig.give_last(sure());
    }
    assert_eq!(rig.question_verdicts(), ["allow user", "allow user", "deny limit"]);
    assert!(rig.operations.is_empty() && rig.reply(0, 1).unwrap()["error"].is_object());
}

#[test]
fn a_cancel_withdraws_the_question_from_the_user_and_from_a_server_that_waits() {
    let mut parked = sure();
    parked["withdraw"] = json!("function");
    let mut rig = asked(parked);
    rig.is_locked = true;
    rig.say(0, json!({ "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    assert!(rig.operations.is_empty() && !rig.is_locked);
}

#[test]
fn a_question_of_an_unknown_call_names_none() {
    let mut uncertain = sure();
    uncertain["isUncertain"] = json!(true);
    assert_eq!(asked(uncertain).last_consulted().unwrap().1[1].get("tool"), None);
}

#[test]
fn a_question_that_nobody_takes_fails_its_call() {
    let mut rig = server();
    let job = rig.call_route(
        json!({ "name": "write", "inputResponses": { "ok": yes() }, "requestState": "x" }),
        false,
    );
    assert_eq!(rig.last_sent().unwrap(), json!({ "name": "write" }));
    rig.give_last(sure());
    assert_eq!(job.outcome().unwrap_err().problem.code, "elicit-unserved");
}

impl Rig {
    fn call_recorded(&mut self, params: Value) -> Started<Value> {
        let text = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params, "takesQuestions": true });
        self.start(async move |job| {
            Ok(value(&job.with_call_record(hook("record")).route(&text.to_string().into()).await?))
        })
    }

    /// Answers the ledger's step of this name, and gives its arguments. `None` refuses it.
    fn step(&mut self, name: &str, answer: Option<Value>) -> Vec<Value> {
        let (_, arguments) = self.last_consulted().unwrap();
        assert_eq!(arguments[0], name);
        self.answer(self.operations.last().unwrap().0, answer.map(Into::into).ok_or_else(Default::default));
        arguments
    }
}

#[test]
fn the_route_takes_an_answer_only_with_its_own_unspent_seal() {
    let mut rig = server();
    let job = rig.call_recorded(json!({ "name": "write", "arguments": { "n": 1 } }));
    rig.step("isApproved", Some(json!(false)));
    rig.step("claim", Some(Value::Null));
    rig.give_last(sure());
    let sealing = rig.step("seal", Some(json!("sealed")));
    assert_eq!(
        sealing[2],
        json!({ "name": "write", "arguments": { "n": 1 }, "byModel": false, "isReadOnly": false })
    );
    assert_eq!(job.outcome().unwrap()["requestState"], "sealed");

    let opened = || ("open", Some(sealing[1].clone()));
    let rows = [
        (yes(), vec![("open", None)], false),
        (json!({ "action": "accept" }), vec![opened()], false),
        (yes(), vec![opened(), ("claim", None)], false),
        (yes(), vec![opened(), ("claim", Some(Value::Null))], true),
    ];
    for (answer, steps, is_sent) in rows {
        let params = json!({ "name": "write", "arguments": { "n": 1 }, "requestState": "sealed", "inputResponses": { "ok": answer } });
        let job = rig.call_recorded(params);
        steps.into_iter().for_each(|(name, answer)| drop(rig.step(name, answer)));
        if is_sent {
            assert_eq!(rig.last_sent().unwrap()["requestState"], "state");
        } else {
            assert!(job.outcome().is_err() && rig.calls().len() == 1);
        }
    }
    rig.assert_no_secret_is_reported();
}

#[test]
fn a_call_that_needs_approval_leaves_only_after_the_user_has_allowed_it() {
    for (needs, action, is_sent) in
        [(Err(()), "accept", true), (Ok(true), "decline", false), (Ok(true), "cancel", false)]
    {
        let mut settings = in_page(json!({}));
        settings.handlers.elicit = Some(hook("elicit"));
        if let crate::runtime::host::PolicySource::Fixed(policy) = &mut settings.policy {
            std::rc::Rc::make_mut(policy).needs_approval = Some(hook("needsApproval"));
        }
        let mut rig = Rig::new(settings);
        let widget = rig.live();
        rig.say(widget, json!({ "id": 1, "method": "tools/call", "params": { "name": "write", "arguments": { "n": 1 } } }));
        assert_eq!(rig.last_consulted().unwrap().1[1]["caller"], "widget");
        rig.answer(rig.operations[0].0, needs.map(Into::into).map_err(|()| Default::default()));
        assert!(rig.last_consulted().unwrap().1[0]["message"].as_str().unwrap().ends_with(r#"{"n":1}"#));
        assert!(rig.calls().is_empty());
        rig.give_last(json!({ "action": action }));
        assert_eq!(rig.last_sent(), is_sent.then(|| json!({ "name": "write", "arguments": { "n": 1 } })));
    }
}

#[test]
fn a_busy_server_is_asked_again_ever_more_slowly_until_the_call_is_late() {
    let busy = || json!({ "resultType": "input_required", "requestState": "busy" });
    let mut rig = asked(busy());
    for wait_ms in [250.0, 500.0, 1000.0, 2000.0, 2000.0, 2000.0] {
        rig.pass(wait_ms - 1.0);
        assert_eq!(rig.last_sent(), None);
        rig.pass(1.0);
        assert_eq!(rig.last_sent().unwrap()["requestState"], "busy");
        rig.give_last(busy());
    }
    rig.pass(2000.0);
    rig.give_last(json!({ "content": [] }));
    assert_eq!(rig.reply(0, 1).unwrap()["result"], json!({ "content": [] }));

    // No session keeps the time of a call on the route.
    let mut rig = server();
    let call = rig.call_route(json!({ "name": "write" }), true);
    for _ in 0..40 {
        if rig.last_sent().is_some() {
            rig.give_last(busy());
        }
        rig.pass(2000.0);
    }
    assert_eq!(call.outcome().unwrap_err().problem.code, "call-timeout");
}
