//! Links and files. Each goes to the embedder's handler, or else is put to the user.

use super::audit::{Record, Verdict, verdict};
use super::serve::{Served, Serving, declined_by_user, refused_by_host};
use super::{Confirmation, Fault, Operation};
use crate::runtime::policy::{Action, Download, Rule};
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::{Json, RpcError, ServerRequest};

/// Threat: a widget swaps its request just as the user clicks. So a "yes" counts only after longer
/// than it takes to stop a click. Cost: a quick user waits a moment.
const DEAF_MS: u32 = 600;

impl Serving<'_> {
    async fn offer(&self, confirmation: Confirmation) -> (Served, Verdict) {
        let handlers = &self.job.settings().handlers;
        let (name, handler, value, act) = match &confirmation {
            Confirmation::Open(url) => {
                ("onOpenLink", &handlers.open_link, Json::from(url).into(), Operation::OpenTab(url.clone()))
            }
            Confirmation::Save(file) => {
                ("onDownload", &handlers.download, file.clone(), Operation::SaveFile(file.clone()))
            }
        };
        if handler.is_some() {
            let served = self.handle(name, handler.as_ref(), value).await;
            let verdict = verdict(served.is_ok(), Rule::Handler);
            return (served, verdict);
        }
        let deaf_until = self.job.now() + f64::from(DEAF_MS);
        let answer = self.job.run(Operation::Confirm { confirmation, deaf_ms: DEAF_MS }).await;
        if !answer.is_ok_and(|agreed| agreed.json().is_truthy()) || self.job.now() < deaf_until {
            return (Err(declined_by_user()), Err(Rule::User));
        }
        (self.job.run(act).await.map(|_| Json::absent()).map_err(|_| refused_by_host()), Ok(Rule::User))
    }

    pub async fn open_link(&self, url: &str) -> Served {
        let (served, verdict) = self.offer(Confirmation::Open(url.into())).await;
        self.audit(Record::new(Action::Link, verdict).url(url));
        served
    }

    pub async fn download(&self, downloads: Vec<Download>) -> Served {
        for download in downloads {
            let (name, content) = match (download.as_link(), download) {
                (Some(url), _) => {
                    self.open_link(&url).await?;
                    continue;
                }
                (None, Download::Embedded { name, content }) => (name, content),
                (None, Download::Linked { name, uri }) => {
                    (name, self.forward(ServerRequest::reading(&uri)).await?.shape::<Page>().contents.at(0))
                }
            };
            let file = self.job.run(Operation::MakeFile { name, content }).await;
            let file = file.map_err(|_| Fault::declined(RpcError::params("blob must be base64")))?;
            let (served, verdict) = self.offer(Confirmation::Save(file)).await;
            self.audit(Record::new(Action::Download, verdict));
            served?;
        }
        Ok(Json::absent())
    }
}
