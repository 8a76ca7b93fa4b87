use super::job::Failure;
use crate::Problem;
use crate::runtime::protocol::{ClientError, Handle, RpcError};
use std::rc::Rc;

/// Why a job failed, as the embedder is told it and as a widget is.
#[derive(Clone, Debug)]
pub struct Fault(Rc<Details>);

#[derive(Debug)]
pub struct Details {
    pub problem: Problem,
    /// What the embedder's code threw. It may quote a header or a result, so it is never printed.
    pub cause: Handle,
    pub reply: RpcError,
    /// False for an ordinary "no" from a handler, the user or the server, which needs no diagnostic.
    pub is_news: bool,
}

impl std::ops::Deref for Fault {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        let reply = RpcError::refused(&problem.message);
        Self::replying(problem, reply)
    }
}

impl Fault {
    pub(super) fn replying(problem: Problem, reply: RpcError) -> Self {
        Self(Rc::new(Details { problem, cause: Handle::absent(), reply, is_news: true }))
    }

    fn quiet(problem: Problem, reply: RpcError) -> Self {
        Self(Rc::new(Details { problem, cause: Handle::absent(), reply, is_news: false }))
    }

    pub fn aborted() -> Self {
        let message = "The signal was aborted, or the host was closed.";
        let problem = Problem::new("aborted", message, "Nothing needs to change.");
        Self::quiet(problem, RpcError::refused("The request was cancelled"))
    }

    /// The words of a server's own JSON-RPC error. They can quote arguments, so no diagnostic has them.
    pub fn server_message(&self) -> Option<String> {
        (self.cause.is_some() && !self.is_news).then(|| self.reply.message.clone())
    }

    /// Something broke, as opposed to being refused.
    pub fn is_failure(&self) -> bool {
        self.cause.is_some()
            || matches!(self.reply.code, RpcError::INTERNAL | RpcError::TIMEOUT)
            || self.problem.code == "list-invalid"
    }

    /// These are the codes with which servers say that they have no such tool or resource.
    pub(super) fn is_not_found(&self) -> bool {
        self.cause.is_some() && matches!(self.reply.code, RpcError::INVALID_PARAMS | RpcError::NO_RESOURCE)
    }

    pub(super) fn is_unreachable(&self) -> bool {
        self.problem.code == "client-unreachable"
    }

    /// The page's host has a policy with the same options, so a refusal says whose it is.
    pub(super) fn of_route(self) -> Self {
        let problem = &self.problem;
        if !self.is_news || !matches!(problem.code, "read-refused" | "tool-refused") {
            return self;
        }
        let hint = format!(
            "The server host refused it, and the policy that counts there is the one on your server. {}",
            problem.hint
        );
        Self::replying(Problem::new(problem.code, &problem.message, &hint), self.reply.clone())
    }

    pub fn closed() -> Self {
        Problem::new("host-closed", "The host is closed.", "Create a new host.").into()
    }

    pub(super) fn declined(reply: RpcError) -> Self {
        Self::quiet(Problem::new("tool-refused", &reply.message, "Nothing needs to change."), reply)
    }

    pub(super) fn timed_out(who: &str) -> Self {
        let message = format!("{who} gave no answer in time.");
        let hint = "Raise limits.callMs, or limits.callCeilingMs if it reports progress.";
        Self::replying(Problem::new("call-timeout", &message, hint), RpcError::timeout())
    }

    /// `problem` is for a throw, which is kept as the cause.
    pub(super) fn of_embedder(failure: Failure, who: &str, problem: Problem) -> Self {
        let Failure::Threw(cause) = failure else { return Self::timed_out(who) };
        let reply = RpcError::refused("The host refused the request");
        Self(Rc::new(Details { problem, cause, reply, is_news: true }))
    }

    /// `what` names the request.
    pub(super) fn of_client(failure: Failure, what: &str) -> Self {
        let Failure::Threw(cause) = failure else { return Self::timed_out(what) };
        let error = ClientError::read(&cause);
        let failed = |code: Option<i32>| {
            let code = code.map(|code| format!(" with code {code}")).unwrap_or_default();
            Problem::new("client-failed", &format!("{what} failed{code}."), "See this error's cause.")
        };
        let explained =
            |code, why: &str, hint| Problem::new(code, &format!("{what} failed, because {why}."), hint);
        let problem = match &error {
            ClientError::Server(error) | ClientError::Relayed(error) => failed(Some(error.code)),
            ClientError::Other { code } => failed(*code),
            ClientError::Unauthorized => explained(
                "client-unauthorized",
                "the server does not accept the user's sign-in",
                "Have the user sign in again.",
            ),
            ClientError::Scope => explained(
                "client-scope",
                "the user's sign-in does not cover it",
                "Have the user sign in again, with the scope that the server asks for.",
            ),
            ClientError::SessionLost => explained(
                "client-session-lost",
                "the server no longer knows this session",
                "Check the server's URL, and connect again. A host that has connect in place of client does so itself.",
            ),
            ClientError::Unreachable => explained(
                "client-unreachable",
                "there is no connection to the server",
                "Check that the server is up and that this page may reach it, then connect again.",
            ),
            ClientError::EvalBlocked => Problem::new(
                "host-csp",
                "The MCP client compiles schemas with eval, which the host page's CSP forbids.",
                "Give a 1.x client the option jsonSchemaValidator: new CfWorkerJsonSchemaValidator(), or use the 2.x client.",
            ),
        };
        let is_news = !matches!(error, ClientError::Server(_));
        Self(Rc::new(Details { problem, cause, reply: error.for_widget(), is_news }))
    }
}
