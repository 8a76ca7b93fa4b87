use super::*;
use crate::runtime::host::Offer;
use crate::runtime::link::Event;
use crate::runtime::link::markup::Load;
use crate::runtime::policy::Path;
use crate::runtime::protocol::DisplayMode;
use crate::runtime::session::Input;

fn live(options: Value) -> (Rig, usize) {
    let mut rig = Rig::new(in_page(options));
    let widget = rig.live();
    (rig, widget)
}

#[test]
fn a_document_that_has_gone_is_heard_no_more() {
    let (mut rig, widget) = live(json!({}));
    rig.widgets[widget].has_moved = true;
    rig.happen(widget, Event::Port(0.into()));
    rig.post(widget, INNER, "null", json!({ "casement": "port", "nonce": NONCE }));
    assert_eq!((rig.widgets[widget].ports_opened, rig.widgets[widget].link.channel()), (1, None));
}

#[test]
fn the_policy_comes_before_the_widgets_own_markup_and_is_escaped() {
    let mut rig = Rig::new(in_page(json!({ "policy": { "csp": "img-src \"><script>" } })));
    let widget = rig.mount();
    rig.widgets[widget].plan.document.keep_halves(&json!(["<head>", "<p id=\"own\">"]).into());
    let Load::Srcdoc(wrapper) = rig.widgets[widget].link.load() else { panic!("not srcdoc") };
    let wrapper = wrapper.whole_text().unwrap();
    let place = |text| wrapper.find(text).unwrap();
    assert!(place("img-src &quot;>") < place("img-src &amp;quot;>"));
    assert!(place("img-src &amp;quot;>") < place("<p id=&quot;own&quot;>"));
}

#[test]
fn another_proxy_gets_the_policy_in_the_html_and_never_a_real_origin() {
    let mut rig = Rig::new(in_page(json!({ "sandboxUrl": "https://*.box.example/" })));
    let widget = rig.mount();
    for _ in 0..2 {
        let ready = json!({ "method": "ui/notifications/sandbox-proxy-ready", "params": {} });
        rig.post(widget, HOLDER, &rig.origins(widget).0, ready);
    }
    let mounted = &rig.widgets[widget];
    let [given] = &mounted.posted[..] else { panic!("{:?}", mounted.posted) };
    let policy = format!(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{}\">",
        mounted.plan.setup.containment.csp.inner
    );
    assert_eq!(given["params"]["html"], format!("<!doctype html>{policy}<p>"));
    assert_eq!(given["params"]["sandbox"], "allow-scripts");
    assert!(matches!(mounted.plan.setup.containment.path, Path::Sandbox { .. }));
    assert_eq!(rig.codes(), ["sandbox-foreign"]);
}

#[test]
fn a_whole_policy_cannot_name_a_reserved_origin_in_any_spelling() {
    let named = "https://chat.example chat.example CHAT.example:443 wss://chat.example/path https://chat.example:* *.box.example";
    let csp = format!("connect-src {named} https://api.example https://chat.example:8443");
    let mut rig =
        Rig::new(in_page(json!({ "sandboxUrl": "https://a.box.example/", "policy": { "csp": csp } })));
    let job = rig.plan();
    let plan = rig.planned(job);
    assert!(
        plan.setup
            .containment
            .csp
            .outer
            .starts_with("connect-src https://api.example https://chat.example:8443;")
    );
    assert_eq!(plan.diagnostics.iter().filter(|fault| fault.problem.code == "csp-source-dropped").count(), 6);
}

#[test]
fn after_the_user_leaves_fullscreen_or_pip_only_a_proven_gesture_brings_it_back() {
    for mode in ["fullscreen", "pip"] {
        let (mut rig, widget) = live(json!({}));
        let ask = |rig: &mut Rig, id| {
            rig.ask(widget, id, "ui/request-display-mode", json!({ "mode": mode }));
            rig.reply(widget, id).unwrap()["result"]["mode"].clone()
        };
        rig.happen(widget, Event::Port(PROOF.into()));
        assert_eq!(ask(&mut rig, 1), mode);
        rig.give(widget, Input::SetMode(DisplayMode::Inline));
        assert_eq!(ask(&mut rig, 2), "inline");
        rig.happen(widget, Event::Port(PROOF.into()));
        assert_eq!(ask(&mut rig, 3), mode);
        // A guess at the proof costs the widget its document.
        rig.happen(widget, Event::Port((PROOF + 1).into()));
        assert_eq!(rig.codes(), ["gesture-needed", "second-document"]);
    }
}

#[test]
fn a_yes_to_a_link_counts_only_once_the_user_can_have_read_it() {
    for (wait_ms, opens) in [(599.0, false), (600.0, true)] {
        let (mut rig, widget) = live(json!({}));
        rig.ask(widget, 1, "ui/open-link", json!({ "url": "https://a.example/" }));
        rig.pass(wait_ms);
        rig.answer(rig.operations[0].0, Ok(true.into()));
        assert_eq!(matches!(&rig.carried_out[..], [Offer::Open(url)] if url == "https://a.example/"), opens);
    }
}

#[test]
fn a_height_measured_in_fullscreen_is_not_the_inline_height() {
    let (mut rig, widget) = live(json!({}));
    let report = |rig: &mut Rig, width, height| {
        rig.say(widget, json!({ "method": "ui/notifications/size-changed", "params": { "width": width, "height": height } }));
    };
    rig.give(widget, Input::SetMode(DisplayMode::Fullscreen));
    rig.give(widget, Input::Measured { width: 1000, height: 679 });
    report(&mut rig, 1000, 679);
    rig.give(widget, Input::SetMode(DisplayMode::Inline));
    rig.give(widget, Input::Measured { width: 600, height: 150 });
    report(&mut rig, 1000, 719);
    report(&mut rig, 600, 200);
    let heights: Vec<_> =
        rig.widgets[widget].effects.iter().filter(|effect| matches!(effect, Effect::Resize(_))).collect();
    assert_eq!(heights, [&Effect::Resize(150), &Effect::Resize(200)]);
}

