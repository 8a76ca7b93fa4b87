//! The browser side: frames, channels, timers and the MCP client. It carries out what
//! [`crate::session`] and [`crate::policy`] decide.

mod call;
mod catalog;
mod channel;
mod client;
mod dom;
mod driver;
mod error;
#[cfg(feature = "js-api")]
mod exports;
mod frame;
mod host;
mod js;
mod markup;
mod mount;
mod options;
mod prompt;
mod services;
mod stage;
mod widget;

pub use call::Outcome;
pub use error::Error;
pub use host::Host;
pub use widget::Widget;
