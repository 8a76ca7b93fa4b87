//! Widgets that are framed as a page on their own origin, as Apostra's contract has it.

use crate::Problem;
use crate::runtime::policy::{Origin, Policy};
use crate::runtime::problem::quote;
use crate::runtime::protocol::context::Theme;
use crate::runtime::protocol::{Field, Json, Url, shapes, words};

words! {
    #[derive(Default)]
    Brand {
        #[default]
        New = "new",
        Legacy = "legacy",
    }
}

words! {
    Corner {
        Reserved = "reserved",
        Released = "released",
    }
}

/// `policy.pageParams`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PageParams {
    pub brand: Brand,
    pub corner: Option<Corner>,
}

shapes! {
    struct GivenParams {
        product_brand: Field<Brand> = "product-brand",
        host_corner: Field<Corner> = "host-corner",
    }
}

impl PageParams {
    /// A value that a page would not accept is left out.
    pub fn read(value: &Json) -> Result<Self, Problem> {
        if value.is_some() && !value.is_object() {
            return Err(Problem::option("policy.pageParams", "an object"));
        }
        let GivenParams { product_brand, host_corner } = value.shape();
        Ok(Self { brand: product_brand.given().unwrap_or_default(), corner: host_corner.given() })
    }
}

shapes! {
    struct PageMeta {
        page: Json = "scope3/widget-page",
    }

    struct Declared {
        url: Field<String> = "url",
        appearance_params: Json = "appearanceParams",
    }
}

#[derive(Clone, Debug)]
pub struct TrustedPage {
    pub origin: String,
    url: String,
    /// The appearance parameters that the page takes.
    listed: Json,
    params: PageParams,
}

impl TrustedPage {
    pub const SANDBOX: &str = "allow-scripts allow-same-origin allow-forms";

    /// What a resource's `_meta` says about its page.
    pub fn declared_in(meta: &Json) -> Json {
        meta.shape::<PageMeta>().page
    }

    /// The page to frame, if there is one. A host that expects pages is told when there is none.
    pub fn choose(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Option<Self>, Problem> {
        match (declared.is_some(), policy.page_origins.is_empty()) {
            (true, _) => Self::trust(declared, policy, host_origin).map(Some),
            (false, true) => Ok(None),
            (false, false) => Err(Problem::new(
                "page-absent",
                "The resource names no page, so its HTML is shown. It cannot upload from there.",
                "The server must set scope3/widget-page, on one of policy.pageOrigins.",
            )),
        }
    }

    /// Judges a resource's `scope3/widget-page`.
    ///
    /// Threat: this frame has `allow-same-origin`, so a page on the host's origin would own the
    /// host. So the origin must be listed exactly, and no wildcard counts. Cost: the page sets its
    /// own CSP, and the policy's grants do not bind it.
    pub fn trust(declared: &Json, policy: &Policy, host_origin: &str) -> Result<Self, Problem> {
        let refuse = |why: &str, hint: &str| {
            Problem::new(
                "page-refused",
                &format!("The widget's page is not framed: {why}. Its HTML is shown."),
                hint,
            )
        };
        let Declared { url, appearance_params: listed } = declared.shape();
        let url = url.given().and_then(|text| Url::parse(&text));
        let Some(url) =
            url.filter(|url| url.scheme == "https" && !url.has_credentials && !url.has_query_or_fragment())
        else {
            return Err(refuse(
                "its URL must be https, with no user name, password, query or fragment",
                "The server must correct scope3/widget-page.url; policy.pageOrigins cannot allow it.",
            ));
        };
        if url.origin == host_origin {
            return Err(refuse(
                "it is on the host's own origin",
                "List another origin in policy.pageOrigins.",
            ));
        }
        if !Origin::parse(&url.origin)
            .is_ok_and(|origin| !origin.is_wildcard() && policy.page_origins.contains(&origin))
        {
            let why = format!("{} is not trusted", quote(&url.origin));
            return Err(refuse(&why, "Add that exact origin to policy.pageOrigins if you trust it."));
        }
        Ok(Self { origin: url.origin, url: url.href, listed, params: policy.page_params })
    }

    /// The frame's `src`. A page answers 404 to an unknown, repeated or misspelt parameter.
    pub fn src(&self, theme: Theme) -> String {
        let values = [
            ("color-scheme", (theme != Theme::System).then(|| theme.name())),
            ("product-brand", Some(self.params.brand.name())),
            ("host-corner", self.params.corner.map(Corner::name)),
        ];
        let mut src = self.url.clone();
        for (name, value) in values.into_iter().filter(|(name, _)| self.listed.includes(name)) {
            if let Some(value) = value {
                src = format!("{src}{}{name}={value}", if src == self.url { "?" } else { "&" });
            }
        }
        src
    }
}