#[test]
fn progress_extends_a_call_up_to_the_ceiling() {
    let (mut rig, widget) = live(json!({ "limits": { "callMs": 100, "callCeilingMs": 350 } }));
    rig.say(widget, json!({ "id": 1, "method": "tools/call", "params": { "name": "read", "_meta": { "progressToken": 1 } } }));
    for _ in 0..4 {
        assert_eq!(rig.reply(widget, 1), None);
        rig.progress(rig.operations[0].0, json!({ "progress": 1 }));
        rig.pass(90.0);
    }
    assert_eq!(rig.reply(widget, 1).unwrap()["error"]["code"], -32001);
    assert!(rig.operations.is_empty());
}

#[test]
fn each_link_in_a_download_and_each_handshake_counts_against_a_limit() {
    let (mut rig, widget) = live(json!({ "downloads": true }));
    let links = |count| json!({ "contents": vec![json!({ "type": "resource_link", "uri": "https://a.example/f" }); count] });
    rig.ask(widget, 1, "ui/download-file", links(6));
    rig.answer(rig.operations[0].0, Ok(false.into()));
    rig.ask(widget, 2, "ui/download-file", links(6));
    rig.ask(widget, 3, "ui/download-file", links(17));
    assert_eq!(
        [1, 2, 3].map(|id| rig.reply(widget, id).unwrap()["error"]["code"].as_i64()),
        [None, Some(-32000), Some(-32602)]
    );
    for id in 10..=20 {
        rig.ask(widget, id, "ui/initialize", json!({ "appInfo": { "name": "a" }, "protocolVersion": "1" }));
        assert_eq!(rig.reply(widget, id).unwrap().get("error").is_some(), id == 20);
    }
    let said: Vec<_> = rig.problems.iter().map(|problem| problem.message.as_str()).collect();
    assert!(
        matches!(said[..], [a, b, c] if a.contains("linksPerWindow") && b.contains("16 files") && c.contains("handshakesPerWindow"))
    );
}

#[test]
fn context_that_is_still_with_its_handler_survives_the_widget_closing_itself() {
    let mut settings = in_page(json!({}));
    settings.handlers.model_context = Some(hook("context"));
    let mut rig = Rig::new(settings);
    let widget = rig.live();
    let update = json!({ "structuredContent": { "done": true } });
    rig.say(widget, json!({ "id": 1, "method": "ui/update-model-context", "params": update }));
    rig.say(widget, json!({ "method": "ui/notifications/request-teardown" }));
    rig.say(widget, json!({ "id": "casement-teardown", "result": {} }));
    rig.settle();
    assert!(rig.widgets[widget].is_closed);
    let told = |rig: &Rig, is_in_page| {
        rig.widgets[widget].session.context_for_model(is_in_page).map(|(_, told)| value(&told))
    };
    assert_eq!(
        [true, true, false].map(|is_in_page| told(&rig, is_in_page)),
        [Some(update.clone()), Some(update), None]
    );
    rig.give(widget, Input::Close);
    assert_eq!(told(&rig, true), None);
}

#[test]
fn a_servers_error_passes_with_any_code_and_no_other_error_does() {
    let rows = [
        (json!({ "name": "ProtocolError", "code": 0, "message": "No" }), 0, None),
        (json!({ "name": "McpError", "code": 401, "message": "No" }), 401, None),
        (json!({ "name": "Error", "code": 401, "message": SECRET }), -32603, Some("client-unauthorized")),
        (
            json!({ "name": "SdkHttpError", "status": 401, "message": SECRET }),
            -32603,
            Some("client-unauthorized"),
        ),
        (
            json!({ "name": "SdkHttpError", "status": 403, "message": "insufficient_scope" }),
            -32603,
            Some("client-scope"),
        ),
        (
            json!({ "name": "SdkHttpError", "status": 404, "message": SECRET }),
            -32603,
            Some("client-session-lost"),
        ),
        (json!({ "name": "SdkHttpError", "status": 404, "message": "{\"code\":-32601}" }), -32601, None),
        (json!({ "name": "TypeError", "message": "Failed to fetch" }), -32603, Some("client-unreachable")),
        (json!({ "name": "AbortError", "code": 20, "message": SECRET }), -32603, Some("client-failed")),
    ];
    for (thrown, code, diagnostic) in rows {
        let (mut rig, widget) = live(json!({}));
        rig.say(widget, json!({ "id": 1, "method": "tools/call", "params": { "name": "read" } }));
        rig.answer(rig.operations[0].0, Err(thrown.into()));
        let reply = rig.reply(widget, 1).unwrap();
        assert_eq!((&reply["error"]["code"], rig.codes().first().copied()), (&json!(code), diagnostic));
        assert!(!reply.to_string().contains(SECRET));
        rig.assert_no_secret_is_reported();
    }
}

#[test]
fn a_frame_that_is_removed_and_put_back_in_silence_rests_and_starts_again() {
    let (mut rig, widget) = live(json!({}));
    let mut find = |has_moved, is_in_page| {
        rig.widgets[widget].has_moved = has_moved;
        rig.happen(widget, Event::Found { is_in_page });
        (rig.widgets[widget].session.status().state.name(), rig.widgets[widget].frames)
    };
    assert_eq!(find(false, true), ("ready", 1));
    assert_eq!(find(true, false), ("resting", 1));
    assert_eq!(find(true, true), ("loading", 2));
}
