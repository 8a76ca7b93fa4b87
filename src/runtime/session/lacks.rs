//! What a sandbox takes from a page, as diagnostics. As in `reports`, only known words and an
//! origin are kept of what the guard says.

use super::Setup;
use super::reports::file_name;
use crate::Problem;
use crate::runtime::policy::Permission;
use crate::runtime::protocol::{Field, Json, shapes, words};

words! {
    Lack {
        Modals = "modals",
        Storage = "storage",
        Routing = "routing",
        RelativeLink = "relative-link",
        RelativeRequest = "relative-request",
        Fullscreen = "fullscreen",
        PointerLock = "pointer-lock",
        ScreenCapture = "screen-capture",
        FilePicker = "file-picker",
        WebRtc = "webrtc",
        ClipboardRead = "clipboard-read",
        Clipboard = "clipboardWrite",
        Camera = "camera",
        Microphone = "microphone",
        Location = "geolocation",
    }
}

shapes! {
    pub(super) struct Lacking {
        what: Field<Lack> = "what",
    }

    pub(super) struct FailedLoad {
        /// The name of the element that asked, or `request` for a script's own.
        kind: Json = "kind",
        url: Field<String> = "url",
        relative: Field<bool> = "relative",
    }
}

pub(super) fn lack(report: Lacking, setup: &Setup) -> Option<Problem> {
    let (code, message, hint) = match report.what.given()? {
        Lack::Modals => {
            let message = "The widget called alert, confirm, prompt or print, which the sandbox ignores.";
            let problem = Problem::new("modal-blocked", message, "Add \"modals\" to policy.features.");
            return Some(problem.or_add("features", "modals"));
        }
        Lack::Storage => (
            "storage-temporary",
            "What the widget keeps in storage or cookies lasts only as long as its document.",
            if setup.has_own_site() {
                "The widget has a site of its own, but this browser is set to block storage in third-party frames."
            } else {
                "To make it last, set a wildcard sandboxUrl and stableSalt."
            },
        ),
        Lack::Routing => (
            "routing-unavailable",
            "The widget uses the history for routing, but its address is always about:srcdoc.",
            "The widget can use a memory router. Or set a wildcard sandboxUrl, served by this version's proxy.",
        ),
        Lack::RelativeLink => (
            "link-refused",
            "The widget has a relative link, and no site for it to lead to.",
            "The widget must use an absolute https address, or handle the click itself.",
        ),
        Lack::Fullscreen => (
            "method-unavailable",
            "The widget called requestFullscreen, which no widget may do.",
            "The widget can ask with ui/request-display-mode, if context.availableDisplayModes has fullscreen.",
        ),
        Lack::PointerLock => (
            "method-unavailable",
            "The widget called requestPointerLock, which no widget may do.",
            "The widget can follow a drag with setPointerCapture.",
        ),
        Lack::ScreenCapture => (
            "method-unavailable",
            "The widget called getDisplayMedia, which no widget may do.",
            "No option allows it. The widget can have the user choose a screenshot with a file input.",
        ),
        Lack::FilePicker => (
            "method-unavailable",
            "The widget called a file picker of the File System API, which browsers refuse to such frames.",
            "The widget can open a file with <input type=\"file\">, and save one with <a download>.",
        ),
        Lack::WebRtc => (
            "method-unavailable",
            "The widget tried to use WebRTC, which no widget may do.",
            "No option allows it. The widget can open a WebSocket to one of its csp.connectDomains.",
        ),
        Lack::ClipboardRead => (
            "method-unavailable",
            "The widget tried to read the clipboard, and the browser refused.",
            "No option allows it. The widget can listen for the paste event.",
        ),
        Lack::RelativeRequest => return Some(relative_load("A file")),
        permission @ (Lack::Clipboard | Lack::Camera | Lack::Microphone | Lack::Location) => {
            return Some(refused_permission(permission, setup));
        }
    };
    Some(Problem::new(code, message, hint))
}

fn refused_permission(permission: Lack, setup: &Setup) -> Problem {
    let name = permission.name();
    let is_in = |list: &[Permission]| list.iter().any(|listed| listed.name() == name);
    let refused = |hint: &str| {
        Problem::new("permission-refused", &format!("The browser refused the widget {name}."), hint)
    };
    if !is_in(&setup.resource.requested.permissions) {
        refused(&format!("Declare {name} in the resource's permissions and add it to policy.permissions."))
    } else if !is_in(&setup.containment.grant.allowed.permissions) {
        refused(&format!(
            "The resource asks for {name}, but it is not approved. Add it to policy.permissions."
        ))
        .or_add("permissions", name)
    } else if setup.has_own_site() || permission == Lack::Clipboard {
        refused("It is granted here. The user, the browser or the host page's Permissions-Policy refused it.")
    } else {
        refused("It is granted, but needs a site of the widget's own: set a wildcard sandboxUrl.")
    }
}

pub(super) fn failed_load(FailedLoad { kind, url, relative }: FailedLoad, setup: &Setup) -> Problem {
    let kinds =
        [("script", "A script"), ("link", "A style sheet"), ("img", "An image"), ("request", "An answer")];
    let what = kinds.into_iter().find(|(name, _)| kind.is(name)).map_or("A file", |(_, words)| words);
    if relative.given() == Some(true) {
        return relative_load(what).stopping_script(kind.is("script"));
    }
    let file = url.given().and_then(|url| file_name(&url, setup));
    let place = file.map(|file| format!(" from {file}")).unwrap_or_default();
    let mut hint = "The policy did not block it. Check that its server is up and has the file, and that a \
                    module or an answer is served with CORS headers."
        .to_owned();
    if !setup.has_own_site() {
        hint += " This frame has no origin, so it sends Origin: null and no Referer, which many APIs and map \
                 servers refuse. A wildcard sandboxUrl gives it both.";
    }
    Problem::new("load-failed", &format!("{what}{place} did not load in the widget."), &hint)
        .stopping_script(kind.is("script"))
}

fn relative_load(what: &str) -> Problem {
    let hint = "A widget has no server behind its address. It must inline the file, or use an absolute https \
                address on one of its csp.resourceDomains, or of its csp.connectDomains for a request.";
    Problem::new("load-failed", &format!("{what} with a relative address did not load in the widget."), hint)
}
