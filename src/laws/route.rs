use super::rig::*;
use crate::runtime::protocol::ServerRequest;
use serde_json::json;

/// Any body at the server's route ends in one outcome, and gets no more than a widget would.
pub fn route(body: &str) {
    let mut rig = Rig::new(on_server(json!({})));
    let job = rig.route(body);
    rig.settle();
    if let Ok(result) = job.outcome() {
        let listed = format!("{} {}", result["tools"], result["resources"]);
        assert!(!listed.contains("model-only") && !listed.contains(SECRET), "{listed}");
    }
    assert!(rig.calls().iter().all(|name| ["read", "write"].contains(name)));
    let is_outside = |request: &ServerRequest| matches!(request, ServerRequest::Read { uri, .. } if !uri.to_ascii_lowercase().starts_with("ui://"));
    assert!(!rig.requests.iter().any(is_outside));
}
