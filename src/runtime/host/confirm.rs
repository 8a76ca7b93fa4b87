//! Links and files. Each goes to the embedder's handler, or else is put to the user.

use super::audit::{Record, Verdict, verdict};
use super::serve::{Served, Serving, declined_by_user};
use super::{Fault, Offer};
use crate::runtime::policy::{Action, Download, Rule};
use crate::runtime::protocol::declarations::Page;
use crate::runtime::protocol::{Json, RpcError, ServerRequest};

/// Threat: a widget swaps its request just as the user clicks. So a "yes" counts only after longer
/// than it takes to stop a click. Cost: a quick user waits a moment.
const DEAF_MS: u32 = 600;

impl Serving<'_> {
    async fn offer(&self, offer: Offer) -> (Served, Verdict) {
        let handlers = &self.job.settings().handlers;
        let (name, handler, value) = match &offer {
            Offer::Open(url) => ("onOpenLink", &handlers.open_link, Json::from(url).into()),
            Offer::Save(file) => ("onDownload", &handlers.download, file.clone()),
        };
        if handler.is_some() {
            let served = self.handle(name, handler.as_ref(), value).await;
            let verdict = verdict(served.is_ok(), Rule::Handler);
            return (served, verdict);
        }
        let deaf_until = self.job.now() + f64::from(DEAF_MS);
        if let Some(requester) = &self.job.requester
            && requester.confirm(&offer, DEAF_MS).await
            && self.job.now() >= deaf_until
        {
            requester.carry_out(&offer);
            return (Ok(Json::absent()), Ok(Rule::User));
        }
        (Err(declined_by_user()), Err(Rule::User))
    }

    pub async fn open_link(&self, url: &str) -> Served {
        let (served, verdict) = self.offer(Offer::Open(url.into())).await;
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
            let file = self.job.outside().make_file(&name, &content);
            let file = file.ok_or_else(|| Fault::declined(RpcError::params("blob must be base64")))?;
            let (served, verdict) = self.offer(Offer::Save(file)).await;
            self.audit(Record::new(Action::Download, verdict));
            served?;
        }
        Ok(Json::absent())
    }
}
