//! The things that can be allowed to a widget.

use super::Origin;
use crate::runtime::protocol::{Word, words};
use serde::Serialize;

words! {
    /// What the spec has no way to ask for, so that a policy gives it outright.
    Feature {
        Eval = "eval",
        Wasm = "wasm",
        BlobScripts = "blob-scripts",
        DataScripts = "data-scripts",
        BlobMedia = "blob-media",
        Forms = "forms",
        Modals = "modals",
    }
}

words! {
    /// A browser permission that a resource can ask for.
    Permission {
        Camera = "camera",
        Microphone = "microphone",
        Geolocation = "geolocation",
        ClipboardWrite = "clipboardWrite",
    }
}

impl Permission {
    /// Its name in an `allow` attribute.
    pub(crate) fn token(self) -> &'static str {
        if self == Self::ClipboardWrite { "clipboard-write" } else { self.name() }
    }
}

words! {
    /// The sandbox flags that can be approved. `allow-same-origin` would undo the isolation, and
    /// the popup flags would get around the link check.
    SandboxFlag {
        Forms = "allow-forms",
        Modals = "allow-modals",
        Downloads = "allow-downloads",
    }
}

/// Origins, permissions and flags: what a policy or a user approves, and what a widget gets.
/// It is written in the form of a policy, which [`super::Policy::read`] reads back. The text of that
/// names a stored answer, so the order of the members is fixed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub connect: Vec<Origin>,
    /// For images, fonts, audio and video.
    pub media: Vec<Origin>,
    /// For scripts and styles, and for media too.
    pub script: Vec<Origin>,
    pub frame: Vec<Origin>,
    pub base_uri: Vec<Origin>,
    pub permissions: Vec<Permission>,
    pub sandbox: Vec<SandboxFlag>,
    /// Only the user's. A policy's own are in [`super::Policy::features`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<Feature>,
}

impl Approval {
    pub fn has_origins(&self) -> bool {
        [&self.connect, &self.media, &self.script, &self.frame].iter().any(|origins| !origins.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Both together, with this one's entries first.
    pub fn and(&self, other: &Self) -> Self {
        fn both<T: Clone>(ours: &[T], theirs: &[T]) -> Vec<T> {
            [ours, theirs].concat()
        }
        Self {
            connect: both(&self.connect, &other.connect),
            media: both(&self.media, &other.media),
            script: both(&self.script, &other.script),
            frame: both(&self.frame, &other.frame),
            base_uri: both(&self.base_uri, &other.base_uri),
            permissions: both(&self.permissions, &other.permissions),
            sandbox: both(&self.sandbox, &other.sandbox),
            features: both(&self.features, &other.features),
        }
    }

    /// The entries that `other` does not cover.
    pub fn beyond(&self, other: &Self) -> Self {
        let origins = |ours: &[Origin], theirs: &[Origin]| {
            ours.iter().filter(|origin| !theirs.iter().any(|wider| wider.covers(origin))).cloned().collect()
        };
        fn words<T: Word>(ours: &[T], theirs: &[T]) -> Vec<T> {
            ours.iter().copied().filter(|word| !theirs.contains(word)).collect()
        }
        Self {
            connect: origins(&self.connect, &other.connect),
            media: origins(&self.media, &other.media_origins()),
            script: origins(&self.script, &other.script),
            frame: origins(&self.frame, &other.frame),
            base_uri: origins(&self.base_uri, &other.base_uri),
            permissions: words(&self.permissions, &other.permissions),
            sandbox: words(&self.sandbox, &other.sandbox),
            features: words(&self.features, &other.features),
        }
    }

    /// Every origin that may serve media.
    pub fn media_origins(&self) -> Vec<Origin> {
        [&self.media[..], &self.script].concat()
    }
}
