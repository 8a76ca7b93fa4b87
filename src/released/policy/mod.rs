mod grant;
mod options;
mod tools;

pub use crate::runtime::policy::{Csp, Origin, SandboxUrl, check_link, is_ui_uri, safe_file_name};
pub use grant::{Grant, Requested, Resource};
pub use options::{Limits, Policy};
pub use tools::{Tool, Tools};

use super::Json;
use crate::Problem;
use crate::runtime::policy as typed;
use crate::runtime::policy::vendors::TrustedPage;
use crate::runtime::protocol::context::Theme;
use crate::runtime::protocol::declarations::Meta;
use crate::runtime::protocol::{RpcError, Word};

pub fn ui_meta(item: &Json) -> Json {
    Json(Meta::of(&item.0).ui)
}

pub fn pick_content(result: &Json, uri: &str) -> Result<Json, Problem> {
    typed::pick_content(&result.get("contents").0, uri).map(Json)
}

fn names<T: Word>(words: &[T]) -> Vec<&'static str> {
    words.iter().map(|word| word.name()).collect()
}

fn words<T: Word>(names: &[&str]) -> Vec<T> {
    names.iter().filter_map(|name| T::parse(name)).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Download {
    Embedded { name: String, content: Json },
    Linked { name: String, uri: String },
}

impl Download {
    pub fn read_all(contents: &Json) -> Result<Vec<Self>, RpcError> {
        Ok(typed::Download::read_all(&contents.0)?.into_iter().map(Self::of).collect())
    }

    pub(super) fn of(download: typed::Download) -> Self {
        match download {
            typed::Download::Embedded { name, content } => Self::Embedded { name, content: Json(content) },
            typed::Download::Linked { name, uri } => Self::Linked { name, uri },
        }
    }
}

#[derive(Clone, Debug)]
pub struct Page {
    pub origin: String,
    page: TrustedPage,
}

impl Page {
    pub const SANDBOX: &str = TrustedPage::SANDBOX;

    pub fn choose(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Option<Self>, Problem> {
        Ok(TrustedPage::choose(&declared.0, &policy.typed(), host_origin)?.map(Self::of))
    }

    pub fn trust(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Self, Problem> {
        TrustedPage::trust(&declared.0, &policy.typed(), host_origin).map(Self::of)
    }

    pub fn src(&self, theme: &str) -> String {
        self.page.src(Theme::parse(theme).unwrap_or_default())
    }

    fn of(page: TrustedPage) -> Self {
        Self { origin: page.origin.clone(), page }
    }
}
