//! How messages cross: as JSON text on a private port, or as values between two windows.

use super::Widget;
use super::js::{self, Callback};
use crate::Json;
use crate::protocol::{Malformed, RpcError, failure, leading_id, summarize};
use crate::session::Input;
use wasm_bindgen::JsCast;
use web_sys::MessagePort;

pub(super) enum Channel {
    None,
    Port(Port),
    Window { target: Json, origin: String },
}

pub(super) struct Port {
    port: MessagePort,
    _on_message: Callback,
}

impl Port {
    pub fn post(&self, value: &Json) {
        let _ = self.port.post_message(value.js());
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.port.set_onmessage(None);
        self.port.close();
    }
}

impl Channel {
    /// For values that are already plain JSON.
    pub fn send(&self, message: &Json) {
        if let Self::Window { target, origin } = self {
            let _ = js::call_method(target, "postMessage", &[message, &origin.into()]);
        }
    }
}

impl Widget {
    pub(super) fn open_port(&self, port: Json) -> Channel {
        let widget = self.clone();
        let on_message = Callback::new(Box::new(move |event| widget.receive_text(&event.get("data"))));
        let port: MessagePort = port.js().clone().unchecked_into();
        port.set_onmessage(Some(on_message.as_function()));
        Channel::Port(Port { port, _on_message: on_message })
    }

    pub(super) fn send(&self, mut message: Json) {
        // Encoding may run the embedder's code, so it comes before the channel is borrowed.
        let mut text = message.encoded();
        if text.is_absent() {
            message = failure(
                message.get("id"),
                RpcError::new(RpcError::INTERNAL, "The host's result is not JSON"),
            );
            text = message.encoded();
        }
        if let Some(frame) = self.frame() {
            match &*frame.channel.borrow() {
                Channel::Port(port) => port.post(&text),
                channel => channel.send(&text.decoded()),
            }
        }
        self.trace("out", &message);
    }

    fn receive_text(&self, text: &Json) {
        let limits = &self.0.host.0.options.limits;
        if text.number().is_some() {
            // The guard's last word, from `pagehide`.
            return self.frame().iter().for_each(|frame| self.document_gone(frame));
        }
        if !text.is_string() {
            return self.unreadable(text.get("id"), RpcError::INVALID_REQUEST, "The message is not JSON");
        }
        if !text.text_fits(limits.message_bytes) {
            let head = js::call_method(text, "slice", &[&0.into(), &2000.into()]).unwrap_or_default();
            let id = leading_id(&head.text().unwrap_or_default());
            return self.unreadable(id, RpcError::INVALID_REQUEST, "The message is too large");
        }
        let message = text.decoded();
        if message.is_absent() {
            self.unreadable(Json::null(), RpcError::PARSE, "The message is not JSON");
        } else if text.length() / 2 > limits.message_depth
            && !message.is_within(limits.message_depth, u32::MAX)
        {
            self.unreadable(message.get("id"), RpcError::INVALID_REQUEST, "The message is nested too deeply");
        } else {
            self.receive(message, false);
        }
    }

    /// A structured clone can hold cycles, maps and buffers, so it is made into plain JSON first.
    pub(super) fn receive_value(&self, value: &Json) {
        let limits = &self.0.host.0.options.limits;
        // Libraries and extensions post their own things to a parent window.
        if value.get("jsonrpc").is_absent() && value.get("method").is_absent() {
            return;
        }
        let is_walkable = value.is_within(limits.message_depth, limits.message_bytes);
        match is_walkable.then(|| value.encoded()).filter(|text| text.text_fits(limits.message_bytes)) {
            Some(text) => self.receive(text.decoded(), true),
            None => self.unreadable(
                value.get("id"),
                RpcError::INVALID_REQUEST,
                "The message is too large, too deep or not JSON",
            ),
        }
    }

    fn receive(&self, message: Json, by_window: bool) {
        self.trace("in", &message);
        if !self.0.stage.is_measured() {
            self.measure();
        }
        self.input(Input::Message { message, by_window });
    }

    fn unreadable(&self, id: Json, code: i32, why: &str) {
        self.input(Input::Unreadable(Malformed::new(id, code, why)));
    }

    fn trace(&self, direction: &str, message: &Json) {
        if self.0.on_traffic.is_function() {
            js::tell(
                &self.0.on_traffic,
                &[&summarize(message).set("direction", direction.into()), &self.0.handle],
            );
        }
    }
}
