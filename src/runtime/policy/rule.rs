//! The words of an audit record.

use crate::runtime::protocol::{Method, words};

words! {
    /// What was asked for.
    Action {
        Mount = "mount",
        Grant = "grant",
        Call = "call",
        Read = "read",
        Link = "link",
        Message = "message",
        Download = "download",
        Question = "question",
        Other = "request",
    }
}

impl Action {
    pub fn of(method: Option<Method>) -> Self {
        match method {
            Some(Method::CallTool) => Self::Call,
            Some(Method::Read) => Self::Read,
            Some(Method::OpenLink) => Self::Link,
            Some(Method::Message) => Self::Message,
            Some(Method::Download) => Self::Download,
            _ => Self::Other,
        }
    }
}

words! {
    /// What decided.
    Rule {
        /// The tool list, and whom each tool is for.
        Visibility = "visibility",
        Policy = "policy",
        AllowCall = "allowCall",
        AllowRead = "allowRead",
        /// A URI's scheme: `ui://` for a read, a web URL for a link.
        Scheme = "scheme",
        Handler = "handler",
        /// An answer that the user has just given.
        User = "user",
        /// An "always" from before.
        Stored = "stored",
        Limit = "limit",
        /// The request is malformed, or its method is not offered.
        Protocol = "protocol",
        /// The site that a request to the server's route came from.
        Origin = "origin",
    }
}
