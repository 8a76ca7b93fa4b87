use super::*;
use crate::runtime::host::ToolList;
use crate::runtime::host::{CallOptions, Launch};
use crate::runtime::protocol::{Listing, ServerRequest};

impl Rig {
    fn count(&self, wanted: fn(&ServerRequest) -> bool) -> usize {
        self.requests.iter().filter(|request| wanted(request)).count()
    }

    fn listings(&self) -> usize {
        self.count(|request| matches!(request, ServerRequest::List { listing: Listing::Tools, .. }))
    }
}

#[test]
fn those_who_ask_together_share_one_read_and_a_burst_of_changes_costs_one_more() {
    let mut rig = Rig::new(in_page(json!({})));
    let [.., early] = [(); 50].map(|()| rig.list(ToolList::All));
    for _ in 0..100 {
        rig.tools_changed();
        rig.pass(1.0);
    }
    let late = rig.list(ToolList::All);
    rig.answer(rig.operations[0].0, Ok(json!({ "tools": [{ "name": "old" }] }).into()));
    rig.pass(100.0);
    rig.settle();
    assert_eq!(rig.listings(), 2);
    assert_eq!(
        (&early.outcome().unwrap()[0]["name"], &late.outcome().unwrap()[0]["name"]),
        (&json!("old"), &json!("show"))
    );
}

#[test]
fn those_who_joined_a_read_that_lost_its_connection_share_one_more() {
    let lost = || Err(json!({ "name": "TypeError", "message": "Failed to fetch" }).into());
    for is_back in [true, false] {
        let mut rig = Rig::new(in_page(json!({})));
        let jobs = [(); 3].map(|()| rig.list(ToolList::All));
        rig.answer(rig.operations[0].0, lost());
        if !is_back {
            rig.answer(rig.operations[0].0, lost());
        }
        rig.settle();
        assert_eq!((jobs.map(|job| job.outcome().is_ok()), rig.listings()), ([false, is_back, is_back], 2));
    }
}

#[test]
fn a_list_is_kept_no_longer_than_its_ttl() {
    let mut rig = Rig::new(in_page(json!({})));
    rig.list(ToolList::All);
    rig.answer(rig.operations[0].0, Ok(json!({ "tools": [], "ttlMs": 5000 }).into()));
    for listings in [1, 2] {
        rig.pass(4000.0);
        rig.list(ToolList::All);
        assert_eq!(rig.listings(), listings);
    }
}

#[test]
fn a_listing_that_failed_is_reported_and_read_again_for_the_next_mount() {
    let mut rig = Rig::new(in_page(json!({ "policy": { "connect": ["https://api.example"] } })));
    rig.meta = json!({});
    let mut mount = |listing| {
        let options = CallOptions { tool: Some("show".into()), ..Default::default() };
        let launch = Launch { options, ..Default::default() };
        let job = rig.start(async move |job| job.plan(&launch).await);
        while !matches!(
            requested(&rig.operations[0].1),
            Some(ServerRequest::List { listing: Listing::Resources, .. })
        ) {
            let answer = rig.usual_answer(0).unwrap();
            rig.answer(rig.operations[0].0, Ok(answer.into()));
        }
        rig.answer(rig.operations[0].0, listing);
        let plan = rig.planned(job);
        (plan.setup.containment.csp.inner.contains("api.example"), plan.diagnostics.len())
    };
    assert_eq!(mount(Err(json!({ "name": "Error" }).into())), (false, 1));
    let entry = json!({ "uri": "ui://w", "_meta": { "ui": { "csp": { "connectDomains": ["https://api.example"] } } } });
    assert_eq!(mount(Ok(json!({ "resources": [entry] }).into())), (true, 0));
}

#[test]
fn what_cannot_work_is_not_offered() {
    let mut rig = Rig::new(in_page(json!({})));
    let entry = json!([{ "type": "global" }]);
    rig.tools = json!([
        { "name": "task", "execution": { "taskSupport": "required" } },
        { "name": "bare", "execution": { "taskSupport": "optional" }, "_meta": { "ui": { "entrypoints": entry } } },
        { "name": "home", "_meta": { "ui": { "entrypoints": entry, "resourceUri": "ui://w" } } },
    ]);
    let [tools, entrypoints] = [ToolList::ForModel, ToolList::Entrypoints].map(|list| rig.list(list));
    rig.settle();
    let names = |list: Value, at: &str| {
        list.as_array().unwrap().iter().map(|item| item.pointer(at).unwrap().clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(tools.outcome().unwrap(), "/name"), ["bare", "home"]);
    assert_eq!(names(entrypoints.outcome().unwrap(), "/tool/name"), ["home"]);
}

#[test]
fn a_widget_that_is_not_found_is_looked_for_once_at_the_address_of_a_new_list() {
    let listed = |uri: &str| {
        let tool = json!({ "name": "show", "_meta": { "ui": { "resourceUri": uri } } });
        Ok(json!({ "tools": [tool], "ttlMs": 60_000 }).into())
    };
    let not_found = || Err(json!({ "code": -32002, "message": "Resource not found" }).into());
    for (uri, is_there, reads) in [("ui://w", true, 2), ("ui://w", false, 2), ("ui://old", false, 1)] {
        let mut rig = Rig::new(in_page(json!({})));
        rig.list(ToolList::All);
        rig.answer(rig.operations[0].0, listed("ui://old"));
        rig.pass(2000.0);
        let options = CallOptions { tool: Some("show".into()), ..Default::default() };
        let launch = Launch { options, ..Default::default() };
        let job = rig.start(async move |job| job.plan(&launch).await.map(|plan| plan.profile.uri.clone()));
        rig.answer(rig.operations[0].0, not_found());
        rig.answer(rig.operations[0].0, listed(uri));
        if !is_there && reads == 2 {
            rig.answer(rig.operations[0].0, not_found());
        }
        rig.settle();
        assert_eq!(job.outcome().ok().as_deref(), is_there.then_some(uri));
        assert_eq!(rig.count(|request| matches!(request, ServerRequest::Read { .. })), reads);
    }
}

#[test]
fn a_tool_that_the_list_lacks_costs_one_read_a_second_and_none_where_unlisted_tools_are_allowed() {
    for (allows_unlisted, listings) in [(false, 2), (true, 1)] {
        let mut rig = Rig::new(in_page(json!({ "policy": { "unlistedTools": allows_unlisted } })));
        rig.list(ToolList::All);
        rig.answer(rig.operations[0].0, Ok(json!({ "tools": rig.tools, "ttlMs": 60_000 }).into()));
        let widget = rig.live();
        rig.pass(2000.0);
        for id in 1..5 {
            rig.ask(widget, id, "tools/call", json!({ "name": "unlisted" }));
        }
        assert_eq!(rig.listings(), listings);
    }
}
