//! Every rule about what a widget may do, as types and pure functions.

mod allowance;
mod approval;
mod containment;
mod csp;
mod deadline;
mod download;
mod grant;
mod limits;
mod link;
mod options;
mod origin;
mod pages;
mod requested;
mod resource;
mod rule;
mod sandbox;
mod tool;
mod tools;
pub mod vendors;

pub use allowance::Allowance;
pub use approval::{Approval, Feature, Permission, SandboxFlag};
pub use containment::{Containment, Path};
pub use csp::Csp;
pub use deadline::{Deadline, earliest};
#[cfg(not(target_arch = "wasm32"))]
pub use download::safe_file_name;
pub use download::{Download, MOST_FILES};
pub use grant::Grant;
pub use limits::Limits;
pub use link::check_link;
pub use options::Policy;
pub use origin::{Origin, describe};
pub use pages::Pages;
pub use requested::Requested;
pub use resource::{Resource, is_ui_uri, pick_content};
pub use rule::{Action, Rule};
pub use sandbox::SandboxUrl;
pub use tool::Tool;
pub use tools::Tools;
