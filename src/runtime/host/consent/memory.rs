//! The user's "always" answers.
//!
//! A server's are one value, under `casement/consent/<server.id>`, as the JSON text of
//! `{ version: 1, allowed: [{ id, kind, tool?, grant? }] }`. It is read for each question, so that
//! what another tab has revoked binds here too.

use super::options::Store;
use super::question::{Question, Subject};
use crate::Problem;
use crate::runtime::host::job::Held;
use crate::runtime::host::{Fault, Job, Wait};
use crate::runtime::policy::{Approval, Policy};
use crate::runtime::protocol::{Callback, Field, Handle, Json, object, shapes, words};
use futures::future::WeakShared;
use std::cell::RefCell;

const VERSION: u32 = 1;

words! {
    Kind {
        Grant = "grant",
        Tool = "tool",
        Message = "message",
    }
}

shapes! {
    struct Stored {
        version: Field<u32> = "version",
        allowed: Json = "allowed",
    }

    struct StoredEntry {
        id: Field<String> = "id",
        kind: Field<Kind> = "kind",
        tool: Field<String> = "tool",
        grant: Handle = "grant",
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    /// The hash of the question's identity.
    id: String,
    subject: Subject,
}

fn read_grant(grant: &Handle) -> Option<Approval> {
    let Policy { approved, features, .. } = Policy::read(grant).ok()?;
    Some(Approval { features, ..approved })
}

impl Entry {
    fn read(value: Json) -> Option<Self> {
        let StoredEntry { id, kind, tool, grant } = value.shape();
        let subject = match kind.given()? {
            Kind::Grant => Subject::Grant(Box::new(read_grant(&grant)?)),
            Kind::Tool => Subject::Tool(tool.given()?),
            Kind::Message => Subject::Messages,
        };
        Some(Self { id: id.given()?, subject })
    }

    fn to_json(&self) -> Json {
        let (kind, details) = match &self.subject {
            Subject::Grant(grant) => (Kind::Grant, object! { "grant": Json::of(grant) }),
            Subject::Tool(name) => (Kind::Tool, object! { "tool": name }),
            Subject::Messages => (Kind::Message, object! {}),
        };
        object! { "id": &self.id, "kind": kind.name() }.merged(&details)
    }

    /// A request may shrink. One that grows or changes is asked again.
    fn covers(&self, asked: &Self) -> bool {
        match (&self.subject, &asked.subject) {
            (Subject::Grant(stored), Subject::Grant(asked)) => asked.beyond(stored).is_empty(),
            _ => self.id == asked.id,
        }
    }
}

/// The entries that a change has removed.
type Changed = Result<Vec<Entry>, Fault>;

enum Change {
    Add(Entry),
    Remove(String),
    Clear,
}

#[derive(Default)]
pub(super) struct Memory {
    /// Stands in for a store, where there is none.
    text: RefCell<Json>,
    /// Each change reads what the last one wrote.
    last_change: RefCell<Option<WeakShared<Wait<Changed>>>>,
}

fn store_failed(why: &str) -> Problem {
    let message = format!("The consent store {why}, so no earlier answer counts.");
    Problem::new("consent-failed", &message, "Check consent.store. host.revoke() clears what it holds.")
}

impl Job {
    /// `None` on a page that is not a secure context, where nothing can be hashed or remembered.
    pub(super) async fn entry_for(&self, question: &Question) -> Option<Entry> {
        let id = self.digest(&question.identity.encoded()).await?;
        Some(Entry { id, subject: question.subject.clone() })
    }

    pub(super) async fn remembers(&self, asked: &Entry) -> bool {
        let entries = self.entries().await.inspect_err(|fault| self.report(fault));
        entries.is_ok_and(|entries| entries.iter().any(|entry| entry.covers(asked)))
    }

    pub(super) async fn remember(&self, entry: Entry) {
        if let Err(fault) = self.change(Change::Add(entry)).await {
            self.report(&fault);
        }
    }

    pub async fn consents(&self) -> Result<Json, Fault> {
        Ok(Json::list(self.entries().await?.iter().map(Entry::to_json)))
    }

    pub async fn revoke(&self, id: Option<String>) -> Result<(), Fault> {
        let is_one = id.is_some();
        let removed = self.change(id.map_or(Change::Clear, Change::Remove)).await?;
        let grants = removed
            .iter()
            .filter_map(|entry| if let Subject::Grant(grant) = &entry.subject { Some(grant) } else { None });
        self.host
            .consent
            .revocations
            .add(is_one.then(|| grants.fold(Approval::default(), |all, grant| all.and(grant))));
        Ok(())
    }

    /// A grant that is missing, or cannot be read, stands for all of them.
    pub fn revoked_elsewhere(&self, grant: &Handle) {
        self.host.consent.revocations.add(grant.is_some().then(|| read_grant(grant)).flatten());
    }

    fn store(&self) -> Option<&Store> {
        self.settings().consent.as_ref()?.store.as_ref()
    }

    fn store_key(&self) -> String {
        format!("casement/consent/{}", self.settings().server.as_ref().map_or("", |server| &server.id))
    }

    async fn use_store(&self, method: &Callback, value: Option<Json>) -> Result<Json, Fault> {
        let arguments = [Json::from(self.store_key())].into_iter().chain(value).map(Handle::from);
        let answer = self.consult(method, arguments.collect(), None).await;
        answer
            .map(|answer| answer.json())
            .map_err(|failure| Fault::of_embedder(failure, "The consent store", store_failed("threw")))
    }

    /// A corrupt value counts as empty, and the next "always" replaces it. One from a later version
    /// is left as it is.
    async fn entries(&self) -> Result<Vec<Entry>, Fault> {
        let text = match self.store() {
            Some(store) => self.use_store(&store.get, None).await?,
            None => self.host.consent.memory.text.borrow().clone(),
        };
        let Stored { version, allowed } = Json::from(text.is_string().then(|| text.decoded())).shape();
        match version.given() {
            Some(VERSION) => return Ok(allowed.items().filter_map(Entry::read).collect()),
            Some(later) if later > VERSION => {
                return Err(store_failed("holds a later version's answers").into());
            }
            _ if text.is_some() => self.report(&store_failed("holds something that cannot be read").into()),
            _ => {}
        }
        Ok(Vec::new())
    }

    /// Threat: two tabs each read the answers, change one and write them back, so that a revoked answer
    /// returns. So a change holds a lock that all tabs share. Cost: it does not bind another browser.
    async fn change(&self, change: Change) -> Changed {
        let last_change = &self.host.consent.memory.last_change;
        let (job, earlier) = (self.host.job(), last_change.take().and_then(|earlier| earlier.upgrade()));
        let changing = self.share(Box::pin(async move {
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            // A tab that is frozen with the lock must not keep the user from revoking.
            let release = match job.store() {
                Some(_) => job.in_time(job.outside().lock(job.store_key())).await.unwrap_or_default(),
                None => Handle::absent(),
            };
            let _lock = Held { job: &job, release };
            job.apply(change).await
        }));
        last_change.replace(changing.downgrade());
        changing.await
    }

    async fn apply(&self, change: Change) -> Changed {
        let (id, added) = match change {
            Change::Add(entry) => (Some(entry.id.clone()), Some(entry)),
            Change::Remove(id) => (Some(id), None),
            Change::Clear => (None, None),
        };
        // Clearing reads nothing, so it also mends a store that cannot be read.
        let mut kept = if id.is_some() { self.entries().await? } else { Vec::new() };
        let removed = kept.extract_if(.., |entry| Some(&entry.id) == id.as_ref()).collect();
        kept.extend(added);
        let text =
            object! { "version": VERSION, "allowed": Json::list(kept.iter().map(Entry::to_json)) }.encoded();
        match self.store() {
            Some(store) if kept.is_empty() => self.use_store(&store.delete, None).await?,
            Some(store) => self.use_store(&store.set, Some(text)).await?,
            None => self.host.consent.memory.text.replace(text),
        };
        Ok(removed)
    }
}
