mod bounds;
mod canvas;
mod catalog;
mod clearance;
mod consent;
mod contextforge;
mod declarations;
mod elicit;
mod gateway;
mod health;
mod judged;
mod lifecycle;
mod lists;
mod model;
mod policy;
mod properties;
mod route;
mod schemes;
mod session;
mod widget;

use super::rig::*;
use crate::runtime::session::Effect;
use serde_json::{Value, json};

impl Rig {
    fn ask(&mut self, widget: usize, id: u32, method: &str, params: Value) {
        self.say(widget, json!({ "id": id, "method": method, "params": params }));
        self.settle();
    }

    fn reply(&self, widget: usize, id: u32) -> Option<&Value> {
        self.widgets[widget].sent.iter().find(|sent| sent["id"] == id)
    }

    fn codes(&self) -> Vec<&str> {
        self.problems.iter().map(|problem| problem.code).collect()
    }
}
