//! The bounds on one message, checked before anything reads it.

use crate::runtime::policy::Limits;
use crate::runtime::protocol::rpc::{Envelope, leading_id};
use crate::runtime::protocol::{Json, Malformed, RpcError};

/// Enough for the longest id, with every character escaped.
const HEAD_LENGTH: u32 = 2000;

fn refusal(message: &Json, why: &str) -> Malformed {
    Malformed::new(message.shape::<Envelope>().id, RpcError::INVALID_REQUEST, why)
}

/// A message that came as JSON text. The guard sends `{ id }` for one that it could not encode.
pub fn read_text(text: &Json, limits: &Limits) -> Result<Json, Malformed> {
    if !text.is_string() {
        return Err(refusal(text, "The message is not JSON"));
    }
    if !text.text_fits(limits.message_bytes) {
        let id = leading_id(&text.slice(0, HEAD_LENGTH).text().unwrap_or_default());
        return Err(Malformed::new(id, RpcError::INVALID_REQUEST, "The message is too large"));
    }
    let message = text.decoded();
    if message.is_absent() {
        return Err(Malformed::new(Json::null(), RpcError::PARSE, "The message is not JSON"));
    }
    // Each level takes two characters, so a short text need not be walked.
    if text.length() / 2 > limits.message_depth && !message.is_within(limits.message_depth, u32::MAX) {
        return Err(refusal(&message, "The message is nested too deeply"));
    }
    Ok(message)
}

/// A structured clone can hold cycles, maps and buffers, so it is made into plain JSON. `None` for
/// what libraries and extensions post to a parent window.
pub(super) fn read_value(value: &Json, limits: &Limits) -> Option<Result<Json, Malformed>> {
    let Envelope { jsonrpc, method, .. } = value.shape();
    if jsonrpc.is_absent() && method.is_absent() {
        return None;
    }
    let is_walkable = value.is_within(limits.message_depth, limits.message_bytes);
    let text = is_walkable.then(|| value.encoded()).filter(|text| text.text_fits(limits.message_bytes));
    Some(
        text.map(|text| text.decoded())
            .ok_or_else(|| refusal(value, "The message is too large, too deep or not JSON")),
    )
}
